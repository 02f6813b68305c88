"""What a sheet's columns mean: pixels or a table's inputs, answers, and row numbers that are neither."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from goodgame.data.arrays import SMALLEST_PICTURE, picture_shape
from goodgame.data.assembly import Part
from goodgame.data.classes import is_one_hot, is_whole
from goodgame.data.mnist import PICTURE
from goodgame.data.tables.answers import table_part, words_of
from goodgame.data.tables.cells import INPUT_MARK, OUTPUT_MARK, Sheet
from goodgame.engine.errors import GoodgameError

_ROW_NUMBER = re.compile(r"#|id|idx|index|no\.?|nr\.?|row|row ?names|unnamed: 0|.*[ _]id|(?-i:.*[a-z]I[dD])", re.I)
_GATE = "n?and|x?n?or|parity"
_ANSWER = re.compile(
    rf"labels?|class(es)?|targets?|out|outputs?|digit|category|species|outcome|diagnosis|survived|{_GATE}", re.I
)
"""An answer wherever it stands."""
_ANSWERS_AT_THE_END = (
    re.compile(rf"[yto][ _]?[0-9]+|{_GATE}|sum|carry|answer|result", re.I),
    re.compile(rf"({_ANSWER.pattern})([ _.:-].*|[0-9]+|\[.*)?", re.I),
)
_MARK = re.compile(rf"({re.escape(INPUT_MARK)}|{re.escape(OUTPUT_MARK)})\Z", re.I)
_REMARKS = re.compile(r"(notes?|comments?|remarks?)?", re.I)
_MOST_CLASSES_GUESSED = 20


def sheet_part(sheet: Sheet, wanted: Sequence[str] = ()) -> Part:
    """`wanted` names the inputs of a network that is to read it, which settles what would be a guess."""
    blanks = Counter(column for (_, column), text in sheet.words.items() if not text)
    blank = {column for column, count in blanks.items() if count == len(sheet.numbers)}
    columns = [each for each, title in enumerate(sheet.header) if not (each in blank and _REMARKS.fullmatch(title))]
    notes = list(sheet.notes)
    while len(columns) > 2 and _numbers_the_rows(sheet, columns):
        notes.append(f"The rows are only numbered or named in {sheet.title(columns.pop(0))}, so it is left out.")
    named = _named_answers(sheet, columns)
    if len(named) == 2 and [sheet.holds_words(column) for column in named].count(True) == 1:
        # A class as a number and as a name: neither may be an input, since it would give the answer away.
        twin, *named = sorted(named, key=sheet.holds_words)
        columns.remove(twin)
        notes.append(f"The answer is taken from {sheet.title(named[0])}, and {sheet.title(twin)} is left out.")
    part = (not wanted and _pictures(sheet, columns, named)) or _table(sheet, columns, named, blank, wanted)
    return replace(part, notes=(*notes, *part.notes))


def marked_header(inputs: list[str], outputs: list[str]) -> list[str]:
    """Titles by which `sheet_part` tells these inputs and outputs from each other and from row numbers."""
    first = [title + INPUT_MARK if _ROW_NUMBER.fullmatch(title) else title for title in inputs]
    return [*first, *(title + OUTPUT_MARK for title in outputs)]


def _numbers_the_rows(sheet: Sheet, columns: list[int]) -> bool:
    title, values = sheet.header[columns[0]], sheet.numbers[:, columns[0]].astype(np.float64)
    if _ROW_NUMBER.fullmatch(title) or (not title and any(sheet.header)):
        repeats = len(values) - len(set(sheet.texts(columns[0])))
        return not _ANSWER.fullmatch(title) and 5 * repeats <= len(values) and is_whole(values[~np.isnan(values)])
    # Without a title it takes a long count, since ten pictures may well be labelled 0 to 9.
    counts = values[0] in (0, 1) and bool((np.diff(values) == 1).all())
    return counts and not title and min(len(values), len(columns)) > SMALLEST_PICTURE


def _named_answers(sheet: Sheet, columns: list[int]) -> list[int]:
    titles = {column: sheet.header[column] for column in columns}
    if marked := [column for column, title in titles.items() if title.lower().endswith(OUTPUT_MARK)]:
        return marked
    for pattern in _ANSWERS_AT_THE_END:
        named = [column for column, title in titles.items() if pattern.fullmatch(title)]
        one_hot_first = named == columns[: len(named)] and is_one_hot(sheet.numbers[:, named])
        if 0 < len(named) < len(columns) and (named == columns[-len(named) :] or one_hot_first):
            return named
    if named := [column for column, title in titles.items() if _ANSWER.fullmatch(title)]:
        return named[-1:]
    names = [title.lower() for title in titles.values()]
    return columns[:1] if names[:1] == ["y"] and {name[:1] for name in names[1:]} == {"x"} else []


def _pictures(sheet: Sheet, columns: list[int], named: list[int]) -> Part | None:
    """The sheet as pictures, if its columns are a square of pixels and perhaps a label."""
    if len(columns) < SMALLEST_PICTURE:
        return None
    answers = named or _picture_label(sheet, columns)
    pixels = sorted(set(columns) - set(answers))
    notes = []
    usual = Counter(_stem(sheet, column) for column in pixels).most_common(1)
    others = [column for column in pixels if _stem(sheet, column) != usual[0][0]]
    if others and math.isqrt(len(pixels) - len(others)) ** 2 == len(pixels) - len(others):
        pixels = sorted(set(pixels) - set(others))
        notes.append(f"Only the label and the pixels are used, not {', '.join(map(sheet.title, others[:3]))}.")
    unbroken = pixels and pixels[-1] - pixels[0] + 1 == len(pixels)
    values = sheet.numbers[:, pixels[0] : pixels[-1] + 1] if unbroken else sheet.numbers[:, pixels]
    if (picture := picture_shape(values)) is None:
        if abs(len(pixels) - math.prod(PICTURE)) <= 3:
            raise GoodgameError(
                f"{sheet.name} has {len(columns)} columns, but 28×28 pictures need 784, and one more for a label."
            )
        return None
    sheet.require_numbers(pixels)
    if not answers:
        return Part(values, picture, notes=(*notes, "It has no label column."))
    if len(answers) > 1 and is_one_hot(sheet.numbers[:, answers]):
        return Part(values, picture, [str(label) for label in sheet.numbers[:, answers].argmax(axis=1)])
    if not is_whole(np.nan_to_num(labels := sheet.numbers[:, answers[0]])):
        raise sheet.complaint(int(np.argmax(labels % 1 > 0)), answers[0], "a whole number or a name, as a label")
    if not named:
        notes.append(f"The label is taken from the {'first' if answers[0] == columns[0] else 'last'} column.")
    return Part(values, picture, sheet.labels(answers[0]), notes=tuple(notes))


def _stem(sheet: Sheet, column: int) -> str:
    return re.sub("[0-9]+", "", sheet.header[column])


def _picture_label(sheet: Sheet, columns: list[int]) -> list[int]:
    if math.isqrt(len(columns) - 10) ** 2 == len(columns) - 10:
        return next((end for end in (columns[-10:], columns[:10]) if is_one_hot(sheet.numbers[:, end])), [])
    if math.isqrt(len(columns) - 1) ** 2 != len(columns) - 1:
        return []

    def unlike_a_pixel(end: int, neighbour: int) -> tuple[bool, bool, float]:
        """A corner pixel is often just like the pixel beside it, and titled like it. A label is not."""
        own_title = _stem(sheet, end) != _stem(sheet, neighbour)
        values = sheet.numbers[:, end]
        return own_title, is_whole(np.nan_to_num(values)), float(np.mean(values != sheet.numbers[:, neighbour]))

    first, last = unlike_a_pixel(columns[0], columns[1]), unlike_a_pixel(columns[-1], columns[-2])
    return columns[:1] if first >= last else columns[-1:]


def _table(sheet: Sheet, columns: list[int], named: list[int], blank: set[int], wanted: Sequence[str]) -> Part:
    header = tuple(_MARK.sub("", title) for title in sheet.header)
    sheet = replace(sheet, header=header)
    given = _wanted_columns(sheet, columns, named, wanted)
    if len(columns) < 2 and not given:
        raise GoodgameError(
            f"{sheet.name} has only one column. A table needs inputs and an output, "
            "parted by commas, semicolons or tabs."
        )
    answers = [column for column in named or _guessed_answers(sheet, columns) if column not in given]
    inputs = given or sorted(set(columns) - set(answers))
    if given and not answers:
        return table_part(sheet, inputs, [], wanted)
    if not answers:
        reason = "Its last column holds neither classes nor outputs from 0 to 1: to learn it, scale it to that range."
        part = table_part(sheet, inputs, [])
        return replace(part, notes=(*part.notes, "Every column is taken as an input."), why_unlabelled=reason)
    if blank >= set(answers):
        return replace(table_part(sheet, inputs, [], wanted), why_unlabelled=f"Its {sheet.title(answers[0])} is empty.")
    part = table_part(sheet, inputs, answers, wanted)
    if named or len(columns) == 2 or header[answers[0]].lower() == "y":
        return part
    which = sheet.title(answers[0]) if len(answers) == 1 else f"the last {len(answers)} columns"
    note = f"The answer is taken from {which}. To choose others, end their titles with “{OUTPUT_MARK.strip()}”."
    return replace(part, notes=(*part.notes, note))


def _wanted_columns(sheet: Sheet, columns: list[int], named: list[int], wanted: Sequence[str]) -> list[int]:
    """The columns that give these inputs: by their titles, or because there are just so many. Else none."""
    names = set(wanted)
    gives = {each: names & {sheet.header[each]} or words_of(sheet.header[each], wanted) for each in columns}
    if sum(map(len, gives.values())) == len(wanted):
        return [column for column in columns if gives[column]]
    return columns if len(columns) == len(wanted) and not named else []


def _guessed_answers(sheet: Sheet, columns: list[int]) -> list[int]:
    """A one-hot block at the end, or the last column unless one of the first looks more like classes."""
    rows, last = len(sheet.numbers), columns[-1]
    for count in range(2, min(len(columns), _MOST_CLASSES_GUESSED + 1, rows // 4 + 1)):
        block = sheet.numbers[:, columns[-count:]]
        if is_one_hot(block) and block.any(axis=0).all():
            return columns[-count:]

    def kinds(column: int) -> int:
        return len(set(sheet.texts(column)))

    def whole(column: int) -> bool:
        return is_whole(np.nan_to_num(sheet.numbers[:, column]))

    if sheet.holds_words(last) or (whole(last) and kinds(last) <= 10):
        return [last]
    for column in columns[:2]:  # the second, where the first is a serial number
        if sheet.holds_words(column) and kinds(column) <= rows // 2:
            return [column]
    values = np.nan_to_num(sheet.numbers[:, last])
    if (
        whole(last) and kinds(last) <= max(_MOST_CLASSES_GUESSED, rows // 20)
    ) or 0 <= values.min() <= values.max() <= 1:
        return [last]
    return columns[:1] if whole(columns[0]) and 1 < kinds(columns[0]) <= min(_MOST_CLASSES_GUESSED, rows // 10) else []
