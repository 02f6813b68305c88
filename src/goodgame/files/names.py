"""Users' names for things: as file names, and in the order that people expect."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from urllib.parse import unquote

MAX_NAME_BYTES = 200
"""File systems allow 255; the rest is left for a number and a suffix."""

_UNSAFE = re.compile(
    r"""[\0-\x1f\x7f<>:"/\\|?*%\ud800-\udfff]  # forbidden somewhere, or the escape itself
    | \A[. ] | [. ]\Z  # hidden on Unix, or dropped by Windows
    | \A(?=(?i:con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³])\ *(\.|\Z)).  # a device on Windows
    | \A_(?=_)  # kept for tools, as in __MACOSX
    """,
    re.VERBOSE,
)
_FINGERPRINT = re.compile(r"%~[0-9a-f]{8}\Z")


def safe_file_name(text: str, among: Iterable[str] = ()) -> str:
    """A file name that every system accepts, different for each text: `../x` becomes `%2E.%2Fx`.

    Windows and macOS take `A` and `a`, or two spellings of `é`, for one name. A text that would clash in that way
    with another of `among`, or that has to be shortened, ends in a fingerprint: `A%~559aead0`.
    """
    name = _UNSAFE.sub(lambda match: "".join(f"%{byte:02X}" for byte in _encoded(match[0])), text)
    clashes = any(other != text and folded(other) == folded(text) for other in among)
    if text and not clashes and len(name.encode()) <= MAX_NAME_BYTES:
        return name
    start = name.encode()[: MAX_NAME_BYTES - 10].decode(errors="ignore")
    return f"{start}%~{hashlib.sha256(_encoded(text)).hexdigest()[:8]}"


def suggested_name(text: str) -> str:
    """A file name that is easy to read, with spaces where the text has what a name cannot hold."""
    return safe_file_name(" ".join(_UNSAFE.sub(" ", text).split()))


def name_from_file(name: str) -> str:
    """The text from which `safe_file_name` made this name. Any other name stands for itself."""
    bare = _FINGERPRINT.sub("", name)
    return text if safe_file_name(text := unquote(bare)) in (name, bare) else name


def folded(name: str) -> str:
    """The same for names that differ only in letter case or in how their characters are encoded."""
    return unicodedata.normalize("NFKC", name).casefold()


def natural_order(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts `fc2` before `fc10`."""
    parts = re.split(r"([0-9]{1,18})", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
