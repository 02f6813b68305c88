"""What travels from the worker to the window: the fields in which a snapshot differs from the one before."""

from dataclasses import fields, replace
from typing import Any

from goodgame.session.state import Snapshot

FIELDS = [field.name for field in fields(Snapshot)]
_KEPT = ("shelf", "records")


def difference(old: Snapshot | None, new: Snapshot) -> dict[str, Any]:
    changes = {name: getattr(new, name) for name in FIELDS}
    if old is None:
        return changes
    changes = {name: value for name, value in changes.items() if not _same(value, getattr(old, name))}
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


def _same(one: object, other: object) -> bool:
    return one is other or one == other
