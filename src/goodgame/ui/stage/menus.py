"""What can be done to a layer or a class, for the stage's pop-up menus and the menu bar alike."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QApplication

from goodgame.engine.layers.activations import ACTIVATIONS, activation_named
from goodgame.files.numbers import typed_number
from goodgame.session.commands import lessons, playing, surgery
from goodgame.session.commands.playing import ClassTraining
from goodgame.ui import dialogs
from goodgame.ui.link import Link
from goodgame.ui.widgets.basics import Entries

WINDOWS = (3, 5, 7)
POOLINGS = {
    surgery.PoolingKind.NONE: "None",
    surgery.PoolingKind.MAX: "Keep the highest of each 2×2 (max)",
    surgery.PoolingKind.AVERAGE: "Keep the average of each 2×2",
}


def layer_entries(link: Link, layer: int) -> Entries:
    network = link.snapshot.network
    entries: dict[str, Callable[[], object] | Entries] = {}
    handle, size, last = surgery.layer_handle(network, layer), network.sizes[layer], len(network.sizes) - 1
    filtered = network.layout.convolutions
    if 0 < layer < last:
        unit = network.layout.weighted[layer - 1].unit_name
        for count in sorted({1, 8, size}):
            text = f"Add a {unit}" if count == 1 else f"Add {count:,} {unit}s"
            entries[text] = link.bound(surgery.grow_layer, handle, count)
        for count in sorted({count for count in (1, 4, size // 2) if 0 < count < size}):
            text = f"Remove the least useful {unit}" if count == 1 else f"Remove the {count:,} least useful"
            entries[text] = link.bound(surgery.remove_least_useful, handle, count)
    if link.snapshot.dataset.train.picture and layer <= filtered + 1:
        # The first dense layer offers them too, since that is where a beginner looks.
        after = surgery.layer_handle(network, min(layer, filtered))
        entries[f"Insert filters {'after' if layer <= filtered else 'before'} this layer"] = {
            f"{side}×{side} filters": link.bound(surgery.insert_convolution, after, None, side) for side in WINDOWS
        }
    if link.snapshot.dataset.train.picture and layer <= filtered:
        pooling = surgery.pooling_of(network, layer)
        entries[f"Pooling: {pooling}"] = {
            text: link.bound(surgery.set_pooling, handle, kind) for kind, text in POOLINGS.items()
        }
    if filtered <= layer < last:
        entries["Insert a layer after this one"] = link.bound(surgery.insert_layer, handle)
    if 0 < layer < last:
        entries["Remove this layer"] = link.bound(surgery.remove_layer, handle)
        now, activate = network.activations[layer - 1], link.bound(surgery.set_activation, handle)
        choices = {each.label: partial(activate, name) for name, each in ACTIVATIONS.items()}
        choices["Leaky ReLU with another slope…"] = partial(_ask_for_slope, activate)
        entries[f"Activation: {activation_named(now).label}"] = choices
    if layer > 0:
        text = "Unfreeze its weights" if layer - 1 in network.frozen else "Freeze its weights"
        entries[text] = link.bound(surgery.set_frozen, handle, layer - 1 not in network.frozen)
    return entries


def _ask_for_slope(activate: Callable[[str], None]) -> None:
    def choose(text: str) -> None:
        slope = typed_number(text)
        activate(f"leaky_relu:{text if math.isnan(slope) else slope}")  # the session says what is wrong with other text

    if window := QApplication.activeWindow():
        dialogs.ask_text(window, "Leaky ReLU", "The slope below zero:", "0.2", choose)


def class_entries(link: Link, name: str) -> Entries:
    train = partial(link.bound, playing.set_class_training, name)
    sample = link.shown.sample
    entries = {
        f"Teach the shown sample as {name}": link.bound(lessons.teach, sample, name),
        "Teach it until it is predicted": link.bound(lessons.teach, sample, name, lessons.UNTIL_RIGHT),
    }
    if link.snapshot.dataset.train.task.has_classes:
        entries |= {
            f"Add the shown sample to Mine as {name}": link.bound(lessons.add_to_mine, [sample], name),
            "Train on this class as usual": train(ClassTraining.USUAL),
            "Boost it in training": train(ClassTraining.BOOSTED),
            "Leave it out of training": train(ClassTraining.LEFT_OUT),
            "Train on it alone": train(ClassTraining.ALONE),
            "Remove this class": link.bound(surgery.remove_class, name),
        }
    return entries
