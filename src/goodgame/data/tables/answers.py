"""A table's chosen columns as inputs, and as classes or output values."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from goodgame.data.assembly import Part
from goodgame.data.classes import class_indices, class_order, is_one_hot, is_whole, number_labels
from goodgame.data.dataset import SMALLEST_SPLIT_TABLE
from goodgame.data.limits import check_amount
from goodgame.data.tables.cells import MISSING, Sheet
from goodgame.engine.arrays import Floats
from goodgame.engine.errors import GoodgameError
from goodgame.engine.tasks import one_hot

TRUTH = {"true": 1, "false": 0, "yes": 1, "no": 0, "wahr": 1, "falsch": 0, "vrai": 1, "faux": 0, "t": 1, "f": 0}
MAX_CATEGORIES = 30
"""A column of words with more different ones than this is names or remarks, and no input."""


def input_names(count: int) -> tuple[str, ...]:
    """What a table's inputs are called where it does not say."""
    return tuple(f"x{number + 1}" for number in range(count))


def output_names(count: int) -> tuple[str, ...]:
    return ("y",) if count == 1 else tuple(f"y{number + 1}" for number in range(count))


def words_of(title: str, names: Sequence[str]) -> tuple[str, ...]:
    """The words of the column with this title that became inputs of these names."""
    return tuple(name.removeprefix(f"{title}: ") for name in names if name.startswith(f"{title}: "))


def table_part(sheet: Sheet, inputs: Sequence[int], answers: Sequence[int], wanted: Sequence[str] = ()) -> Part:
    """`wanted` names a network's inputs, so that a column of words gives the same ones, whichever words it holds."""
    places = sheet.places
    sheet, wordy = _sorted_words(sheet, inputs, answers, wanted)
    sheet, notes = _without_gaps(
        sheet, [column for column in (*inputs, *answers) if column not in wordy], wordy, answers
    )
    blocks, names = [], list[str]()
    for column, default in zip(inputs, input_names(len(inputs)), strict=True):
        name = sheet.header[column] or default
        if column not in wordy:
            blocks.append(sheet.numbers[:, column : column + 1])
            names.append(name)
            continue
        texts, known = sheet.texts(column), words_of(name, wanted)
        kinds = known or class_order(texts)
        if not known and (len(kinds) > MAX_CATEGORIES or len(kinds) == len(texts)):
            notes.append(f"The words in {sheet.title(column)} hardly repeat, so it is left out.")
        else:
            check_amount(sheet.name, len(texts), len(names) + len(kinds))
            blocks.append(one_hot(class_indices(texts, kinds), len(kinds) + 1)[:, :-1])
            names += [f"{name}: {kind}" for kind in kinds]
            notes.append(f"Each of the {len(kinds)} words in {sheet.title(column)} became an input of 0 or 1.")
            if new := set(texts) - {*kinds, ""}:
                notes.append(f"“{min(new)[:40]}” is new in {sheet.title(column)}, so it counts as none of them.")
    if not blocks:
        raise GoodgameError(f"{sheet.name} has no column of numbers to take as an input.")
    rows = np.searchsorted(places, sheet.places) + 1 if len(sheet.places) < len(places) else ()
    part = Part(np.hstack(blocks), input_names=tuple(names), notes=tuple(notes), sample_names=tuple(map(str, rows)))
    if not answers:
        return part
    if answers[0] in wordy:
        return replace(part, labels=sheet.labels(answers[0]))
    values = sheet.numbers[:, answers].astype(np.float32)
    if not (len(answers) == 1 and is_whole(values) and len(np.unique(values)) <= max(MAX_CATEGORIES, len(values) // 3)):
        for row, column in np.argwhere((values < 0) | (values > 1))[:1]:
            raise sheet.complaint(row, answers[column], "an output from 0 to 1, so scale the column to that range")
    return with_answers(part, values, [sheet.header[column] for column in answers])


def with_answers(part: Part, values: Floats, titles: Sequence[str] = ()) -> Part:
    """Classes for one-hot rows or a column of whole numbers beyond 0 and 1; otherwise each output's value."""
    count = values.shape[1]
    named = len(set(titles) - {""}) == count
    if is_one_hot(values):
        classes = tuple(titles) if named else tuple(map(str, range(count)))
        return replace(part, labels=[classes[index] for index in values.argmax(axis=1)], classes=classes)
    if values.min() >= 0 and values.max() <= 1:
        return replace(part, targets=values, classes=tuple(titles) if named else output_names(count))
    if count == 1 and is_whole(values):
        return replace(part, labels=number_labels(values))
    raise GoodgameError(
        f"The outputs run from {values.min():g} to {values.max():g}, but a network's are from 0 to 1. Scale them."
    )


def _sorted_words(
    sheet: Sheet, inputs: Sequence[int], answers: Sequence[int], wanted: Sequence[str]
) -> tuple[Sheet, set[int]]:
    """The sheet with true and false as numbers, and the columns that hold words. A stray word is a typing slip."""
    by_column = defaultdict[int, dict[int, str]](dict)
    for (row, column), text in sheet.words.items():
        if text.lower() not in MISSING:
            by_column[column][row] = text
    numbers, words, wordy = sheet.numbers.astype(np.float32), dict(sheet.words), set()
    for column in (*inputs, *answers):
        texts = by_column[column]
        among_numbers = np.count_nonzero(~np.isnan(numbers[:, column]))
        if words_of(sheet.header[column], wanted):
            wordy.add(column)
        elif all(text.lower() in TRUTH for text in texts.values()):
            for row, text in texts.items():
                numbers[row, column] = TRUTH[text.lower()]
                del words[row, column]
        elif (column not in answers or len(answers) == 1) and (
            len(texts) > among_numbers or (column in answers and len(set(texts.values())) < len(texts))
        ):
            wordy.add(column)
        else:
            row = next(row for row, text in texts.items() if text.lower() not in TRUTH)
            raise sheet.complaint(row, column)
    return replace(sheet, numbers=numbers, words=words), wordy


def _without_gaps(sheet: Sheet, numeric: list[int], wordy: set[int], answers: Sequence[int]) -> tuple[Sheet, list[str]]:
    """A large table loses the rows in which a value is missing. In a small one, every row counts."""
    needed = set(numeric)
    gaps = [
        (row, column)
        for (row, column), text in sheet.words.items()
        if column in needed or (text.lower() in MISSING and column in wordy and column in answers)
    ]
    if not gaps:
        return sheet, []
    kept = np.delete(np.arange(len(sheet.numbers)), [row for row, _ in gaps])
    if len(sheet.numbers) < SMALLEST_SPLIT_TABLE or 2 * len(kept) < len(sheet.numbers):
        raise sheet.complaint(*gaps[0], "a value")
    new_row = {old: new for new, old in enumerate(kept.tolist())}
    words = {(new_row[row], column): text for (row, column), text in sheet.words.items() if row in new_row}
    note = (
        f"Rows in which a value is missing are left out: {len(sheet.numbers) - len(kept):,} of {len(sheet.numbers):,}, "
        f"from {sheet.place_name} {sheet.places[gaps[0][0]]:,}."
    )
    return replace(sheet, numbers=sheet.numbers[kept], words=words, places=sheet.places[kept]), [note]
