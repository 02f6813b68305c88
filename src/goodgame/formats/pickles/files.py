"""The three kinds of file: PyTorch's zip archive, PyTorch's older run of pickles, and a plain pickle."""

import io
import re
import zipfile
from pathlib import Path
from typing import Any

from goodgame.files.content import PICKLE_SIGNATURE, ZIP_SIGNATURE, check_size, read_bytes
from goodgame.formats.pickles.inert import unpickled
from goodgame.formats.pickles.tensors import Storage, Tensors

OLDER_FORMAT_MAGIC = 0x1950A86A20F9469CFC6C


def is_pickle(head: bytes) -> bool:
    return bool(re.match(PICKLE_SIGNATURE, head, re.DOTALL))


def is_pytorch(head: bytes) -> bool:
    is_older = OLDER_FORMAT_MAGIC.to_bytes(10, "little") in head[:32]
    return is_pickle(head) and (is_older or head.startswith(ZIP_SIGNATURE))


def read_records(path: Path) -> tuple[Any, Tensors]:
    """What the file holds as inert records, and the numbers to which they refer."""
    content = read_bytes(path, pickles=True)
    file = io.BytesIO(content)
    if content.startswith(ZIP_SIGNATURE):
        return _from_archive(path, file, len(content))
    value = unpickled(file).value
    return _from_older_format(file) if value == OLDER_FORMAT_MAGIC else (value, Tensors())


def _from_archive(path: Path, file: io.BytesIO, size: int) -> tuple[Any, Tensors]:
    """One folder holds `data.pkl`, a file `data/KEY` for each storage, and perhaps `byteorder`."""
    with zipfile.ZipFile(file) as archive:
        members = {each.filename.partition("/")[2]: each for each in archive.infolist()}
        check_size(path, size, sum(each.file_size for each in members.values()))
        if any(each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for each in members.values()):
            raise ValueError("it is compressed in a way that PyTorch does not use")

        def content(name: str) -> bytes:
            with archive.open(members[name]) as member:
                return member.read(members[name].file_size)

        pickled = unpickled(io.BytesIO(content("data.pkl")))
        keys = {storage.key for storage in map(Storage.of, pickled.persistent) if storage}
        is_big_endian = "byteorder" in members and content("byteorder") == b"big"
        return pickled.value, Tensors({key: content(f"data/{key}") for key in keys}, ">" if is_big_endian else "<")


def _from_older_format(file: io.BytesIO) -> tuple[Any, Tensors]:
    """Four more pickles follow the magic number. Then each storage has its length in eight bytes, and its numbers."""
    _version, _system, pickled, keys = (unpickled(file) for _ in range(4))
    storages = {storage.key: storage for storage in map(Storage.of, pickled.persistent) if storage}
    if not isinstance(keys.value, list) or not all(isinstance(key, str) for key in keys.value):
        raise ValueError("its list of storages is missing")
    rest, contents = memoryview(file.read()), {}
    for key in keys.value:
        end = 8 + int.from_bytes(rest[:8], "little") * storages[key].item_size
        if end > len(rest):
            raise ValueError("a storage ends early")
        contents[key], rest = rest[8:end], rest[end:]
    return pickled.value, Tensors(contents)
