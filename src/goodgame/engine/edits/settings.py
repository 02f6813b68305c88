"""Changes to how a network computes and learns, which leave its units as they are."""

from dataclasses import replace
from typing import Any

import numpy as np

from goodgame.engine.edits.blocks import blocks_of, check_has_weights, rebuilt, with_network
from goodgame.engine.edits.units import hidden_size
from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner, no_moments


def configure(learner: Learner, **changes: Any) -> Learner:
    """Change settings, and with them whatever they say about the network and its optimiser."""
    old, new = learner.settings, learner.settings.changed(**changes)
    network, moments, progress = learner.network, learner.moments, learner.progress
    for name in changes.keys() & {"left_out", "boosted"}:
        for each in getattr(new, name):
            network.class_index(each)
    if new.optimizer != old.optimizer:
        moments, progress = no_moments(network, new), replace(progress, updates=0, pending=0)
    if new.output != old.output and new.output not in (suitable := network.task.outputs):
        raise GoodgameError(f"{new.output.capitalize()} outputs do not suit this data. Choose {' or '.join(suitable)}.")
    if (new.activation, new.output) != (old.activation, old.output):
        network = replace(network, layout=network.layout.with_activations(new.activation, new.output))
    learner = replace(learner, network=network, settings=new, moments=moments, progress=progress)
    if any(
        getattr(new, name) != getattr(old, name) for name in ("validation", "first_sample", "last_sample", "left_out")
    ):
        learner = replace(learner, curves=replace(learner.curves, best=None))  # its loss was measured on other samples
    if new.biases == network.layout.has_biases:
        return learner
    blocks = [np.pad(block, [(0, 0), (0, 1), (0, 0)]) if new.biases else block[:, :-1] for block in blocks_of(learner)]
    return rebuilt(learner, replace(network.layout, has_biases=new.biases), blocks)


def set_activation(learner: Learner, layer: int, name: str) -> Learner:
    """Give one hidden layer another activation."""
    hidden_size(learner.network, layer)
    names = list(learner.network.activations)
    names[layer - 1] = name
    return with_network(learner, layout=learner.network.layout.with_activations(names))


def freeze(learner: Learner, layer: int, frozen: bool = True) -> Learner:
    """Keep training away from the weights that lead into a layer."""
    check_has_weights(learner.network, layer)
    layers = learner.network.frozen
    return with_network(learner, frozen=layers | {layer - 1} if frozen else layers - {layer - 1})
