"""What travels from the worker to the window: the fields in which a snapshot differs from the one before."""

from dataclasses import replace
from enum import StrEnum, auto
from typing import Any

from goodgame.session.state import Snapshot


class Field(StrEnum):
    """The fields of a snapshot."""

    NETWORK = auto()
    SETTINGS = auto()
    PROGRESS = auto()
    CURVES = auto()
    IMPORTED = auto()
    DATA = auto()
    DATASET = auto()
    FILE = auto()
    SHOWN = auto()
    FOLLOWING = auto()
    DRAWING = auto()
    SLOTS = auto()
    MINE = auto()
    OWN = auto()
    SHELF = auto()
    RECORDS = auto()
    PREFERENCES = auto()
    EXPERIMENT = auto()
    SCORE = auto()
    SCORE_IS_CURRENT = auto()
    TRAINED_SAMPLES = auto()
    HAS_LEARNT_TEST_DIGITS = auto()
    TRAINING = auto()
    RUN = auto()
    TESTING = auto()
    BACKGROUND = auto()
    HISTORY = auto()
    HISTORY_POSITION = auto()
    LOG = auto()
    QUESTION = auto()
    OPENED = auto()
    PAGE = auto()
    BATCH_FILLED = auto()
    SAVED = auto()
    HANDLED = auto()
    IDLE = auto()


_KEPT = (Field.SHELF, Field.RECORDS)


def difference(old: Snapshot | None, new: Snapshot) -> dict[str, Any]:
    changes: dict[str, Any] = {name: getattr(new, name) for name in Field}
    if old is None:
        return changes
    changes = {
        name: value for name, value in changes.items() if value is not (was := getattr(old, name)) and value != was
    }
    # A kept network never changes, so each goes once, and after that only its key and name.
    for name in changes.keys() & _KEPT:
        known = {kept.key for kept in (*old.shelf, *old.records)}
        changes[name] = [(kept.key, kept.name) if kept.key in known else kept for kept in changes[name]]
    return changes


def patched(old: Snapshot, changes: dict[str, Any]) -> Snapshot:
    changes = dict(changes)
    for name in changes.keys() & _KEPT:
        known = {kept.key: kept for kept in (*old.shelf, *old.records)}
        changes[name] = tuple(
            replace(known[each[0]], name=each[1]) if isinstance(each, tuple) else each for each in changes[name]
        )
    return replace(old, **changes)
