"""Which columns could be a table's answer, judged by their titles and their places. docs/files.md gives the rules."""

import re

import numpy as np

from goodgame.data.classes import MOST_NUMBERED_CLASSES, QUANTITY_TITLE, is_one_hot
from goodgame.data.tables.cells import OUTPUT_MARK, Cells
from goodgame.data.tables.contents import SHORTEST_COUNT, Content, content_of, could_be_classes

_GATE = "n?and|x?n?or|parity"
_SURE = rf"labels?|targets?|outputs?|out|outcome|answer|diagnosis|survived|{_GATE}"
ANSWER_TITLE = re.compile(rf"({_SURE})|(label|target|output)([ _.:-].*|[0-9]+|\[.*)|.*[ _.](label|target)", re.I)
"""These titles are hardly ever given to an input."""
LIKELY_TITLE = re.compile(r"class(es)?([ _.]?(id|name))?|category|species|variety|digit|result|churn(ed)?", re.I)
"""These are often given to an answer, and often to an input."""
_SERIES_TITLE = re.compile(
    rf"[yto][ _]?[0-9]+|{_GATE}|sum|carry|(label|target|output|out|class)([ _.:-].*|[0-9]+|\[.*)", re.I
)
"""The titles of several answers that stand together."""
_RATING_TITLE = re.compile(r"quality|grade|rating|stars|type|cluster|group", re.I)
_PRICE_TITLE = re.compile(r"(.*[ _.]|sale|house)?price([ _.]?[(\[].*)?", re.I)
_BACKGROUND_TITLE = re.compile(r"sex|gender|town|city|country|state|region|location|month|(week)?day|season", re.I)
"""Who, where and when are more often inputs, even in the last column."""


def answer_candidates(cells: Cells, columns: list[int], unusable: list[int]) -> list[list[int]]:
    """Each reasonable choice of answer among these columns. The `unusable` ones count only if titled as answers."""
    every = sorted([*columns, *unusable])
    if marked := [column for column in every if cells.header[column].lower().endswith(OUTPUT_MARK)]:
        return [marked]
    columns = sorted([*columns, *(column for column in unusable if has_answer_title(cells, column))])
    if len(columns) < 2:
        return [[column] for column in columns if has_answer_title(cells, column)]
    first, last = columns[:1], _series(cells, columns) or columns[-1:]
    if len(leading := _series(cells, columns[::-1])[::-1]) > 1 and is_one_hot(cells.numbers[:, leading]):
        return [leading]
    rest = columns[: -len(last)]
    sure = [[column] for column in rest if ANSWER_TITLE.fullmatch(cells.header[column])]
    likely = [[column] for column in rest if LIKELY_TITLE.fullmatch(cells.header[column])]
    last_title = cells.header[last[-1]]
    if ANSWER_TITLE.fullmatch(last_title):
        return [*sure, last]
    if len(last) > 1 or has_answer_title(cells, last[0]) or last_title.lower() == "y":
        return sorted([*sure, *likely, last])
    if cells.header[first[0]].lower() == "y":
        sure = [first, *sure]
        if not all(cells.header[column].lower().startswith("x") for column in columns[1:]):
            return sorted([*sure, *likely, last])
    if sure == [first] and not likely:
        return sure
    if sure or likely:
        return sorted([*sure, *likely, last])
    prices = [[column] for column in rest[1:] if _PRICE_TITLE.fullmatch(cells.header[column])]
    return sorted([*prices, *_by_place(cells, columns)])


def has_answer_title(cells: Cells, column: int) -> bool:
    return bool(ANSWER_TITLE.fullmatch(cells.header[column]) or LIKELY_TITLE.fullmatch(cells.header[column]))


def _series(cells: Cells, columns: list[int]) -> list[int]:
    """The last columns, if they are numbers titled like `y1` and `y2`, and no others are."""
    titled = [column for column in columns if _SERIES_TITLE.fullmatch(cells.header[column])]
    together = len(titled) < len(columns) and titled == columns[len(columns) - len(titled) :]
    return titled if together and all(content_of(cells, column) is Content.NUMBERS for column in titled) else []


def _by_place(cells: Cells, columns: list[int]) -> list[list[int]]:
    """Where no title names the answer, it is at one end."""
    first, last = columns[0], columns[-1]
    first_title, last_title = cells.header[first], cells.header[last]
    if outputs := _truth_table_outputs(cells, columns):
        return [outputs]
    first_could = could_be_classes(cells, first) or bool(QUANTITY_TITLE.fullmatch(first_title))
    if block := _one_hot_block(cells, columns):
        # Titles such as sex_f and sex_m are more often an input that was one-hot encoded.
        encoded = all("_" in cells.header[column] for column in block)
        return [[first], block] if first_could or encoded else [block]
    if could_be_classes(cells, last):
        # Under a title, small whole numbers may be a count, such as bedrooms.
        named = content_of(cells, last) is Content.WORDS or len(set(cells.names(last)) - {""}) == 2
        last_is = (
            named or bool(_RATING_TITLE.fullmatch(last_title)) or (not last_title and last + 1 == len(cells.header))
        )
    else:
        last_is = bool(QUANTITY_TITLE.fullmatch(last_title)) or (len(columns) == 2 and not last_title)
    is_evident = last_is and not first_could and not _BACKGROUND_TITLE.fullmatch(last_title)
    return [[last]] if is_evident else [[first], [last]]


def _truth_table_outputs(cells: Cells, columns: list[int]) -> list[int]:
    """In a table of bits, the columns after those that run through all their combinations, or else the last."""
    if any(len(set(cells.texts(column))) > 2 or content_of(cells, column) is not Content.NUMBERS for column in columns):
        return []
    if not np.isin(np.nan_to_num(cells.numbers[:, columns]), (-1, 0, 1)).all():
        return []
    rows = set(zip(*map(cells.texts, columns), strict=True))
    count = len(rows).bit_length() - 1
    if 0 < count < len(columns) and len({row[:count] for row in rows}) == len(rows) == 2**count:
        return columns[count:]
    return columns[-1:] if len(cells) < SHORTEST_COUNT else []


def _one_hot_block(cells: Cells, columns: list[int]) -> list[int]:
    for count in range(2, min(len(columns), MOST_NUMBERED_CLASSES + 1, len(cells) // 4 + 1)):
        block = cells.numbers[:, columns[-count:]]
        if is_one_hot(block) and block.any(axis=0).all():
            return columns[-count:]
    return []
