"""A card beside the outputs about the user's own picture. It appears only when there is something to say."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QFrame, QWidget

from goodgame.data.generated import takes_generated
from goodgame.data.mnist import DIGITS
from goodgame.engine.analysis.novelty import NEIGHBOURS
from goodgame.engine.curves import MarkKind
from goodgame.session.commands import files, playing
from goodgame.session.novelty import Learnt, Novelty
from goodgame.session.sample import Sample
from goodgame.session.state import FLAT_OUT
from goodgame.ui import theme
from goodgame.ui.link import Link
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.state.jobs import Job, dated
from goodgame.ui.widgets.basics import button, column, describe, label, row
from goodgame.ui.widgets.images import paint_sample
from goodgame.ui.widgets.lettering import CENTRE, rounded_box, write

REST_MILLISECONDS = 450
"""The pen must rest this long, since half a digit is unfamiliar too."""
UNSURE = 0.6
OR_THE_READER = "or train the Reader, which knows many more ways to write a digit."
THUMBNAIL, CAPTION = 40, 16


class Neighbour(QAbstractButton):
    """A training sample with its label under it."""

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent)
        self._link = link
        self.sample: Sample | None = None
        self.setFixedSize(QSize(THUMBNAIL, THUMBNAIL + CAPTION))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(self._put_on_stage)

    def set_sample(self, sample: Sample) -> None:
        self.sample = sample
        describe(self, sample.title, f"{sample.title}, labelled {sample.label}. Click to put it on the stage.")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.sample:
            with QPainter(self) as painter:
                picture = self._link.snapshot.dataset.train.picture
                if self.hasFocus():
                    rounded_box(painter, QRectF(self.rect()), 3, theme.RAISED)
                paint_sample(painter, QRectF(0, 0, THUMBNAIL, THUMBNAIL), self.sample.inputs, picture)
                write(painter, QRectF(0, THUMBNAIL, THUMBNAIL, CAPTION), str(self.sample.label), CENTRE)

    def _put_on_stage(self) -> None:
        if self.sample:
            self._link.shown.show(self.sample)


class ReadingCard(QFrame):
    """Says that a picture is unlike the training samples, and offers help when a network misreads a digit."""

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent)
        self.link = link
        self._pixels, self._answer, self._correction = b"", "", ""
        """The picture, what the network read it as, and the other class that the user has given it since."""
        self._marks = link.snapshot.curves.marks
        self._wants_hints = True
        self._job = Job[Novelty | None](self, link, self._present)
        self._rest = QTimer(self, singleShot=True, interval=REST_MILLISECONDS)
        self._rest.timeout.connect(self._judge)
        self._build()
        self.hide()
        link.changed.connect(self._notice)
        self._notice({Local.SAMPLE})

    def _build(self) -> None:
        self.setProperty("role", "card")
        self.setAccessibleName("About your picture")
        self.unfamiliar, self.hint = QWidget(self), QWidget(self)
        self.title = label(self.unfamiliar, wrap=True)
        self.title.setProperty("role", "strong")
        self.neighbours = [Neighbour(self.unfamiliar, self.link) for _ in range(NEIGHBOURS)]
        nearest = label(self.unfamiliar, "Nearest training samples", "muted", wrap=True)
        self.unfamiliar.setLayout(column(self.title, row(nearest, *self.neighbours, spacing=4, grow=[0]), spacing=6))
        self.advice = label(self.hint, wrap=True)
        tip = "Train the Reader preset at full pace. The present network goes on the shelf."
        self.reader = button(self.hint, "Train the Reader", tip, self._train_reader)
        self.dismiss = button(self.hint, "Dismiss", "Hide this hint until the next start.", self._dismiss, "quiet")
        self.hint.setLayout(column(self.advice, row(self.reader, self.dismiss, grow=[0]), spacing=6))
        self.setLayout(column(self.unfamiliar, self.hint, spacing=10, margins=(14, 10, 14, 10)))

    @property
    def _applies(self) -> bool:
        """Whether a network that has learnt something is at rest, and is looking at a picture of the user's."""
        snapshot, sample = self.link.snapshot, self.link.shown.sample
        has_learnt = (snapshot.imported or snapshot.progress.samples_seen) and not snapshot.training
        return bool(has_learnt and snapshot.dataset.train.picture and not sample.part and not sample.is_blank)

    def _notice(self, changes: Changes) -> None:
        if changes.isdisjoint({Local.SAMPLE, Field.NETWORK, Field.SETTINGS, Field.OWN, Field.DATASET, Field.TRAINING}):
            return
        pixels = self.link.shown.sample.inputs.tobytes() if self._applies else b""
        if pixels != self._pixels:
            self._pixels, self._answer, self._correction = pixels, "", ""
            self._job.drop()
            self.hide()
            self._rest.start()
        elif pixels:
            self._note_correction()
            if not self._rest.isActive():
                self._judge()
        self._marks = self.link.snapshot.curves.marks
        if pixels:
            self._answer = self.link.snapshot.network.classes[self.link.shown.neurons[-1].argmax()]

    def _note_correction(self) -> None:
        """Has the user just taught the picture, or put it in Mine, as another digit than the network read?"""
        marks, own, given = self.link.snapshot.curves.marks, self.link.snapshot.own, ""
        if len(marks) > len(self._marks) and marks[-1].kind is MarkKind.LESSON:
            given = marks[-1].subject
        elif len(own) and own.inputs[-1].tobytes() == self._pixels:
            given = own.classes[own.labels[-1]]
        if given in DIGITS and given != self._answer and not self._correction:
            self._correction = f"It read your {given} as {self._answer}."

    def _judge(self) -> None:
        if self._pixels:
            snapshot = self.link.snapshot
            learnt = Learnt(snapshot.network, snapshot.settings, snapshot.dataset, snapshot.own)
            self._job.ask(self._pixels, partial(_novelty, self.link.shown.sample), learnt)
            self._present()

    def _present(self) -> None:
        novelty, advice = self._job.result, self._advice()
        is_unfamiliar = bool(novelty and novelty.unfamiliar)
        if novelty and is_unfamiliar:
            self.title.setText(dated("Unlike what it has learnt", self._job.is_current))
            for place, sample in zip(self.neighbours, novelty.nearest, strict=True):
                place.set_sample(sample)
        self.advice.setText(advice)
        self.unfamiliar.setVisible(is_unfamiliar)
        self.hint.setVisible(bool(advice))
        self.setVisible(is_unfamiliar or bool(advice))

    def _advice(self) -> str:
        snapshot = self.link.snapshot
        can_help = takes_generated(snapshot.dataset) and not snapshot.settings.generated_share
        if not (can_help and self._wants_hints) or snapshot.experiment or self.link.shown.sample.ink is None:
            return ""
        if self._correction:
            return f"{self._correction} Teach it a few of yours, {OR_THE_READER}"
        if np.max(self.link.shown.neurons[-1]) < UNSURE:
            return f"It is unsure. Click the right class to teach it, {OR_THE_READER}"
        return ""

    def _train_reader(self) -> None:
        drawing = self.link.shown.sample
        self.link.send(files.new, "reader")
        self.link.prefer(pace=FLAT_OUT)
        self.link.send(playing.train)
        self.link.shown.show(drawing)  # it stays on the stage, so that its answer can be watched

    def _dismiss(self) -> None:
        self._wants_hints = False
        self._present()


def _novelty(sample: Sample, learnt: Learnt) -> Novelty | None:
    return learnt.novelty(sample.inputs[None])[0]
