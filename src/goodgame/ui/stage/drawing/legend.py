"""The legend under the stage and under each figure."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from goodgame.engine.tasks import Task
from goodgame.ui import theme
from goodgame.ui.stage.drawing.painting import paint_arrow, paint_silence
from goodgame.ui.stage.drawing.stamps import stamp_box, stamp_text, text_width
from goodgame.ui.stage.frame import Frame, Silence

SILENCES = {Silence.DEAD: "dead: never fires", Silence.DROPPED: "dropped at random", Silence.MUTED: "muted"}


class Symbol(Enum):
    NEURON = auto()
    LINE = auto()
    SQUARE = auto()
    UP = auto()
    DOWN = auto()


class Key(NamedTuple):
    """An entry of the legend."""

    mark: Symbol | Silence
    colour: str
    text: str


def sign_keys(
    mark: Symbol = Symbol.SQUARE, positive: str = "positive weight", negative: str = "negative weight"
) -> list[Key]:
    return [Key(mark, theme.palette.positive, positive), Key(mark, theme.palette.negative, negative)]


def answer_keys(task: Task) -> list[Key]:
    if task.has_right_answers:
        wrong = theme.palette.negative
        return [Key(Symbol.SQUARE, theme.GOLD_FILL, "right answer"), Key(Symbol.SQUARE, wrong, "wrong")]
    return [Key(Symbol.SQUARE, theme.palette.accent, "predicted"), Key(Symbol.SQUARE, theme.GOLD, "true value")]


def legend_of(frame: Frame) -> list[Key]:
    """The most important keys come first, since a narrow stage shows only those that fit."""
    palette, keys = theme.palette, list[Key]()
    if len(frame.network.ids) > frame.network.layout.convolutions:
        keys.append(Key(Symbol.NEURON, palette.positive, "a neuron, and how strongly it fires"))
    keys += sign_keys(Symbol.LINE)
    keys += [Key(silence, "", text) for silence, text in SILENCES.items() if silence in frame.silent.values()]
    keys += answer_keys(frame.task)
    if frame.geometry.surface and not frame.task.has_right_answers:
        keys += sign_keys(Symbol.SQUARE, *(f"{end} {frame.network.classes[0][:12]}" for end in ("high", "low")))
    return keys


def paint_legend(painter: QPainter, area: QRectF, keys: Sequence[Key]) -> None:
    x = area.left()
    for key in keys:
        (mark, colour, text), (wide, tall) = key, _mark_size(key)
        if x + wide + 5 + text_width(text, 11) > area.right():
            return
        box = QRectF(x, area.center().y() - tall / 2, wide, tall)
        if isinstance(mark, Silence):
            paint_silence(painter, box, mark)
        elif mark in (Symbol.UP, Symbol.DOWN):
            paint_arrow(painter, box.center(), mark is Symbol.UP, colour)
        else:
            stamp_box(painter, box, QColor(colour))
        if mark is Symbol.NEURON:
            stamp_text(painter, box, "1.20", theme.BACKGROUND, 10)
        stamp_text(painter, QRectF(box.right() + 5, area.top(), 600, area.height()), text, theme.MUTED, 11, across=0)
        x += key_width(key)


def key_width(key: Key) -> int:
    return _mark_size(key)[0] + 18 + round(text_width(key.text, 11))


def _mark_size(key: Key) -> tuple[int, int]:
    return (28, 14) if key.mark is Symbol.NEURON else (10, 2 if key.mark is Symbol.LINE else 10)
