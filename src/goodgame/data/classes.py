"""From the labels in a file to class names and indices."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goodgame.data.limits import MAX_CLASSES
from goodgame.engine.arrays import Ints
from goodgame.engine.errors import GoodgameError
from goodgame.engine.samples import NO_CLASS
from goodgame.files.names import natural_order
from goodgame.files.numbers import parse_number

MOST_NUMBERED_CLASSES = 20
"""More different whole numbers than this are a quantity, unless there is other evidence."""
CLASS_TITLE = re.compile(r"(.*[ _.])?(labels?|class(es)?|category|species|digit|type|cluster|group|code|id)", re.I)
QUANTITY_TITLE = re.compile(
    r"(.*[ _.]|sale|house)?(price|cost|charges|salary|income|sales|revenue|profit|amount|value|score|count|cnt|total"
    r"|mpg|medv|rings|yield)s?([ _.(\[].*)?",
    re.I,
)
"""Quantities that people often want to predict."""
MEASURE_TITLE = re.compile(r"(.*[ _.])?(age|year|day|hour|minute|weight|height|temp(erature)?)s?|(num|n)[ _].*", re.I)


def are_numbered_classes(values: NDArray[Any], title: str = "") -> bool:
    """Whether answers that are whole numbers name classes, such as ratings or codes, and are no quantity."""
    distinct, counts = np.unique(values, return_counts=True)
    few = len(distinct) <= MOST_NUMBERED_CLASSES
    if CLASS_TITLE.fullmatch(title):
        return few or 5 * len(distinct) <= len(values)
    if QUANTITY_TITLE.fullmatch(title) or MEASURE_TITLE.fullmatch(title):
        return False
    repeat = 2 * len(distinct) <= len(values)
    # Classes are usually numbered from 0 or 1 without a gap. If there are many, they are about equally common.
    numbered = distinct[0] in (0, 1) and np.ptp(distinct) == len(distinct) - 1
    if few:
        return bool(repeat or (numbered and (distinct[0] == 0 or len(distinct) < len(values))))
    return bool(numbered and repeat and 4 * counts.min() >= 3 * counts.max())


def class_order(names: Iterable[str]) -> tuple[str, ...]:
    """The distinct names: numbers by value, then words as people sort them. An empty name is no class."""

    def place(name: str) -> tuple[float, object]:
        return math.inf if math.isnan(value := parse_number(name)) else value, natural_order(name)

    return tuple(sorted(set(names) - {""}, key=place))


def checked_classes(source: str, names: Iterable[str]) -> tuple[str, ...]:
    if len(distinct := set(names)) > MAX_CLASSES:
        raise GoodgameError(f"{source} has {len(distinct):,} different labels; the limit is {MAX_CLASSES:,} classes.")
    return class_order(distinct)


def class_indices(names: Sequence[str], classes: Sequence[str]) -> Ints:
    index = {name: position for position, name in enumerate(classes)}
    return np.fromiter(map(index.get, names, repeat(NO_CLASS)), np.int32, len(names))


def number_labels(values: NDArray[Any]) -> list[str]:
    """A column of whole numbers as class names."""
    distinct, which = np.unique(values.ravel(), return_inverse=True)
    return list(np.array([str(int(value)) for value in distinct.tolist()], object)[which].tolist())


def is_one_hot(values: NDArray[Any]) -> bool:
    """Whether each row of several columns has one 1 among zeros."""
    if values.ndim != 2 or values.shape[1] < 2:
        return False
    return bool(((values == 0) | (values == 1)).all() and (values.sum(axis=1) == 1).all())


def is_whole(values: NDArray[Any]) -> bool:
    return values.dtype.kind in "biu" or bool((values == np.rint(values)).all())
