"""A picture or a drawing as the characters that are written on it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image

from goodgame.data.pages.grouping import characters_in
from goodgame.data.pages.marks import PageMark, boxes_of, usual_height
from goodgame.data.pages.order import CLEAR, Gap, reading_order
from goodgame.data.pages.signs import SignKind, SignMark
from goodgame.data.pages.touching import LEAST_DOUBT
from goodgame.data.pages.writing import find_writing
from goodgame.data.pictures.files import BlankPictureError, Source, decode, name_of, prepare, ready_made
from goodgame.data.pictures.handwriting import normalise
from goodgame.data.pictures.morphology import dilate
from goodgame.data.pictures.sheet import Sheet, find_sheet
from goodgame.engine.arrays import Floats, Pixels
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import PictureInputs, Style
from goodgame.engine.network import Network
from goodgame.engine.samples import as_floats
from goodgame.engine.scoring import predict
from goodgame.engine.speed.threads import CORES, helpers

SIDES = (720, 2000)
"""The longest side at which writing is looked for: at first, and again if it has proved to be small."""
SHARP = 40
"""The height in pixels from which a character gains nothing by a closer look."""
THUMBNAIL = 40
"""A picture that is no larger than this, and about square, has room for only one character."""
PREVIEW = 1400
MOST_CHARACTERS = 2000

Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels of the upright picture."""


@dataclass(frozen=True)
class Sign:
    kind: SignKind
    box: Box
    is_leading: bool
    """Whether it comes after the gap, as in “3 -5” and “3 .5”, and not before it, as in “3, 5”."""


@dataclass(frozen=True, eq=False)
class Character:
    inputs: Pixels
    """What the network receives, as one flat row."""
    ink: Pixels | None
    """What `inputs` was prepared from, if it needed preparing."""
    box: Box
    gap: Gap = Gap.NONE
    signs: tuple[Sign, ...] = ()
    """Those that stand before it, from left to right."""

    @property
    def prefix(self) -> str:
        """What comes before it in the page's text."""
        kinds = "".join(sign.kind for sign in self.signs)
        place = next((place for place, sign in enumerate(self.signs) if sign.is_leading), len(kinds))
        return kinds[:place] + self.gap + kinds[place:]


@dataclass(frozen=True, eq=False)
class Page:
    characters: tuple[Character, ...]
    """In reading order."""
    size: tuple[int, int]
    """The picture's width and height."""
    preview: Pixels | None = None
    """The picture at a size for the screen, if it has several characters and that was asked for."""
    name: str = ""
    """Of its file, if it has one."""
    is_drawn: bool = False

    @classmethod
    def of_row(cls, row: Pixels, picture: tuple[int, int]) -> Page:
        """For a sample of (height, width) that needs no reading."""
        return cls((Character(row, None, (0, 0, picture[1], picture[0])),), (picture[1], picture[0]))

    @property
    def inputs(self) -> Pixels:
        return np.array([character.inputs for character in self.characters])

    @property
    def is_one_character(self) -> bool:
        return len(self.characters) == 1 and not self.characters[0].signs

    @property
    def rows(self) -> list[range]:
        """The indices of each row's characters."""
        starts = [0, *(index for index, character in enumerate(self.characters) if character.gap is Gap.ROW)]
        return list(map(range, starts, [*starts[1:], len(self.characters)], strict=True))

    def text(self, labels: Sequence[str]) -> str:
        """One label for each character, written out with the page's rows, gaps and signs."""
        return "".join(character.prefix + label for character, label in zip(self.characters, labels, strict=True))


@helpers(spare_cores=CORES - 1)  # the products are small, and BLAS threads would only wait for each other
def read_page(
    source: Source, inputs: PictureInputs, network: Network, normalised: bool = True, preview: bool = False
) -> Page:
    """The characters in a picture, for a network with these inputs. It is asked only where shape leaves a doubt.

    Only handwriting that is to be made like MNIST is split. Any other picture is one character.
    """
    image, size = decode(source)
    name = source.name if isinstance(source, Path) else ""
    may_split = normalised and can_split(inputs, network) and ready_made(image) is None
    may_split = may_split and (max(size) > THUMBNAIL or size[0] > 1.4 * size[1])
    found = _split(image, size, inputs, network) if may_split else ()
    if found and not Page(found, size).is_one_character:
        image.thumbnail((PREVIEW, PREVIEW) if preview else image.size, Image.Resampling.BILINEAR)
        return Page(found, size, np.asarray(image) if preview else None, name)
    try:
        row, ink = prepare(image, inputs, normalised, name_of(source))
    except BlankPictureError:
        if not found:
            raise
        row, ink = found[0].inputs, found[0].ink  # it is too faint or too small to be seen in the whole picture
    return Page((Character(row, ink, found[0].box if found else (0, 0, *size)),), size, name=name)


def can_split(inputs: PictureInputs, network: Network) -> bool:
    """Other pictures, such as clothes or doodles, may well be in several parts."""
    return inputs.style is Style.LIKE_MNIST and network.task.has_classes


def page_of_drawing(ink: Pixels, inputs: PictureInputs, network: Network) -> Page:
    """The characters in bright ink on black."""
    ink = np.pad(ink, max(ink.shape) // 8)  # nothing comes from outside a drawing, even if it touches the border
    size, strokes = (ink.shape[1], ink.shape[0]), as_floats(ink)
    marks, signs = _marks(strokes, inputs, network)
    return Page(_characters(marks, signs, strokes, Sheet.whole(size), inputs), size, ink, is_drawn=True)


def _split(image: Image.Image, size: tuple[int, int], inputs: PictureInputs, network: Network) -> tuple[Character, ...]:
    sheet = find_sheet(image)
    paper = sheet.cut_from(image)
    for side in SIDES:
        ink = find_writing(paper, side)
        marks, signs = _marks(ink, inputs, network)
        if max(paper.size) < 1.3 * side or not 0 < usual_height(marks) < SHARP:
            break
    if len(marks) > MOST_CHARACTERS:
        raise GoodgameError(f"The picture has more than {MOST_CHARACTERS:,} characters. Crop it to a part of the page.")
    sheet = replace(sheet, corners=sheet.corners * np.divide(size, image.size))
    return _characters(marks, signs, ink, sheet, inputs)


def _marks(ink: Floats, inputs: PictureInputs, network: Network) -> tuple[list[PageMark], list[SignMark]]:
    def doubts(marks: list[PageMark]) -> Floats:
        rows = np.array([normalise(_ink_of(mark, ink), inputs.size, inputs.box).ravel() for mark in marks])
        return np.asarray(1 - np.nan_to_num(predict(network, rows)).max(axis=1), np.float32).clip(LEAST_DOUBT, 1)

    return characters_in(ink, doubts)


def _characters(
    marks: list[PageMark], signs: list[SignMark], ink: Floats, sheet: Sheet, inputs: PictureInputs
) -> tuple[Character, ...]:
    def box_of(mark: PageMark) -> Box:
        return sheet.box_of(mark.box / np.tile(ink.shape, 2))

    characters, signs_before = [], defaultdict(list)
    for sign in sorted(signs, key=lambda sign: sign.mark.box[1]):
        signs_before[sign.following].append(sign)
    order = reading_order(boxes_of(marks)) if marks else []
    for at, (index, gap) in enumerate(order):
        own, found = _ink_of(mark := marks[index], ink), signs_before[marks[index]]
        if found and gap is Gap.SPACE and not _leaves_a_space(marks[order[at - 1][0]], found):
            gap = Gap.NONE
        row = normalise(own, inputs.size, inputs.box).ravel()
        written = tuple(Sign(sign.kind, box_of(sign.mark), sign.is_leading) for sign in found)
        characters.append(Character(row, own, box_of(mark), gap, written))
    return tuple(characters)


def _leaves_a_space(previous: PageMark, signs: list[SignMark]) -> bool:
    """A sign needs room of its own. There is a space as well only in the likes of “3 -5” and “3, 5”."""
    first, following = signs[0], signs[0].following
    left, right = first.mark.box[1] - previous.box[3], following.box[1] - signs[-1].mark.box[3]
    wide, narrow = (left, right) if first.is_leading else (right, left)
    return len(signs) > 1 + first.is_leading or bool(wide > max(CLEAR * following.height, 2 * narrow))


def _ink_of(mark: PageMark, ink: Floats) -> Pixels:
    """Its ink with the soft edges and without its neighbours', in the middle of a square, as if it were drawn alone."""
    side = round(1.4 * mark.length) + 2
    corner = (mark.box[:2] + mark.box[2:] - side) // 2
    own = np.zeros((side, side), np.float32)
    own[tuple((mark.points - corner).T)] = 1
    rows, columns = (
        np.clip(start + np.arange(side), 0, most - 1) for start, most in zip(corner, ink.shape, strict=True)
    )
    shades = 255 * dilate(own, 1) * ink[np.ix_(rows, columns)]
    return np.asarray(shades.round(), np.uint8)
