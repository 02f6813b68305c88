"""Changing the network's structure, also in the middle of a run. A layer is named by one of its neurons."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum

from goodgame.engine import edits
from goodgame.engine.analysis import usefulness
from goodgame.engine.analysis.breaking.robustness import damaged
from goodgame.engine.analysis.breaking.stress import Stress
from goodgame.engine.errors import GoodgameError
from goodgame.engine.layers.activations import activation_named
from goodgame.engine.layers.convolution import Convolution
from goodgame.engine.layers.pooling import AveragePooling, MaxPooling, Pooling
from goodgame.engine.network import Network
from goodgame.engine.samples import NO_CLASS, Samples
from goodgame.engine.shapes import parse_shape
from goodgame.session.sample import probe_of
from goodgame.session.session import Session
from goodgame.session.state import Outcome, is_untouched

JUDGED_ON = 2000
INPUT, OUTPUT = -1, -2
"""Stand in for a neuron, to name the two layers whose neurons have no identity."""
FIRST_FILTERS = 8


class PoolingKind(StrEnum):
    NONE = "none"
    MAX = "max"
    AVERAGE = "average"


_POOLINGS: dict[PoolingKind, type[Pooling]] = {PoolingKind.MAX: MaxPooling, PoolingKind.AVERAGE: AveragePooling}


def pooling_of(network: Network, layer: int) -> PoolingKind:
    kinds = {type(each) for each in network.layout.fixed_after(layer)}
    return next((name for name, kind in _POOLINGS.items() if kind in kinds), PoolingKind.NONE)


def layer_handle(network: Network, layer: int) -> int:
    """The number that names a layer in a command, and still does after other layers have come or gone."""
    return INPUT if layer == 0 else OUTPUT if layer == len(network.sizes) - 1 else network.ids[layer - 1][0]


def grow_beside(session: Session, neuron: int) -> Outcome:
    layer, index = session.network.locate(neuron)
    grown = edits.grow(session.learner, layer, at=index + 1, probe=probe_of(session.dataset))
    return session.edit(f"Grew {_unit_name(grown.network, layer, index + 1)}", grown)


def grow_layer(session: Session, handle: int, count: int) -> Outcome:
    layer = _layer(session, handle)
    grown = edits.grow(session.learner, layer, count, probe=probe_of(session.dataset))
    return session.edit(f"Grew {_counted(session.network, [layer], count)} in hidden {layer}", grown)


def remove(session: Session, *neurons: int) -> Outcome:
    return session.edit(f"Removed {_named(session.network, neurons)}", edits.remove(session.learner, neurons))


def remove_least_useful(session: Session, handle: int | None = None, count: int = 1) -> Outcome:
    """In one layer, or wherever in the network they are."""
    session.dataset.require_labels()
    network, layer = session.network, None if handle is None else _layer(session, handle)
    neurons = usefulness.least_useful(network, _known_training_samples(session), layer, count)
    if not neurons:
        raise GoodgameError("No hidden neuron can be spared: each layer needs at least one.")
    return session.edit(f"Removed {_named(network, neurons)}, the least useful", edits.remove(session.learner, neurons))


def revive(session: Session) -> Outcome:
    """Give each neuron that never fires on training samples a fresh start."""
    learner, samples = session.learner, session.dataset.train.spread(JUDGED_ON)
    dead = usefulness.dead_neurons(learner.network, samples)
    if not dead:
        return session.tell("No neuron is dead: each fires on some training sample")
    revived = edits.reinitialise(learner, dead, probe_of(session.dataset))
    return session.edit(f"Revived {_counted(learner.network, _layers_of(learner.network, dead), len(dead))}", revived)


def reinitialise(session: Session, neuron: int) -> Outcome:
    name = _named(session.network, [neuron])
    return session.edit(
        f"Re-initialised {name}", edits.reinitialise(session.learner, [neuron], probe_of(session.dataset))
    )


def toggle_mute(session: Session, neuron: int) -> Outcome:
    return set_muted(session, neuron, neuron not in session.network.muted)


def set_muted(session: Session, neuron: int, mute: bool) -> Outcome:
    name = _named(session.network, [neuron])
    return session.edit(f"{'Muted' if mute else 'Unmuted'} {name}", edits.mute(session.learner, neuron, mute))


def set_frozen(session: Session, handle: int, freeze: bool) -> Outcome:
    layer = _layer(session, handle)
    name = f"{'Froze' if freeze else 'Unfroze'} the weights into {_layer_name(session, layer)}"
    return session.edit(name, edits.freeze(session.learner, layer, freeze))


def set_activation(session: Session, handle: int, name: str) -> Outcome:
    layer = _layer(session, handle)
    learner = edits.set_activation(session.learner, layer, name)
    if learner.network.activations == session.network.activations:
        return session.unchanged()
    return session.edit(f"Set the activation of hidden {layer} to {activation_named(name).label}", learner)


def set_weight(session: Session, source: int, target: int | str, value: float, spot: int = 0) -> Outcome:
    """`target` is a hidden neuron or a class. `source` is a hidden neuron or, before the first layer, a weight's row.

    Many weights lead from one filter to the same target, and `spot` says which of them is meant.
    """
    network = session.network
    layer, column = (
        (len(network.sizes) - 1, network.class_index(target)) if isinstance(target, str) else network.locate(target)
    )
    source_layer, row = (0, source) if layer == 1 else network.locate(source)
    spots = 1 if layer == 1 else network.layout.weighted[layer - 1].fan_in // network.sizes[layer - 1]
    if source_layer != layer - 1 or not 0 <= spot < spots:
        raise GoodgameError("That weight is no longer in the network.")
    name = f"Set a weight into {_layer_name(session, layer)} to {value:g}"
    return session.edit(name, edits.set_weight(session.learner, layer, row * spots + spot, column, value))


def damage(session: Session, stress: Stress) -> Outcome:
    """Put noise on the weights, or cut the smallest. Training may grow them back."""
    if (network := damaged(session.network, stress)) is session.network:
        return session.unchanged()
    return session.edit(f"Damaged the network ({stress})", replace(session.learner, network=network))


def insert_layer(session: Session, handle: int, size: int | None = None) -> Outcome:
    """After this layer. After a picture or maps, twice the next layer's size is enough to keep what that reads."""
    after, layout = _layer(session, handle), session.network.layout
    if size is None and after == layout.convolutions:
        size = min(2 * layout.weighted[after].units, layout.weighted[after].fan_in)
    inserted = edits.insert_layer(session.learner, after, size, probe_of(session.dataset))
    return session.edit(f"Inserted hidden {after + 1}", inserted)


def insert_convolution(session: Session, handle: int, filters: int | None = None, window: int = 3) -> Outcome:
    """After the input or a layer of filters. It copies the maps at their size, so with ReLU no answer changes."""
    after = _layer(session, handle)
    _require_pictures(session)
    if filters is None:
        filters = session.network.sizes[after] if after else FIRST_FILTERS
    layer = Convolution(filters, window=(window, window), padding="same")
    inserted = edits.insert_convolution(session.learner, after, layer)
    return session.edit(f"Inserted {_counted(inserted.network, [after + 1], filters)} as hidden {after + 1}", inserted)


def set_pooling(session: Session, handle: int, kind: PoolingKind, window: int = 2) -> Outcome:
    """Pool the input, or the maps of a layer of filters. The weights that read them move to the nearest new spot."""
    layer = _layer(session, handle)
    _require_pictures(session)
    pooling = _POOLINGS[kind](window=(window, window), stride=window) if kind in _POOLINGS else None
    learner = edits.set_pooling(session.learner, layer, pooling)
    if learner.network.layout == session.network.layout:
        return session.unchanged()
    where = _layer_name(session, layer)
    name = f"Gave {where} {window}×{window} {kind} pooling" if pooling else f"Removed the pooling of {where}"
    return session.edit(name, learner)


def remove_layer(session: Session, handle: int) -> Outcome:
    layer = _layer(session, handle)
    return session.edit(
        f"Removed hidden {layer}", edits.remove_layer(session.learner, layer, probe_of(session.dataset))
    )


def reshape(session: Session, text: str) -> Outcome:
    """Keep the weights that fit. A network that has learnt nothing yet starts afresh, as if born that shape."""
    learner, shape = session.learner, parse_shape(text)
    if shape == learner.network.layout.shape:
        return session.unchanged()
    session.dataset.train.layout_of(shape)
    if is_untouched(learner):
        reshaped = edits.reshape(learner, shape).reset()
        session.change(f"New shape {reshaped.network.layout}", learner=reshaped)
        return session.report(f"Started afresh as {reshaped.network.layout}", learner.network)
    reshaped = edits.reshape(learner, shape, probe_of(session.dataset))
    return session.edit(f"Reshaped to {reshaped.network.layout}", reshaped)


def remove_class(session: Session, name: str) -> Outcome:
    if not session.dataset.train.task.has_classes:
        raise GoodgameError("The outputs are this table's columns. Edit the table to remove one.")
    learner = edits.remove_class(session.learner, name)
    session.dataset.train.check_fits(learner.network)
    return session.edit(f"Removed class {name}", learner)


def _known_training_samples(session: Session) -> Samples:
    """A spread of the training samples whose classes the network has."""
    spread = session.dataset.train.spread(JUDGED_ON)
    known = spread.labels_for(session.network.classes) != NO_CLASS
    return spread.select(known.nonzero()[0]) if known.any() else spread


def _layer(session: Session, handle: int) -> int:
    network = session.network
    return 0 if handle == INPUT else len(network.sizes) - 1 if handle == OUTPUT else network.locate(handle)[0]


def _require_pictures(session: Session) -> None:
    if not session.dataset.train.picture:
        raise GoodgameError(f"Filters and pooling need pictures, and {session.dataset.name} is a table.")


def _layer_name(session: Session, layer: int) -> str:
    return "the input" if layer == 0 else "the outputs" if layer > len(session.network.ids) else f"hidden {layer}"


def _named(network: Network, neurons: Sequence[int]) -> str:
    if len(neurons) == 1:
        return _unit_name(network, *network.locate(neurons[0]))
    return _counted(network, _layers_of(network, neurons), len(neurons))


def _unit_name(network: Network, layer: int, index: int) -> str:
    return f"{network.layout.weighted[layer - 1].unit_name} {index + 1} of hidden {layer}"


def _layers_of(network: Network, neurons: Sequence[int]) -> list[int]:
    chosen = set(neurons)
    return [layer for layer, ids in enumerate(network.ids, start=1) if not chosen.isdisjoint(ids)]


def _counted(network: Network, layers: Sequence[int], count: int) -> str:
    """For units in these layers: "1 neuron", "3 filters" or "5 filters and neurons"."""
    names = dict.fromkeys(network.layout.weighted[layer - 1].unit_name + "s" * (count != 1) for layer in layers)
    return f"{count:,} {' and '.join(names)}"
