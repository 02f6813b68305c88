"""Getting the bytes or the text out of a user's file, within limits, or saying why that cannot be done."""

import gzip
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from goodgame.engine.errors import GoodgameError

MAX_FILE_BYTES = 2**31
"""The limit for one file after unpacking."""
MAX_JSON_BYTES = 2**29
"""This limit is lower, since JSON takes about ten times its size while it is parsed."""
MAX_EXPANSION = 300
"""Real data unpacks to less than 100 times its size; a file made to fill the memory, to about 1,000 times."""
FREE_EXPANSION_BYTES = 2**26
HEAD_BYTES = 2**16
GZIP_SIGNATURE, ZIP_SIGNATURE = b"\x1f\x8b", b"PK\x03\x04"
_NOT_BLANK = re.compile(r"\S")

PICKLE_SIGNATURE = (
    rb"\x80[\x02-\x05](\x95.{8})?[\x8a\x8c(\]}c]|[}\]]q\x00|\([dl]p\d\n|\(?c(numpy|copy_reg)[\w.]*\n"
    rb"|PK\x03\x04.{26}[^\0]{0,255}(\.pkl|/(data/\d+|version|byteorder)FB)"
)
"""A pickle, or the zip archive in which PyTorch keeps one."""
_UNREADABLE = {
    rb"\Z": "is empty",
    rb"version https://(git-lfs|hawser)": (
        "is a Git LFS pointer, not the file itself. Fetch it with “git lfs pull” or the site's download button"
    ),
    rb"[./]*(git/)?annex/objects/": "is a git-annex pointer, not the file itself. Fetch it with “git annex get”",
    rb"(?i)\s*<(!doctype html|html)": "is a web page, not the file it shows. Download the raw file instead",
    PICKLE_SIGNATURE: (
        "is a Python pickle or a PyTorch file, which goodgame reads only as a network. Save data with numpy.savez"
    ),
    rb"\xd0\xcf\x11\xe0|PK\x03\x04.{26}(\[Content_Types|_rels/|docProps/|xl/|mimetype)": (
        "is a workbook or an office document. Save the sheet as CSV"
    ),
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]": "is an archive. Unpack it, and open what is inside",
}


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn what the system or a broken container raises into one clear error."""
    try:
        yield
    except GoodgameError as error:
        error.args = (re.sub(r"[\0-\x1f\x7f]+", " ", str(error)),)  # it may quote the file, and must stay one line
        raise
    except (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error) as error:
        raise damaged(path, "it does not unpack to its end") from error
    except OSError as error:
        raise GoodgameError(f"Cannot read {error.filename or path}: {error.strerror or error}.") from error
    except MemoryError as error:
        raise GoodgameError(f"There is not enough memory to open {path.name}. Close other programs.") from error


def damaged(path: Path, evidence: object) -> GoodgameError:
    reason = " ".join(str(evidence).split())[:200].rstrip(".")
    return GoodgameError(f"{path.name} is damaged or cut short (truncated): {reason}. Get a fresh copy.")


def read_head(path: Path, pickles: bool = False) -> bytes:
    """The first bytes, unpacked. Refuses the kinds of file that people often mistake for data or a network."""
    with _opened(path) as (file, _):
        head = file.read(HEAD_BYTES)
    for signature, cause in _UNREADABLE.items():
        if re.match(signature, head, re.DOTALL) and not (pickles and signature == PICKLE_SIGNATURE):
            raise GoodgameError(f"{path.name} {cause}.")
    return head


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES, pickles: bool = False) -> bytes:
    """The content, unpacked if it is gzipped, whatever the file's name says."""
    read_head(path, pickles)
    with _opened(path) as (file, on_disk):
        check_size(path, size := path.stat().st_size, size, limit)
        if file is on_disk:
            return file.read()
        content = io.BytesIO()
        while block := file.read(2**22):
            content.write(block)
            check_size(path, on_disk.tell(), content.tell(), limit)
        return content.getvalue()


def check_size(path: Path, packed: int, unpacked: int, limit: int = MAX_FILE_BYTES) -> None:
    if unpacked > limit:
        raise GoodgameError(f"{path.name} holds more than {limit >> 20:,} MB, which is the limit. Use a part of it.")
    if unpacked > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * packed):
        raise GoodgameError(
            f"{path.name} unpacks to more than {MAX_EXPANSION} times its size, which is the limit. "
            "If it is sound, unpack it yourself."
        )


def as_text(content: bytes) -> str:
    """The text in these bytes: UTF-8 whenever they are valid as that, and otherwise UTF-16 or Windows-1252."""
    from charset_normalizer import from_bytes

    # Left to judge how plausible the text looks, the library would prefer âœ“ to ✓. It is shown only one character,
    # so it takes the first encoding in which all the bytes are valid.
    encodings = ["utf_8", "utf_16", "cp1252", "latin_1"]
    matches = from_bytes(content, 1, 1, threshold=10, cp_isolation=encodings, preemptive_behaviour=False)
    return str(matches.best() or "")


def glimpse(head: bytes) -> str:
    """The ASCII characters among the first bytes: enough to tell text formats apart, in any encoding."""
    return head.replace(b"\0", b"").decode("ascii", "ignore").lstrip()


def is_json(path: Path, start: str) -> bool:
    return bool(re.match(r"\{|\[\s*[{\[]", start)) or path.suffix.lower() == ".json"


def read_json(path: Path) -> Any:
    """The file's JSON, with keys in lower case, since programs differ in that."""
    with _parsing_json(path) as text:
        return json.loads(text, object_pairs_hook=lambda pairs: {key.lower(): value for key, value in pairs})


def read_json_values(path: Path) -> list[Any]:
    """All the values in a file, as they are: JSON has one, and JSON Lines has one on each line."""
    values, decoder, end = [], json.JSONDecoder(), 0
    with _parsing_json(path) as text:
        while start := _NOT_BLANK.search(text, end):
            value, end = decoder.raw_decode(text, start.start())
            values.append(value)
    return values


@contextmanager
def _parsing_json(path: Path) -> Iterator[str]:
    try:
        yield as_text(read_bytes(path, MAX_JSON_BYTES))
    except json.JSONDecodeError as error:
        raise GoodgameError(
            f"{path.name} is cut short or is not valid JSON: line {error.lineno:,}, column {error.colno:,}: "
            f"{error.msg.removesuffix(' at')}."
        ) from error
    except (RecursionError, ValueError) as error:
        raise damaged(path, "it nests too deeply or holds an endless number") from error


@contextmanager
def _opened(path: Path) -> Iterator[tuple[io.BufferedIOBase, io.BufferedReader]]:
    """The content as a stream, and the file on the disk from which it comes."""
    with reading(path):
        if path.exists() and not path.is_file():  # a pipe or a device would never end
            raise GoodgameError(f"{path} is a folder or a device, not a file.")
        with path.open("rb") as on_disk:
            yield gzip.GzipFile(fileobj=on_disk) if on_disk.peek(2)[:2] == GZIP_SIGNATURE else on_disk, on_disk
