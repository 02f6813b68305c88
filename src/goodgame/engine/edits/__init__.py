"""Surgery. Each edit takes a learner and gives a new one.

Weights that an edit does not name keep their exact values and their optimiser state. Layers count from 0, the input.
"""

from goodgame.engine.edits.classes import MAX_NAME_LENGTH, add_class, checked_class_name, remove_class
from goodgame.engine.edits.layers import insert_convolution, insert_layer, remove_layer, reshape, set_pooling
from goodgame.engine.edits.settings import configure, freeze, set_activation
from goodgame.engine.edits.units import grow, hidden_size, mute, reinitialise, remove, reorder_inputs, set_weight

__all__ = [
    "MAX_NAME_LENGTH",
    "add_class",
    "checked_class_name",
    "configure",
    "freeze",
    "grow",
    "hidden_size",
    "insert_convolution",
    "insert_layer",
    "mute",
    "reinitialise",
    "remove",
    "remove_class",
    "remove_layer",
    "reorder_inputs",
    "reshape",
    "set_activation",
    "set_pooling",
    "set_weight",
]
