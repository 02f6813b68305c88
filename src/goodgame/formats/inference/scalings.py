"""The ways in which people prepare the inputs of their networks."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from goodgame.engine.arrays import Floats, Ints
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import PictureInputs, TableInputs
from goodgame.engine.layers.rescaling import Rescaling
from goodgame.engine.layers.resizing import Resizing
from goodgame.engine.layers.unit_length import UnitLength
from goodgame.engine.network import Network
from goodgame.engine.samples import Samples, as_floats
from goodgame.files.numbers import parse_number

MNIST_MEAN, MNIST_DEVIATION = 0.1307, 0.3081
MEASURED_SAMPLES = 5000
FEWEST_BLANK_PIXELS = 30


@dataclass(frozen=True, eq=False)
class Scaling:
    """The network expects `(inputs[:, order] - centre) * factor`."""

    name: str
    centre: Floats | float = 0.0
    factor: Floats | float = 1.0
    order: Ints | None = None
    rarity: float = 1
    """How much speaks against it before it is tried, from 0 up."""
    typed: str = ""
    """As users type it."""
    unit_length: UnitLength | None = None
    """If there is one, it is the whole of the scaling."""

    @classmethod
    def dividing(cls, name: str, centre: Floats, spread: Floats, typed: str = "") -> Scaling:
        return cls(name, centre, np.asarray(1 / np.where(spread > 0, spread, 1), np.float32), typed=typed)

    @property
    def changes_nothing(self) -> bool:
        return self.is_uniform and not self.unit_length and (self.centre, self.factor) == (0, 1)

    @property
    def is_uniform(self) -> bool:
        """Whether it treats every pixel alike, as a scaling before filters must."""
        return self.order is None and np.ndim(self.centre) == np.ndim(self.factor) == 0

    def apply(self, inputs: Floats) -> Floats:
        if self.changes_nothing:
            return inputs
        if self.unit_length:
            return self.unit_length.forward(inputs)
        ordered = inputs if self.order is None else inputs.take(self.order, axis=1)
        return np.asarray((ordered - self.centre) * self.factor, np.float32)

    def placed_before(self, network: Network) -> Network:
        """The network with this scaling as its own first step. The order of the inputs stays as it is."""
        rows = [np.broadcast_to(row, network.sizes[0]) for row in (self.centre, self.factor)]
        return network if self.changes_nothing else replace(network, scaling=np.array(rows, np.float32))

    def folded_into(self, network: Network) -> Network:
        """The network with this scaling and order of the inputs made part of its first layer, or put before it."""
        layout = network.layout
        if self.changes_nothing:
            return network
        if self.unit_length:
            return replace(network, layout=layout.spliced(0, 0, self.unit_length))
        if len(layout.incoming) > 1:
            # Filters pad the scaled picture with zeros, so no bias can stand in for the shift.
            place = int(isinstance(layout.layers[0], Resizing))
            rescaling = Rescaling((float(self.factor),), (float(0 - self.centre * self.factor),))
            return replace(network, layout=layout.spliced(place, place, rescaling))
        folded = self.placed_before(network).plain().writable()
        if self.order is not None:
            folded.weights[0][self.order] = folded.weights[0].copy()
        return folded.sealed()


AS_GIVEN = Scaling("inputs as they are", rarity=0, typed="none")


def usual_scalings(samples: Samples, network: Network) -> list[Scaling]:
    """The first leaves the inputs as they are, and the commonest come next."""
    inputs = as_floats(samples.spread(MEASURED_SAMPLES).inputs)
    if not samples.picture:
        return _for_tables(inputs, samples)
    scalings = _for_pictures(inputs, samples.picture, samples)
    if len(network.layout.incoming) > 1:
        return [each for each in scalings if each.is_uniform]
    if (was_zero := _background_was_zero(inputs, network)) is None:
        return scalings
    return [replace(each, rarity=each.rarity + 3 * (bool(np.any(each.centre)) == was_zero)) for each in scalings]


def typed_scaling(text: str, usual: Sequence[Scaling]) -> Scaling:
    """One of the usual ones by its name, or any range such as `-1..1`, or a mean and a deviation such as `0.5/0.25`."""
    standard = _standardised(MNIST_MEAN, MNIST_DEVIATION)
    for scaling in (*usual, AS_GIVEN, standard):
        if text == scaling.typed:
            return scaling
    if found := re.fullmatch(r"(-?[0-9.]{1,9}?)\s*(\.\.|/)\s*(-?[0-9.]{1,9})", text.replace("−", "-")):
        first, second = parse_number(found[1]), parse_number(found[3])
        if found[2] == ".." and abs(first - second) > 0:
            return _from_to(first, second)
        if found[2] == "/" and second > 0 and math.isfinite(first):
            return replace(_standardised(first, second), typed=text)
    names = ", ".join(dict.fromkeys(each.typed for each in (*usual, AS_GIVEN, standard) if each.typed))
    raise GoodgameError(f"The scaling must be one of {names}, another range, or MEAN/DEVIATION, not “{text}”.")


def _background_was_zero(inputs: Floats, network: Network) -> bool | None:
    """What the weights of pixels that are always blank tell, or None if they tell nothing.

    An input of 0 leaves its weights at their random start. Any other value moves all of a neuron's by the same amount.
    """
    weights = network.weights[0][~inputs.any(axis=0)]
    if len(weights) < FEWEST_BLANK_PIXELS or not weights.any():
        return None
    # By chance alone this is about 1. Medians pass over the pixels that had ink in some other sample.
    middle = np.median(weights, axis=0)
    deviations = abs(weights - middle)
    spread = 2 * np.median(deviations, axis=0)
    moved = len(weights) * np.square(middle).sum() / np.square(spread).sum()
    return True if moved < 2 else False if moved > 10 else None


def _for_tables(inputs: Floats, samples: Samples) -> list[Scaling]:
    mean, deviation, lowest, span = inputs.mean(axis=0), inputs.std(axis=0), inputs.min(axis=0), np.ptp(inputs, axis=0)
    scalings = [
        AS_GIVEN,
        Scaling.dividing("each input standardised", mean, deviation, "standardised"),
        Scaling.dividing("each input scaled to run from 0 to 1", lowest, span, "0..1"),
        Scaling.dividing("each input scaled to run from −1 to 1", lowest + span / 2, span / 2, "-1..1"),
    ]
    if isinstance(table := samples.description, TableInputs) and any(column.words for column in table.columns):
        is_number = np.array([not column.words for column in table.columns for _ in column.input_names])
        name = "columns of numbers standardised"
        scalings.append(Scaling.dividing(name, mean * is_number, deviation * is_number, "standardised-numbers"))
    return scalings


def _for_pictures(inputs: Floats, size: tuple[int, int], samples: Samples) -> list[Scaling]:
    mean, deviation = float(inputs.mean()), float(inputs.std()) or 1.0
    if abs(mean - MNIST_MEAN) < 0.01 and abs(deviation - MNIST_DEVIATION) < 0.01:
        mean, deviation = MNIST_MEAN, MNIST_DEVIATION
    common = [
        _from_to(0, 1, rarity=0),
        _standardised(mean, deviation),
        _from_to(-1, 1),
        _from_to(0, 255),
    ]
    own = samples.description
    if isinstance(own, PictureInputs) and own.black != own.white and (own.black, own.white) not in [(0, 1), (0, 255)]:
        common.append(_from_to(own.black, own.white, rarity=0.5))
    by_column = np.arange(inputs.shape[1]).reshape(size).T.ravel()
    # A few samples cannot tell the deviation of a pixel that is nearly always blank.
    deviations = np.maximum(inputs.std(axis=0), np.float32(0.05))
    rare = [
        _from_to(-0.5, 0.5),
        _from_to(1, 0),
        Scaling.dividing("each pixel standardised", inputs.mean(axis=0), deviations, "standardised-pixels"),
        Scaling("each column of pixels scaled to length 1", typed="unit-columns", unit_length=UnitLength(size[0])),
        Scaling("each picture scaled to length 1", typed="unit-length", unit_length=UnitLength(inputs.shape[1])),
        *(
            replace(each, name=f"{each.name}, column by column", order=by_column, typed=f"{each.typed} transposed")
            for each in common[:4]
        ),
    ]
    return [*common, *(replace(each, rarity=each.rarity + 1) for each in rare)]


def _from_to(black: float, white: float, rarity: float = 1) -> Scaling:
    name = f"pixels from {black:g} to {white:g}".replace("-", "−")
    return Scaling(name, black / (black - white), white - black, rarity=rarity, typed=f"{black:g}..{white:g}")


def _standardised(mean: float, deviation: float) -> Scaling:
    name = f"pixels standardised by mean {mean:.4f} and deviation {deviation:.4f}"
    return Scaling(name, mean, 1 / deviation, typed="standardised")
