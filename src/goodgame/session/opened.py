"""The last network file that left something to be inferred, so that the user can review and correct that."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from goodgame.formats.inference.records import Inference


@dataclass(frozen=True, eq=False)
class OpenedFile:
    path: Path
    inferences: tuple[Inference, ...]
    corrections: Mapping[str, str]
    stated: str = ""
    """What the file itself says, as a sentence."""
    verdict: str = ""
    """How the network did on the samples, or why it could not be opened."""
    is_refused: bool = False
