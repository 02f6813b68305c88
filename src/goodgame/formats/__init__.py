"""Opening and saving network files. docs/networks.md describes the formats."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from goodgame.formats.opening import READABLE_SUFFIXES, Loaded, NetworkFile, looks_like_network, read_network
    from goodgame.formats.saving import WRITABLE, check_output, write_network

__all__ = [
    "READABLE_SUFFIXES",
    "WRITABLE",
    "Loaded",
    "NetworkFile",
    "check_output",
    "looks_like_network",
    "read_network",
    "write_network",
]


def __getattr__(name: str) -> Any:
    """The readers and writers load on first use, since the window starts without them."""
    if name not in __all__:
        raise AttributeError(f"module 'goodgame.formats' has no attribute '{name}'")
    is_for_saving = name in ("WRITABLE", "check_output", "write_network")
    return getattr(import_module(f"goodgame.formats.{'saving' if is_for_saving else 'opening'}"), name)
