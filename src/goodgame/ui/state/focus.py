"""What the inspector and the Network menu are about: a neuron, a weight or a class, named so as to outlive edits."""

from dataclasses import dataclass

from goodgame.engine.errors import GoodgameError
from goodgame.engine.network import Network


@dataclass(frozen=True)
class NeuronFocus:
    neuron: int

    def place(self, network: Network) -> tuple[int, int]:
        """(layer, index)."""
        return network.locate(self.neuron)


@dataclass(frozen=True)
class ClassFocus:
    name: str

    def place(self, network: Network) -> tuple[int, int]:
        return len(network.sizes) - 1, network.class_index(self.name)


@dataclass(frozen=True)
class WeightFocus:
    source: NeuronFocus | int
    """A hidden neuron, or the index of an input."""
    target: NeuronFocus | ClassFocus

    def place(self, network: Network) -> tuple[int, int, int]:
        """(the target's layer, the source's index, the target's index)."""
        layer, target = self.target.place(network)
        source_layer, source = (0, self.source) if isinstance(self.source, int) else self.source.place(network)
        if source_layer != layer - 1 or source >= network.sizes[source_layer]:
            raise GoodgameError("That weight is no longer in the network.")
        return layer, source, target


Focus = NeuronFocus | ClassFocus | WeightFocus


def focus_at(network: Network, layer: int, index: int) -> NeuronFocus | ClassFocus:
    """The neuron or class at this place in a layer after the input."""
    is_output = layer == len(network.sizes) - 1
    return ClassFocus(network.classes[index]) if is_output else NeuronFocus(network.ids[layer - 1][index])


def weight_at(network: Network, layer: int, source: int, target: int) -> WeightFocus:
    start = source if layer == 1 else NeuronFocus(network.ids[layer - 2][source])
    return WeightFocus(start, focus_at(network, layer, target))


def exists(focus: Focus, network: Network) -> bool:
    try:
        focus.place(network)
    except GoodgameError:
        return False
    return True
