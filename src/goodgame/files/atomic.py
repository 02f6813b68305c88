"""Writing a file so that a crash or a full disk leaves the old one whole."""

import errno
import os
import secrets
import shutil
from pathlib import Path

from goodgame.engine.errors import GoodgameError

PARTIAL_SUFFIX = ".partial"


def write_atomically(path: Path, content: bytes) -> None:
    """Write beside `path`, flush to the disk, then rename: readers see the old file or the new one, never a part."""
    target = path.resolve()  # through a link, so that the link survives
    partial = _partial_beside(target)
    try:
        _refuse_protected(target)
        try:
            with partial.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise _cannot_write(path, error) from error


def check_writable(path: Path) -> None:
    """Raise now the error that writing `path` would raise after a long job."""
    target = path.resolve()
    partial = _partial_beside(target)
    try:
        _refuse_protected(target)
        try:
            partial.write_bytes(b"\0")
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise _cannot_write(path, error) from error


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _cannot_write(path, error) from error


def _partial_beside(target: Path) -> Path:
    return target.parent / f".{secrets.token_hex(6)}{PARTIAL_SUFFIX}"


def _refuse_protected(target: Path) -> None:
    """A rename would replace a read-only file or a device without complaint."""
    if target.exists() and not target.is_file():
        raise OSError(errno.EISDIR, "It is a folder or a device, not a file")
    if target.exists() and not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, "The file is read-only")


def _cannot_write(path: Path, error: OSError) -> GoodgameError:
    return GoodgameError(f"Cannot write {path}: {error.strerror}. Save it somewhere else.")
