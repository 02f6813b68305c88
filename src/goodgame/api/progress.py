"""Progress bars."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tqdm import tqdm


def progress_bar(shown: bool | None, **options: Any) -> "tqdm[Any]":
    """A bar on stderr that vanishes when it is done. If `shown` is None, it shows only on a terminal."""
    from tqdm import tqdm  # it is slow to import, and most commands show no bar

    return tqdm(leave=False, disable=None if shown is None else not shown, **options)
