"""Which level of folders names the classes, where pictures lie several deep, as in `alice/7/first.png`."""

from collections.abc import Sequence

from goodgame.data.assembly import role_of
from goodgame.data.request import Request
from goodgame.data.tables.cells import cells_from_texts
from goodgame.data.tables.roles import PREVIEW_ROWS, AmbiguousAnswerError, Role, TablePreview, find_columns
from goodgame.engine.errors import GoodgameError
from goodgame.files.names import folded

Folders = tuple[str, ...]
"""The names of the folders that lead to a picture."""


def class_level(name: str, paths: Sequence[Folders], request: Request) -> int:
    """The place in each path at which the class is named. If that is in doubt, the user is asked."""
    depth = max(1, sorted(map(len, paths))[len(paths) // 2])  # so that a few stray pictures play no part
    paths = [path[:depth] for path in paths if len(path) >= depth]
    titles = [f"level {level + 1}" for level in range(depth)]
    if request.target and depth > 1:
        chosen = find_columns(cells_from_texts(name, titles, []), request.target)
        if len(chosen) != 1:
            raise GoodgameError(f"Only one level of the folders in {name} can name the classes.")
        return chosen[0]
    if request.target or request.ignore:
        raise GoodgameError(f"{name} is not a table, so it has no columns to choose from.")

    names = _different_levels(paths, depth)
    known = set(map(folded, request.classes))
    learnt = [level for level, found in names.items() if known.issuperset(map(folded, found))]
    for levels in (list(names), learnt, _with_characters(names)):
        if len(levels) == 1:
            return levels[0]
    if not names:
        return 0
    listed = " or ".join(f"level {level + 1} ({', '.join(found[:3])[:60]}…)" for level, found in names.items())
    rows = tuple((*path, "…") for path in paths[:: len(paths) // PREVIEW_ROWS + 1])
    raise AmbiguousAnswerError(
        f"Which folders of {name} name the classes? It could be {listed}. "
        "Choose the level with --target NUMBER (in Python, target=).",
        {titles[level]: (level,) for level in names},
        TablePreview(name, (*titles, "picture"), rows, (*[Role.IGNORED] * depth, Role.INPUT), len(paths)),
    )


def _different_levels(paths: Sequence[Folders], depth: int) -> dict[int, list[str]]:
    """The folders' names at each level that sorts the pictures in a way of its own."""
    distinct, levels = list(dict.fromkeys(paths)), dict[int, list[str]]()
    for level in range(depth):
        found = list(dict.fromkeys(path[level] for path in distinct))
        is_repeat = any(
            len({(path[above], path[level]) for path in distinct}) == len(found) == len(others)
            for above, others in levels.items()
        )
        if len(found) > 1 and not is_repeat and not all(map(role_of, found)):
            levels[level] = found
    return levels


def _with_characters(names: dict[int, list[str]]) -> list[int]:
    """The levels that are evidently classes: all ten digits, with no other level of numbers or single letters."""
    short = [level for level, found in names.items() if all(len(each) == 1 or each.isdecimal() for each in found)]
    return short if len(short) == 1 and set(names[short[0]]) == set("0123456789") else []
