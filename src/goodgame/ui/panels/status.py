"""The status bar: what the buttons do under the pointer, long work, and how far training and saving are."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QProgressBar, QWidget

from goodgame.session.commands import playing, stage
from goodgame.session.state import SaveStatus
from goodgame.ui import theme
from goodgame.ui.link import Link
from goodgame.ui.panels.panel import Panel
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.widgets.basics import Readout, button, row

DEFAULT_HINT = "Space trains and pauses  ·  the arrow keys browse samples  ·  F1 lists every gesture"
WALK_HINT = "Right and Left go on and back  ·  Space plays  ·  Enter keeps the step  ·  Esc leaves"
WIDEST_STATE = 470
WIDTH_STEP = 40
"""The state leaves what it does not need to the hint. It does so in steps, so that the bar is seldom laid out again."""
COUNTABLE_PACE = 100
PATIENCE_MILLISECONDS = 250
SAVED = {SaveStatus.SAVED: "saved", SaveStatus.SAVING: "autosaving", SaveStatus.FAILED: "not saved"}


class Status(Panel):
    watches = (
        Field.PROGRESS,
        Field.BATCH_FILLED,
        Field.SAVED,
        Field.BACKGROUND,
        Field.HANDLED,
        Field.RUN,
        Field.FOLLOWING,
        Field.TRAINING,
        Field.DATASET,
        Field.IMPORTED,
        Local.PALETTE,
        Local.WALK,
    )
    interval = 0.1

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.hint, self.state = Readout(self), Readout(self, right=True)
        self.follow = button(
            self, "Follow the run", "Let the run's samples flash by again.", link.bound(stage.follow), "quiet"
        )
        self.bar = QProgressBar(self, textVisible=False)
        self.bar.setFixedWidth(120)
        self.bar.setAccessibleName("Progress")
        self.cancel = button(
            self, "Cancel", "Stop the background work.", link.bound(playing.cancel_background_work), "quiet"
        )
        self._patience = QTimer(self, singleShot=True, interval=PATIENCE_MILLISECONDS)
        self._patience.timeout.connect(self._show_work)
        self.setLayout(
            row(self.hint, self.follow, self.bar, self.cancel, self.state, spacing=12, margins=(12, 0, 12, 0))
        )
        link.hinted.connect(self.show_hint)
        link.sent.connect(self._patience.start)
        self.show_hint("")

    def show_hint(self, text: str) -> None:
        self.hint.set_text(text or (WALK_HINT if self.link.walk.is_on else DEFAULT_HINT))

    def refresh(self, changes: Changes) -> None:
        snapshot = self.link.snapshot
        if Local.WALK in changes:
            self.show_hint("")
        self.setFixedHeight(theme.scaled(17) + 6)
        self.follow.setVisible(snapshot.training and not snapshot.following)
        self._show_work()

    def _show_work(self) -> None:
        snapshot, work = self.link.snapshot, self.link.snapshot.background
        is_kept_waiting = self.link.waiting and not self._patience.isActive()
        self.bar.setVisible(is_kept_waiting or work is not None)
        self.cancel.setVisible(work is not None)
        self.bar.setRange(0, 1000 if work and work.total else 0)
        if work and work.total:
            self.bar.setValue(round(1000 * work.done / work.total))
        progress, epochs = snapshot.progress, snapshot.settings.epochs
        if snapshot.run:
            last = progress.epochs - progress.run_epoch + epochs
            where = f"Epoch {progress.epochs + 1:,}" + (f" of {last:,}" if epochs > 1 else "")
        else:
            where = "1 epoch" if progress.epochs == 1 else f"{progress.epochs:,} epochs"
        data = snapshot.dataset
        name = f"{', '.join(data.target)[:24]} in {data.name}" if data.target and not data.train.picture else data.name
        parts = [name, where, f"{'imported + ' * snapshot.imported}{progress.samples_seen:,} samples"]
        if snapshot.batch_filled and 0 < snapshot.preferences.pace < COUNTABLE_PACE:
            parts[-1] += f" + {snapshot.batch_filled:,} in the next batch"
        parts = [work.label] if work else ["Working…"] if is_kept_waiting else parts
        colour = theme.GOLD if snapshot.saved == SaveStatus.FAILED else theme.MUTED
        self.state.set_text(text := "  ·  ".join([*parts, SAVED[snapshot.saved]]), colour)
        needed = QFontMetrics(theme.font(12)).horizontalAdvance(text)
        self.state.setFixedWidth(min((needed // WIDTH_STEP + 1) * WIDTH_STEP, theme.scaled(WIDEST_STATE)))
