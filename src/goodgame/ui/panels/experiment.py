"""The card of the experiment that is on: its question, what to do now, and what the user's own run showed."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from goodgame.session.commands import experiments
from goodgame.session.experiments import BY_KEY, EXPERIMENTS
from goodgame.session.experiments.tracking import present_step
from goodgame.session.keys import ActionKey, TabKey
from goodgame.session.state import ExperimentProgress
from goodgame.ui import theme
from goodgame.ui.link import Link
from goodgame.ui.panels.panel import Panel
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.widgets.basics import STRETCH, button, column, describe, label, menu_text, row, scrolling, tooltip

MARGINS = (14, 10, 12, 10)


class ExperimentCard(Panel):
    tab_wanted = Signal(str)
    action_wanted = Signal(str)

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.progress = link.snapshot.experiment
        self.place = label(self, "", "heading")
        again = "Set this experiment up afresh. The present network goes on the shelf."
        self.again = button(self, "Restart", again, self._restart, "quiet")
        self.leave = button(self, "Close", "Leave the experiment.", link.bound(experiments.leave), "quiet")
        self.title = label(self, wrap=True)
        self.title.setFont(theme.font(14, bold=True))
        self.question, self.result, self.task, self.awaited = (label(self, wrap=True) for _ in range(4))
        self.awaited.setFont(theme.font(12))
        self.go = button(self, "", "", self._go)
        self._page = QWidget(self)
        self._scroller = scrolling(self, self._page)
        self._page.setLayout(
            column(self.title, self.question, self.result, self.task, self.awaited, STRETCH, spacing=8)
        )
        head = row(self.place, STRETCH, self.again, self.leave, spacing=10)
        self.setLayout(column(head, self._scroller, self.go, spacing=6, margins=MARGINS))
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.setAccessibleName("Experiment")
        link.changed.connect(self._follow)
        self._follow({Field.EXPERIMENT, Local.PALETTE})

    def sizeHint(self) -> QSize:
        # As if the scroll bar were showing, or it might never go away again.
        width = self.width() - MARGINS[0] - MARGINS[2] - self._scroller.verticalScrollBar().sizeHint().width()
        button_height = 0 if self.go.isHidden() else self.go.sizeHint().height() + 6
        around = MARGINS[1] + self.leave.sizeHint().height() + 6 + button_height + MARGINS[3]
        return QSize(250, around + self._page.heightForWidth(width))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.updateGeometry()

    def _follow(self, changes: Changes) -> None:
        snapshot = self.link.snapshot
        if Local.PALETTE in changes:
            self._recolour()
        if not changes & {Field.EXPERIMENT, Field.DATA, Field.BACKGROUND, Field.TRAINING}:
            return
        old, new = self.progress, snapshot.experiment
        self.progress = new = new if new and new.key in BY_KEY else None
        step = new and present_step(new)
        # A finished experiment has nothing to say about other data.
        self.setVisible(new is not None and (step is not None or new.data == snapshot.data))
        if new is None:
            return
        if old is None or old.key != new.key or len(old.results) > len(new.results):
            self.tab_wanted.emit(BY_KEY[new.key].setup.tab)
        self.awaited.setText("Measuring once the run ends or pauses." if snapshot.training else new.awaited)
        self.awaited.setVisible(bool(step and self.awaited.text()))
        self.go.setDisabled(
            bool(
                step
                and ((step.trials and snapshot.background) or (step.action is ActionKey.TRAIN and snapshot.training))
            )
        )
        self._show(new)

    def _show(self, progress: ExperimentProgress) -> None:
        experiment, step, done = BY_KEY[progress.key], present_step(progress), len(progress.results)
        number = EXPERIMENTS.index(experiment) + 1
        self.place.setText(f"STEP {done + 1} OF {len(experiment.steps)}" if step else "DONE")
        self.title.setText(f"{number}. {experiment.title}")
        self.title.setToolTip(tooltip(experiment.question))
        self.question.setText(experiment.question)
        self.question.setVisible(not done)
        self.result.setText(progress.results[-1] if done else "")
        self.result.setVisible(done > 0)
        self.task.setText(step.text if step else experiment.moral)
        following = EXPERIMENTS[number:]
        text = step.button if step else f"Next: {following[0].title}" if following else ""
        self.go.setText(menu_text(text))
        describe(self.go, text, step.text if step else following[0].question if following else "")
        self.go.setVisible(bool(text))
        self.updateGeometry()

    def _recolour(self) -> None:
        self.setStyleSheet(
            f"ExperimentCard {{ border-bottom: 1px solid {theme.BORDER}; }} QPushButton {{ font-size: 12px; }}"
        )
        self.question.setStyleSheet(f"color: {theme.MUTED}")
        self.awaited.setStyleSheet(f"color: {theme.palette.accent}")
        self.result.setStyleSheet(
            f"background: {theme.WELL}; border-left: 2px solid {theme.palette.positive}; padding: 5px 4px;"
        )

    def _go(self) -> None:
        if self.progress is None:
            return
        step = present_step(self.progress)
        if step is None:
            self.link.send(experiments.start, EXPERIMENTS[EXPERIMENTS.index(BY_KEY[self.progress.key]) + 1].key)
        elif step.action:
            self.action_wanted.emit(step.action)
        else:
            self.link.send(experiments.do_step)
            if step.trials:
                self.tab_wanted.emit(TabKey.COMPARE)

    def _restart(self) -> None:
        if self.progress:
            self.link.send(experiments.start, self.progress.key)
