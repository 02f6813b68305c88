"""Samples on a plane: the two directions in which a layer's outputs vary most (principal components)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from goodgame.engine.analysis.layers import check_place, layer_name, values_by_layer
from goodgame.engine.analysis.tabular import Table, Tabular
from goodgame.engine.arrays import Floats, Ints, Pixels
from goodgame.engine.errors import GoodgameError
from goodgame.engine.network import Network
from goodgame.engine.samples import NO_CLASS, Samples

CANDIDATES = 12
ROUNDS = 5
GOOD_ENOUGH = 0.95
"""A plane that follows an earlier one may keep this share of the variance that the very best plane would."""
LARGEST_VALUE = 1e12
"""Outputs are cut off here, so that the squares of an exploding network's stay finite."""

Doubles = NDArray[np.float64]


@dataclass(frozen=True, eq=False, repr=False)
class Projection(Tabular):
    network: Network
    layer: int
    samples: Samples
    rows: Ints
    points: Floats
    """(rows, 2)."""
    explained: float
    """The share of the layer's variance that the plane keeps."""
    centre: Floats
    axes: Floats
    """(layer's size, 2)."""

    def place(self, inputs: Pixels | Floats) -> Floats:
        """Where one more sample lies on this plane."""
        return self.place_values(mapped_values(self.network, inputs.reshape(1, -1)))

    def place_values(self, values: Sequence[Floats]) -> Floats:
        point: Floats = (values[self.layer][0] - self.centre) @ self.axes
        return point

    def table(self) -> Table:
        name, labels = layer_name(self.network, self.layer), self.samples.labels[self.rows].tolist()
        rows = (
            (name, row + 1, "" if label == NO_CLASS else self.samples.classes[label], *point)
            for row, label, point in zip(self.rows.tolist(), labels, self.points.tolist(), strict=True)
        )
        return ("layer", "sample", "label", "x", "y"), rows


def mapped_values(network: Network, inputs: Pixels | Floats) -> list[Floats]:
    """Each layer's outputs, but the last one's sums: probabilities would crowd into a few corners."""
    with np.errstate(all="ignore"):
        values = values_by_layer(network, inputs)
    return [
        values[0],
        *(np.clip(np.nan_to_num(each, copy=False), -LARGEST_VALUE, LARGEST_VALUE, each) for each in values[1:]),
    ]


def project(
    network: Network, samples: Samples, rows: Ints, layers: Sequence[int], earlier: Mapping[int, Floats] | None = None
) -> list[Projection]:
    """Map these rows at each of the layers. Given a layer's `earlier` points, its map moves as little as it can."""
    for layer in layers:
        check_place(network, layer, first_layer=0)
    if not len(rows):
        raise GoodgameError("There are no samples to map.")
    values, maps = mapped_values(network, samples.inputs[rows]), []
    for layer in layers:
        centre = values[layer].mean(axis=0, dtype=np.float64).astype(np.float32)
        centred = values[layer] - centre
        # At unit size, since the products of an exploding network's outputs would overflow.
        axes = _plane(centred / (np.abs(centred).max() or 1), (earlier or {}).get(layer))
        points, variance = centred @ axes, float(np.square(centred).sum(dtype=np.float64))
        explained = min(1.0, float(np.square(points).sum(dtype=np.float64)) / variance) if variance else 0.0
        maps.append(Projection(network, layer, samples, rows, points, explained, centre, axes))
    return maps


def _plane(centred: Floats, earlier: Floats | None) -> Floats:
    directions = _principal_directions(centred)
    if directions.shape[1] < 2:
        return np.pad(directions, [(0, 0), (0, 1)])
    if earlier is None or not earlier.any():
        best = directions[:, :2]
        signs: Floats = np.sign(best[np.abs(best).argmax(axis=0), [0, 1]])  # either sign would do, so fix one
        return np.asarray(best * signs, np.float32)
    along = (centred @ directions).astype(np.float64)
    return np.asarray(directions @ _nearest_good_plane(along, earlier), np.float32)


def _principal_directions(centred: Floats) -> Floats:
    """Up to CANDIDATES unit directions, the one of most variance first. Subspace iteration never forms a covariance."""
    size = centred.shape[1]
    basis = np.random.default_rng(0).standard_normal((size, min(size, CANDIDATES)), np.float32)
    for _ in range(ROUNDS):
        basis = np.linalg.qr(centred.T @ (centred @ basis)).Q
    along = (centred @ basis).astype(np.float64)
    rising: Doubles = np.linalg.eigh(along.T @ along).eigenvectors
    return np.asarray(basis @ rising[:, ::-1], np.float32)


def _nearest_good_plane(along: Doubles, earlier: Floats) -> Doubles:
    """Two axes, in terms of the principal directions, that redraw the earlier picture as well as a good plane can.

    The best plane alone would not do: it flips over at random, and jumps when two components swap ranks.
    """
    variances = np.square(along).sum(axis=0)
    shares = variances / (variances[0] or 1)
    axes = _orthonormal(along.T @ earlier / (shares[:, None] + 1e-6))
    for _ in range(200):
        if shares @ np.square(axes).sum(axis=1) >= GOOD_ENOUGH * shares[:2].sum():
            break
        axes = _orthonormal(axes * shares[:, None] ** 0.25)  # a small step towards the best plane
    else:
        axes = np.eye(len(shares), 2)
    return np.asarray(axes @ _orthonormal((along @ axes).T @ earlier))


def _orthonormal(matrix: Doubles) -> Doubles:
    """The nearest matrix with perpendicular unit columns."""
    left, _, right = np.linalg.svd(matrix, full_matrices=False)
    nearest: Doubles = left @ right
    return nearest
