"""Marking the files that a class has handed in."""

import os
from collections.abc import Iterable

from goodgame.api.arguments import checked
from goodgame.api.inputs import FilePath, paths_of
from goodgame.engine.speed.threads import helpers
from goodgame.session.exercises import marking


@checked
def mark(files: FilePath | Iterable[FilePath]) -> marking.ClassTable:
    """A row for each of these files, or each file in these folders, with every goal measured from its networks."""
    named = [files] if isinstance(files, str | os.PathLike) else files
    with helpers():
        return marking.mark(paths_of(named))
