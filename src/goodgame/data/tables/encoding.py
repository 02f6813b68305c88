"""Turning a table's columns into a network's inputs: numbers as they are, and each word as an input of 0 or 1."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np

from goodgame.data.classes import class_order
from goodgame.data.limits import check_amount
from goodgame.data.tables.cells import Cells, is_number
from goodgame.data.tables.contents import Content, content_of, missing_mark, numbers_in
from goodgame.data.tables.roles import listing
from goodgame.engine.arrays import Floats
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import Column, TableInputs
from goodgame.files.names import folded

COMPARED_TITLES, LEAST_LIKENESS = 50, 0.6


def input_names(count: int) -> tuple[str, ...]:
    """What a table's inputs are called where it does not say."""
    return tuple(f"x{number + 1}" for number in range(count))


def numbered_inputs(count: int) -> TableInputs:
    return TableInputs(tuple(map(Column, input_names(count))))


def describe_columns(cells: Cells, columns: Sequence[int]) -> TableInputs:
    """How these columns become inputs. Words that differ only in case are one, under the commonest spelling."""
    described, titled = [], any(map(cells.own_title, columns))
    for column, default in zip(columns, input_names(len(columns)), strict=True):
        usual: dict[str, str] = {}
        if content_of(cells, column) in (Content.WORDS, Content.FREE_TEXT):
            for word, _ in Counter(cells.names(column)).most_common():
                usual.setdefault(folded(word) if len(word) > 2 else word, word)
        percentages = np.abs(cells.numbers[cells.percentages(column), column])
        largest = float(percentages.max()) if len(percentages) and not usual else None
        described.append(Column(cells.title(column) if titled else default, class_order(usual.values()), None, largest))
    return TableInputs(tuple(described))


def encode(cells: Cells, columns: Sequence[int], description: TableInputs) -> tuple[Floats, list[str]]:
    """The inputs from these columns, with NaN for a missing number, and notes for the user."""
    check_amount(cells.name, len(cells), description.count)
    inputs, notes, start = np.zeros((len(cells), description.count), np.float32), [], 0
    marks = set[str]()
    for column, about in zip(columns, description.columns, strict=True):
        if about.words:
            exact = {word: index for index, word in enumerate(about.words)}
            loose = {folded(word): index for word, index in exact.items()}
            texts, known = cells.texts(column), set(cells.names(column)) - {""}
            index_of = {text: exact.get(text, loose.get(folded(text), -1)) for text in set(texts)}
            indices = np.array([index_of[text] for text in texts])
            inputs[indices >= 0, start + indices[indices >= 0]] = 1
            if new := sorted(word for word in known if index_of[word] < 0):
                usual = ", ".join(about.words)[:100]
                if all(map(is_number, known)) and not any(map(is_number, about.words)):  # codes, or another column
                    raise cells.complaint(texts.index(new[0]), column, f"one of {usual}")
                notes.append(f"“{new[0][:40]}” is new in {cells.mention(column)}, so it counts as none of {usual}.")
        else:
            inputs[:, start] = numbers = numbers_in(cells, column)
            if mark := missing_mark(numbers, about.fill):
                inputs[numbers == mark, start] = np.nan
                marks.add(f"{mark:g}")
            _check_percent_signs(cells, column, inputs[:, start], about)
        start += len(about.input_names)
    notes += [f"{mark} is taken to stand for a missing value." for mark in sorted(marks)]
    gaps = np.isnan(inputs).sum(axis=0)
    if counts := [f"{count:,} in “{name[:40]}”" for name, count in zip(description.names, gaps, strict=True) if count]:
        listed = ", ".join(counts[:8]) + "…" * (len(counts) > 8)
        notes.append(f"Missing values are filled with the median of the training rows: {listed}.")
    return inputs, notes


def _check_percent_signs(cells: Cells, column: int, numbers: Floats, about: Column) -> None:
    """45% is read as 0.45, so a sign that is left off or added makes a value a hundred times too large or small."""
    signed = cells.percentages(column)
    if about.largest_percentage is not None:
        odd, wanted = ~signed & (np.abs(numbers) > max(1, about.largest_percentage)), "a percent sign"
    else:
        odd, wanted = signed & (abs(about.fill or 0) > 1), "a number without a percent sign"
    if odd.any():
        raise cells.complaint(int(odd.argmax()), column, f"{wanted}, like the training rows")


def columns_by_title(cells: Cells, description: TableInputs) -> tuple[list[int], TableInputs] | None:
    """The columns that have the titles of a network's inputs, and how to encode them. None if they go by place."""
    if not any(map(cells.own_title, range(len(cells.header)))):
        return None
    # An exported table has a column for each word.
    spread = tuple(replace(each, title=name, words=()) for each in description.columns for name in each.input_names)
    for about in (description, TableInputs(spread)):
        columns: list[int] = []
        earlier = Counter[str]()  # several columns may have one title
        for each in about.columns:
            columns += cells.titled(each.title)[earlier[each.title] :][:1]
            earlier[each.title] += 1
        if len(columns) == len(about.columns):
            return columns, about
    titles = tuple(each.title for each in description.columns)
    missing = [title for title in titles if not cells.titled(title)] or list(titles)
    are_others = len(missing) == len(titles) == len(cells.header)
    if titles == input_names(len(titles)) or (are_others and not _seem_reordered(cells.header, titles)):
        return None
    names = ", ".join(f"“{title[:40]}”" for title in missing[:8])
    raise GoodgameError(f"{cells.name} lacks columns that the network takes: {names}. {listing(cells)}")


def _seem_reordered(given: Sequence[str], learnt: Sequence[str]) -> bool:
    """Whether a title is most like the network's title for another place, as `width (cm)` is like `width`."""
    given, learnt = ([folded(title)[:40] for title in titles[:COMPARED_TITLES]] for titles in (given, learnt))
    likeness = np.array([[SequenceMatcher(None, title, other).ratio() for other in learnt] for title in given])
    return bool((likeness.max(axis=1) > np.maximum(likeness.diagonal(), LEAST_LIKENESS)).any())
