"""The inputs for and against a class in the sample on the stage, and their overlay on the input grid."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from goodgame.engine.analysis.tracing import evidence
from goodgame.engine.arrays import Floats
from goodgame.engine.network import Network
from goodgame.session.sample import Sample
from goodgame.ui.link import Link
from goodgame.ui.state.focus import ClassFocus
from goodgame.ui.state.jobs import Job

INSTANT_PARAMETERS = 60_000
"""Up to here it takes about a millisecond, so it is worked out at once and keeps step with every frame."""


@dataclass(frozen=True, eq=False)
class ClassEvidence:
    network: Network
    sample: Sample
    name: str
    values: Floats

    def is_of(self, network: Network, sample: Sample, name: str) -> bool:
        return (self.network, self.sample, self.name) == (network, sample, name)


class Evidence(QObject):
    arrived = Signal()

    def __init__(self, parent: QObject, link: Link) -> None:
        super().__init__(parent)
        self._link = link
        self._asked: object = None
        self._found: ClassEvidence | None = None
        self._job = Job(self, self._take)
        link.changed.connect(self._follow)

    def newest(self, name: str) -> ClassEvidence | None:
        """Ask about this class. If the finding is of another class, sample or network, `arrived` will follow."""
        snapshot, sample = self._link.snapshot, self._link.sample
        if (subject := (snapshot.network, sample, name)) != self._asked:
            self._asked = subject
            if snapshot.network.layout.count <= INSTANT_PARAMETERS:
                self._job.cancel()
                self._found = _find(*subject)
            else:
                is_streaming = snapshot.training or self._job.busy
                (self._job.refresh if is_streaming else self._job.request)(_find, *subject)
        return self._found if self._found and self._found.sample.fits(snapshot.dataset) else None

    def _follow(self, changes: set[str]) -> None:
        """The overlay hides the digit, so it is there only while its class is pinned or under the pointer."""
        link = self._link
        if changes.isdisjoint({"focus", "sample", "network", "dataset"}):
            return
        if isinstance(link.focus, ClassFocus) and (link.pinned or link.hovering) and not link.sample.is_blank:
            found = self.newest(link.focus.name)
            link.set_overlay(found.values if found and found.name == link.focus.name else None)
        else:
            link.set_overlay(None)

    def _take(self, found: ClassEvidence) -> None:
        self._found = found
        self._follow({"sample"})
        self.arrived.emit()


def _find(network: Network, sample: Sample, name: str) -> ClassEvidence:
    return ClassEvidence(network, sample, name, evidence(network, sample.inputs, network.class_index(name)))
