"""Adding and removing outputs."""

import numpy as np

from goodgame.engine.edits.blocks import blocks_of, rebuilt
from goodgame.engine.edits.settings import configure
from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner
from goodgame.engine.network import Network

MAX_NAME_LENGTH = 60


def add_class(learner: Learner, name: str) -> Learner:
    """Add an output that starts as the mean of the others, so it never wins until it is taught."""
    classes = (*learner.network.classes, checked_class_name(learner.network, name))
    layout = learner.network.layout.with_units(len(learner.network.sizes) - 1, range(len(classes)))
    blocks = blocks_of(learner)
    column = np.zeros_like(blocks[-1][:, :, :1])
    column[0] = blocks[-1][0].mean(axis=1, keepdims=True)
    return rebuilt(learner, layout, [*blocks[:-1], np.concatenate([blocks[-1], column], axis=2)], classes=classes)


def remove_class(learner: Learner, name: str) -> Learner:
    index, classes = learner.network.class_index(name), learner.network.classes
    if len(classes) <= 2:
        raise GoodgameError("A network needs at least two classes to choose between.")
    layout = learner.network.layout.with_units(len(learner.network.sizes) - 1, range(len(classes) - 1))
    blocks = blocks_of(learner)
    blocks[-1] = np.delete(blocks[-1], index, axis=2)
    return configure(
        rebuilt(learner, layout, blocks, classes=(*classes[:index], *classes[index + 1 :])),
        left_out=set(learner.settings.left_out) - {name},
        boosted=set(learner.settings.boosted) - {name},
    )


def checked_class_name(network: Network, name: str) -> str:
    name = name.strip()
    if not name or len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise GoodgameError(f"A class needs a name of 1 to {MAX_NAME_LENGTH} characters on one line.")
    if name in network.classes:
        raise GoodgameError(f"There already is a class named “{name}”.")
    return name
