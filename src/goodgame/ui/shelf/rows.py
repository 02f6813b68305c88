"""The networks that can be compared, the live one first, each with its score on the present data."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from PySide6.QtCore import QObject, Signal

from goodgame.engine.analysis.comparison import weakest_class
from goodgame.engine.curves import Curves
from goodgame.engine.learner import Learner
from goodgame.engine.network import Network
from goodgame.engine.samples import NO_CLASS, Samples
from goodgame.engine.scoring import Score, score
from goodgame.engine.settings import Settings
from goodgame.session.figures.views import Compared
from goodgame.session.state import Kept, Snapshot
from goodgame.ui.link import Link
from goodgame.ui.state.changes import Field, Local
from goodgame.ui.state.jobs import Job
from goodgame.ui.widgets.lettering import score_text

LIVE = "live"
WATCHED = (Field.SHELF, Field.SETTINGS, Field.NETWORK, Local.SCORES, Field.DATA, Local.SAMPLE, Local.PALETTE)
"""What a view of these rows has to follow."""
SCORING_WORK = 2e9
"""Multiplications to spend on scoring before the results so far are shown."""


@dataclass(frozen=True, eq=False)
class Row:
    key: str
    name: str
    network: Network
    curves: Curves
    seen: int | None
    """Samples seen; None for another program's network that has not been trained here."""
    fits: bool
    """Whether it can read the present data."""
    cover: float
    """The share of the test samples that are of its classes."""
    score: Score | None
    kept_figure: float | None = None
    """What it scored on this data when it was kept, to show until `score` is there."""
    is_current: bool = True
    remark: str = ""
    is_foreign: bool = False
    """Whether it was kept with other data."""
    settings: Settings | None = None
    """None for another program's network, whose settings are not known."""

    @property
    def parameters(self) -> int:
        return self.network.layout.count

    @property
    def compared(self) -> Compared:
        return Compared(self.name, self.network, self.curves, self.settings)

    @cached_property
    def figure(self) -> float | None:
        """Its accuracy, or a regression's R²."""
        figure = self.score.figure if self.score and self.score.samples else self.kept_figure
        return figure if figure is not None and np.isfinite(figure) else None

    @property
    def figure_text(self) -> str:
        return "–" if self.figure is None else score_text(self.network.task, self.figure)

    @property
    def is_partial(self) -> bool:
        """Whether it lacks some of the data's classes, and so was scored on fewer samples."""
        return self.figure is not None and self.cover < 1

    @cached_property
    def weakest(self) -> tuple[str, float] | None:
        return weakest_class(self.score) if self.score else None


class ShelfRows(QObject):
    """A kept network never changes, so it is scored once for each data set."""

    scored = Signal()

    def __init__(self, parent: QObject, link: Link) -> None:
        super().__init__(parent)
        self._link = link
        self._data = ""
        self._rows: dict[str, Row] = {}
        self._scores: dict[str, Score] = {}
        self._scoring = Job[dict[str, Score]](self, link, self.scored.emit)

    def rows(self, only: set[str] | None = None) -> list[Row]:
        """Missing scores, of all or only of these keys, are asked for. `scored` is signalled as they arrive."""
        snapshot = self._link.snapshot
        if snapshot.data != self._data:
            self._data, self._rows, self._scores = snapshot.data, {}, {}
        self._scores |= self._scoring.result or {}
        self._rows = {kept.key: self._row(kept) for kept in snapshot.shelf}
        self._scores = {key: each for key, each in self._scores.items() if key in self._rows}
        if snapshot.dataset.labelled:
            self._ask([row for key, row in self._rows.items() if only is None or key in only])
        is_current = snapshot.score_is_current or not snapshot.dataset.labelled
        live = replace(self._bare_row(LIVE, "On the stage", snapshot), score=snapshot.score, is_current=is_current)
        return [live, *self._rows.values()]

    def _bare_row(self, key: str, name: str, source: Learner | Snapshot) -> Row:
        network, dataset = source.network, self._link.snapshot.dataset
        seen = source.progress.samples_seen or (None if source.imported else 0)
        cover = float(np.mean(dataset.scored_part.labels_for(network.classes) != NO_CLASS))
        settings, fits = None if source.imported else source.settings, dataset.scored_part.fits(network)
        return Row(key, name, network, source.curves, seen, fits, cover, None, settings=settings)

    def _row(self, kept: Kept) -> Row:
        snapshot, learner = self._link.snapshot, kept.learner
        old, known = self._rows.get(kept.key), self._scores.get(kept.key)
        if old and (old.name, old.score) == (kept.name, known):
            return old
        remarks = ["Imported."] * learner.imported
        if kept.data != snapshot.data:
            there = (
                "" if kept.figure is None else f", on which it scored {score_text(learner.network.task, kept.figure)}"
            )
            remarks.append(f"Kept with other data{there}. Switching to it opens that data.")
        accuracy = kept.figure if kept.data == snapshot.data else None
        bare = self._bare_row(kept.key, kept.name, learner)
        return replace(
            bare, score=known, kept_figure=accuracy, remark=" ".join(remarks), is_foreign=kept.data != snapshot.data
        )

    def _ask(self, rows: list[Row]) -> None:
        test_set, work, networks = self._link.snapshot.dataset.scored_part, 0, {}
        for row in sorted((row for row in rows if row.fits and not row.score), key=lambda row: row.parameters):
            if work < SCORING_WORK:
                networks[row.key], work = row.network, work + row.network.layout.work * len(test_set)
        if networks and not self._scoring.busy:
            self._scoring.ask(None, _scores, networks, test_set)


def _scores(networks: dict[str, Network], test_set: Samples) -> dict[str, Score]:
    return {key: score(network, test_set) for key, network in networks.items()}
