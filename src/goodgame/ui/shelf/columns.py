"""What the shelf's columns say: each network's figures, or its answers to samples."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

import numpy as np
from PySide6.QtCore import (
    Qt,
)

from goodgame.data.dataset import Dataset
from goodgame.engine.analysis.differences import differing_settings, setting_text
from goodgame.engine.network import Network
from goodgame.engine.passes import neuron_values
from goodgame.engine.samples import as_floats
from goodgame.engine.tasks import CLASSES, NUMBERS, SWITCHES, Task
from goodgame.files.names import natural_order
from goodgame.session.sample import Sample
from goodgame.ui.shelf.rows import LIVE, Row
from goodgame.ui.widgets.lettering import LEFT, RIGHT, amount, answer_text

NAME_WIDTH = 120


class Ink(Enum):
    """A colour by its name in the palette, since a cell may be kept while the theme changes."""

    PLAIN = "text"
    MUTED = "muted"
    FAINT = "faint"
    LIVE = "positive"
    WRONG = "negative"


@dataclass(frozen=True)
class Cell:
    text: str = "–"
    order: Any = None
    """What it is sorted by. Cells without it come last."""
    ink: Ink = Ink.PLAIN
    tip: str = ""


@dataclass(frozen=True)
class ShelfColumn:
    title: str
    tip: str
    width: int
    cell: Callable[[Row], Cell]
    align: Qt.AlignmentFlag = RIGHT
    sample: Sample | None = None
    """Shown in the heading."""


def _name(row: Row) -> Cell:
    ink = Ink.LIVE if row.key == LIVE else Ink.MUTED if row.is_foreign else Ink.PLAIN
    return Cell(
        row.name + " (other data)" * (row.is_foreign and row.fits),  # if it does not fit, its score says so
        natural_order(row.name),
        ink,
        f"{row.name}. {row.remark}".strip(),
    )


def _shape(row: Row) -> Cell:
    return Cell(str(row.network.layout), row.network.sizes, Ink.MUTED, str(row.network.layout))


def _seen(row: Row) -> Cell:
    return Cell("imported" if row.seen is None else f"{row.seen:,}", row.seen, Ink.MUTED)


def _accuracy(row: Row) -> Cell:
    if row.figure is None:
        return Cell("–" if row.fits else "other data", ink=Ink.MUTED, tip=row.remark)
    score, tip = row.score, ""
    if score and score.task.has_right_answers:
        tip = f"{score.hits:,} of {score.samples:,}{', those of its classes' * row.is_partial}"
    ink = Ink.PLAIN if row.is_current else Ink.MUTED
    return Cell(f"{'*' * row.is_partial}{row.figure_text}", row.figure, ink, tip)


def _weakest(row: Row) -> Cell:
    if row.weakest is None:
        return Cell(ink=Ink.MUTED)
    return Cell(text := "{} · {:.1%}".format(*row.weakest), row.weakest[1], Ink.MUTED, text)


def _rmse(row: Row) -> Cell:
    return Cell(amount(row.score.rmse), row.score.rmse) if row.score else Cell(ink=Ink.MUTED)


NAME = ShelfColumn("Network", "The one on the stage stays at the top.", NAME_WIDTH, _name, LEFT)
SHAPE = ShelfColumn("Shape", "The size of each layer.", 128, _shape, LEFT)
SIZES = (
    NAME,
    SHAPE,
    ShelfColumn("Parameters", "Weights and biases.", 84, lambda row: Cell(f"{row.parameters:,}", row.parameters)),
    ShelfColumn("Seen", "Samples that it has been trained on.", 68, _seen),
)
ACCURACY = ShelfColumn("Accuracy", "On the samples that your score is measured on.", 72, _accuracy)
FIGURES: dict[Task, tuple[ShelfColumn, ...]] = {
    CLASSES: (*SIZES, ACCURACY, ShelfColumn("Weakest", "The class that it gets right least often.", 72, _weakest)),
    SWITCHES: (*SIZES, ACCURACY),
    NUMBERS: (*SIZES, replace(ACCURACY, title="Fit"), ShelfColumn("RMSE", "Its typical error.", 72, _rmse)),
}


def differences_column(live: Row) -> ShelfColumn:
    def cell(row: Row) -> Cell:
        if row.settings is None or live.settings is None or row.key == LIVE:
            return Cell("", ink=Ink.MUTED)
        parts = [setting_text(row.settings, name) for name in differing_settings(row.settings, live.settings)]
        text = ", ".join(parts)
        brief = text if len(parts) < 3 else f"{len(parts)} settings"
        return Cell(brief or "same settings", text, Ink.PLAIN if text else Ink.FAINT, text)

    return ShelfColumn("Differs by", "Its settings that are not those of the live network.", 120, cell, LEFT)


def answers(networks: Mapping[str, Network], samples: Sequence[Sample], dataset: Dataset) -> dict[str, list[Cell]]:
    """What each network says to each sample. An answer that goes against the sample's label is marked."""
    inputs = np.array([as_floats(sample.inputs) for sample in samples])
    with np.errstate(all="ignore"):
        outputs = {key: neuron_values(network, inputs)[-1] for key, network in networks.items()}
    return {
        key: [_answer(network, sample, row, dataset) for sample, row in zip(samples, outputs[key], strict=True)]
        for key, network in networks.items()
    }


def _answer(network: Network, sample: Sample, outputs: Any, dataset: Dataset) -> Cell:
    if sample.is_blank:
        return Cell(ink=Ink.MUTED)
    if not dataset.train.task.has_right_answers:
        text, order, is_wrong = answer_text(NUMBERS, outputs, network.classes), tuple(outputs.tolist()), False
    elif not dataset.train.task.has_classes:
        text, order = " ".join(f"{value:.2f}" for value in outputs), tuple(outputs.tolist())
        is_wrong = sample.targets is not None and not SWITCHES.marks(outputs[None], sample.targets[None])[0]
    else:
        name, sure = network.classes[int(outputs.argmax())], float(outputs.max())
        text, order, is_wrong = f"{name} · {sure:.0%}", (natural_order(name), sure), sample.label not in (None, name)
    return Cell(text, order, Ink.WRONG if is_wrong else Ink.PLAIN, f"{text}{', wrong' * is_wrong}")
