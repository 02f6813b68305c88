"""What every reader of another program's file returns: a network, and the topics on which the file is silent."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goodgame.engine.arrays import Floats
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import TrainingData
from goodgame.engine.layers.layer import NEW
from goodgame.engine.network import Network
from goodgame.engine.passes import Passes
from goodgame.engine.settings import Settings
from goodgame.engine.tasks import CLASSES, NUMBERS, SWITCHES
from goodgame.formats.inference.corrections import Corrections
from goodgame.formats.inference.records import Inference, Topic

UNSTATED_IN_ARRAYS = frozenset({Topic.ACTIVATIONS, Topic.OUTPUT, Topic.SCALING, Topic.CLASSES})


@dataclass(frozen=True, eq=False)
class Arrangement:
    """One way of putting a file's layers together."""

    network: Network
    """It has the usual choice for whatever the file does not state."""
    inferences: tuple[Inference, ...] = ()
    """What had to be decided to arrange the layers in this way."""


class Reading(ABC):
    """A way of putting a convolutional network together. There are many, so each is built only when it is tried."""

    @property
    @abstractmethod
    def rarity(self) -> float:
        """How much speaks against it before it is tried: roughly, minus the logarithm of how common it is."""

    @property
    @abstractmethod
    def usual_activations(self) -> tuple[str, ...]: ...

    @property
    def has_statistics(self) -> bool:
        """Whether the file records the mean and the variance of some maps, as batch normalisation does."""
        return False

    @abstractmethod
    def arranged(self) -> Arrangement: ...

    def variants(self) -> Iterator[Reading]:
        """The readings that differ from it in one choice."""
        return iter(())

    def misfit(self, passes: Passes) -> float:
        """How far the maps in a forward pass are from the recorded statistics, from 0 to 1."""
        return 0.0


@dataclass(frozen=True, eq=False)
class PartialNetwork:
    arrangements: Sequence[Arrangement]
    """The likeliest comes first."""
    unstated: frozenset[Topic]
    notes: tuple[str, ...] = ()
    """Sentences on whatever in the file is left out or changed."""
    settings: Settings | None = None
    trained_on: TrainingData | None = None
    readings: Callable[[tuple[int, int], Corrections], list[Reading]] | None = None
    """If the file holds filters but not how they slide: the readings for pictures of a size, the likeliest first."""


def imported_network(
    weights: Sequence[Floats], biases: Sequence[Floats], activations: str | Sequence[str], output: str | None
) -> Network:
    return with_task(Network.from_layers(weights, biases, activations), output)


def with_task(network: Network, output: str | None) -> Network:
    """Without an `output`, a lone output is left as the number that it is, and several are taken for classes."""
    is_lone = network.sizes[-1] == 1
    output = output or ("linear" if is_lone else "softmax")
    task = NUMBERS if output == "linear" else SWITCHES if is_lone else CLASSES
    return replace(network, layout=network.layout.with_activations(network.activations, output), task=task)


def with_class_names(partial: PartialNetwork, names: object) -> PartialNetwork:
    """Use the file's list of names if it has one for each output. Names such as 0, 1, 2 only number the outputs."""
    texts = tuple(map(str, names)) if isinstance(names, list) else ()
    if texts == numbered(len(texts)) or len(set(texts)) < len(texts):
        return partial
    networks = [
        (each, as_two_classes(each.network) if len(texts) == 2 else each.network) for each in partial.arrangements
    ]
    named = [
        replace(each, network=replace(network, classes=texts))
        for each, network in networks
        if network.sizes[-1] == len(texts)
    ]
    return replace(partial, arrangements=named, unstated=partial.unstated - {Topic.CLASSES}) if named else partial


def as_two_classes(network: Network) -> Network:
    """Give a lone output a partner: the sigmoid of a sum is the same as the softmax of 0 and that sum."""
    if network.sizes[-1] != 1:
        return network
    weights = [*network.weights[:-1], np.pad(network.weights[-1], ((0, 0), (1, 0)))]
    biases = [*network.biases[:-1], *(np.pad(row, (1, 0)) for row in network.biases[-1:])]
    layout = network.layout.with_units(len(weights), [NEW, 0])
    return with_task(Network.from_weights(layout, weights, biases), "softmax")


def numbered(count: int) -> tuple[str, ...]:
    """The names of outputs that have no others."""
    return tuple(map(str, range(count)))


def finite_floats(name: str, values: NDArray[Any]) -> Floats:
    with np.errstate(all="ignore"):
        floats = np.asarray(values, np.float32)
    if not np.isfinite(floats).all():
        raise GoodgameError(f"{name} holds weights that are NaN or infinite. Its training probably diverged.")
    return floats
