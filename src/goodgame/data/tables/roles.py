"""Giving each column of a table its role: input, answer, or left out."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from goodgame.data.classes import is_one_hot
from goodgame.data.clocks import is_telling_clock
from goodgame.data.request import Request
from goodgame.data.tables.candidates import answer_candidates
from goodgame.data.tables.cells import INPUT_MARK, Cells
from goodgame.data.tables.contents import (
    SHORTEST_COUNT,
    Content,
    content_of,
    could_be_classes,
    determines,
    is_titled_as_measurement,
)
from goodgame.engine.errors import GoodgameError

PREVIEW_ROWS = 8

Candidates = Mapping[str, tuple[int, ...]]


class Role(StrEnum):
    """Each value is the role as users are told it. All but the first two leave the column out."""

    INPUT = "input"
    ANSWER = "answer"
    IGNORED = "left out"
    EMPTY = "empty"
    ROW_NUMBERS = "row numbers or identifiers"
    FREE_TEXT = "free text"
    COPY = "a copy of the answer"
    CLOCK = "a clock or a counter"


_UNUSABLE = {Content.EMPTY: Role.EMPTY, Content.ROW_NUMBERS: Role.ROW_NUMBERS, Content.FREE_TEXT: Role.FREE_TEXT}


@dataclass(frozen=True)
class TablePreview:
    """The first rows of a table and the role of each column, for users to check and change."""

    name: str
    titles: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    roles: tuple[Role, ...]
    row_count: int
    kept: tuple[int, ...] = ()
    """Columns that the user has made inputs in spite of their roles."""

    @classmethod
    def of(cls, cells: Cells, roles: Sequence[Role]) -> TablePreview:
        columns, first = range(len(roles)), range(min(PREVIEW_ROWS, len(cells)))
        rows = tuple(tuple(cells.text(row, column) for column in columns) for row in first)
        return cls(cells.name, tuple(map(cells.title, columns)), rows, tuple(roles), len(cells))


class AmbiguousAnswerError(GoodgameError):
    """The user has to choose a column's role. `candidates` names the possible answers; `columns` has their indices."""

    def __init__(self, message: str, candidates: Candidates, preview: TablePreview) -> None:
        super().__init__(message)
        self.candidates, self.columns, self.preview = tuple(candidates), candidates, preview

    def __reduce__(self) -> tuple[type, tuple[str, Candidates, TablePreview]]:
        return type(self), (str(self), self.columns, self.preview)


def column_roles(cells: Cells, request: Request) -> list[Role]:
    """The roles that were asked for, and for the other columns the ones that they evidently have."""
    answers, ignored = chosen_columns(cells, request)
    columns = range(len(cells.header))
    kept = {
        *find_columns(cells, request.keep),
        *(column for column in columns if cells.header[column].lower().endswith(INPUT_MARK)),
    }
    roles = [_UNUSABLE.get(content_of(cells, column), Role.INPUT) for column in columns]
    for column in kept:
        roles[column] = Role.INPUT if roles[column] is Role.ROW_NUMBERS else roles[column]
    for column in ignored:
        roles[column] = Role.IGNORED if roles[column] is Role.INPUT else roles[column]
    if sum(roles[column] is Role.INPUT for column in set(columns) - set(answers)) < 1 + (not answers):
        # With nothing else to learn from, a count is a measurement: x = 1, 2, 3…
        for column in set(columns) - set(ignored):
            roles[column] = Role.INPUT if roles[column] is Role.ROW_NUMBERS else roles[column]
    answers = answers or _only_answer(cells, roles, kept)
    for column in answers:
        roles[column] = Role.ANSWER
    inputs = [column for column in columns if roles[column] is Role.INPUT]
    copies = [column for column in inputs if column not in kept and _is_copy(cells, column, answers)]
    # In a truth table, an output may well equal an input.
    if len(copies) < len(inputs) and not np.isin(cells.numbers[:, inputs + answers], (0, 1)).all():
        for column in copies:
            roles[column] = Role.COPY
    inputs = [column for column in inputs if roles[column] is Role.INPUT]
    if len(clocks := _clocks(cells, set(inputs) - kept, answers)) < len(inputs):
        for column in clocks:
            roles[column] = Role.CLOCK
    return roles


def chosen_columns(cells: Cells, request: Request) -> tuple[list[int], list[int]]:
    """The columns that the user named as answers, and those to leave out."""
    answers, ignored = sorted(find_columns(cells, request.target)), find_columns(cells, request.ignore)
    for column in set(answers) & set(ignored):
        raise GoodgameError(f"In {cells.name}, {cells.mention(column)} cannot be both the answer and left out.")
    return answers, ignored


def find_columns(cells: Cells, names: Iterable[str | int]) -> list[int]:
    """The columns with these titles or numbers. A text that is itself no title may list several, as `a,b`."""
    found: list[int] = []
    for name in names:
        matches = cells.titled(name) if isinstance(name, str) else []
        if len(matches) > 1:
            raise GoodgameError(f"{cells.name} has {len(matches)} columns titled “{name}”. Give the column's number.")
        text = str(name).strip()
        if matches:
            found += matches
        elif re.fullmatch("[0-9]{1,9}", text) and 1 <= int(text) <= len(cells.header):
            found.append(int(text) - 1)
        elif "," in text:
            found += find_columns(cells, [part for part in text.split(",") if part.strip()])
        else:
            raise GoodgameError(f"{cells.name} has no column “{text[:40]}”. {listing(cells)}")
    return list(dict.fromkeys(found))


def listing(cells: Cells) -> str:
    if not any(cells.header):
        return f"Its columns have no titles, only the numbers 1 to {len(cells.header):,}."
    titles = ", ".join(map(cells.title, range(len(cells.header))))
    return f"Its columns are {titles[:300]}{'…' if titles[300:] else '.'}"


def _only_answer(cells: Cells, roles: list[Role], kept: set[int]) -> list[int]:
    """The answer, if the table has only one reasonable reading."""
    usable = [column for column, role in enumerate(roles) if role is Role.INPUT]
    unusable = [column for column, role in enumerate(roles) if role in (Role.EMPTY, Role.FREE_TEXT)]
    candidates = [each for each in answer_candidates(cells, usable, unusable) if kept.isdisjoint(each)]
    if len(candidates) > 1:
        names = {",".join(_target_name(cells, column) for column in each): tuple(each) for each in candidates}
        *others, last = (f"“{name[:60]}”" for name in names)
        raise AmbiguousAnswerError(
            f"Which column of {cells.name} is the answer? It could be {', '.join(others)} or {last}. "
            "Choose one, or any other, with --target COLUMN (in Python, target=).",
            names,
            TablePreview.of(cells, roles),
        )
    return candidates[0] if candidates else []


def _target_name(cells: Cells, column: int) -> str:
    title = cells.title(column)
    return title if len(cells.titled(title)) == 1 else str(column + 1)


def _clocks(cells: Cells, inputs: set[int], answers: list[int]) -> list[int]:
    """Those of the inputs that look like a clock, and give the answer away."""
    if len(answers) == 1 and could_be_classes(cells, answers[0]):
        labels = np.array(cells.names(answers[0]))
        rows, labels = np.flatnonzero(labels != ""), labels[labels != ""]
    elif is_one_hot(cells.numbers[:, answers]):
        rows, labels = np.arange(len(cells)), cells.numbers[:, answers].argmax(axis=1)
    else:
        return []
    classes = np.unique(labels, return_inverse=True)[1]
    suspects = (column for column in sorted(inputs) if not is_titled_as_measurement(cells, column))
    return [column for column in suspects if is_telling_clock(cells.exact_numbers(column)[rows], classes)]


def _is_copy(cells: Cells, column: int, answers: list[int]) -> bool:
    """Whether the column only repeats the answer: with the same numbers, or with other names for the same classes."""
    if len(answers) != 1 or len(cells) < SHORTEST_COUNT:
        return False
    same = (cells.numbers[:, column] == cells.numbers[:, answers[0]]).all()
    return bool(same) or (determines(cells, column, answers[0]) and determines(cells, answers[0], column))
