"""Verify the MNIST files in data/mnist against their checksums, and restore missing or damaged ones from mirrors.

Needs only the standard library, so that it works before anything is installed.
"""

import argparse
import gzip
import hashlib
import http.client
import io
import sys
import urllib.request
import zlib
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[1] / "data" / "mnist"
MIRRORS = ("https://ossci-datasets.s3.amazonaws.com/mnist/", "https://storage.googleapis.com/cvdf-datasets/mnist/")
MAX_BYTES = 64 * 2**20
"""Packed or unpacked. The largest file unpacks to 47 MB."""
TIMEOUT_SECONDS = 30


def is_sound(packed: bytes, checksum: str) -> bool:
    """Checksums are of the unpacked content, since the gzip wrappers differ between copies."""
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(packed)).read(MAX_BYTES)
    except OSError, EOFError, zlib.error:
        return False
    return hashlib.sha256(content).hexdigest() == checksum


def download(url: str) -> bytes:
    content = bytearray()
    with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as response:
        total = f" of {response.length / 1e6:.1f}" if response.length else ""
        try:
            while len(content) <= MAX_BYTES and (block := response.read(2**18)):
                content += block
                print(f"\r{url}: {len(content) / 1e6:.1f}{total} MB", end="", file=sys.stderr, flush=True)
        finally:
            print(file=sys.stderr)
    return bytes(content)


def restore(path: Path, checksum: str, mirrors: list[str]) -> bool:
    """From the first mirror that has the right content. Until then, whatever is at `path` stays."""
    for mirror in mirrors:
        url = f"{mirror.rstrip('/')}/{path.name}"
        try:
            packed = download(url)
        except (OSError, ValueError, http.client.HTTPException) as error:
            print(f"{url}: {error}", file=sys.stderr)
            continue
        if not is_sound(packed, checksum):
            print(f"{url}: the checksum does not match", file=sys.stderr)
            continue
        partial = path.with_suffix(".partial")
        try:
            partial.write_bytes(packed)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
        return True
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--folder", type=Path, default=FOLDER, help="where the files are kept")
    parser.add_argument("--mirror", action="append", metavar="URL", help="use this and not the usual mirrors")
    parser.add_argument("--check", action="store_true", help="only verify; download nothing")
    options = parser.parse_args()
    failed = False
    for checksum, name in map(str.split, (FOLDER / "SHA256SUMS").read_text().splitlines()):
        path = options.folder / f"{name}.gz"
        if path.is_file() and is_sound(path.read_bytes(), checksum):
            print(f"{path.name}: ok")
            continue
        if not options.check:
            options.folder.mkdir(parents=True, exist_ok=True)
            if restore(path, checksum, options.mirror or list(MIRRORS)):
                print(f"{path.name}: restored")
                continue
        cure = "Run without --check to restore it." if options.check else "No mirror has it; name one with --mirror."
        print(f"{path.name}: missing or damaged. {cure}", file=sys.stderr)
        failed = True
    return int(failed)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}.")
