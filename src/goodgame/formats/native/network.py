"""How a network and its training are stored. Its tensors have the names and shapes of PyTorch's `nn.Sequential`."""

from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from goodgame.engine.curves import Curves, Mark, MarkKind
from goodgame.engine.learner import Learner, Progress
from goodgame.engine.network import Network
from goodgame.engine.settings import SPECS, Settings
from goodgame.formats.native.data import INPUTS, NAMES, TASK, TRAINING_DATA
from goodgame.formats.native.schema import (
    COUNT,
    FLAG,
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

_MATRIX = tensor(2, "float32")
_COUNT_SET = converted(sequence(COUNT), sorted, frozenset)

_LAYERS = sequence(one_of(dense=(SimpleNamespace, record(SimpleNamespace, units=COUNT, activation=TEXT))))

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


def _parameter_name(place: Place, layer: int, part: str) -> str:
    """In `nn.Sequential`, each layer is followed by its activation. A file's own network has no prefix."""
    name = f"{2 * layer}.{part}"
    return name if place.name == Place.name else (place / name).name


def _write_network(network: Network, place: Place) -> dict[str, Any]:
    place.tensors.update({_parameter_name(place, at, "weight"): each.T for at, each in enumerate(network.weights)})
    place.tensors.update({_parameter_name(place, at, "bias"): each for at, each in enumerate(network.biases)})
    kinds = zip(network.sizes[1:], (*network.activations, network.output), strict=True)
    layers = [SimpleNamespace(units=units, activation=activation) for units, activation in kinds]
    return {
        "input_shape": network.sizes[:1],
        "architecture": _LAYERS.write(layers, place),
        "biases": network.layout.has_biases,
        # A summary for other programs. goodgame does not read it.
        "layers": network.sizes,
        "activations": network.activations,
        "output": network.output,
        **_TRAITS.write(network, place),
    }


def _read_network(stored: dict[str, Any], place: Place) -> Network:
    layers = _LAYERS.read(stored["architecture"], place / "architecture")

    def parameters(part: str, dimensions: int) -> list[Any]:
        places = [Place(place.tensors, _parameter_name(place, at, part)) for at in range(len(layers))]
        return [tensor(dimensions, "float32").read(None, each).T for each in places]

    biases = parameters("bias", 1) if FLAG.read(stored["biases"], place / "biases") else []
    *activations, output = [layer.activation for layer in layers]
    network = Network.from_layers(parameters("weight", 2), biases, activations, output)
    network = replace(network, **_TRAITS.read(stored, place))
    if network.sizes != (*stored["input_shape"], *(layer.units for layer in layers)):
        raise ValueError("its tensors do not match its layers")
    _check(network)
    return network


def _check(network: Network) -> None:
    ids = [neuron for layer in network.ids for neuron in layer]
    if len(set(ids)) < len(ids) or max(ids, default=-1) >= network.next_id or not network.muted <= set(ids):
        raise ValueError("its neuron identities contradict each other")
    if not network.frozen <= set(range(len(network.sizes) - 1)):
        raise ValueError("a frozen layer is not among its layers")
    if network.inputs and network.inputs.count != network.sizes[0]:
        raise ValueError("the description of its inputs does not match its first layer")
    if network.units is not None and network.units.shape != (2, network.sizes[-1]):
        raise ValueError("the units of its outputs do not match its last layer")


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
_TRAINING = record(
    dict,
    settings=SETTINGS,
    moments=_MATRIX,
    progress=_PROGRESS,
    curves=record(Curves, train=_POINTS, test=_POINTS, marks=sequence(_MARK)),
    imported=FLAG,
    assumed=converted(NAMES, sorted, frozenset),
    trained_on=optional(TRAINING_DATA),
)

LEARNER = Codec(
    lambda learner, place: _write_network(learner.network, place) | _TRAINING.write(learner, place),
    lambda stored, place: Learner(_read_network(stored, place), **_TRAINING.read(stored, place)),
)
