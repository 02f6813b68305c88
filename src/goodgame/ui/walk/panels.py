"""The walk's parts of the window: the bar of phases, the caption, and the arithmetic in the inspector's place."""

from functools import partial

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QFontMetrics, QHideEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from goodgame.ui import theme
from goodgame.ui.charts.figures import Figures
from goodgame.ui.link import Link
from goodgame.ui.panels.inspector_facts import neuron_title
from goodgame.ui.panels.panel import Panel
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.state.walk import Phase
from goodgame.ui.walk.arithmetic import Arithmetic, Working
from goodgame.ui.walk.captions import caption_of, what_train_adds
from goodgame.ui.walk.following import inspected, slide_of
from goodgame.ui.widgets.basics import STRETCH, Choice, Item, Readout, button, column, label, row, scrolling, tooltip
from goodgame.ui.widgets.ledger import Facts, Sum

WATCHED = (Local.WALK, Local.SAMPLE, Field.NETWORK, Field.DATASET, Field.SETTINGS)
PHASES = {
    Phase.FORWARD: ("Forward", "The sample passes through the network, layer by layer."),
    Phase.OUTPUT: ("Softmax", "The last sums become the network's answer."),
    Phase.LOSS: ("Loss", "One number says how wrong the answer was."),
    Phase.BACKWARD: ("Backward", "The errors flow back through the network, layer by layer."),
    Phase.UPDATE: ("Update", "Each weight moves a little against its gradient."),
    Phase.AGAIN: ("Try again", "The same sample passes through the updated network."),
}
NUMBERS_FROM = 800
"""The width from which the phases have room for their numbers."""
WORDS_FROM = 640
"""The width from which Back and Next have room for their words."""
PHASE_GAPS = 82
"""The margins and gaps in the bar of phases."""
SMALLEST_PHASE_TEXT = 10
RATES = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10)
PLAY_MILLISECONDS = 4500
CAPTION_HEIGHT = 128
MARGIN = 14
MOST_WORKINGS = 3
FIGURE_SIDE = 168


class PhaseBar(Panel):
    watches = (*WATCHED, Local.PALETTE)

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.phases = {
            phase: button(self, text, tip, partial(self._jump, phase), "phase") for phase, (text, tip) in PHASES.items()
        }
        for each in self.phases.values():
            each.setCheckable(True)
            each.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.back = button(self, "‹ Back", "Go back (Left key).", partial(self.move_on, -1))
        self.next = button(self, "Next ›", "Go on (Right key).", partial(self.move_on, 1), "primary")
        self.leave = button(self, "Close", "Leave without changing anything (Esc).", link.walk.leave, "quiet")
        parts: list[Item] = [*self.phases.values(), 8, self.back, self.next, 4, self.leave]
        self._row = row(*parts, spacing=5, margins=(16, 9, 14, 0))
        self.setLayout(self._row)
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)

    def refresh(self, changes: Changes) -> None:
        walk, network = self.link.walk, self.link.snapshot.network
        for number, (phase, each) in enumerate(self.phases.items(), start=1):
            name = network.output_function.label if phase is Phase.OUTPUT else PHASES[phase][0]
            each.setText(f"{number}  {name}" if self.width() >= theme.scaled(NUMBERS_FROM) else name)
            each.setChecked(phase is walk.moment.phase)
            each.setEnabled(any(moment.phase is phase for moment in walk.moments))
        is_roomy = self.width() >= theme.scaled(WORDS_FROM)
        self.back.setText("‹ Back" if is_roomy else "‹")
        self.next.setText("Next ›" if is_roomy or theme.scale == 1 else "›")
        self.back.setEnabled(walk.place > 0)
        self.next.setEnabled(walk.place < len(walk.moments) - 1)
        self._fit_phases()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh(set())

    def _fit_phases(self) -> None:
        """The phases' names get the largest text that leaves a margin around each."""
        room = self.width() - PHASE_GAPS - sum(each.sizeHint().width() for each in (self.back, self.next, self.leave))
        for pixels in range(theme.scaled(13), SMALLEST_PHASE_TEXT - 1, -1):
            metrics = QFontMetrics(theme.exact_font(pixels))
            widths = [metrics.horizontalAdvance(each.text()) + 12 for each in self.phases.values()]
            if sum(widths) <= room:
                break
        for place, each in enumerate(self.phases.values()):
            self._row.setStretch(place, widths[place])
            if each.styleSheet() != (style := f"QPushButton {{ font-size: {pixels}px; }}"):
                each.setStyleSheet(style)

    def move_on(self, by: int) -> None:
        self.link.walk.go_to(self.link.walk.place + by)

    def _jump(self, phase: Phase) -> None:
        self.link.walk.go_to([moment.phase for moment in self.link.walk.moments].index(phase))


class CaptionPanel(Panel):
    watches = WATCHED

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        page = QWidget(self)
        self.title, self.text = label(page, role="title"), label(page, role="caption", wrap=True)
        self.aside = label(page, role="small", wrap=True)
        page.setLayout(column(self.title, self.text, self.aside, STRETCH, spacing=4))
        self.play = button(self, "Play", "Go on by itself, or stop (Space).", self.toggle_play)
        self.keep = button(self, "Keep", "", link.walk.keep)
        self.rate = Choice(self, "Learning rate", "How far each weight moves against its gradient in this step.")
        self.rate.set_options({f"{rate:g}": f"Learning rate {rate:g}" for rate in RATES})
        self.rate.chosen.connect(lambda text: link.walk.choose_rate(float(text)))
        self.rate.setMinimumContentsLength(15)
        self.timer = QTimer(self, interval=PLAY_MILLISECONDS)
        self.timer.timeout.connect(lambda: link.walk.go_to(link.walk.place + 1))
        controls = column(self.rate, row(self.play, self.keep, spacing=6), STRETCH, spacing=6)
        self.setLayout(row(scrolling(self, page), controls, spacing=20, margins=(16, 10, 14, 4), grow=[0]))
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)

    def refresh(self, changes: Changes) -> None:
        walk, slide = self.link.walk, slide_of(self.link)
        title, text = caption_of(slide)
        self.title.setText(title)
        self.text.setText(text)
        self.aside.setText(what_train_adds(self.link.snapshot.settings, len(self.link.snapshot.dataset.train)))
        self.aside.setVisible(slide.moment.phase is Phase.AGAIN)
        self.rate.set_value(f"{walk.rate:g}")
        self.keep.setEnabled(slide.step is not None and not slide.sample.held_out)
        tip = "Give the network the weights after this step (Enter). Undo takes it back."
        self.keep.setToolTip(tooltip("A test sample is never learnt from." if slide.sample.held_out else tip))
        self._set_playing(self.timer.isActive() and walk.place < len(walk.moments) - 1)

    def sizeHint(self) -> QSize:
        """The same for every caption, so that the stage holds still. In a small window the caption scrolls."""
        return QSize(0, theme.scaled(CAPTION_HEIGHT))

    def hideEvent(self, event: QHideEvent) -> None:
        self._set_playing(False)

    def toggle_play(self) -> None:
        walk, plays = self.link.walk, not self.timer.isActive()
        if plays:
            walk.go_to((walk.place + 1) % len(walk.moments))
        self._set_playing(plays and walk.place < len(walk.moments) - 1)

    def _set_playing(self, plays: bool) -> None:
        (self.timer.start if plays else self.timer.stop)()
        self.play.setText("Stop" if plays else "Play")


class WorkingView(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.heading, self.sum = Readout(self, 11, bold=True), Sum(self)
        self.facts, self.figures = Facts(self), Figures(self)
        self.setLayout(column(self.heading, self.sum, self.facts, self.figures, spacing=3))

    def show_working(self, working: Working, width: int) -> None:
        self.setFixedWidth(width)
        self.heading.set_text(f"{working.heading.upper()} {working.source}".rstrip())
        self.facts.show_facts(working.facts)
        self.facts.setVisible(bool(working.facts))
        self.sum.setVisible(working.terms is not None)
        self.figures.setVisible(working.figure is not None)
        if working.terms:
            self.sum.show_terms(working.terms, working.name_of, None, working.is_error)
        if working.figure:
            self.figures.show_figures([working.figure], width, FIGURE_SIDE)


class ArithmeticPanel(Panel):
    watches = (*WATCHED, Local.FOCUS, Local.PALETTE)

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        page = QWidget(self)
        self.title = Readout(self, 13, bold=True)
        self.views = [WorkingView(page) for _ in range(MOST_WORKINGS)]
        for view in self.views:
            view.sum.setEnabled(False)
        guide = label(page, "Point at any neuron or wire to see its own numbers. A click keeps it here.", "small", True)
        page.setLayout(column(*self.views, STRETCH, guide, spacing=14, margins=(MARGIN, 0, 4, 0)))
        head = row(self.title, margins=(MARGIN, 0, MARGIN, 0))
        self.setLayout(column(head, scrolling(self, page), spacing=10, margins=(0, 14, 0, 10), grow=[1]))

    def refresh(self, changes: Changes) -> None:
        slide, snapshot = slide_of(self.link), self.link.snapshot
        (layer, index, weight), spot = inspected(self.link, slide)
        pinned = " · pinned" * self.link.inspection.pinned
        self.title.set_text(neuron_title(snapshot.network, layer, index) + pinned, theme.TEXT)
        workings = Arithmetic(slide, snapshot.dataset, layer, index, weight, spot).workings()
        for place, view in enumerate(self.views):
            view.setVisible(place < len(workings))
            if place < len(workings):
                view.show_working(workings[place], max(1, self.width() - 2 * MARGIN))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh(set())
