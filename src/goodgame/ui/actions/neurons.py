"""The keyboard's way to the neurons: move the inspector's focus, and act on the neuron that has it."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from goodgame.ui.state.focus import NeuronFocus, WeightFocus, focus_at

if TYPE_CHECKING:
    from goodgame.ui.window import Window


def has_neuron(window: "Window") -> bool:
    return isinstance(window.link.focus, NeuronFocus)


def send_for_neuron(command: Callable[..., object], window: "Window") -> None:
    if isinstance(focus := window.link.focus, NeuronFocus):
        window.link.send(command, focus.neuron)


def move_focus(layers: int, places: int, window: "Window") -> None:
    link, network = window.link, window.link.snapshot.network
    focus = link.focus.target if isinstance(link.focus, WeightFocus) else link.focus
    layer, index = 1, 0
    if focus:
        old, index = focus.place(network)
        layer = min(max(old + layers, 1), len(network.sizes) - 1)
        index = (index * network.sizes[layer] // network.sizes[old] + places) % network.sizes[layer]
    if (wanted := focus_at(network, layer, index)) != link.focus or not link.pinned:
        link.inspect(wanted, pin=True)
    window.stage.bring_into_view(layer, index)
