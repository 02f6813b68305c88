"""What panels are told about: the fields of the snapshot that have changed, and changes in the window's own state."""

from collections.abc import Set
from enum import Enum, auto

from goodgame.session.process.delta import Field

__all__ = ["ACTIVITY", "EVERYTHING", "Changes", "Field", "Local"]


class Local(Enum):
    """State that only the window has."""

    SAMPLE = auto()
    FOCUS = auto()
    OVERLAY = auto()
    SCORES = auto()
    PALETTE = auto()
    """The colours or the text size."""
    WALK = auto()


Changes = Set[Field | Local]
ACTIVITY = (Field.TRAINING, Field.TESTING, Field.RUN)
EVERYTHING: Changes = {*Field, *Local}
