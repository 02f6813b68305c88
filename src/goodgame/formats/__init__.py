"""Opening and saving network files. docs/networks.md describes the formats."""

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
