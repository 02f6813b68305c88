"""The cells of a table as it was typed or saved, before its columns have a meaning."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from goodgame.engine.arrays import Bools, Floats, Ints, Pixels
from goodgame.engine.errors import GoodgameError
from goodgame.files.names import folded
from goodgame.files.numbers import doubtful_mark, number_text, parse_number, shown_decimal_mark
from goodgame.files.spreadsheet import unguarded

BLANK = {"", "?", "n/a", "#n/a", "nan", "null", "<na>"}
"""How people and programs write that a value is not known, in lower case."""
MISSING = BLANK | {"na", "none", "unknown", "missing", "-", "--", "–", "—", ".", ".."}
"""Among numbers, these mean the same. Among names they are names: NA is North America, and Namibia."""

INPUT_MARK, OUTPUT_MARK = " (input)", " (output)"
"""At the end of a column's title, these say what it is, whatever else it is called."""

EXACT_BELOW = 10**7
"""Larger whole numbers may be codes, which float32 would alter."""
_POINT_MONEY = re.compile("[$£¥₹]")
"""Amounts in these currencies are written with a decimal point."""
_CODE = re.compile(r"0[0-9]+|-?[0-9]{8,}(\.[0-9]*)?")

Spellings = dict[int, dict[int, str]]
"""The text of some cells, by column and then by row."""


@dataclass(frozen=True, eq=False)
class Cells:
    name: str
    header: tuple[str, ...]
    """A title for each column, empty where it has none."""
    numbers: Pixels | Floats
    """(rows, columns); NaN where a cell holds no number."""
    spellings: Spellings
    """The text of the cells that hold no number, of percentages, and of codes such as 007 and 20240101."""
    places: Ints
    """Where users find each row, counted from 1 in `place_name`s."""
    place_name: str = "line"
    notes: tuple[str, ...] = ()
    _texts: dict[int, list[str]] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.numbers)

    def text(self, row: int, column: int) -> str:
        spelt = self.spellings.get(column, {}).get(row)
        return number_text(self.numbers[row, column]) if spelt is None else spelt

    def texts(self, column: int) -> list[str]:
        if column not in self._texts:
            values, which = np.unique(self.numbers[:, column], return_inverse=True)
            texts = self._texts[column] = np.array(list(map(number_text, values.tolist())), np.object_)[which].tolist()
            for row, text in self.spellings.get(column, {}).items():
                texts[row] = text
        return self._texts[column]

    def exact_numbers(self, column: int) -> NDArray[np.float64]:
        """The column's numbers, with all the digits of codes and times such as 20240101, which float32 would alter."""
        values = self.numbers[:, column].astype(np.float64)
        for row, text in self.spellings.get(column, {}).items():
            if is_code(text):
                values[row] = parse_number(text)
        return values

    def percentages(self, column: int) -> Bools:
        """Which of the column's numbers were written with a percent sign."""
        signed = np.zeros(len(self), np.bool_)
        signed[[row for row, text in self.spellings.get(column, {}).items() if text.endswith("%")]] = True
        return signed & ~np.isnan(self.numbers[:, column])

    def words(self, column: int) -> dict[int, str]:
        """The text of each cell that holds no number, by row."""
        spellings = self.spellings.get(column, {})
        return {row: spellings[row] for row in np.flatnonzero(np.isnan(self.numbers[:, column])).tolist()}

    def names(self, column: int) -> list[str]:
        """A column as names of classes or categories, which are empty where they are not known."""
        texts = self.texts(column)
        distinct = set(texts)
        among_numbers = any(map(is_number, distinct)) and all(
            text.lower() in MISSING or is_number(text) for text in distinct
        )
        unknown = {text for text in distinct if text.lower() in (MISSING if among_numbers else BLANK)}
        return ["" if text in unknown else text for text in texts]

    def own_title(self, column: int) -> str:
        """The column's title without a mark. It may be empty."""
        title = self.header[column]
        marks = [mark for mark in (INPUT_MARK, OUTPUT_MARK) if title.lower().endswith(mark)]
        return title[: -len(marks[0])] if marks else title

    def title(self, column: int) -> str:
        return self.own_title(column) or f"column {column + 1}"

    def titled(self, title: str) -> list[int]:
        """The columns with exactly this title or, if there are none, with this title in another case or spacing."""
        similar = self._by_title.get(_plain(title), [])
        return [column for column in similar if self.title(column) == title] or similar

    @cached_property
    def _by_title(self) -> dict[str, list[int]]:
        columns: dict[str, list[int]] = {}
        for column in range(len(self.header)):
            columns.setdefault(_plain(self.title(column)), []).append(column)
        return columns

    def mention(self, column: int) -> str:
        """The column as a sentence names it."""
        return f"column “{self.title(column)[:40]}”" if self.own_title(column) else self.title(column)

    def complaint(self, row: int, column: int, wanted: str = "a number") -> GoodgameError:
        text = self.text(row, column)
        problem = f"holds “{' '.join(text.split())[:40]}”" if text else "is empty"
        return GoodgameError(
            f"{self.name}, {self.place_name} {self.places[row]:,}, {self.mention(column)} {problem}. It needs {wanted}."
        )


def doubtful_number(name: str, text: str) -> GoodgameError:
    """For a number such as `1,234` or `1.234`, where nothing shows which mark is the decimal one."""
    digits = re.sub(r"[^-0-9.,]", "", text).replace(",", ".")
    return GoodgameError(
        f"{name} holds “{text.strip()}”, which could mean {digits.replace('.', '')} or {digits}. "
        f"Write the numbers without a thousands separator, or else with one more decimal, as in {digits}0."
    )


class _Values(dict[str, float]):
    """Parses each distinct text once: the millions of cells in a file of pictures have a few hundred."""

    def __init__(self, name: str, decimal_mark: str | None) -> None:
        self.name, self.decimal_mark = name, decimal_mark

    def __missing__(self, text: str) -> float:
        if "," in text and self.decimal_mark is None and doubtful_mark(text) == "," and not _POINT_MONEY.search(text):
            raise doubtful_number(self.name, text)
        value = self[text] = parse_number(text, self.decimal_mark or "")
        return value


def parse_cells(
    name: str, rows: Sequence[Sequence[str]], width: int, decimal_mark: str | None
) -> tuple[Floats, Spellings]:
    """Rows of `width` texts as numbers and spellings. With `decimal_mark` None, `1,234` is an error."""
    values = _Values(name, decimal_mark)
    numbers = np.fromiter(map(values.__getitem__, chain.from_iterable(rows)), np.float32, len(rows) * width)
    spelt = np.isnan(numbers)
    if kept := {text for text in values if is_code(text) or text.rstrip().endswith("%")}:
        spelt |= np.fromiter(map(kept.__contains__, chain.from_iterable(rows)), np.bool_, len(numbers))
    tidied = cache(lambda text: unguarded(text.strip().strip("\0")))
    spellings: Spellings = defaultdict(dict)
    for index in np.flatnonzero(spelt).tolist():
        row, column = divmod(index, width)
        spellings[column][row] = tidied(rows[row][column])
    return numbers.reshape(len(rows), width), dict(spellings)


def cells_from_texts(name: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> Cells:
    titles = tuple(title.strip() for title in header)
    mark = shown_decimal_mark(chain.from_iterable(rows))
    return Cells(name, titles, *parse_cells(name, rows, len(header), mark), np.arange(1, len(rows) + 1), "row")


def _plain(title: str) -> str:
    """The same for `Petal Length`, `petal_length`, `PetalLength`, `petal-length` and R's `Petal.Length`."""
    return re.sub(r"[\s_.]+|(?<=\w)-(?=\w)", "", folded(title))


def is_number(cell: str) -> bool:
    return not math.isnan(parse_number(cell))


def is_code(cell: str) -> bool:
    return bool(_CODE.fullmatch(cell.strip()))
