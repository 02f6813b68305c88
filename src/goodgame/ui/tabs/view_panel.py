"""Base classes for the tabs that show the set of samples that is chosen under Browse."""

from typing import ClassVar

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from goodgame.data.dataset import Dataset
from goodgame.engine.network import Network
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import Score, score
from goodgame.session.sample import Part
from goodgame.ui.link import Link
from goodgame.ui.panels.panel import Panel
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.state.jobs import Job, dated

SET_NAMES = {
    Part.TRAIN: "the training set",
    Part.TEST: "the test set",
    Part.MINE: "Mine",
    Part.GENERATED: "the generated digits",
}
NO_SAMPLES = "Mine is empty. Add samples in the Mine tab, or choose Train or Test on the left."
PATIENCE_MILLISECONDS = 100
FIRST_LOOK = 1.5e9
"""Multiplications spent on the first samples of a set, to have something to show while the whole set is scored."""


def counted(dataset: Dataset, count: int) -> str:
    """Such as "1,000 test samples". Data without a test part is scored whole, and its samples are not called that."""
    return f"{count:,} {'test ' * bool(dataset.test)}samples"


class ViewPanel(Panel):
    hint: ClassVar[str]

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.setStatusTip(self.hint)

    @property
    def part(self) -> Part:
        return self.link.snapshot.preferences.part

    @property
    def samples(self) -> Samples:
        return self.link.samples(self.part)

    @property
    def set_name(self) -> str:
        return SET_NAMES[Part.TRAIN if self.samples is self.link.snapshot.dataset.train else self.part]


class AnswersPanel(ViewPanel):
    """A view of the network's answers to the chosen set."""

    watches: ClassVar[tuple[Field | Local, ...]] = (
        Local.SCORES,
        Field.NETWORK,
        Field.PREFERENCES,
        Field.DATASET,
        Field.OWN,
        Local.PALETTE,
    )
    interval = 0.3

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self._first_look: Job[Score] = Job(self, link, self._mark)
        self._looked_at: Samples | None = None
        self._patience = QTimer(self, singleShot=True, interval=PATIENCE_MILLISECONDS)
        self._patience.timeout.connect(self._look)
        self._shown: Score | None = None
        self._headline = ""

    def show_score(self, score: Score) -> str:
        """Show these answers, to the chosen set or to its first samples. Returns a few words on them."""
        raise NotImplementedError

    def show_nothing(self, why: str) -> None:
        raise NotImplementedError

    def refresh(self, changes: Changes) -> None:
        if Local.PALETTE in changes:
            self._shown = None
        self._mark()

    def _mark(self) -> None:
        samples, where = self.samples, self.set_name
        marked, is_current = self.link.scores.of(self.part)
        if marked or is_current:
            self._first_look.drop()
            self._patience.stop()
        elif self._looked_at is samples and (marked := self._first_look.result):
            where = f"the first {len(marked.labels):,} of {where}"
        elif not self._patience.isActive():
            self._patience.start()
        if marked is None or not marked.samples:
            self._shown = None
            empty = f"The network has none of the classes in {where}." if len(samples) else NO_SAMPLES
            self.show_nothing(empty if is_current else f"Scoring {self.set_name}…")
            self.summarised.emit("")
            return
        if marked is not self._shown:
            self._shown, self._headline = marked, self.show_score(marked)
        self.summarised.emit(dated(f"{self._headline} in {where}", is_current))

    def _look(self) -> None:
        network, samples = self.link.snapshot.network, self.samples
        if self.link.scores.of(self.part) == (None, False):
            few = min(len(samples) // 10, int(FIRST_LOOK / network.layout.work)) + 1
            self._looked_at = samples
            self._first_look.ask(samples, _score_first, network, samples, few)


def _score_first(network: Network, samples: Samples, count: int) -> Score:
    return score(network, samples.select(slice(count)))
