"""How a network and its training are stored. Its tensors have the names and shapes of PyTorch's `nn.Sequential`."""

from dataclasses import replace
from typing import Any

from goodgame.engine.curves import Best, Curves, Mark, MarkKind, Stretch
from goodgame.engine.layers.activations import activation_named
from goodgame.engine.layers.convolution import Convolution
from goodgame.engine.layers.dense import Dense
from goodgame.engine.layers.pooling import AveragePooling, MaxPooling
from goodgame.engine.layers.rescaling import Rescaling
from goodgame.engine.layers.resizing import Resizing
from goodgame.engine.layers.unit_length import UnitLength
from goodgame.engine.layout import Layout
from goodgame.engine.learner import Learner, Progress
from goodgame.engine.network import Network
from goodgame.engine.settings import SPECS, Settings
from goodgame.formats.native.data import INPUTS, NAMES, SAMPLES, TASK, TRAINING_DATA
from goodgame.formats.native.schema import (
    COUNT,
    FLAG,
    NUMBER,
    TEXT,
    Codec,
    Place,
    choice,
    converted,
    one_of,
    optional,
    record,
    sequence,
    tensor,
)

_VECTOR, _MATRIX = tensor(1, "float32"), tensor(2, "float32")
_COUNT_SET = converted(sequence(COUNT), sorted, frozenset)

_PADDING = Codec(
    lambda value, _: value, lambda stored, place: stored if stored == "same" else COUNT.read(stored, place)
)
_UNITS, _SLIDING = (
    {"units": COUNT, "activation": TEXT},
    {"window": sequence(COUNT, 2), "stride": COUNT, "padding": _PADDING},
)
_LAYER = one_of(
    dense=(Dense, record(Dense, **_UNITS)),
    convolution=(Convolution, record(Convolution, **_UNITS, **_SLIDING)),
    max_pooling=(MaxPooling, record(MaxPooling, **_SLIDING)),
    average_pooling=(AveragePooling, record(AveragePooling, **_SLIDING)),
    rescaling=(Rescaling, record(Rescaling, scale=sequence(NUMBER), shift=sequence(NUMBER))),
    resizing=(Resizing, record(Resizing, size=sequence(COUNT, 2), padded=FLAG)),
    unit_length=(UnitLength, record(UnitLength, run=COUNT)),
)
_LAYOUT = record(
    Layout,
    input_shape=sequence(COUNT).at("incoming"),
    architecture=sequence(_LAYER).at("layers"),
    biases=FLAG.at("has_biases"),
)

_TRAITS = record(
    dict,
    classes=NAMES,
    task=TASK,
    inputs=optional(INPUTS),
    scaling=optional(_MATRIX),
    units=optional(_MATRIX),
    neuron_ids=sequence(sequence(COUNT)).at("ids"),
    next_neuron_id=COUNT.at("next_id"),
    muted=_COUNT_SET,
    frozen=_COUNT_SET,
)


def _tensor_places(layout: Layout, place: Place, part: str) -> list[Place]:
    """`nn.Sequential` also counts activations and flattening as layers. A file's own network has no prefix."""
    flattened = [len(layout.incoming) > 1 and before >= layout.convolutions for before in range(len(layout.places))]
    names = [f"{position + before + flattened[before]}.{part}" for before, position in enumerate(layout.places)]
    return [Place(place.tensors, name) if place.name == Place.name else place / name for name in names]


def _write_network(network: Network, place: Place) -> dict[str, Any]:
    by_unit = [
        each.T.reshape(layer.tensor_shape) for layer, each in zip(network.layout.weighted, network.weights, strict=True)
    ]
    for part, arrays in (("weight", by_unit), ("bias", network.biases)):
        for array, there in zip(arrays, _tensor_places(network.layout, place, part), strict=False):
            there.tensors[there.name] = array
    summary = {"layers": network.sizes, "activations": network.activations, "output": network.output}
    return {**_LAYOUT.write(network.layout, place), **summary, **_TRAITS.write(network, place)}


def _read_network(stored: dict[str, Any], place: Place) -> Network:
    layout = _LAYOUT.read(stored, place)
    weights = [
        tensor(len(layer.tensor_shape), "float32").read(None, there).reshape(layer.units, -1).T
        for layer, there in zip(layout.weighted, _tensor_places(layout, place, "weight"), strict=True)
    ]
    biases = [_VECTOR.read(None, there) for there in _tensor_places(layout, place, "bias") if layout.has_biases]
    network = replace(Network.from_weights(layout, weights, biases), **_TRAITS.read(stored, place))
    _check(network)
    return network


def _check(network: Network) -> None:
    for name in network.activations:
        activation_named(name)
    ids = [neuron for layer in network.ids for neuron in layer]
    if len(set(ids)) < len(ids) or max(ids, default=-1) >= network.next_id or not network.muted <= set(ids):
        raise ValueError("its neuron identities contradict each other")
    if not network.frozen <= set(range(len(network.sizes) - 1)):
        raise ValueError("a frozen layer is not among its layers")
    if network.inputs and network.inputs.count != network.sizes[0]:
        raise ValueError("the description of its inputs does not match its first layer")


# A setting's name is public, as a flag and a keyword, so it is the stored key too. `Settings` checks the values.
_AS_GIVEN = Codec(lambda value, _: value, lambda stored, _: stored)
SETTINGS = record(Settings, **dict.fromkeys(SPECS, _AS_GIVEN))

_PROGRESS = record(
    Progress,
    samples_seen=COUNT,
    updates=COUNT,
    epochs=COUNT,
    run_epoch=COUNT,
    position=COUNT,
    pending=COUNT,
    grown_at=COUNT,
)
_POINTS = converted(tensor(2, "float64"), lambda points: points, lambda points: points.reshape(len(points), 3))
_MARK_KIND = choice({"edit": MarkKind.EDIT, "lesson": MarkKind.LESSON, "sweep_reshape": MarkKind.SWEEP_RESHAPE})
_MARK = record(Mark, seen=COUNT, text=TEXT, kind=_MARK_KIND, subject=TEXT)
_CURVES = record(
    Curves,
    train=_POINTS,
    test=_POINTS,
    validation=_POINTS,
    best=optional(record(Best, parameters=_VECTOR, seen=COUNT, loss=NUMBER)),
    gradients=tensor(2, "float64"),
    marks=sequence(_MARK),
    stretches=sequence(record(Stretch, seen=COUNT, epoch_length=COUNT, validation=NUMBER)),
)
_TRAINING = record(
    dict,
    settings=SETTINGS,
    moments=_MATRIX,
    progress=_PROGRESS,
    curves=_CURVES,
    imported=FLAG,
    assumed=converted(NAMES, sorted, frozenset),
    trained_on=optional(TRAINING_DATA),
    examples=optional(SAMPLES),
)

LEARNER = Codec(
    lambda learner, place: _write_network(learner.network, place) | _TRAINING.write(learner, place),
    lambda stored, place: Learner(_read_network(stored, place), **_TRAINING.read(stored, place)),
)
