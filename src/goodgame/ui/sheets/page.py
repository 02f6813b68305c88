"""A page of several characters: what the network reads, correcting that, and teaching it the page."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Self

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QWidget

from goodgame.data.pages.page import Page
from goodgame.engine.edits import MAX_NAME_LENGTH
from goodgame.engine.network import Network
from goodgame.engine.scoring import predict
from goodgame.session.commands import paper, stage
from goodgame.session.sample import Sample
from goodgame.ui import theme
from goodgame.ui.charts.page_view import PageView
from goodgame.ui.link import Link
from goodgame.ui.sheets.sheet import MARGINS, SheetDialog
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.state.jobs import Job, dated
from goodgame.ui.widgets.basics import DELETE_KEYS, STRETCH, Readout, button, column, describe, label, row
from goodgame.ui.widgets.lettering import percent

ADVICE = (
    "Click a character, or a row's arrow, and type what it really is. Delete leaves it out. "
    "Answers that the network is unsure of are gold."
)
UNSURE = 0.7
LEFT_OUT = ""
STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class PageSheet(SheetDialog):
    title = "Page"
    watches = (Field.NETWORK, Field.DATASET, Field.LOG, Field.HANDLED, Local.PALETTE)
    interval = 0.5

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self._page = Page((), (0, 0))
        self._samples: list[Sample] = []
        self._corrections: dict[int, str] = {}
        self._selected: Sequence[int] = ()
        self._awaited: int | None = None
        """The serial number of the note that will say what came of the last button."""
        self._reading = Job[list[tuple[str, float]]](self, link, self._show)
        self.view = PageView(self)
        self.view.chosen.connect(self._choose)
        self.summary = Readout(self, 13, bold=True)
        self.copy = button(self, "Copy text", "Copy the labels, with their rows and gaps.", self._copy, "quiet")
        self.note = label(self, ADVICE, "muted", wrap=True)
        self.name = QLineEdit(self, placeholderText="Label or new class", maxLength=MAX_NAME_LENGTH)
        describe(self.name, "Label", "What the chosen characters really are. A new name makes a new class.")
        self.name.textEdited.connect(self._name_chosen)
        self.name.returnPressed.connect(self.view.setFocus)
        self.all = button(self, "Choose all", "Choose every character, to give them one label.", self._choose_all)
        self.add = button(self, "Add to Mine", "Keep the characters with these labels, without teaching.", self._add)
        tip = "Add the characters to Mine and learn them. Every third is held out, to measure the lesson by."
        self.teach = button(self, "Teach it my hand", tip, self._teach, "primary")
        controls = row(self.name, self.all, STRETCH, self.add, self.teach)
        heading = row(self.summary, self.copy, grow=[0])
        self.setLayout(column(heading, self.view, self.note, controls, spacing=10, margins=MARGINS, grow=[1]))
        around = parent.geometry()
        self.resize(max(540, around.width() * 4 // 9), around.height() * 3 // 4)
        self.move(around.right() - self.width() - 8, around.bottom() - self.height() - 40)  # clear of the input grid

    @classmethod
    def open_over(cls, window: QWidget, link: Link) -> Self:
        """Show the latest page. Until that is asked for, an open sheet keeps its own page and corrections."""
        sheet = super().open_over(window, link)
        if link.snapshot.page and link.snapshot.page is not sheet._page:
            sheet._show_page(link.snapshot.page)
        return sheet

    @property
    def labels(self) -> list[str]:
        """Each character's corrected label, or else the network's answer. There are none until it has answered."""
        return [self._corrections.get(index, answer) for index, (answer, _) in enumerate(self._reading.result or ())]

    def _show_page(self, page: Page) -> None:
        self._page = page
        self._samples, self._corrections, self._selected = stage.samples_of_page(page), {}, ()
        self.setWindowTitle(page.name or self.title)
        self.view.show_page(page)
        self.view.setFocus()
        self.note.setText(ADVICE)
        self._awaited = None
        self.refresh(set())

    def refresh(self, changes: Changes) -> None:
        snapshot = self.link.snapshot
        if not self._samples:
            return
        if not (self._samples[0].fits(snapshot.dataset) and snapshot.network.task.has_classes):
            self.close()
            return
        self._reading.ask(self._page, _answers, snapshot.network, self._page)
        if self._awaited is not None and not self.link.waiting:
            self.note.setText(next((note.text for note in snapshot.log if note.serial >= self._awaited), ADVICE))
        self._show()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, count = Qt.Key(event.key()), len(self._samples)
        if event.matches(QKeySequence.StandardKey.SelectAll):
            self._choose_all()
        elif event.matches(QKeySequence.StandardKey.Copy):
            self._copy()
        elif key in STEPS:
            self._choose([(self._selected[0] + STEPS[key]) % count if self._selected else 0])
        elif key in DELETE_KEYS:
            self._label(LEFT_OUT)
        elif self._selected and event.text() in self.link.snapshot.network.classes and event.text().isdigit():
            self._label(event.text())
        elif self._selected and event.text().isprintable() and event.text().strip():  # the start of a longer name
            self.name.setFocus()
            self.name.setText(event.text())
            self._name_chosen(event.text())
        else:
            super().keyPressEvent(event)

    def _choose(self, indices: Sequence[int]) -> None:
        self._selected = indices
        self.view.setFocus()
        if len(indices) == 1:
            self.link.shown.show(self._samples[indices[0]])
        self._show()

    def _choose_all(self) -> None:
        self._choose(range(len(self._samples)))

    def _name_chosen(self, text: str) -> None:
        self._label(" ".join(text.split()))

    def _label(self, name: str) -> None:
        self._corrections.update(dict.fromkeys(self._selected, name))
        self._show()

    def _show(self) -> None:
        answers, labels = self._reading.result or [], self.labels
        self.view.show_tags([_tag(name, *answer) for name, answer in zip(labels, answers, strict=True)], self._selected)
        if not self.name.hasFocus():
            names = {labels[index] for index in self._selected if labels}
            self.name.setText(names.pop() if len(names) == 1 else "")
        self.name.setEnabled(bool(self._selected))
        for each in (self.copy, self.add, self.teach):
            each.setEnabled(any(labels) and not (self._awaited is not None and self.link.waiting))
        self.summary.set_text(dated(self._summary(answers), self._reading.is_current), theme.TEXT)

    def _summary(self, answers: list[tuple[str, float]]) -> str:
        read, rows = [name for name, _ in answers], len(self._page.rows)
        parts = [f"{len(self._samples):,} characters" + f" in {rows:,} rows" * (rows > 1)]
        if answers and rows == 1:
            parts = [f"Reads {self._page.text(read)}"]
        if misread := sum(name not in (answer, LEFT_OUT) for name, answer in zip(self.labels, read, strict=True)):
            parts.append(f"{misread:,} misread")
        if answers and len(self._selected) == 1:
            answer, certainty = answers[self._selected[0]]
            parts.append(f"this one is read as {answer}, at {percent(certainty)}")
        return " · ".join(parts)

    def _copy(self) -> None:
        if labels := self.labels:
            QGuiApplication.clipboard().setText(self._page.text(labels))

    def _add(self) -> None:
        self._send(paper.add_page, "Adding…")

    def _teach(self) -> None:
        self._send(paper.learn_page, "Learning…")

    def _send(self, command: Callable[..., object], doing: str) -> None:
        """From now on the labels are the user's word, and no longer follow the network."""
        self._corrections, log = dict(enumerate(self.labels)), self.link.snapshot.log
        self._awaited = log[-1].serial + 1 if log else 1
        labelled = [replace(self._samples[at], label=name, ink=None) for at, name in self._corrections.items() if name]
        self.link.send(command, labelled)
        self.note.setText(doing)
        self._show()


def _answers(network: Network, page: Page) -> list[tuple[str, float]]:
    return [(network.classes[each.argmax()], float(each.max())) for each in predict(network, page.inputs)]


def _tag(name: str, answer: str, certainty: float) -> tuple[str, str]:
    if name not in (answer, LEFT_OUT):
        return f"{answer}→{name}", theme.palette.negative
    return name, theme.GOLD if certainty < UNSURE else theme.TEXT
