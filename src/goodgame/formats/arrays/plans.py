"""One reading of a convolutional network's arrays: its geometry, its kinds of pooling and its batch normalisation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, takewhile

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.errors import GoodgameError
from goodgame.engine.layers.convolution import Convolution
from goodgame.engine.layers.dense import Dense
from goodgame.engine.layers.layer import Layer
from goodgame.engine.layers.pooling import AveragePooling, MaxPooling, Pooling
from goodgame.engine.layers.rescaling import Rescaling
from goodgame.engine.layers.resizing import Resizing
from goodgame.engine.layers.sliding import Sliding
from goodgame.engine.layout import Layout, Shape, shape_text
from goodgame.engine.network import Network
from goodgame.engine.passes import Passes
from goodgame.formats.arrays.batch_norm import Placing, placed, seems_before
from goodgame.formats.arrays.geometry import Geometry, Step, geometries, usual_resizings
from goodgame.formats.arrays.orders import biases_of
from goodgame.formats.arrays.stack import PYTORCH_AXES, Stack
from goodgame.formats.inference.corrections import Corrections, Side
from goodgame.formats.inference.readings import picture_inferences
from goodgame.formats.inference.records import Inference, Topic
from goodgame.formats.partial import Arrangement, Reading, with_task

LIKELIEST_GEOMETRIES, NEAR = 20, 2


@dataclass(frozen=True, eq=False)
class _Options:
    """What all the plans for one file and one size of picture share."""

    stack: Stack
    picture: tuple[int, int]
    geometries: Sequence[Geometry]
    corrections: Corrections
    usual_places: tuple[Placing, ...]


@dataclass(frozen=True)
class Plan(Reading):
    options: _Options
    geometry: Geometry
    places: tuple[Placing, ...]
    channels_last: bool
    averaged: frozenset[int] = frozenset()
    """The steps of the geometry that pool by the average instead of the maximum."""

    @property
    def usual_activations(self) -> tuple[str, ...]:
        return self.options.stack.likely_activations

    @property
    def rarity(self) -> float:
        stack, pooled = self.options.stack, self._pooled
        rarity = self.geometry.rarity + 4 * (self.channels_last != (stack.axes != PYTORCH_AXES))
        says_average = stack.outline.mentions("avg|average") and stack.spots > 1
        if averaged := self.averaged & pooled:
            rarity += (0 if says_average else 1.5) + 2 * (averaged != pooled)
        else:
            rarity += says_average
        pairs = list(zip(self.places, self.options.usual_places, strict=True))
        rarity += 3 * sum(own.layer != usual.layer for own, usual in pairs)
        rarity += 1.5 * any(own.before_activation != usual.before_activation for own, usual in pairs)
        return rarity + 0.5 * len({own.side for own, usual in pairs if own.side is not usual.side})

    def variants(self) -> Iterator[Plan]:
        options, fixed = self.options, self.options.corrections
        for at, geometry in enumerate(options.geometries):
            if at < LIKELIEST_GEOMETRIES or geometry.distance(self.geometry) <= NEAR:
                yield replace(self, geometry=geometry)
        if not fixed.layers:
            changes = [self._pooled, frozenset(), *(self.averaged ^ {each} for each in self._pooled)]
            yield from (replace(self, averaged=each) for each in changes)
        if fixed.channels_last is None and options.stack.spots > 1:
            yield replace(self, channels_last=not self.channels_last)
        yield from (replace(self, places=each) for each in self._other_places())

    def arranged(self) -> Arrangement:
        stack, resizing = self.options.stack, self.geometry.resizing
        weights = [layer.weights for layer in stack.layers]
        weights[0] = weights[0].sum(axis=1, keepdims=True)  # a grey picture is the same in every colour
        if self.channels_last:
            at = len(stack.convolutions)
            weights[at] = weights[at].reshape(len(weights[at]), stack.spots, -1).transpose(0, 2, 1)
        weights = [each.reshape(len(each), -1).T for each in weights]
        biases = biases_of(stack.layers)
        groups: list[list[Layer]] = [[resizing] if resizing else []]
        groups += [list(self._step(at)) for at in range(len(stack.convolutions))]
        groups += [[Dense(len(each.weights))] for each in stack.dense]
        for norm, place in zip(stack.norms, self.places, strict=True):
            if place.before_activation:
                weights[place.layer - 1] = weights[place.layer - 1] * norm.scale
                biases[place.layer - 1] = biases[place.layer - 1] * norm.scale + norm.shift
            else:
                group, rescaling = (
                    groups[place.layer],
                    Rescaling(tuple(norm.scale.tolist()), tuple(norm.shift.tolist())),
                )
                group.insert(len(group) if place.after_pooling else 1, rescaling)
        *hidden, last = (layer for group in groups for layer in group)
        layout = Layout((1, *self.options.picture), (*hidden, replace(last, activation="softmax")))  # type: ignore[call-arg]
        has_biases = bool(stack.norms) or any(layer.bias is not None for layer in stack.layers)
        network = Network.from_weights(layout.with_activations(self.usual_activations), weights, biases * has_biases)
        return Arrangement(with_task(network, None), tuple(self._inferences(layout)))

    @property
    def has_statistics(self) -> bool:
        return any(place.layer <= len(self.geometry.steps) for place in self.places)

    def misfit(self, passes: Passes) -> float:
        distances = []
        for norm, place in zip(self.options.stack.norms, self.places, strict=True):
            if place.layer > len(self.geometry.steps):
                continue  # a few samples say little about a single neuron
            following = passes.layers[place.layer]
            if place.before_activation:
                # Folded into the weights, it is the same whether or not it came after the pooling.
                sums = passes.layers[place.layer - 1].sums
                options = [sums, *(each.forward(sums) for each in following.before[:1])]
            else:
                at = max(at for at, each in enumerate(following.before) if isinstance(each, Rescaling))
                options = [following.arrivals[at + 1]]
            distances.append(min(norm.distance(_by_map(each, len(norm.scale))) for each in options))
        return float(np.mean(distances))

    @property
    def _pooled(self) -> frozenset[int]:
        steps = enumerate(self.geometry.steps)
        return frozenset(at for at, step in steps if any(isinstance(each, MaxPooling) for each in step))

    def _step(self, at: int) -> Step:
        convolution, *poolings = self.geometry.steps[at]
        if at in self.averaged:
            poolings = [AveragePooling(window=p.window, stride=p.stride, padding=p.padding) for p in poolings]
        return (convolution, *poolings)

    def _other_places(self) -> Iterator[tuple[Placing, ...]]:
        places, sizes = self.places, self.options.stack.sizes
        sides = () if self.options.corrections.batch_norm else Side
        yield from (tuple(self._on(side, place.layer) for place in places) for side in sides)
        for at, place in enumerate(places):
            free = set(range(1, len(sizes))) - {each.layer for each in places}
            others = [self._on(place.side, layer) for layer in sorted(free) if sizes[layer] == sizes[place.layer]]
            for other in [*others, *(self._on(side, place.layer) for side in sides)]:
                yield (*places[:at], other, *places[at + 1 :])

    def _on(self, side: Side, layer: int) -> Placing:
        is_pooled = 0 < layer <= len(self.geometry.steps) and len(self.geometry.steps[layer - 1]) > 1
        return _placing(self.options.stack, layer, Side.AFTER if side is Side.POOLED and not is_pooled else side)

    def _inferences(self, layout: Layout) -> Iterator[Inference]:
        stack = self.options.stack
        yield from picture_inferences(self.geometry.resizing, stack.sizes[0])
        yield Inference(Topic.LAYERS, (f"the layers {layout}",), typed=str(layout))
        if self.places:
            yield placed(self.places)
        if stack.spots > 1 and (
            self.channels_last or stack.axes != PYTORCH_AXES or self.options.corrections.flattening
        ):
            order = "channels-last" if self.channels_last else "channels-first"
            yield Inference(Topic.FLATTENING, (f"maps flattened {order}",), typed=order)


def plans(stack: Stack, picture: tuple[int, int], corrections: Corrections) -> list[Reading]:
    """One for each geometry, with the usual choices for the rest. The likeliest comes first."""
    resizings = usual_resizings(picture) if corrections.picture is None else {corrections.resizing(picture): 0.0}
    if corrections.layers:
        found = _typed_geometries(stack, picture, resizings, corrections.layers)
    else:
        found = geometries(stack, picture, resizings)
    names = ["", *(layer.name for layer in stack.layers)]
    sides = corrections.sides_of(len(stack.norms)) or [
        Side.BEFORE if seems_before(norm, names[home]) else Side.AFTER
        for norm, home in zip(stack.norms, stack.homes, strict=True)
    ]
    places = tuple(_placing(stack, home, side) for home, side in zip(stack.homes, sides, strict=True))
    channels_last = stack.axes != PYTORCH_AXES if corrections.channels_last is None else corrections.channels_last
    options = _Options(stack, picture, found, corrections, places)
    return [Plan(options, geometry, places, channels_last) for geometry in found]


def _placing(stack: Stack, layer: int, side: Side) -> Placing:
    """The inputs have no activation, and nothing follows that of the outputs."""
    side = Side.AFTER if layer == 0 else Side.BEFORE if layer == len(stack.layers) else side
    return Placing(layer, side is Side.BEFORE, side is Side.POOLED)


def _typed_geometries(
    stack: Stack, picture: tuple[int, int], resizings: dict[Resizing | None, float], shape: Shape
) -> list[Geometry]:
    """The user's layers, for each size of picture that they suit."""
    steps = [
        (each, *takewhile(lambda layer: isinstance(layer, Pooling), islice(shape, at + 1, None)))
        for at, each in enumerate(shape)
        if isinstance(each, Convolution)
    ]
    wanted = [(1 if at == 0 else each.weights.shape[1], len(each.weights)) for at, each in enumerate(stack.layers)]
    wanted_windows = [each.weights.shape[2:] for each in stack.convolutions]
    found = []
    for resizing, rarity in resizings.items():
        try:
            layers = [each if isinstance(each, Sliding) else Dense(each, "linear") for each in shape[1:]]
            layout = Layout((1, *picture), (*filter(None, [resizing]), *layers))
        except GoodgameError:
            continue
        fits = [each.tensor_shape[1::-1] for each in layout.weighted] == wanted and isinstance(shape[1], Convolution)
        if fits and [step[0].window for step in steps] == wanted_windows:
            found.append(Geometry(resizing, tuple(steps), rarity))
    if not found:
        filters = [Convolution(len(each.weights), window=each.weights.shape[2:]) for each in stack.convolutions]
        dense = shape_text(stack.sizes[len(filters) + 1 :])
        raise GoodgameError(
            f"The layers {shape_text(shape)} do not fit the file. It has the filters {shape_text(filters)}, which must "
            f"leave {stack.spots:,} values of each map for the dense layers {dense}."
        )
    return found


def _by_map(rows: Floats, maps: int) -> Floats:
    return rows.T.reshape(maps, -1)
