"""Messages to the user: a line over the stage that soon goes, and a banner for what must not be missed."""

from bisect import bisect

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from goodgame.session.keys import ActionKey
from goodgame.session.state import Note, NoteKind
from goodgame.ui import theme
from goodgame.ui.link import Link
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.widgets.basics import button, label, row, set_role

WELCOME = "Press Train and watch it learn. Then draw a digit in the grid."
CURES = {
    ActionKey.REVIVE: "Revive dead neurons",
    ActionKey.LOWER_RATE: "Reset with a lower rate",
    ActionKey.RAISE_RATE: "Reset with a higher rate",
    ActionKey.ENLARGE: "Enlarge the network",
    ActionKey.STOP_AT_BEST: "Reset, and stop at the best",
    ActionKey.ADD_DROPOUT: "Reset with dropout",
    ActionKey.USE_ALL_SAMPLES: "Reset with all samples",
    ActionKey.SAVE_AS: "Save As…",
}
MOST_CHARACTERS = 1200
USUAL_LINES, REFUSAL_LINES = 2, 3
IN_THE_LOG = "… (the Log has the rest)"
FIRST_LINE_FROM_FOOT = 53


class Toast(QLabel):
    """A message that floats at the foot of a widget, and lets clicks through. A long one is cut short."""

    toggled = Signal(bool)

    def __init__(self, over: QWidget) -> None:
        super().__init__(over, textFormat=Qt.TextFormat.PlainText, alignment=Qt.AlignmentFlag.AlignCenter)
        self.setProperty("role", "toast")  # a label keeps the padding of the role that it is first styled with
        self.setWordWrap(True)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._whole, self._lines, self._ending = "", USUAL_LINES, "…"
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def say(self, text: str, kind: NoteKind = NoteKind.INFO, is_logged: bool = False, lasting: bool = False) -> None:
        set_role(self, "refusal" if kind == NoteKind.REFUSAL else "toast")
        self._whole, self._ending = text[:MOST_CHARACTERS], IN_THE_LOG if is_logged else "…"
        self._lines = REFUSAL_LINES if kind == NoteKind.REFUSAL else USUAL_LINES
        self.show()
        self.place()
        self._timer.start(3500 + 45 * len(self.text()))
        if lasting:
            self._timer.stop()

    def showEvent(self, event: QShowEvent) -> None:
        self.toggled.emit(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.toggled.emit(False)

    def place(self) -> None:
        if (over := self.parentWidget()) is None:
            return
        width = min(self.fontMetrics().horizontalAdvance(self._whole) + 44, over.width() - 24)
        self.setText("x")
        one_line = self.heightForWidth(width)
        self.setText("\n".join("x" * self._lines))
        tallest = self.heightForWidth(width)

        def overflows(text: str) -> bool:
            self.setText(text)
            return self.heightForWidth(width) > tallest

        if overflows(whole := self._whole):
            fitting = bisect(range(1, len(whole)), False, key=lambda count: overflows(whole[:count] + self._ending))
            self.setText(whole[:fitting] + self._ending)
        height = self.heightForWidth(width)
        top = over.height() - theme.scaled(FIRST_LINE_FROM_FOOT)
        if height > one_line:  # One line fits above the legend. More lines cover all of it, rather than the network.
            top, width = over.height() - height - 2, over.width() - 24
        self.setGeometry((over.width() - width) // 2, top, width, height)
        self.raise_()


class Banner(QFrame):
    action_wanted = Signal(str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setProperty("role", "banner")
        self._cure: ActionKey | None = None
        self.note: int | None = None
        """The serial of the log's note that it shows."""
        self.text = label(self, wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.cure = button(self, "Put it right", "Do what the message suggests. Undo takes it back.", self._apply_cure)
        self.dismiss = button(self, "Dismiss", "Hide this message; it stays in the log.", self.hide)
        self.setLayout(row(self.text, self.cure, self.dismiss, margins=(14, 6, 14, 6), grow=[0]))
        self.hide()

    def say(self, text: str, cure: ActionKey | None = None, note: int | None = None) -> None:
        self._cure, self.note = cure, note
        self.text.setText(text[:MOST_CHARACTERS])
        self.cure.setText(CURES.get(cure, "") if cure else "")
        self.cure.setVisible(cure in CURES)
        self.show()

    def drop_advice(self) -> None:
        """Advice on one run is out of date once another begins."""
        if self._cure not in (None, ActionKey.SAVE_AS):
            self.hide()

    def _apply_cure(self) -> None:
        self.hide()
        self.action_wanted.emit(self._cure)


class Messenger(QObject):
    """Shows each new note of the log where it belongs."""

    def __init__(self, link: Link, banner: Banner, stage: QWidget, instead: QWidget) -> None:
        """Toasts float over the stage or, while that is hidden, over `instead`."""
        super().__init__(banner)
        self._link, self._banner, self._stage, self._instead = link, banner, stage, instead
        self.toast = Toast(stage)
        self._told: int = link.old_notes
        self._showing: list[Note] = []
        link.changed.connect(self._notice)
        link.said.connect(self.say)
        stage.installEventFilter(self)
        if not link.snapshot.log and not link.snapshot.progress.samples_seen:
            self.toast.say(WELCOME, lasting=True)
        self._notice({Field.LOG})

    def say(self, text: str, kind: NoteKind = NoteKind.INFO, is_logged: bool = False) -> None:
        if kind == NoteKind.ALERT:
            self._banner.say(text)
            return
        self.toast.setParent(self._instead if self._link.snapshot.preferences.stage_hidden else self._stage)
        self.toast.say(text, kind, is_logged)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.toast.place()
        return False

    def _notice(self, changes: Changes) -> None:
        if Local.PALETTE in changes:
            self.toast.place()
        if changes & {Field.TRAINING, Local.WALK} and self.toast.text() == WELCOME:
            self.toast.hide()
        if Field.TRAINING in changes and self._link.snapshot.training:
            self._banner.drop_advice()
        log = self._link.snapshot.log
        if Field.LOG not in changes or not log:
            return
        new = [note for note in log if note.serial > self._told]
        self._told = log[-1].serial
        for note in new:
            if note.kind == NoteKind.ALERT:
                self._banner.say(note.text, note.cure, note.serial)
        if any(note.outdated and note.serial == self._banner.note for note in log):
            self._banner.hide()
        # Notes that came together are shown together, and again when one of them gets its figures.
        passing = [note for note in new if note.kind != NoteKind.ALERT]
        serials = {note.serial for note in passing[-2:] or self._showing}
        showing = [note for note in log[-8:] if note.serial in serials]
        if showing and showing != self._showing:
            self._showing = showing
            text = " ".join(
                note.text if note is showing[-1] or note.text.endswith(".") else f"{note.text}." for note in showing
            )
            is_refusal = any(note.kind == NoteKind.REFUSAL for note in showing)
            self.say(text, NoteKind.REFUSAL if is_refusal else NoteKind.INFO, is_logged=True)
