"""The inputs for and against a class in the sample on the stage, and their overlay on the input grid."""

from collections.abc import Callable

from PySide6.QtCore import QObject

from goodgame.engine.analysis.tracing import evidence
from goodgame.engine.arrays import Floats
from goodgame.engine.network import Network
from goodgame.session.sample import Sample
from goodgame.ui.link import Link
from goodgame.ui.state.changes import ACTIVITY, Changes, Field, Local
from goodgame.ui.state.focus import ClassFocus
from goodgame.ui.state.jobs import Job

INSTANT_MULTIPLICATIONS = 60_000
"""Up to here it takes about a millisecond, so it is worked out at once and keeps step with every frame."""


class Evidence(QObject):
    def __init__(self, parent: QObject, link: Link, arrived: Callable[[], object]) -> None:
        super().__init__(parent)
        self._link, self._arrived = link, arrived
        self._job = Job[Floats](self, link, self._take)
        link.changed.connect(self._follow)

    @property
    def is_available(self) -> bool:
        """While samples pass by, a large network's evidence would always be that of an earlier one."""
        return self._link.snapshot.dataset.train.task.has_right_answers and (
            self._is_instant or not self._link.shown.is_passing
        )

    @property
    def _is_instant(self) -> bool:
        return self._link.snapshot.network.layout.work <= INSTANT_MULTIPLICATIONS

    def newest(self, name: str) -> tuple[Floats | None, bool]:
        """The evidence for a class, and whether it is of this sample and these weights. If not, `arrived` follows."""
        network = self._link.snapshot.network
        self._job.ask(name, _find, network, self._link.shown.sample, name, at_once=self._is_instant)
        return self._job.result, self._job.is_current

    def _follow(self, changes: Changes) -> None:
        """The overlay hides the digit, so it is there only while its class is pinned or under the pointer."""
        if changes & {Local.FOCUS, Local.WALK, Local.SAMPLE, Field.NETWORK, Field.DATASET, *ACTIVITY}:
            inspection, focus = self._link.inspection, self._link.inspection.focus
            is_wanted = (inspection.pinned or inspection.hovering) and not self._link.shown.sample.is_blank
            is_wanted = is_wanted and self.is_available and not self._link.walk.is_on
            inspection.set_overlay(self.newest(focus.name)[0] if is_wanted and isinstance(focus, ClassFocus) else None)

    def _take(self) -> None:
        self._follow({Local.SAMPLE})
        self._arrived()


def _find(network: Network, sample: Sample, name: str) -> Floats:
    return evidence(network, sample.inputs, network.class_index(name))
