"""A layout of samples on a plane in which each stays beside those that are most like it (t-SNE).

Only nearness means something in it: the size of a cluster and the distance between two clusters do not.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from goodgame.engine.analysis.projection import Projection, mapped_values
from goodgame.engine.arrays import Floats, Ints
from goodgame.engine.errors import GoodgameError

MOST_SAMPLES = 3000
"""Time and memory grow with the square of the samples."""
NEIGHBOURS = 10
PERPLEXITY = 20
"""About how many neighbours pull on each sample."""
EARLY_STEPS, STEPS, FOLLOWING_STEPS = 60, 160, 60
EXAGGERATION = 8
"""Neighbours pull this much harder at first, so that clusters form before they spread out."""


@dataclass(frozen=True, eq=False, repr=False)
class NeighbourMap(Projection):
    """`explained` is that of the principal components which it started from."""

    values: Floats
    """What was mapped: (rows, layer's size)."""
    kept: float
    """The share of each sample's ten nearest neighbours in the layer that are also its ten nearest on the map."""

    def place_values(self, values: Sequence[Floats]) -> Floats:
        """There is no formula for a new sample's place, so it gets that of the mapped sample which is most like it."""
        point: Floats = self.points[np.square(self.values - values[self.layer][0]).sum(axis=1).argmin()]
        return point


def by_neighbours(plane: Projection, earlier: Floats | None = None) -> NeighbourMap:
    """Lay the samples of a plane out anew. Given the `earlier` points of such a layout, it carries on from those."""
    if len(plane.rows) > MOST_SAMPLES:
        raise GoodgameError(f"A map by neighbours holds at most {MOST_SAMPLES:,} samples.")
    values = mapped_values(plane.network, plane.samples.inputs[plane.rows])[plane.layer]
    points = plane.points
    if len(values) > 3 and plane.explained:
        pulls = _pulls(_distances(values))
        if earlier is None or not earlier.any():
            earlier = _settled(0.01 * points / points.std(dtype=np.float64), EXAGGERATION * pulls, EARLY_STEPS)
            points = _settled(earlier, pulls, STEPS)
        else:
            points = _settled(earlier, pulls, FOLLOWING_STEPS)
    return NeighbourMap(**vars(replace(plane, points=points)), values=values, kept=neighbours_kept(values, points))


def neighbours_kept(values: Floats, points: Floats) -> float:
    """The share of each row's nearest neighbours by `values` that are also its nearest by `points`."""
    if (count := min(NEIGHBOURS, len(values) - 1)) < 1:
        return 1.0
    before, after = (_nearest(_distances(each), count) for each in (values, points))
    return float((before[:, :, None] == after[:, None, :]).any(axis=2).mean())


def _distances(values: Floats) -> Floats:
    """Squared distances between all rows, at a scale that cannot overflow. No row is near to itself."""
    centred = values - values.mean(axis=0)
    centred /= np.abs(centred).max() or 1
    lengths = np.square(centred).sum(axis=1)
    distances: Floats = np.maximum(lengths[:, None] + lengths - 2 * centred @ centred.T, 0)
    np.fill_diagonal(distances, np.inf)
    return distances


def _nearest(distances: Floats, count: int) -> Ints:
    return np.argpartition(distances, count - 1, axis=1)[:, :count]


def _pulls(distances: Floats) -> Floats:
    """How strongly each pair belongs together. Each sample's reach is fitted to the crowding around it."""
    count = min(3 * PERPLEXITY, len(distances) - 1)
    nearest = _nearest(distances, count)
    gaps = np.take_along_axis(distances, nearest, axis=1).astype(np.float64)
    gaps -= gaps.min(axis=1, keepdims=True)
    gaps /= gaps.mean(axis=1, keepdims=True) + 1e-30
    sharpness = np.zeros((len(gaps), 1))  # a logarithm, found by bisection
    for stride in 5 * 0.5 ** np.arange(14):
        shares = np.exp(-gaps * np.exp(sharpness))
        shares /= shares.sum(axis=1, keepdims=True)
        entropy = -(shares * np.log(shares + 1e-30)).sum(axis=1, keepdims=True)
        sharpness += np.where(entropy > np.log(max(count / 3, 1.5)), stride, -stride)
    pulls = np.zeros_like(distances)
    np.put_along_axis(pulls, nearest, np.where(shares > 1e-12, shares, 0), axis=1)
    return np.asarray((pulls + pulls.T) / (2 * len(pulls)), np.float32)


def _settled(start: Floats, pulls: Floats, steps: int) -> Floats:
    """Gradient descent with momentum, in which neighbours pull on each other and all pairs push."""
    points, ones = start.astype(np.float32), np.ones((len(start), 1), np.float32)
    speed, nearness, forces = np.zeros_like(points), np.empty_like(pulls), np.empty_like(pulls)
    rate = 0.5 * len(points) / float(pulls.sum())
    for _ in range(steps):
        lengths = np.square(points).sum(axis=1, keepdims=True)
        # One product gives 1 + |a − b|² for all pairs.
        np.matmul(np.hstack([points, lengths + 1, ones]), np.hstack([-2 * points, ones, lengths]).T, out=nearness)
        np.reciprocal(nearness, out=nearness)
        np.fill_diagonal(nearness, 0)
        np.multiply(nearness, -1 / nearness.sum(), out=forces)
        forces += pulls
        forces *= nearness
        sums = forces @ np.hstack([points, ones])
        speed = 0.85 * speed - 2 * rate * (sums[:, 2:] * points - sums[:, :2])
        points = points + speed
    return np.asarray(points - points.mean(axis=0))
