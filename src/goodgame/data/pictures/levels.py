"""What the levels of a tree of pictures stand for, as in `train/alice/7/first.png`: the part, and the class."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from goodgame.data.assembly import role_of
from goodgame.data.mnist import DIGITS
from goodgame.data.request import Request
from goodgame.data.tables.cells import cells_from_texts
from goodgame.data.tables.roles import PREVIEW_ROWS, AmbiguousAnswerError, Role, TablePreview, find_columns
from goodgame.engine.errors import GoodgameError
from goodgame.files.names import folded

Folders = tuple[str, ...]
"""The names of the folders that lead to a picture."""
Tree = dict[Path, Folders]


def parts_of(tree: Tree) -> dict[str, Tree]:
    """The pictures under each name of a level such as `train` and `test`. Without such a level, all are under ""."""
    paths = set(tree.values())
    for level in range(max(map(len, paths))):
        roles = {name: role_of(name) for name in {path[level] for path in paths if path[level:]}}
        # Beside `bus` and `car`, a folder named `train` that has no subfolders is a class.
        has_classes = level == 0 and any(roles[path[0]] == "train" for path in paths if path[1:])
        if "train" in roles.values() and (all(roles.values()) or has_classes):
            parts = defaultdict[str, Tree](dict)
            for file, path in tree.items():
                if path[level:]:
                    parts[path[level]][file] = path[:level] + path[level + 1 :]
            return parts
    return {"": tree}


def labels_of(name: str, parts: Sequence[Tree], request: Request) -> list[dict[Path, str]]:
    """Each picture's class name, empty if it has none. If several levels could name it, the user is asked."""
    depth = sorted(map(len, parts[0].values()))[len(parts[0]) // 2]  # so that a few stray pictures play no part
    may_be_in_file_names = depth == 1 and _may_be_in_file_names(parts[0])
    if may_be_in_file_names:
        parts = [
            {file: (*path[:1], _first_word(file)) if path else () for file, path in part.items()} for part in parts
        ]
        depth = 2
    paths = [path[:depth] for path in parts[0].values() if len(path) >= depth]
    level = _class_level(name, paths, request, may_be_in_file_names)
    # A class of the test part may be spelt `Cat` for `cat`, or `07` for `7`.
    known = {path[level] for path in parts[0].values() if path[level:]}
    spelt = {_plain(label): label for label in sorted(known)}

    def label_of(path: Folders) -> str:
        label = path[level] if path[level:] else ""
        return label if label in known else spelt.get(_plain(label), label)

    return [{file: label_of(path) for file, path in part.items()} for part in parts]


def _class_level(name: str, paths: Sequence[Folders], request: Request, is_doubtful: bool) -> int:
    titles = [f"level {level + 1}" for level in range(len(paths[0]))]
    if request.target and titles[1:]:
        if len(chosen := find_columns(cells_from_texts(name, titles, []), request.target)) != 1:
            raise GoodgameError(f"Only one level of the folders in {name} can name the classes.")
        return chosen[0]
    if request.target or request.ignore:
        raise GoodgameError(f"{name} is not a table, so it has no columns to choose from.")
    if len(names := _different_levels(paths)) < 2:
        return next(iter(names), 0)

    known = set(map(folded, request.classes))
    if len(learnt := [level for level in names if known.issuperset(map(folded, names[level]))]) == 1:
        return learnt[0]
    short = [level for level in names if _are_characters_or_numbers(names[level])]
    if len(short) == 1 and set(names[short[0]]) == set(DIGITS) and not is_doubtful:
        return short[0]
    listed = " or ".join(f"level {level + 1} ({', '.join(found[:3])[:60]}…)" for level, found in names.items())
    rows = tuple((*path, "…") for path in paths[:: len(paths) // PREVIEW_ROWS + 1])
    raise AmbiguousAnswerError(
        f"Which names in {name} are the classes? It could be those at {listed}. "
        "Choose the level with --target NUMBER (in Python, target=).",
        {titles[level]: (level,) for level in names},
        TablePreview(name, (*titles, "picture"), rows, (*[Role.IGNORED] * len(titles), Role.INPUT), len(paths)),
    )


def _different_levels(paths: Sequence[Folders]) -> dict[int, list[str]]:
    """The names at each level that sorts the pictures in a way of its own."""
    distinct, levels = list(dict.fromkeys(paths)), dict[int, list[str]]()
    for level in range(len(paths[0])):
        found = list(dict.fromkeys(path[level] for path in distinct))
        is_repeat = any(
            len({(path[above], path[level]) for path in distinct}) == len(found) == len(others)
            for above, others in levels.items()
        )
        if len(found) > 1 and not is_repeat:
            levels[level] = found
    return levels


def _may_be_in_file_names(tree: Tree) -> bool:
    """In `alice/7.png`, the 7 may be the class or may only count the pictures."""
    folders = {path[0] for path in tree.values() if path}
    return set(map(_first_word, tree)) == set(DIGITS) and not _are_characters_or_numbers(folders)


def _first_word(file: Path) -> str:
    return re.split(r"[\W_]", file.name, maxsplit=1)[0]


def _are_characters_or_numbers(names: Iterable[str]) -> bool:
    return all(len(name) == 1 or name.isdecimal() for name in names)


def _plain(label: str) -> str:
    """One or two letters keep their case, since `A` and `a` are two classes."""
    return label.lstrip("0") or "0" if label.isdecimal() else folded(label) if len(label) > 2 else label
