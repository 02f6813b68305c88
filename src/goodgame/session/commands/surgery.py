"""Changing the network's structure, also in the middle of a run. A layer is named by one of its neurons."""

from collections.abc import Sequence

from goodgame.engine import edits
from goodgame.engine.analysis import usefulness
from goodgame.engine.errors import GoodgameError
from goodgame.engine.layers.activations import activation_named
from goodgame.engine.network import Network
from goodgame.engine.shapes import parse_shape
from goodgame.session.session import Session
from goodgame.session.state import Outcome, is_untouched

JUDGED_ON = 2000
INPUT, OUTPUT = -1, -2
"""Stand in for a neuron, to name the two layers whose neurons have no identity."""


def layer_handle(network: Network, layer: int) -> int:
    """The number that names a layer in a command, and still does after other layers have come or gone."""
    return INPUT if layer == 0 else OUTPUT if layer == len(network.sizes) - 1 else network.ids[layer - 1][0]


def grow_beside(session: Session, neuron: int) -> Outcome:
    layer, index = session.network.locate(neuron)
    grown = edits.grow(session.learner, layer, at=index + 1, probe=session.probe())
    return session.edit(f"Grew {_neuron_name(layer, index + 1)}", grown)


def grow_layer(session: Session, handle: int, count: int) -> Outcome:
    layer = _layer(session, handle)
    grown = edits.grow(session.learner, layer, count, probe=session.probe())
    return session.edit(f"Grew {_neurons(count)} in hidden {layer}", grown)


def remove(session: Session, *neurons: int) -> Outcome:
    return session.edit(f"Removed {_named(session.network, neurons)}", edits.remove(session.learner, neurons))


def remove_least_useful(session: Session, handle: int | None = None, count: int = 1) -> Outcome:
    """In one layer, or wherever in the network they are."""
    session.dataset.require_labels()
    network, layer = session.network, None if handle is None else _layer(session, handle)
    neurons = usefulness.least_useful(network, session.known_training_samples(JUDGED_ON), layer, count)
    if not neurons:
        raise GoodgameError("No hidden neuron can be spared: each layer needs at least one.")
    return session.edit(f"Removed {_named(network, neurons)}, the least useful", edits.remove(session.learner, neurons))


def revive(session: Session) -> Outcome:
    """Give each neuron that never fires on training samples a fresh start."""
    learner, samples = session.learner, session.dataset.train.spread(JUDGED_ON)
    dead = usefulness.dead_neurons(learner.network, samples)
    if not dead:
        return session.tell("No neuron is dead: each fires on some training sample")
    return session.edit(f"Revived {_neurons(len(dead))}", edits.reinitialise(learner, dead, session.probe()))


def reinitialise(session: Session, neuron: int) -> Outcome:
    name = _neuron_name(*session.network.locate(neuron))
    return session.edit(f"Re-initialised {name}", edits.reinitialise(session.learner, [neuron], session.probe()))


def toggle_mute(session: Session, neuron: int) -> Outcome:
    return set_muted(session, neuron, neuron not in session.network.muted)


def set_muted(session: Session, neuron: int, mute: bool) -> Outcome:
    name = _neuron_name(*session.network.locate(neuron))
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


def set_weight(session: Session, source: int, target: int | str, value: float) -> Outcome:
    """`target` is a hidden neuron or a class. `source` is a hidden neuron or, before the first layer, an input."""
    network = session.network
    layer, column = (
        (len(network.sizes) - 1, network.class_index(target)) if isinstance(target, str) else network.locate(target)
    )
    source_layer, row = (0, source) if layer == 1 else network.locate(source)
    if source_layer != layer - 1:
        raise GoodgameError("That weight is no longer in the network.")
    name = f"Set a weight into {_layer_name(session, layer)} to {value:g}"
    return session.edit(name, edits.set_weight(session.learner, layer, row, column, value))


def insert_layer(session: Session, handle: int, size: int | None = None) -> Outcome:
    """After this layer. After a wide input, twice the next layer's size is enough to keep what that reads."""
    after, sizes = _layer(session, handle), session.network.sizes
    if size is None and after == 0 and 2 * sizes[1] < sizes[0]:
        size = 2 * sizes[1]
    inserted = edits.insert_layer(session.learner, after, size, session.probe())
    return session.edit(f"Inserted hidden {after + 1}", inserted)


def remove_layer(session: Session, handle: int) -> Outcome:
    layer = _layer(session, handle)
    return session.edit(f"Removed hidden {layer}", edits.remove_layer(session.learner, layer, session.probe()))


def reshape(session: Session, text: str) -> Outcome:
    """Keep the weights that fit. A network that has learnt nothing yet starts afresh, as if born that shape."""
    learner, sizes = session.learner, parse_shape(text)
    if sizes == learner.network.sizes:
        return session.unchanged()
    if is_untouched(learner):
        reshaped = edits.reshape(learner, sizes).reset()
        session.change(f"New shape {reshaped.network.layout}", learner=reshaped)
        return session.report(f"Started afresh as {reshaped.network.layout}", learner.network)
    reshaped = edits.reshape(learner, sizes, session.probe())
    return session.edit(f"Reshaped to {reshaped.network.layout}", reshaped)


def remove_class(session: Session, name: str) -> Outcome:
    if not session.dataset.train.task.has_classes:
        raise GoodgameError("The outputs are this table's columns. Edit the table to remove one.")
    learner = edits.remove_class(session.learner, name)
    session.dataset.train.check_fits(learner.network)
    return session.edit(f"Removed class {name}", learner)


def _layer(session: Session, handle: int) -> int:
    network = session.network
    return 0 if handle == INPUT else len(network.sizes) - 1 if handle == OUTPUT else network.locate(handle)[0]


def _layer_name(session: Session, layer: int) -> str:
    return "the outputs" if layer == len(session.network.sizes) - 1 else f"hidden {layer}"


def _named(network: Network, neurons: Sequence[int]) -> str:
    return _neuron_name(*network.locate(neurons[0])) if len(neurons) == 1 else _neurons(len(neurons))


def _neuron_name(layer: int, index: int) -> str:
    return f"neuron {index + 1} of hidden {layer}"


def _neurons(count: int) -> str:
    return "1 neuron" if count == 1 else f"{count:,} neurons"
