"""A network together with all that its training has built up. This is what is saved, undone and put on the shelf."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from goodgame.engine.arrays import Floats, read_only
from goodgame.engine.curves import Curves
from goodgame.engine.errors import GoodgameError
from goodgame.engine.initial import initial_parameters
from goodgame.engine.inputs import TrainingData
from goodgame.engine.layout import Layout
from goodgame.engine.network import Network
from goodgame.engine.samples import Samples
from goodgame.engine.settings import Settings, joined_activations

MOMENT_ROWS = {"sgd": 1, "classic": 1, "adam": 2}
"""How many numbers each optimiser remembers for a parameter."""


@dataclass(frozen=True)
class Progress:
    samples_seen: int = 0
    updates: int = 0
    """Steps that the current optimiser has made."""
    epochs: int = 0
    """Epochs finished in the network's life. With the seed, it fixes the order of the next."""
    run_epoch: int = 0
    """Epochs finished in the run under way."""
    position: int = 0
    """Samples done in the epoch under way."""
    pending: int = 0
    """Samples that the classic rule has accumulated since its last update."""
    grown_at: int = 0
    """`samples_seen` when neurons were last added. They need the full learning rate, as a fresh network does."""

    @property
    def mid_run(self) -> bool:
        return self.run_epoch > 0 or self.position > 0


@dataclass(frozen=True, eq=False)
class Learner:
    """Immutable: training and edits give a new one."""

    network: Network
    settings: Settings
    moments: Floats
    """The optimiser's state: (MOMENT_ROWS, parameters), each row laid out like the parameters."""
    progress: Progress = field(default_factory=Progress)
    curves: Curves = field(default_factory=Curves)
    imported: bool = False
    """Whether the weights came from another program."""
    trained_on: TrainingData | None = None
    assumed: frozenset[str] = frozenset()
    """What its file did not state and no data has confirmed. Opening it with suitable data infers these again."""
    examples: Samples | None = None
    """The examples of classes that were added by hand, which travel with a saved network."""

    def __post_init__(self) -> None:
        if self.moments.shape != (MOMENT_ROWS[self.settings.optimizer], self.network.layout.count):
            raise GoodgameError("The optimiser's state does not match the network.")
        # The layers are the one truth about activations and biases. The settings only repeat it.
        layout, settings = self.network.layout, self.settings
        activation = joined_activations(layout.activations) or settings.activation.partition(",")[0]
        if (settings.activation, settings.output, settings.biases) != (activation, layout.output, layout.has_biases):
            settings = replace(settings, activation=activation, output=layout.output, biases=layout.has_biases)
            object.__setattr__(self, "settings", settings)

    @classmethod
    def fresh(
        cls,
        shape: Sequence[Any],
        settings: Settings,
        classes: Sequence[str] | None = None,
        picture: tuple[int, int] | None = None,
    ) -> Learner:
        layout = Layout.of(shape, settings.biases, settings.activation, settings.output, picture)
        parameters = initial_parameters(layout, settings.init, settings.seed)
        network = Network.from_buffer(layout, parameters, classes)
        return cls(network, settings, no_moments(network, settings))

    @classmethod
    def fresh_for(cls, samples: Samples, shape: Sequence[Any], settings: Settings) -> Learner:
        """A fresh network for these training samples. With fewer outputs than classes, it has the first classes."""
        if shape[-1] > len(samples.classes):
            raise GoodgameError(f"The shape ends in {shape[-1]:,}, but the data has {len(samples.classes):,} classes.")
        samples.layout_of(shape)
        if settings.output not in samples.task.outputs[: None if samples.task.has_classes else 1]:
            settings = settings.changed(output=samples.task.outputs[0])
        learner = cls.fresh(shape, settings, samples.classes[: shape[-1]], samples.picture)
        samples.check_fits(learner.network)
        network = replace(
            learner.network,
            scaling=_scaling(samples),
            units=_units(samples),
            task=samples.task,
            inputs=samples.description,
        )
        return replace(learner, network=network)

    @classmethod
    def from_elsewhere(cls, network: Network, settings: Settings | None = None) -> Learner:
        """Wrap a network that another program trained."""
        settings = settings or Settings()
        return cls(network, settings, no_moments(network, settings), imported=True)

    def reset(self) -> Learner:
        """The same shape, classes and settings, back at the start that the seed gives."""
        fresh = Learner.fresh(self.network.layout.shape, self.settings, self.network.classes, self.network.picture)
        kept = {name: getattr(self.network, name) for name in ("scaling", "units", "task", "inputs")}
        return replace(fresh, network=replace(fresh.network, **kept))

    def stopped(self) -> Learner:
        """With the run under way given up, so that training starts a new one."""
        if not self.progress.mid_run:
            return self
        epochs = self.progress.epochs + (self.progress.position > 0)
        return replace(self, progress=replace(self.progress, epochs=epochs, run_epoch=0, position=0, pending=0))


def no_moments(network: Network, settings: Settings) -> Floats:
    return read_only(np.zeros((MOMENT_ROWS[settings.optimizer], network.layout.count), np.float32))


def _units(samples: Samples) -> Floats | None:
    """The mean and the spread of a regression's targets."""
    if samples.targets is None or samples.task.has_right_answers:
        return None
    spread = np.sqrt(samples.variance)
    return np.array([samples.targets.mean(axis=0, dtype=np.float64), np.where(spread > 0, spread, 1)], np.float32)


def _scaling(samples: Samples) -> Floats | None:
    """Standardise a table's columns if they leave −1…1, since large inputs would saturate the first layer."""
    if samples.picture or not len(samples) or np.abs(samples.inputs).max() <= 1:
        return None
    spread = samples.inputs.std(axis=0, dtype=np.float64)
    return np.array(
        [samples.inputs.mean(axis=0, dtype=np.float64), 1 / np.where(spread > 1e-30, spread, 1)], np.float32
    )
