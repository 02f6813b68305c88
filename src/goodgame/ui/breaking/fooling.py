"""Fool: an adversarial example for the sample on the stage, shown as original + change = result."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFormLayout, QWidget

from goodgame.engine.analysis.morphing import nudge
from goodgame.engine.analysis.tabular import Table
from goodgame.engine.arrays import Floats
from goodgame.engine.errors import GoodgameError
from goodgame.engine.network import Network
from goodgame.engine.scoring import predict
from goodgame.session.figures.views import Subject, View
from goodgame.session.sample import Sample
from goodgame.ui import theme
from goodgame.ui.link import Link
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.state.jobs import Job, dated
from goodgame.ui.tabs.view_panel import ViewPanel
from goodgame.ui.widgets.basics import STRETCH, Choice, button, column, label, row
from goodgame.ui.widgets.images import image_of, shaded_image
from goodgame.ui.widgets.lettering import CENTRE, write

SURENESS = ("0.5", "0.9", "0.99", "0.999")
SUREST = 0.999
"""A higher output is written as this, since rounding it up would claim certainty."""
RUNNER_UP = ""
CAPTION, SIGN, FACTS = 18, 40, 190


@dataclass(frozen=True, eq=False)
class Trick:
    original: Sample
    result: Sample
    picture: tuple[int, int]
    answers: tuple[str, ...]
    """What the network says to the original and to the result."""

    @property
    def change(self) -> Floats:
        """From −1 to 1, where a pixel's whole range is 1."""
        return np.asarray((self.result.inputs.astype(np.float32) - self.original.inputs) / 255, np.float32)


def paint_trick(painter: QPainter, area: QRectF, trick: Trick) -> None:
    """The change is as bright as it really is: full colour would be a pixel that went from black to white."""
    sizes, (rows, columns) = np.abs(trick.change), trick.picture
    zoom = min((area.height() - CAPTION) / rows, (area.width() - FACTS - 3.5 * SIGN) / 3 / columns)
    zoom = int(zoom) if zoom >= 3 else zoom  # whole, so that all pixels are the same size
    box = QRectF(area.left() + SIGN / 2, area.top(), columns * zoom, rows * zoom)
    before, after = (
        image_of(np.asarray(each.inputs, np.uint8).reshape(rows, columns)) for each in (trick.original, trick.result)
    )
    parts = [
        (before, trick.answers[0], theme.TEXT, "+"),
        (shaded_image(trick.change.reshape(rows, columns), theme.palette.paper), "the change", theme.MUTED, "="),
        (after, trick.answers[1], theme.GOLD, ""),
    ]
    for image, caption, colour, sign in parts:
        painter.drawImage(box, image)
        below = QRectF(box.left() - SIGN / 2, box.bottom() + 2, box.width() + SIGN, CAPTION - 2)
        write(painter, below, caption, CENTRE, colour, bold=colour != theme.MUTED)
        write(painter, QRectF(box.right(), box.top(), SIGN, box.height()), sign, CENTRE, pixels=22)
        box.translate(box.width() + SIGN, 0)
    facts = [
        (f"Mean change: {sizes.mean():.1%}", theme.TEXT),
        (f"Largest: {sizes.max():.0%}", theme.TEXT),
        ("At true strength:", theme.MUTED),
        ("more ink", theme.palette.positive),
        ("less ink", theme.palette.negative),
    ]
    line = QRectF(left := box.left() - SIGN / 4, area.top(), area.right() - left, 17)
    for place, (text, colour) in enumerate(facts):
        write(painter, line.translated(0, 17 * place + 8 * (place > 1)), text, colour=colour)


class TrickView(QWidget):
    found: Trick | str = ""
    """The trick, or a sentence that says why there is none."""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if isinstance(self.found, Trick):
                paint_trick(painter, QRectF(self.rect()), self.found)
            else:
                write(painter, QRectF(self.rect()), self.found, CENTRE)


class FoolingPage(ViewPanel):
    watches = (Field.NETWORK, Field.DATASET, Field.TRAINING, Local.SAMPLE, Local.PALETTE)
    interval = 0.3
    hint = "Fool:  choose the answer that the network is to give  ·  browse or draw to try another sample"

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self._job = Job[Trick | str](self, link, self._show)
        self._staged: Trick | None = None
        """The trick whose result has been put on the stage."""
        side, self.view = QWidget(self), TrickView(self)
        self.target = Choice(side, "Make it say", "The class that the network is to take the sample for.")
        options = {each: f"{100 * float(each):g}% sure" for each in SURENESS}
        self.sureness = Choice(side, "At least", "How high that class's output must become.", options)
        self.sureness.set_value("0.99")
        tip = "Switch the stage between the result and the original, to see what each neuron makes of the change."
        self.stage = button(side, "Show it on the stage", tip, self._switch)
        lines = QFormLayout()
        for choice in (self.target, self.sureness):
            choice.setMinimumContentsLength(9)
            choice.chosen.connect(lambda _: self.refresh(set()))
            lines.addRow(label(side, choice.accessibleName(), "muted"), choice)
        side.setLayout(column(lines, self.stage, STRETCH, spacing=6))
        self.setLayout(row(side, self.view, spacing=8, margins=(6, 0, 0, 0), grow=[1]))

    @property
    def _original(self) -> Sample:
        return self._staged.original if self._staged else self.link.shown.sample

    def refresh(self, changes: Changes) -> None:
        snapshot, sample = self.link.snapshot, self.link.shown.sample
        self.target.set_options({RUNNER_UP: "the runner-up"} | {name: name for name in snapshot.network.classes})
        if self._staged and not sample.is_copy_of(self._staged.result):
            self._staged = None
        if picture := snapshot.dataset.train.picture:
            wish = (self.target.value, float(self.sureness.value))
            self._job.ask(wish, find_trick, snapshot.network, self._original, picture, *wish)
        self._show()

    def figure_subjects(self) -> list[Subject]:
        sure = float(self.sureness.value)
        return [self.link.subject(View.FOOL, shown=(self._original,), target=self.target.value, sure=sure)]

    def table(self) -> Table | None:
        if not isinstance(trick := self.view.found, Trick):
            return None
        pairs = zip(trick.original.inputs.tolist(), trick.result.inputs.tolist(), strict=True)
        rows = ((pixel, old, new - old, new) for pixel, (old, new) in enumerate(pairs, start=1))
        return ("pixel", "original", "change", "result"), rows

    def _show(self) -> None:
        found = self._job.result
        # A trick shows its own sample. A sentence would be read as being about the sample and weights on the stage.
        if found is None or (isinstance(found, str) and not self._job.is_current):
            found = "Searching while the network learns…" if self.link.snapshot.training else "Searching…"
        self.view.found = found
        self.view.setAccessibleName(" becomes ".join(found.answers) if isinstance(found, Trick) else found)
        self.view.update()
        self.stage.setText("Back to the original" if self._is_staged else "Show it on the stage")
        self.stage.setEnabled(isinstance(found, Trick))
        subject = f"Original: {found.original.title}" if isinstance(found, Trick) else ""
        self.summarised.emit(subject and dated(subject, self._job.is_current))

    @property
    def _is_staged(self) -> bool:
        return isinstance(self.view.found, Trick) and self.link.shown.sample.is_copy_of(self.view.found.result)

    def _switch(self) -> None:
        if isinstance(trick := self.view.found, Trick):
            self._staged = None if self._is_staged else trick
            self.link.shown.show(trick.result if self._staged else trick.original)


def find_trick(network: Network, sample: Sample, picture: tuple[int, int], name: str, sure: float) -> Trick | str:
    if name not in network.classes:
        answer, *others = (network.classes[index] for index in np.argsort(-predict(network, sample.inputs[None])[0]))
        name = next((each for each in others if each != sample.label), answer)
    try:
        changed = nudge(network, np.asarray(sample.inputs, np.uint8), name, sure)
    except GoodgameError as error:
        return str(error)
    if np.array_equal(changed, sample.inputs):
        return f"The network already takes this for {name}. Choose another class."
    outputs = predict(network, np.array([sample.inputs, changed], np.uint8))
    answers = tuple(f"{network.classes[each.argmax()]} · {min(each.max(), SUREST):.1%} sure" for each in outputs)
    return Trick(sample, Sample(changed, sample.label, held_out=sample.held_out), picture, answers)
