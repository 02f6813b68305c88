"""The score in the top bar, with what it was measured on."""

from PySide6.QtWidgets import QWidget

from goodgame.engine.scoring import Score
from goodgame.ui import theme
from goodgame.ui.link import Link
from goodgame.ui.panels.panel import Panel
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.widgets.basics import Readout, column, describe, row
from goodgame.ui.widgets.lettering import amount, score_text

GAP = 6
ACCURACY_TIP = "The share of the samples that the network gets right."
R2_TIP = (
    "R² is 1 for perfect predictions, and 0 for always predicting the mean. "
    "RMSE is the typical error, in the answer's own units."
)


class ScoreBox(Panel):
    watches = (Local.SCORES, Local.PALETTE, Field.DATASET, Field.TESTING, Field.TRAINED_SAMPLES)
    interval = 0.1

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.name, self.detail = Readout(self, right=True), Readout(self, right=True)
        self.figure = Readout(self, 26, right=True, bold=True, smallest=18)
        self.setLayout(row(column(self.name, self.detail, spacing=0), self.figure, spacing=GAP))

    def follow_text_size(self) -> None:
        self.name.setMinimumWidth(theme.scaled(112))
        self.figure.setFixedWidth(theme.scaled(128))
        self.setMinimumWidth(self.name.minimumWidth() + GAP + self.figure.width())

    def refresh(self, changes: Changes) -> None:
        snapshot = self.link.snapshot
        score, dataset, task = snapshot.score, snapshot.dataset, snapshot.dataset.train.task
        if score is None or not score.samples:
            name = self._measured_on(None) if dataset.labelled else "No score"
            detail, figure = "scoring…" if dataset.labelled else "the data has no labels", "–"
        elif snapshot.testing and snapshot.score_is_current and task.has_right_answers:
            hits, samples = (int(each[: snapshot.testing.done].sum()) for each in (score.correct, score.covered))
            name, detail, figure = (
                "Testing so far",
                f"{hits:,} of {samples:,}",
                score_text(task, hits / max(1, samples)),
            )
        else:
            name, figure = self._measured_on(score), score_text(task, score.figure)
            detail = f"{score.hits:,} of {score.samples:,}" if task.has_right_answers else f"RMSE {amount(score.rmse)}"
            detail = detail if snapshot.score_is_current else "catching up"
        is_flattering = dataset.labelled and (dataset.test is None or snapshot.trained_samples > 0)
        self.name.set_text(name, theme.GOLD if is_flattering else theme.MUTED)
        self.detail.set_text(" · ".join([detail, ", ".join(dataset.target)]) if dataset.target else detail)
        colour = theme.mix(theme.PANEL, theme.palette.positive, 1 if snapshot.score_is_current else 0.8).name()
        self.figure.set_text(figure, colour if score else theme.MUTED)
        tip = [ACCURACY_TIP if task.has_right_answers else R2_TIP]
        tip += [f"The answer is {', '.join(dataset.target)}."] * bool(dataset.target)
        tip += ["A score on samples that were trained on says little about new ones."] * is_flattering
        if self.accessibleDescription() != " ".join(tip):
            describe(self, "Score", " ".join(tip))

    def _measured_on(self, score: Score | None) -> str:
        dataset, trained = self.link.snapshot.dataset, self.link.snapshot.trained_samples
        if dataset.test is None or trained >= len(dataset.test):
            return "On its training rows"
        if trained:
            return f"{trained:,} were trained on"
        if score and score.samples < len(dataset.test):
            return f"Test, {len(score.class_accuracy)} classes"
        return "Test accuracy" if dataset.train.task.has_right_answers else "On the test rows"
