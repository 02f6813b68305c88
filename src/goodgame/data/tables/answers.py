"""A table's answers as the classes, switches or quantities that a network is to learn."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goodgame.data.assembly import RawSamples
from goodgame.data.classes import are_numbered_classes, is_one_hot, is_whole, number_labels
from goodgame.data.dataset import SMALLEST_SPLIT_TABLE
from goodgame.data.request import Request
from goodgame.data.tables.cells import Cells, is_number
from goodgame.data.tables.contents import TRUTH, Content, content_of, missing_mark, numbers_in
from goodgame.engine.errors import GoodgameError
from goodgame.engine.tasks import CLASSES, NUMBERS, SWITCHES, Task, task_for_values


def output_names(count: int) -> tuple[str, ...]:
    return ("y",) if count == 1 else tuple(f"y{number + 1}" for number in range(count))


def with_answer_columns(samples: RawSamples, cells: Cells, columns: Sequence[int], request: Request) -> RawSamples:
    """The samples with these columns as their answers."""
    task = request.task
    samples = replace(samples, target=tuple(map(cells.title, columns)))
    contents = [content_of(cells, column) for column in columns]
    if set(contents) == {Content.EMPTY}:
        return replace(samples, why_unlabelled=f"Its {cells.mention(columns[0])} is empty.")
    first, wordy = columns[0], not {Content.WORDS, Content.FREE_TEXT}.isdisjoint(contents)
    if wordy and request.inputs is None:
        task = None  # the choice is only about whole numbers
    if len(columns) == 1 and task in (None, CLASSES):
        names = set(cells.names(first))
        padded = any(name.isdecimal() and name.startswith("0") and len(name) > 1 for name in names)
        # Yes and no are 1 and 0, unless they are among a network's classes.
        if wordy or padded or any(name in request.classes and not is_number(name) for name in names):
            return replace(samples, labels=class_labels(cells, first))
    elif wordy and len(columns) > 1:
        raise GoodgameError(f"Several answers must all be numbers, but in {cells.name} some are words. Choose one.")
    values = np.column_stack([numbers_in(cells, column) for column in columns]).astype(np.float64)
    if len(columns) == 1 and first in cells.spellings:
        exact = cells.exact_numbers(first)[:, None]
        values = np.where(np.isnan(exact), values, exact)
    if words := {TRUTH[text.lower()]: text for text in cells.words(first).values() if text.lower() in TRUTH}:
        meanings = ", and ".join(f"{value} stands for “{text}”" for value, text in sorted(words.items(), reverse=True))
        samples = replace(samples, notes=(*samples.notes, f"In the answers, {meanings}."))
    for answers in values.T:
        if mark := missing_mark(numbers := answers.astype(np.float32)):
            answers[numbers == mark] = np.nan
            samples = replace(samples, notes=(*samples.notes, f"{mark:g} is taken to stand for a missing answer."))
    return with_answers(samples, values, list(map(cells.own_title, columns)), task)


def with_answers(
    samples: RawSamples, values: NDArray[Any], titles: Sequence[str] = (), task: Task | None = None
) -> RawSamples:
    """The samples with these (samples, answers) numbers as their answers. A row with NaN has none."""
    count, answered = values.shape[1], ~np.isnan(values).any(axis=1)
    known, named = values[answered], len(set(titles) - {""}) == count
    outputs = tuple(titles) if named else output_names(count)
    samples = replace(samples, target=samples.target or outputs)
    if not len(known):
        return replace(samples, why_unlabelled="None of its rows has an answer.")
    labels = np.full(len(values), "", object)
    if is_one_hot(known) and task in (None, CLASSES):
        classes = outputs if named else tuple(map(str, range(count)))
        labels[answered] = [classes[index] for index in known.argmax(axis=1)]
        return replace(samples, labels=labels.tolist(), classes=classes)
    evident = task_for_values(known)
    if count == 1 and is_whole(known) and (task is CLASSES or (evident is NUMBERS and task is not NUMBERS)):
        as_classes = task is CLASSES or are_numbered_classes(known, titles[0] if titles else "")
        if task is None:
            meaning = f"{len(np.unique(known)):,} classes" if as_classes else "a quantity, so this is a regression"
            samples = replace(samples, notes=(*samples.notes, f"The answers are whole numbers, taken as {meaning}."))
        if as_classes:
            labels[answered] = number_labels(known)
            return replace(samples, labels=labels.tolist())
    task = NUMBERS if task is NUMBERS or evident is NUMBERS else SWITCHES
    return replace(samples, targets=values.astype(np.float32), classes=outputs, task=task)


def class_labels(cells: Cells, column: int) -> list[str]:
    """Each row's class name, empty where it is not known. A lone word among many numbers is a typing slip."""
    names = cells.names(column)
    counts = Counter(filter(None, names))
    words = [name for name in counts if not is_number(name)]
    if 0 < sum(map(counts.__getitem__, words)) == len(words) < counts.total() / 4 and max(map(len, words)) > 1:
        raise cells.complaint(names.index(words[0]), column, "a number, like the other labels")
    if counts.total() >= SMALLEST_SPLIT_TABLE and 2 * len(counts) > counts.total() and words:
        raise GoodgameError(
            f"In {cells.name}, the answers in {cells.mention(column)} hardly repeat, so they are no classes, and "
            f"“{words[0][:40]}” is no number. Take any units off the numbers, or choose another column."
        )
    return names
