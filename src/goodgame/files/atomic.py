"""Writing a file so that a crash or a full disk leaves the old one whole."""

import contextlib
import errno
import hashlib
import os
import secrets
import shutil
import sys
import time
from pathlib import Path

from goodgame.engine.errors import GoodgameError

PARTIAL_SUFFIX = ".partial"


def write_atomically(path: Path, content: bytes) -> None:
    """Write a temporary file, flush it to the disk and rename it. Readers see either the old file or the new one."""
    target = path.resolve()  # through a link, so that the link survives
    partial = _partial_beside(target)
    try:
        _refuse_protected(target)
        try:
            with partial.open("xb") as file:
                file.write(content)
                file.flush()
                _reach_the_disk(file.fileno())
            with contextlib.suppress(OSError):  # there may be no old file, and some network drives have no modes
                shutil.copymode(target, partial)
            _rename(partial, target)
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


def file_digest(path: Path) -> str:
    """The SHA-256 of a file's content, or nothing if it is not a file that can be read."""
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _cannot_write(path, error) from error


def _reach_the_disk(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # where fsync leaves the data in the drive's own cache
        import fcntl

        with contextlib.suppress(OSError):  # not every file system offers it
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def _rename(partial: Path, target: Path) -> None:
    """Windows refuses while another program has either file open, as virus scanners do for a moment."""
    for pause in (0.05, 0.2, 0.5):
        with contextlib.suppress(PermissionError):
            partial.replace(target)
            return
        time.sleep(pause)
    try:
        partial.replace(target)
    except PermissionError as error:
        raise GoodgameError(
            f"Cannot replace {target}. If it is open in another program, close it there and try again. "
            "Or save it somewhere else."
        ) from error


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
