"""What one column of a table holds, judged by its values and its title."""

import re
from collections import Counter
from enum import Enum, auto
from itertools import chain

import numpy as np

from goodgame.data.classes import MEASURE_TITLE, MOST_NUMBERED_CLASSES, QUANTITY_TITLE, is_whole
from goodgame.data.tables.cells import MISSING, Cells
from goodgame.engine.arrays import Floats
from goodgame.files.names import folded

TRUTH = {"true": 1, "false": 0, "yes": 1, "no": 0, "wahr": 1, "falsch": 0, "vrai": 1, "faux": 0, "t": 1, "f": 0}
CATEGORY_LIMITS = (30, 100)
"""How many different words an input column may have: in a short table, and in one of ten rows for each or more."""
MOST_SLIPS = 5
"""With more different words than this among its many numbers, a column holds codes such as ticket numbers."""
SHORTEST_COUNT = 20
"""In fewer rows, 1, 2, 3… may well be a measurement or a label."""
MISSING_MARKS = np.array([-99, -99.9, -999, -999.9, -9999, -99999], np.float32)
"""What instruments and surveys write where they have no value."""

ID_TITLE = re.compile(
    r"#|id|idx|index|no\.?|nr\.?|row|row ?(names?|number)|unnamed: 0(\.[0-9]+)?|(s|sr|sl|serial)\.? ?no\.?|uuid"
    r"|time ?stamp"
    r"|.*[ _.-]id|id[ _.-].*|(?-i:.*[a-z]I[dD])",
    re.I,
)
CLOCK_TITLE = re.compile(
    r"(.*[ _.])?(t|ts|(date)?time|date|clock|epoch|millis|micros|ticks?|frame|seq(uence)?|counter|step|sample|trial)"
    r"([ _.(\[].*)?",
    re.I,
)
_CALENDAR_TITLE = re.compile(r"year|day|hour|minute", re.I)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(\d{{1,4}}([-/.])\d\d?\2\d{{2,4}}|\d\d?\.?[- ]{_MONTH}[- ]\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})([ T]\d\d?:.*)?",
    re.I,
)
_WITH_UNIT = re.compile(r"[-+]?[0-9][0-9.,]* ?(?P<unit>[^\W\d_][^\d\s]{0,7}|°[CF]?)")
_REMARKS_TITLE = re.compile(r"notes?|comments?|remarks?|description", re.I)


class Content(Enum):
    EMPTY = auto()
    NUMBERS = auto()
    """Numbers or truth values, perhaps with gaps."""
    WORDS = auto()
    """Words that repeat, so that each can be a category."""
    FREE_TEXT = auto()
    ROW_NUMBERS = auto()
    """Row numbers or identifiers."""


def content_of(cells: Cells, column: int) -> Content:
    texts = Counter(cells.words(column).values())
    words = Counter({text: count for text, count in texts.items() if text.lower() not in MISSING})
    numbers = cells.numbers[:, column][~np.isnan(cells.numbers[:, column])]
    if not words and not len(numbers):
        return Content.EMPTY
    if all(word.lower() in TRUTH for word in words):
        if words and any(text.lower() in ("none", "unknown") for text in texts):
            return Content.WORDS  # a third answer beside yes and no
        return Content.ROW_NUMBERS if not words and _identifies_rows(cells, column) else Content.NUMBERS
    count, kinds = words.total() + len(numbers), len(set(map(folded, set(cells.names(column)))) - {""})
    many = kinds > np.clip(count // 10, *CATEGORY_LIMITS)
    # A few words among numbers are slips, which `numbers_in` names, unless they repeat as in 0, 1, 2, 3+.
    if len(numbers) >= words.total() and (words.total() == len(words) <= 2 or (many and len(words) <= MOST_SLIPS)):
        return Content.NUMBERS
    hardly_repeat = kinds == count > 2 or (count >= SHORTEST_COUNT and 2 * kinds > count)
    if many or hardly_repeat:
        units = {match and match["unit"] for match in map(_WITH_UNIT.fullmatch, words)}
        return Content.NUMBERS if len(units) == 1 and None not in units else Content.FREE_TEXT
    # As categories, the dates of the training rows would say nothing about any later row.
    is_free = _REMARKS_TITLE.fullmatch(cells.header[column]) or all(map(_DATE.fullmatch, words))
    return Content.FREE_TEXT if is_free else Content.WORDS


def numbers_in(cells: Cells, column: int) -> Floats:
    """The column's values, with true and false as 1 and 0, and NaN where one is missing. Other words are errors."""
    numbers = cells.numbers[:, column].astype(np.float32)
    for row, text in cells.words(column).items():
        if text.lower() in TRUTH:
            numbers[row] = TRUTH[text.lower()]
        elif text.lower() not in MISSING:
            raise cells.complaint(row, column, "a number without units" if _WITH_UNIT.fullmatch(text) else "a number")
    return numbers


def missing_mark(numbers: Floats, usual: float | None = None) -> float | None:
    """A number such as −999, if it lies far below the column's other values, and below its `usual` one."""
    lowest = np.fmin.reduce(numbers, initial=0)
    if lowest not in MISSING_MARKS:
        return None
    others = np.append(numbers[numbers > lowest], [] if usual is None else [usual])
    return float(lowest) if len(others) and others.min() > lowest / 10 else None


def could_be_classes(cells: Cells, column: int) -> bool:
    """Whether the column holds a few different words or whole numbers, which repeat."""
    kinds = len(set(cells.names(column)) - {""})
    if content_of(cells, column) is Content.WORDS:
        return kinds > 1
    whole = is_whole(np.nan_to_num(cells.numbers[:, column]))
    return whole and 1 < kinds <= min(MOST_NUMBERED_CLASSES, max(2, len(cells) // 2))


def is_titled_as_measurement(cells: Cells, column: int) -> bool:
    title = cells.header[column]
    return bool(MEASURE_TITLE.fullmatch(title) or QUANTITY_TITLE.fullmatch(title)) and not _CALENDAR_TITLE.fullmatch(
        title
    )


def determines(cells: Cells, column: int, other: int) -> bool:
    """Whether a column has few different values, and each always comes with the same value in the other column."""
    partners: dict[str, str] = {}
    most, step = min(len(cells) // 4, CATEGORY_LIMITS[1]), len(cells) // 200 + 1
    if len(np.unique(cells.numbers[::step, column])) > most + 1:  # which rules out most columns at a glance
        return False
    # Rows from all over the table come first, so that a sorted table fails as soon as any other.
    for row in chain(range(0, len(cells), step), range(len(cells))):
        value, partner = cells.text(row, column), cells.text(row, other)
        if partner and (partners.setdefault(value, partner) != partner or len(partners) > most):
            return False
    return len(set(partners.values())) > 1


def _identifies_rows(cells: Cells, column: int) -> bool:
    values, title = cells.numbers[:, column].astype(np.float64), cells.header[column]
    if not is_whole(values := values[~np.isnan(values)]):
        return False
    kinds = len(set(cells.texts(column))) if column in cells.spellings else len(np.unique(values))
    nearly_distinct = 5 * kinds >= 4 * len(cells)
    if ID_TITLE.fullmatch(title) or (column == 0 and not title and any(cells.header)):
        return nearly_distinct or kinds > CATEGORY_LIMITS[0]
    if len(cells) < SHORTEST_COUNT or not nearly_distinct or MEASURE_TITLE.fullmatch(title):
        return False
    # Under any title, a count in any order, perhaps with rows taken out. Without one, also serial numbers.
    if kinds == len(cells) and np.ptp(values) < (1.5 if column == 0 else 1) * len(cells):
        return True
    return bool(column == 0 and not title and ((np.diff(values) > 0).all() or np.median(values) >= 100_000))
