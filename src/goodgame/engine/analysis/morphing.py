"""Going from one sample to another, and the small changes that make an answer leap."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from goodgame.engine.analysis.tabular import Table, Tabular
from goodgame.engine.analysis.tracing import Lead
from goodgame.engine.arrays import Floats, Pixels
from goodgame.engine.errors import GoodgameError
from goodgame.engine.network import Network
from goodgame.engine.samples import Samples, as_floats
from goodgame.engine.scoring import predict

STEPS = 100
"""From one stop to the next."""
MOST_STOPS = 5
"""Of a morph that is plotted."""
NUDGE_STEPS = 200
NUDGE_PROBES = 8
NUDGE_BLUR = 0.1
NUDGE_STRIDE = 0.08
"""The length of a nudge's first step, where a pixel's whole range is 1. Later steps are longer."""


@dataclass(frozen=True)
class Leap:
    step: int
    """The first step with the new answer."""
    before: str
    after: str


@dataclass(frozen=True, eq=False, repr=False)
class Morph(Tabular):
    classes: tuple[str, ...]
    inputs: Pixels | Floats
    """(steps, inputs). Stop `n` is at step `n * STEPS`."""
    outputs: Floats

    @property
    def leaps(self) -> list[Leap]:
        answers = self.outputs.argmax(axis=1)
        steps = (np.flatnonzero(np.diff(answers)) + 1).tolist()
        return [Leap(step, self.classes[answers[step - 1]], self.classes[answers[step]]) for step in steps]

    def table(self) -> Table:
        rows = ((step / STEPS, self.classes[row.argmax()], *row.tolist()) for step, row in enumerate(self.outputs))
        return ("position", "answer", *self.classes), rows


def typical_rows(samples: Samples, names: Sequence[str]) -> list[int]:
    """For each named class that has samples, the one of its first few hundred that is nearest their mean."""
    labels, found = samples.labels_for(names), []
    for rows in (np.flatnonzero(labels == label)[:300] for label in range(len(names))):
        if len(rows):
            inputs = as_floats(samples.inputs[rows])
            found.append(int(rows[np.square(inputs - inputs.mean(axis=0)).sum(axis=1).argmin()]))
    return found


def blends(stops: Sequence[Pixels | Floats]) -> Pixels | Floats:
    """Every step of a cross-fade through the stops. Pixels stay whole, so each step is a picture like any other."""
    if len(stops) < 2:
        raise GoodgameError("A morph needs at least two samples to go between.")
    are_bytes = all(stop.dtype == np.uint8 for stop in stops)
    ends = np.array(stops if are_bytes else [as_floats(stop) for stop in stops], np.float32)
    shares = np.arange(STEPS, dtype=np.float32)[:, None] / STEPS
    legs = ends[:-1, None] + shares * np.diff(ends, axis=0)[:, None]
    steps: Floats = np.concatenate([*legs, ends[-1:]])
    return np.rint(steps).astype(np.uint8) if are_bytes else steps


def morph(network: Network, steps: Pixels | Floats) -> Morph:
    return Morph(network.classes, steps, np.nan_to_num(predict(network, steps)))


def nudge(network: Network, pixels: Pixels, name: str, sure: float = 0.5) -> Pixels:
    """A picture near this one that the network takes for the named class, with an output above `sure`.

    It climbs the class's lead in short steps and then backs off as far as it can: small, though not the smallest.
    """
    if not 0 <= sure < 1:
        raise GoodgameError(f"How sure the network is to be must be from 0 to just below 1, such as 0.99, not {sure}.")
    target = network.class_index(name)
    lead, random, picture = Lead(network, target, NUDGE_PROBES), np.random.default_rng(0), as_floats(pixels)
    for step in range(NUDGE_STEPS):
        found = np.rint(255 * picture).astype(np.uint8)
        if _convinces(network, found[None], target, sure) is not None:
            way_back = np.asarray(blends([pixels, found]), np.uint8)
            return np.array(way_back[_convinces(network, way_back, target, sure) or -1])
        boldness = 1 + step / 25
        # The mean slope nearby, since the slope right here cannot see the neurons that are just off.
        nearby = picture + NUDGE_BLUR * boldness * random.standard_normal((NUDGE_PROBES, len(picture)), np.float32)
        slope = np.nan_to_num(lead.slopes(nearby, lead.contrast(picture)).mean(axis=0), posinf=0, neginf=0)
        slope[np.where(slope > 0, picture >= 1, picture <= 0)] = 0  # these pixels can go no further
        picture = np.clip(picture + slope * (NUDGE_STRIDE * boldness / (float(np.linalg.norm(slope)) or 1)), 0, 1)
    raise GoodgameError(
        f"No change was found that makes it {100 * sure:g}% sure of “{name}”. Train it on that class, or ask for less."
    )


def _convinces(network: Network, pictures: Pixels, target: int, sure: float) -> int | None:
    """The first of the pictures that the network takes for the target, with room to spare for rounding."""
    outputs = predict(network, pictures)
    rivals = np.delete(outputs, target, axis=1).max(axis=1, initial=0)
    wins = (outputs[:, target] > sure + 0.002 * (1 - sure)) & (outputs[:, target] > rivals + 0.001)
    return int(wins.argmax()) if wins.any() else None
