"""What a sheet's columns mean: pixels or a table's inputs, answers, and row numbers that are neither."""

import math
import re
from collections import Counter
from dataclasses import replace

import numpy as np

from goodgame.data.answers import table_part
from goodgame.data.arrays import picture_shape
from goodgame.data.cells import Sheet
from goodgame.data.classes import is_one_hot, is_whole
from goodgame.data.parts import Part
from goodgame.engine.errors import GoodgameError

OUTPUT_MARK = " (output)"
"""Ends the title of a column to say that it is an output, whatever else it is called."""

_ROW_NUMBER = re.compile(r"#|id|idx|index|no\.?|nr\.?|row|row ?names|unnamed: 0|.*[ _]id|(?-i:.*[a-z]I[dD])", re.I)
_ANSWER = re.compile(
    r"(labels?|class(es)?|targets?|out|outputs?|digit|category|species|answer|result|expected|outcome|diagnosis)"
    r"([ _.:-].*|[0-9]+)?",
    re.I,
)
_LETTERED_ANSWER = re.compile(r"[yto][ _]?[0-9]+", re.I)
_MOST_CLASSES_GUESSED = 20


def sheet_part(sheet: Sheet) -> Part:
    blank = Counter(column for (_, column), text in sheet.words.items() if not text)
    columns = [column for column in range(len(sheet.header)) if blank[column] < len(sheet.numbers)]
    notes = list(sheet.notes)
    while len(columns) > 2 and _numbers_the_rows(sheet, columns):
        notes.append(f"The rows are only numbered or named in {sheet.title(columns.pop(0))}, so it is left out.")
    named = _named_answers(sheet, columns)
    part = _pictures(sheet, columns, named) or _table(sheet, columns, named)
    return replace(part, notes=(*notes, *part.notes))


def _numbers_the_rows(sheet: Sheet, columns: list[int]) -> bool:
    title, values = sheet.header[columns[0]], sheet.numbers[:, columns[0]].astype(np.float64)
    if _ROW_NUMBER.fullmatch(title) or (not title and any(sheet.header)):
        repeats = len(values) - len(set(sheet.texts(columns[0])))
        return not _ANSWER.fullmatch(title) and 5 * repeats <= len(values) and is_whole(values[~np.isnan(values)])
    # Without a title it takes a long count, since ten pictures may well be labelled 0 to 9.
    counts = values[0] in (0, 1) and bool((np.diff(values) == 1).all())
    return counts and not title and len(values) > 64 and len(columns) > 64


def _named_answers(sheet: Sheet, columns: list[int]) -> list[int]:
    titles = {column: sheet.header[column] for column in columns}
    if marked := [column for column, title in titles.items() if title.lower().endswith(OUTPUT_MARK)]:
        return marked
    for pattern in (_ANSWER, _LETTERED_ANSWER):
        named = [column for column, title in titles.items() if pattern.fullmatch(title)]
        at_an_end = named in (columns[: len(named)], columns[-len(named) :])
        if 0 < len(named) < len(columns) and (at_an_end or (pattern is _ANSWER and len(named) == 1)):
            return named
    first, *others = titles.values()
    return columns[:1] if first.lower() == "y" and others and all(re.match("[xX]", each) for each in others) else []


def _pictures(sheet: Sheet, columns: list[int], named: list[int]) -> Part | None:
    """The sheet as pictures, if its columns are a square of pixels and perhaps a label."""
    answers = named or _picture_label(sheet, columns)
    pixels = [column for column in columns if column not in set(answers)]
    if not pixels:
        return None
    unbroken = pixels[-1] - pixels[0] + 1 == len(pixels)
    values = sheet.numbers[:, pixels[0] : pixels[-1] + 1] if unbroken else sheet.numbers[:, pixels]
    if (picture := picture_shape(values)) is None:
        return None
    sheet.require_numbers(pixels)
    if not answers:
        return Part(values, picture, notes=("It has no label column.",))
    if len(answers) > 1 and is_one_hot(sheet.numbers[:, answers]):
        return Part(values, picture, [str(label) for label in sheet.numbers[:, answers].argmax(axis=1)])
    if not is_whole(np.nan_to_num(labels := sheet.numbers[:, answers[0]])):
        raise sheet.complaint(int(np.argmax(labels % 1 > 0)), answers[0], "a whole number or a name, as a label")
    note = f"The label is taken from the {'first' if answers[0] == columns[0] else 'last'} column."
    return Part(values, picture, sheet.texts(answers[0]), notes=() if named else (note,))


def _picture_label(sheet: Sheet, columns: list[int]) -> list[int]:
    if len(columns) > 10 and math.isqrt(len(columns) - 10) ** 2 == len(columns) - 10:
        return next((end for end in (columns[-10:], columns[:10]) if is_one_hot(sheet.numbers[:, end])), [])
    if len(columns) < 3 or math.isqrt(len(columns) - 1) ** 2 != len(columns) - 1:
        return []

    def unlike_a_pixel(end: int, neighbour: int) -> tuple[bool, bool, float]:
        """A corner pixel is often just like the pixel beside it, and titled like it. A label is not."""
        own_title = re.sub("[0-9]+", "", sheet.header[end]) != re.sub("[0-9]+", "", sheet.header[neighbour])
        values = sheet.numbers[:, end]
        return own_title, is_whole(np.nan_to_num(values)), float(np.mean(values != sheet.numbers[:, neighbour]))

    first, last = unlike_a_pixel(columns[0], columns[1]), unlike_a_pixel(columns[-1], columns[-2])
    return columns[:1] if first >= last else columns[-1:]


def _table(sheet: Sheet, columns: list[int], named: list[int]) -> Part:
    if len(columns) < 2:
        raise GoodgameError(
            f"{sheet.name} has only one column. A table needs inputs and an output, parted by commas, semicolons or tabs."
        )
    answers = named or _guessed_answers(sheet, columns)
    inputs = [column for column in columns if column not in set(answers)]
    header = tuple(re.sub(re.escape(OUTPUT_MARK) + r"\Z", "", title, flags=re.I) for title in sheet.header)
    part = table_part(replace(sheet, header=header), inputs, answers)
    if not answers:
        reason = "The last column holds neither classes nor outputs from 0 to 1; scale it to that range to learn it."
        return replace(part, notes=(*part.notes, "Every column is taken as an input."), why_unlabelled=reason)
    if named or len(columns) == 2:
        return part
    which = sheet.title(answers[0]) if len(answers) == 1 else f"the last {len(answers)} columns"
    note = f"The answer is taken from {which}. To choose others, end their titles with “{OUTPUT_MARK.strip()}”."
    return replace(part, notes=(*part.notes, note))


def _guessed_answers(sheet: Sheet, columns: list[int]) -> list[int]:
    """The last column, or a one-hot block that ends there, or else a first column of classes."""
    rows = len(sheet.numbers)
    if rows >= 8:
        for count in range(2, min(len(columns), _MOST_CLASSES_GUESSED + 1)):
            block = sheet.numbers[:, columns[-count:]]
            if is_one_hot(block) and block.any(axis=0).all():
                return columns[-count:]

    def fitness(column: int) -> int:
        values, kinds = sheet.numbers[:, column], len(set(sheet.texts(column)))
        numbers = values[~np.isnan(values)]
        if 2 * len(numbers) < rows:
            return 3 if kinds < rows or column == columns[-1] else 0
        if is_whole(numbers) and kinds <= max(_MOST_CLASSES_GUESSED, rows // 20):
            return 3 if column == columns[-1] and kinds <= 10 else 2
        return 2 * bool(column == columns[-1] and numbers.min() >= 0 and numbers.max() <= 1)

    last, first = fitness(columns[-1]), fitness(columns[0])
    if first > last and (first == 3 or len(set(sheet.texts(columns[0]))) <= rows // 5):
        return columns[:1]
    return columns[-1:] if last else []
