"""The arrays and the texts in an HDF5 file. Nothing outside the file is read, and no plug-in is loaded.

One wrong byte can make the HDF5 library loop for ever or fill the memory. So it runs in a process of its own, which is
this module as a program: the file goes in, and a line of JSON and the arrays come out.
"""

import faulthandler
import io
import json
import math
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from goodgame.engine.errors import GoodgameError
from goodgame.engine.layout import MAX_PARAMETERS
from goodgame.files.content import check_size, damaged
from goodgame.files.npz import Arrays

if TYPE_CHECKING:
    import h5py

MAX_ENTRIES = 20_000
SECONDS, BYTES_A_SECOND = 5, 10_000_000
"""The time allowed for any file, and how slowly a large one may be read on top of that."""
STARTING_SECONDS = 30
SPARE_MEMORY = 2**30
_BUILT_IN_FILTERS = {1, 2, 3, 32000}
"""HDF5's numbers for gzip, shuffling, checksums and LZF."""


@dataclass(frozen=True)
class Hdf5Content:
    """Both are keyed by path, as in `model_weights/dense/weight_names`."""

    arrays: Arrays
    texts: dict[str, list[str]]


def read_hdf5(path: Path, content: bytes, attributes: Sequence[str]) -> Hdf5Content:
    """Of the attributes, only those with these names are read. `path` is the file that the content comes from."""
    try:
        process = subprocess.run(
            [sys.executable, "-P", "-m", __name__, path.name, *attributes],
            input=content,
            capture_output=True,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"},
            check=True,
            # The process ends itself when its time is up, but on Windows it can hang while it unloads the library.
            timeout=STARTING_SECONDS + _seconds_for(content),
        )
    except subprocess.SubprocessError:
        raise damaged(path, "its HDF5 structure cannot be read") from None
    answer = json.loads((stream := io.BytesIO(process.stdout)).readline())
    if "refusal" in answer:
        raise GoodgameError(answer["refusal"])
    return Hdf5Content({name: np.load(stream, allow_pickle=False) for name in answer["arrays"]}, answer["texts"])


def _main(name: str, *attributes: str) -> None:
    try:
        import h5py

        content = sys.stdin.buffer.read()
        faulthandler.dump_traceback_later(_seconds_for(content), exit=True)
        _limit_memory(SPARE_MEMORY + 2 * len(content))
        with h5py.File(io.BytesIO(content), "r") as file:
            found = _read(Path(name), file, len(content), attributes)
    except (GoodgameError, ImportError) as error:
        print(json.dumps({"refusal": str(error)}))
        return
    print(json.dumps({"arrays": list(found.arrays), "texts": found.texts}), flush=True)
    for array in found.arrays.values():
        np.save(stream := io.BytesIO(), array, allow_pickle=False)
        sys.stdout.buffer.write(stream.getbuffer())


def _seconds_for(content: bytes) -> float:
    return SECONDS + len(content) / BYTES_A_SECOND


def _limit_memory(size: int) -> None:
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # there is a lower limit already
            resource.setrlimit(resource.RLIMIT_DATA, (size, size))


def _read(path: Path, file: h5py.File, size: int, attributes: Sequence[str]) -> Hdf5Content:
    import h5py

    links: list[tuple[bytes, int]] = []

    def collect(name: bytes, link: h5py.h5l.LinkInfo) -> bool:
        links.append((name, link.type))
        return len(links) > MAX_ENTRIES

    file.id.links.visit(collect, info=True)  # it follows only ordinary links, and enters each group once
    if len(links) > MAX_ENTRIES:
        raise GoodgameError(f"{path.name} has more than {MAX_ENTRIES:,} entries, which is the limit.")
    if any(kind != h5py.h5l.TYPE_HARD for _, kind in links):
        raise _leads_elsewhere(path)
    # Some versions of Keras join names with backslashes on Windows. An optimiser's state is large, and of no use.
    entries = {name.decode().replace("\\", "/"): file[name] for name, _ in links if not name.startswith(b"optimizer")}
    datasets = {name: entry for name, entry in entries.items() if isinstance(entry, h5py.Dataset)}
    for dataset in datasets.values():
        _check_storage(path, dataset)
    numbers = {name: each for name, each in datasets.items() if each.dtype.kind in "fiu" and each.shape is not None}
    if (
        count := sum(max(math.prod(each.shape), math.prod(each.chunks or ())) for each in numbers.values())
    ) > 2 * MAX_PARAMETERS:
        raise GoodgameError(f"{path.name} claims {count:,} parameters; the limit is {MAX_PARAMETERS:,}.")
    check_size(path, size, sum(each.nbytes for each in numbers.values()))
    content = Hdf5Content({name: np.asarray(each[()]) for name, each in numbers.items()}, {})
    for name, entry in {"": file, **entries}.items():
        for key in filter(entry.attrs.__contains__, attributes):
            values = np.array(entry.attrs[key], object).ravel()
            texts = [each.decode() if isinstance(each, bytes) else str(each) for each in values]
            content.texts[f"{name}/{key}".lstrip("/")] = texts
    return content


def _check_storage(path: Path, dataset: h5py.Dataset) -> None:
    import h5py

    storage = dataset.id.get_create_plist()
    if storage.get_layout() == h5py.h5d.VIRTUAL or storage.get_external_count():
        raise _leads_elsewhere(path)
    if any(storage.get_filter(index)[0] not in _BUILT_IN_FILTERS for index in range(storage.get_nfilters())):
        raise GoodgameError(f"{path.name} is compressed by an HDF5 plug-in, which goodgame does not load.")


def _leads_elsewhere(path: Path) -> GoodgameError:
    return GoodgameError(
        f"{path.name} has links or arrays in other files, which goodgame does not follow. Save it from Keras again."
    )


if __name__ == "__main__":
    _main(*sys.argv[1:])
