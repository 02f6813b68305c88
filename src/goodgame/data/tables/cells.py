"""A sheet of cells: a table as it was typed or saved, before its columns have a meaning."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np

from goodgame.engine.arrays import Floats, Ints, Pixels
from goodgame.engine.errors import GoodgameError
from goodgame.files.numbers import doubtful_mark, number_text, parse_number
from goodgame.files.spreadsheet import unguarded

MISSING = {"", "?", "na", "n/a", "#n/a", "nan", "null"}
"""How people and programs write that a value is not known."""

INPUT_MARK, OUTPUT_MARK = " (input)", " (output)"
"""At the end of a column's title, these say what it is, whatever else it is called."""

Words = dict[tuple[int, int], str]


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    header: tuple[str, ...]
    """A title for each column, empty where it has none."""
    numbers: Pixels | Floats
    """(rows, columns); NaN where a cell holds no number."""
    words: Words
    """The text of those cells, by (row, column)."""
    places: Ints
    """Where users find each row, counted from 1 in `place_name`s."""
    place_name: str = "line"
    notes: tuple[str, ...] = ()

    def texts(self, column: int) -> list[str]:
        values, which = np.unique(self.numbers[:, column], return_inverse=True)
        names = [number_text(value) for value in values]
        return [self.words.get((row, column), names[index]) for row, index in enumerate(which.tolist())]

    def holds_words(self, column: int) -> bool:
        return bool(np.isnan(self.numbers[:, column]).mean() > 0.5)

    def labels(self, column: int) -> list[str]:
        """Each row's class name, empty where it is not known. A lone word among many numbers is a typing slip."""
        texts = ["" if text.lower() in MISSING else text for text in self.texts(column)]
        counts = Counter(filter(None, texts))
        names = [name for name in counts if not is_number(name)]
        if 0 < sum(map(counts.__getitem__, names)) == len(names) < counts.total() / 4 and max(map(len, names)) > 1:
            raise self.complaint(texts.index(names[0]), column, "a number, like the other labels")
        return texts

    def title(self, column: int) -> str:
        return f"column “{self.header[column][:40]}”" if self.header[column] else f"column {column + 1}"

    def complaint(self, row: int, column: int, wanted: str = "a number") -> GoodgameError:
        text = self.words.get((row, column), number_text(self.numbers[row, column]))
        problem = f"holds “{' '.join(text.split())[:40]}”" if text else "is empty"
        return GoodgameError(
            f"{self.name}, {self.place_name} {self.places[row]:,}, {self.title(column)} {problem}. It needs {wanted}."
        )

    def require_numbers(self, columns: Sequence[int]) -> None:
        chosen = set(columns)
        for row, column in self.words:
            if column in chosen:
                raise self.complaint(row, column)


class _Values(dict[str, float]):
    """Parses each distinct text once: the millions of cells in a file of pictures have a few hundred."""

    def __init__(self, name: str, decimal_mark: str | None) -> None:
        self.name, self.decimal_mark = name, decimal_mark

    def __missing__(self, text: str) -> float:
        if "," in text and self.decimal_mark is None and doubtful_mark(text) == ",":
            raise GoodgameError(
                f"In {self.name}, “{text}” could mean {text.replace(',', '')} or {text.replace(',', '.')}. "
                "Save the numbers with a decimal point and no thousands separator."
            )
        value = self[text] = parse_number(text, self.decimal_mark or "")
        return value


def parse_cells(
    name: str, rows: Sequence[Sequence[str]], width: int, decimal_mark: str | None = ""
) -> tuple[Floats, Words]:
    """Rows of `width` cells as a sheet's numbers and words. With `decimal_mark` None, `1,234` is an error."""
    values = map(_Values(name, decimal_mark).__getitem__, chain.from_iterable(rows))
    numbers = np.fromiter(values, np.float32, len(rows) * width).reshape(len(rows), width)
    cells = zip(*(each.tolist() for each in np.nonzero(np.isnan(numbers))), strict=True)
    word = cache(lambda text: unguarded(text.strip()))
    return numbers, {(row, column): word(rows[row][column]) for row, column in cells}


def is_number(cell: str) -> bool:
    return not math.isnan(parse_number(cell))
