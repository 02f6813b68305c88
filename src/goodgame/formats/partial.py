"""What a reader makes of another program's file: the layers, and what the file leaves unsaid about them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goodgame.data.inputs import Origin
from goodgame.engine.arrays import Floats
from goodgame.engine.errors import GoodgameError
from goodgame.engine.network import Network
from goodgame.engine.settings import Settings


@dataclass(frozen=True, eq=False)
class Arrangement:
    """One way of putting a file's arrays in a row."""

    weights: Sequence[Floats]
    """(inputs, outputs) for each layer."""
    biases: Sequence[Floats] = ()
    """For every layer or for none."""
    note: str = ""
    """What users are told if this way is chosen."""

    @property
    def ends(self) -> tuple[int, int]:
        return self.weights[0].shape[0], self.weights[-1].shape[1]


@dataclass(frozen=True, eq=False)
class PartialNetwork:
    """None stands for what the file does not state."""

    chains: Sequence[Arrangement]
    """The ways in which the layers could be joined, the likeliest first."""
    activations: Sequence[str] | None = None
    output: str | None = None
    classes: Sequence[str] | None = None
    scaling_stated: bool = False
    """Whether the network is known to take inputs as goodgame gives them: pixels from 0 to 1, row by row."""
    settings: Settings | None = None
    notes: tuple[str, ...] = ()
    usual_activation: str = "relu"
    """What is taken, for want of `activations`, unless another does clearly better."""
    origin: Origin | None = None


def finite_floats(name: str, values: NDArray[Any]) -> Floats:
    with np.errstate(all="ignore"):
        floats = np.asarray(values, np.float32)
    if not np.isfinite(floats).all():
        raise GoodgameError(f"{name} holds weights that are NaN or infinite. Its training probably diverged.")
    return floats


def stated_classes(names: object, count: int) -> tuple[str, ...] | None:
    """A file's list of class names, if it has a different one for each output."""
    texts = tuple(map(str, names)) if isinstance(names, list) else ()
    return texts if len(set(texts)) == len(texts) == count else None


def has_default_classes(network: Network) -> bool:
    return network.classes == tuple(map(str, range(len(network.classes))))


def not_dense(name: str, evidence: str) -> GoodgameError:
    return GoodgameError(
        f"{name} is a convolutional network ({evidence[:80]}). goodgame runs only dense (fully connected) layers."
    )


def some(names: Sequence[str]) -> str:
    return ", ".join(" ".join(name.split())[:40] for name in names[:6]) + ("…" if len(names) > 6 else "")
