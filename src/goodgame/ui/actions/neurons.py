"""The keyboard's way to the neurons: move the inspector's focus, and act on the neuron that has it."""

from collections.abc import Callable

from goodgame.ui.panel_window import PanelWindow
from goodgame.ui.state.focus import NeuronFocus, WeightFocus, focus_at


def has_neuron(window: PanelWindow) -> bool:
    return isinstance(window.link.inspection.focus, NeuronFocus)


def send_for_neuron(command: Callable[..., object], window: PanelWindow) -> None:
    if isinstance(focus := window.link.inspection.focus, NeuronFocus):
        window.link.send(command, focus.neuron)


def move_focus(layers: int, places: int, window: PanelWindow) -> None:
    link, network = window.link, window.link.snapshot.network
    focus = link.inspection.focus.target if isinstance(link.inspection.focus, WeightFocus) else link.inspection.focus
    layer, index = 1, 0
    if focus:
        old, index = focus.place(network)
        layer = min(max(old + layers, 1), len(network.sizes) - 1)
        index = (index * network.sizes[layer] // network.sizes[old] + places) % network.sizes[layer]
    if (wanted := focus_at(network, layer, index)) != link.inspection.focus or not link.inspection.pinned:
        link.inspection.pin(wanted)
    window.stage.bring_into_view(layer, index)
