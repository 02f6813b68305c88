"""The card of the experiment that is on: its question, what to do now, and what the user's own run showed."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from goodgame.session.commands import experiments
from goodgame.session.experiments import BY_KEY, EXPERIMENTS
from goodgame.session.experiments.tracking import present_step
from goodgame.session.keys import ActionKey, TabKey
from goodgame.session.state import ExperimentProgress
from goodgame.ui.link import Link
from goodgame.ui.panels.step_card import StepCard
from goodgame.ui.state.changes import Changes, Field
from goodgame.ui.widgets.basics import button, describe, label, menu_text, show_text, tooltip


class ExperimentCard(StepCard):
    tab_wanted = Signal(str)
    class_bars_wanted = Signal(bool)
    action_wanted = Signal(str)

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.progress = link.snapshot.experiment
        again = "Set this experiment up afresh. The present network goes on the shelf."
        self.again = button(self, "Restart", again, self._restart, "quiet")
        self.question = label(self, "", "muted", wrap=True)
        self.go.clicked.connect(self._go)
        self.lay_out([self.again], [self.question, self.result], [self.task, self.awaited])
        self.setAccessibleName("Experiment")
        link.changed.connect(self._follow)
        self._follow({Field.EXPERIMENT})

    @property
    def wants_class_bars(self) -> bool:
        return self.progress is not None and BY_KEY[self.progress.key].setup.class_bars

    def _follow(self, changes: Changes) -> None:
        snapshot = self.link.snapshot
        if not changes & {Field.EXPERIMENT, Field.DATA, Field.BACKGROUND, Field.TRAINING}:
            return
        old, new = self.progress, snapshot.experiment
        self.progress = new = new if new and new.key in BY_KEY else None
        step = new and present_step(new)
        # A finished experiment has nothing to say about other data.
        self.setVisible(new is not None and (step is not None or new.data == snapshot.data))
        if new != old:
            self.class_bars_wanted.emit(self.wants_class_bars)
        if new is None:
            return
        if old is None or old.key != new.key or len(old.results) > len(new.results):
            self.tab_wanted.emit(BY_KEY[new.key].setup.tab)
        awaited = "Measuring once the run ends or pauses." if snapshot.training else new.awaited
        show_text(self.awaited, awaited if step else "")
        is_sweeping = step and step.trials and snapshot.background
        is_training = step and step.action is ActionKey.TRAIN and snapshot.training
        self.go.setEnabled(not (is_sweeping or is_training))
        self._show(new)

    def _show(self, progress: ExperimentProgress) -> None:
        experiment, step, done = BY_KEY[progress.key], present_step(progress), len(progress.results)
        number = EXPERIMENTS.index(experiment) + 1
        self.place.setText(f"STEP {done + 1} OF {len(experiment.steps)}" if step else "DONE")
        self.title.setText(f"{number}. {experiment.title}")
        self.title.setToolTip(tooltip(experiment.question))
        show_text(self.question, "" if done else experiment.question)
        show_text(self.result, progress.results[-1] if done else "")
        self.task.setText(step.text if step else experiment.moral)
        following = EXPERIMENTS[number:]
        text = step.button if step else f"Next: {following[0].title}" if following else ""
        self.go.setText(menu_text(text))
        describe(self.go, text, step.text if step else following[0].question if following else "")
        self.go.setVisible(bool(text))
        self.fit()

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
