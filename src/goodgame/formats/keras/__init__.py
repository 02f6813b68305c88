"""Reading Keras files as plain data, without Keras. The modules here are imported only for a file."""

import re
from pathlib import Path

from goodgame.formats.partial import PartialNetwork


def is_keras(head: bytes) -> bool:
    """It is HDF5, or a zip archive that starts with one of the parts of a `.keras` file."""
    signatures = rb"\x89HDF\r\n|PK\x03\x04.{26}(metadata\.json|config\.json|model\.weights\.h5)"
    return bool(re.match(signatures, head, re.DOTALL))


def read(path: Path) -> PartialNetwork:
    from goodgame.formats.keras.reading import read_model

    return read_model(path)
