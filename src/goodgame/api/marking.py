"""Marking the files that a class has handed in."""

import os
from collections.abc import Iterable
from pathlib import Path

from goodgame.api.inputs import FilePath
from goodgame.engine.speed.threads import helpers
from goodgame.session.exercises import marking


def mark(files: FilePath | Iterable[FilePath]) -> marking.ClassTable:
    """A row for each of these files, or each file in these folders, with every goal measured from its networks."""
    named = [files] if isinstance(files, str | os.PathLike) else files
    with helpers():
        return marking.mark([Path(each).expanduser() for each in named])
