"""What every part of the window shares: the newest snapshot, the sample on the stage, and the way to the worker."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, Concatenate, ParamSpec

import numpy as np
from PySide6.QtCore import QObject, Qt, Signal

from goodgame.engine.arrays import Floats
from goodgame.engine.errors import GoodgameError
from goodgame.engine.network import Network
from goodgame.engine.passes import neuron_values
from goodgame.engine.samples import Samples, as_floats
from goodgame.engine.scoring import Score, score
from goodgame.engine.speed.threads import helpers
from goodgame.session.commands import playing, recovery, stage
from goodgame.session.process.client import NEXT, Client
from goodgame.session.process.delta import FIELDS, patched
from goodgame.session.sample import Sample, samples_of
from goodgame.session.session import Session
from goodgame.session.state import Snapshot
from goodgame.ui.state.focus import Focus, NeuronFocus, exists
from goodgame.ui.state.jobs import Collector, Job

Arguments = ParamSpec("Arguments")

EVERYTHING = frozenset({"sample", "focus", "overlay", "scores", "palette", *FIELDS})
RELAPSE_SECONDS = 20
MAX_RELAPSES = 3


class Link(QObject):
    changed = Signal(object)
    """A set of names: fields of the snapshot, and `sample`, `focus`, `overlay`, `scores` or `palette`."""
    hinted = Signal(str)
    """What the buttons do under the pointer."""
    said = Signal(str, str)
    """A message of the window's own, and its kind (see Note)."""
    sent = Signal()
    _arrived = Signal(object)

    def __init__(self, client: Client, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.client = client
        try:
            self._window_number, self.old_notes = client.receive()
            self.snapshot = Snapshot(**client.receive())
        except (EOFError, OSError) as error:
            raise GoodgameError("The training process could not start; the lines above say why.") from error
        self.sample = self.snapshot.shown
        """On the stage. It runs ahead of the snapshot's, so that drawing and browsing wait for nothing."""
        self.focus: Focus | None = None
        self.pinned = False
        self.hovering = False
        """Whether the pointer rests on what has the focus."""
        self.overlay: Floats | None = None
        """A signed number for each input, which the stage paints over the input grid."""
        self._sent = self._shown_at = 0
        self._holding = self._closed = False
        self._deaths: list[float] = []
        self._neurons: tuple[Network, Sample, list[Floats]] | None = None
        self._scores: dict[str, tuple[Network, Samples, Score]] = {}
        self._scoring = Job(self, self._take_score)
        self._asked: tuple[Network, Samples] | None = None
        self._collector = Collector(self)
        self._arrived.connect(self._receive, Qt.ConnectionType.QueuedConnection)
        client.listen(self._arrived.emit)
        client.send(NEXT)

    @property
    def waiting(self) -> bool:
        """Whether the worker has yet to answer a command."""
        return self.snapshot.handled < self._sent

    @property
    def neurons(self) -> list[Floats]:
        """Each layer's outputs for the sample on the stage, from the input layer on."""
        network = self.snapshot.network
        if self._neurons is None or self._neurons[:2] != (network, self.sample):
            self._neurons = (network, self.sample, sample_values(network, self.sample))
        return self._neurons[2]

    def send(
        self,
        command: Callable[Concatenate[Session, Arguments], object],
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> None:
        self._sent += 1
        self.client.send((command, arguments, keywords))
        self.sent.emit()

    def bound(self, command: Callable[..., object], *first: Any) -> Callable[..., None]:
        """A function that sends the command with these arguments, and then its own. For buttons and dialogs."""
        return lambda *rest: self.send(command, *first, *rest)

    def prefer(self, **changes: Any) -> None:
        self.send(playing.prefer, **changes)

    def show(self, sample: Sample) -> None:
        """Put a sample on the stage."""
        self.send(stage.show, sample)
        self._put(sample)

    def show_row(self, part: str, row: int) -> None:
        self.show(Sample.of(self.samples(part), part, row))

    def clear(self) -> None:
        self.send(stage.clear)
        self._put(Sample.blank(self.snapshot.dataset))

    def sketch(self, sample: Sample) -> None:
        """Show a sample in the middle of a gesture, without telling the session yet. `draw` or `show` ends it."""
        self._holding = True
        self.sample = sample
        self.changed.emit({"sample"})

    def draw(self, sample: Sample, name: str, on: Sample | None = None) -> None:
        """Make a sample the user's drawing, as one entry in the history."""
        self.send(stage.draw, sample, name, on)
        self._put(sample)

    def inspect(self, focus: Focus | None, pin: bool = False) -> None:
        """Hovering changes the focus unless it is pinned. Pinning what is pinned lets it go."""
        if pin or (not self.pinned and focus != self.focus):
            self.pinned = pin and focus is not None and not (self.pinned and focus == self.focus)
            self.focus = focus
            self.changed.emit({"focus"})

    def hover(self, focus: Focus | None) -> None:
        """The pointer has come to rest on this, or on nothing. A neuron stays in focus, for its buttons."""
        before = (self.focus, self.hovering)
        if not self.pinned and (focus or not isinstance(self.focus, NeuronFocus)):
            self.focus = focus
        self.hovering = focus is not None and focus == self.focus
        if before != (self.focus, self.hovering):
            self.changed.emit({"focus"})

    def set_overlay(self, overlay: Floats | None) -> None:
        if overlay is not self.overlay:
            self.overlay = overlay
            self.changed.emit({"overlay"})

    def samples(self, part: str) -> Samples:
        return samples_of(part, self.snapshot.dataset, self.snapshot.own)

    def score_of(self, part: str) -> tuple[Score | None, bool]:
        """The newest score on one of PARTS, and whether it is of the weights on screen.

        If it is not, a newer one is on its way, and `scores` will be among the changes when it is there.
        """
        snapshot, samples = self.snapshot, self.samples(part)
        if samples is snapshot.dataset.exam:
            return snapshot.score, snapshot.score_is_current
        if not len(samples) or not snapshot.dataset.labelled or not samples.can_mark(snapshot.network):
            return None, True
        network, scored, result = self._scores.get(part, (None, None, None))
        comparable = scored is samples and result is not None and result.classes == snapshot.network.classes
        current = comparable and network is snapshot.network
        if not current and self._asked != (snapshot.network, samples):
            self._asked = (snapshot.network, samples)
            ask = self._scoring.refresh if snapshot.training else self._scoring.request
            ask(_scored, part, snapshot.network, samples, alone=snapshot.training)
        return result if comparable else None, current

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self.client.close()
            self._collector.finish()

    def _put(self, sample: Sample) -> None:
        self._holding, self._shown_at = False, self._sent
        self.sample = sample if sample.fits(self.snapshot.dataset) else self.snapshot.shown
        self.changed.emit({"sample"})

    def _take_score(self, result: tuple[str, Network, Samples, Score]) -> None:
        self._scores[result[0]] = result[1:]
        self.changed.emit({"scores"})

    def _receive(self, message: dict[str, Any] | tuple[int, int] | None) -> None:
        if self._closed or isinstance(message, tuple):
            return
        if message is None:
            self._restart()
            return
        self.client.send(NEXT)
        self.snapshot = snapshot = patched(self.snapshot, message)
        changes = set(message)
        self._holding = self._holding and "dataset" not in changes
        is_ours = self._holding or snapshot.handled < self._shown_at
        if self.sample is not snapshot.shown and not (is_ours and self.sample.fits(snapshot.dataset)):
            self.sample = snapshot.shown
            changes.add("sample")
        if "network" in changes and self.focus and not exists(self.focus, snapshot.network):
            self.focus, self.pinned = None, False
            changes.add("focus")
        if "dataset" in changes:
            self.overlay = None
        if changes & {"score", "score_is_current"}:
            changes.add("scores")
        self.changed.emit(changes)

    def _restart(self) -> None:
        self.client.close()
        now = time.monotonic()
        self._deaths = [*(then for then in self._deaths if now - then < RELAPSE_SECONDS), now]
        if len(self._deaths) > MAX_RELAPSES:
            self.said.emit(
                "The training process keeps stopping. Restart goodgame to go on from the last autosave.", "alert"
            )
            return
        last = self.snapshot
        self.snapshot = replace(last, handled=0)
        self._sent = self._shown_at = 0
        self.client = Client(self._window_number)
        # After a relapse the run is not resumed, since it may be the cause.
        self.send(recovery.recover, replace(last, shown=self.sample, training=last.training and len(self._deaths) == 1))
        self.client.listen(self._arrived.emit)


def sample_values(network: Network, sample: Sample) -> list[Floats]:
    """Each layer's outputs for one sample; the first is the sample as it is, before any scaling."""
    inputs = as_floats(sample.inputs[None])
    with np.errstate(all="ignore"):
        layers = neuron_values(network, inputs)
    return [inputs[0], *(np.nan_to_num(layer[0], posinf=0, neginf=0) for layer in layers[1:])]


def _scored(part: str, network: Network, samples: Samples, alone: bool) -> tuple[str, Network, Samples, Score]:
    with nullcontext() if alone else helpers():  # in a run, the other cores are for training
        return part, network, samples, score(network, samples)
