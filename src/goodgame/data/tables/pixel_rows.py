"""Tables in which each row is a picture: a square of pixels, and perhaps a label."""

import math
import re
from collections import Counter

import numpy as np

from goodgame.data.arrays import SMALLEST_PICTURE, picture_shape
from goodgame.data.assembly import RawSamples
from goodgame.data.classes import is_one_hot, is_whole
from goodgame.data.mnist import PICTURE
from goodgame.data.request import Request
from goodgame.data.tables.answers import class_labels
from goodgame.data.tables.candidates import has_answer_title
from goodgame.data.tables.cells import OUTPUT_MARK, Cells
from goodgame.data.tables.contents import Content, content_of
from goodgame.data.tables.roles import chosen_columns
from goodgame.engine.errors import GoodgameError
from goodgame.engine.tasks import NUMBERS


def picture_samples(cells: Cells, request: Request) -> RawSamples | None:
    """The table as pictures, or None if it is not one of pictures."""
    if len(cells.header) < SMALLEST_PICTURE or request.task is NUMBERS:
        return None
    answers, ignored = chosen_columns(cells, request)
    columns, notes = sorted(set(range(len(cells.header))) - set(ignored)), list(cells.notes)
    while len(columns) > SMALLEST_PICTURE and columns[0] not in answers and _is_no_data(cells, columns):
        notes.append(f"The rows are only numbered or named in {cells.mention(columns.pop(0))}, so it is left out.")
    titled = answers or _titled_label(cells, columns)
    answers = titled or _untitled_label(cells, columns)
    pixels = sorted(set(columns) - set(answers))
    usual = Counter(_stem(cells, column) for column in pixels).most_common(1)
    others = [column for column in pixels if _stem(cells, column) != usual[0][0]]
    if others and _is_square(len(pixels) - len(others)):
        pixels = sorted(set(pixels) - set(others))
        notes.append(f"Only the label and the pixels are used, not {', '.join(map(cells.mention, others[:3]))}.")
    unbroken = pixels and pixels[-1] - pixels[0] + 1 == len(pixels)
    values = cells.numbers[:, pixels[0] : pixels[-1] + 1] if unbroken else cells.numbers[:, pixels]
    if len({_stem(cells, column) for column in pixels}) > len(pixels) // 2:
        return None  # each column has a name of its own
    if (picture := picture_shape(values)) is None:
        if abs(len(pixels) - math.prod(PICTURE)) <= 3:
            raise GoodgameError(
                f"{cells.name} has {len(columns)} columns, but 28×28 pictures need 784, and one more for a label."
            )
        return None
    for column in sorted(cells.spellings.keys() & set(pixels)):
        for row in cells.words(column):
            raise cells.complaint(row, column)
    if not answers:
        return RawSamples(values, picture, notes=(*notes, "It has no label column."))
    target = tuple(map(cells.title, answers))
    if len(answers) > 1 and is_one_hot(cells.numbers[:, answers]):
        labels = list(map(str, cells.numbers[:, answers].argmax(axis=1)))
        return RawSamples(values, picture, labels, notes=tuple(notes), target=target)
    if len(answers) > 1:
        raise GoodgameError(f"A picture has one label, but {cells.name} gives it {len(answers)} that are not one-hot.")
    if not is_whole(np.nan_to_num(numbers := cells.numbers[:, answers[0]])):
        raise cells.complaint(int(np.argmax(numbers % 1 > 0)), answers[0], "a whole number or a name, as a label")
    if not titled:
        notes.append(f"The label is taken from the {'first' if answers[0] == columns[0] else 'last'} column.")
    return RawSamples(values, picture, class_labels(cells, answers[0]), notes=tuple(notes), target=target)


def _is_square(count: int) -> bool:
    return count > 0 and math.isqrt(count) ** 2 == count


def _is_no_data(cells: Cells, columns: list[int]) -> bool:
    """Whether the first column is empty or numbers the rows. Without a title, 26 letters may be labelled 1 to 26."""
    content = content_of(cells, columns[0])
    could_be_labels = not any(cells.header) and len(cells) <= SMALLEST_PICTURE and _is_square(len(columns) - 1)
    return content is Content.EMPTY or (content is Content.ROW_NUMBERS and not could_be_labels)


def _titled_label(cells: Cells, columns: list[int]) -> list[int]:
    marked = [column for column in columns if cells.header[column].lower().endswith(OUTPUT_MARK)]
    named = [column for column in columns if has_answer_title(cells, column)]
    return marked or (named if is_one_hot(cells.numbers[:, named]) else named[-1:])


def _stem(cells: Cells, column: int) -> str:
    return re.sub("[0-9]+", "", cells.header[column])


def _untitled_label(cells: Cells, columns: list[int]) -> list[int]:
    if _is_square(len(columns) - 10):
        return next((end for end in (columns[-10:], columns[:10]) if is_one_hot(cells.numbers[:, end])), [])
    if not _is_square(len(columns) - 1):
        return []

    def unlike_a_pixel(end: int, neighbour: int) -> tuple[bool, bool, float]:
        """A corner pixel is often just like the pixel beside it, and titled like it. A label is not."""
        own_title = _stem(cells, end) != _stem(cells, neighbour)
        values = cells.numbers[:, end]
        return own_title, is_whole(np.nan_to_num(values)), float(np.mean(values != cells.numbers[:, neighbour]))

    first, last = unlike_a_pixel(columns[0], columns[1]), unlike_a_pixel(columns[-1], columns[-2])
    return columns[:1] if first >= last else columns[-1:]
