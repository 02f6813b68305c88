"""What the inspector is about: a neuron, a weight or a class. Each is named in a way that stays valid after edits."""

from dataclasses import dataclass
from typing import NamedTuple

from goodgame.engine.analysis.maps import MapSpot, map_sizes, strongest_spot
from goodgame.engine.arrays import Floats
from goodgame.engine.errors import GoodgameError
from goodgame.engine.network import Network
from goodgame.engine.passes import Passes
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.state.connection import Connection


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
    """A hidden neuron or filter. In the first layer, it is the weight's row."""
    target: NeuronFocus | ClassFocus
    spot: int = 0
    """Which of the weights that lead from a filter to the target."""

    def place(self, network: Network) -> tuple[int, int, int]:
        """(the target's layer, the weight's row, the target's index)."""
        layer, target = self.target.place(network)
        source_layer, source = (0, self.source) if isinstance(self.source, int) else self.source.place(network)
        spots = _rows_a_source(network, layer)
        row = source * spots + self.spot
        if source_layer != layer - 1 or self.spot >= spots or row >= network.layout.weighted[layer - 1].fan_in:
            raise GoodgameError("That weight is no longer in the network.")
        return layer, row, target


Focus = NeuronFocus | ClassFocus | WeightFocus


class Location(NamedTuple):
    """Where a focus is in one network."""

    layer: int
    unit: int
    row: int | None = None
    """For a weight, which of that unit's weights it is."""


def place_of(focus: Focus, network: Network) -> Location:
    if isinstance(focus, WeightFocus):
        layer, row, unit = focus.place(network)
        return Location(layer, unit, row)
    return Location(*focus.place(network))


def focus_at(network: Network, layer: int, index: int) -> NeuronFocus | ClassFocus:
    """The neuron or class at this place in a layer after the input."""
    is_output = layer == len(network.sizes) - 1
    return ClassFocus(network.classes[index]) if is_output else NeuronFocus(network.ids[layer - 1][index])


def weight_at(network: Network, layer: int, row: int, target: int) -> WeightFocus:
    source, spot = divmod(row, _rows_a_source(network, layer))
    start = source if layer == 1 else NeuronFocus(network.ids[layer - 2][source])
    return WeightFocus(start, focus_at(network, layer, target), spot)


def _rows_a_source(network: Network, layer: int) -> int:
    return 1 if layer == 1 else network.layout.weighted[layer - 1].fan_in // network.sizes[layer - 1]


def exists(focus: Focus, network: Network) -> bool:
    try:
        focus.place(network)
    except GoodgameError:
        return False
    return True


class FocusState:
    """What has the focus. It follows the pointer unless it is pinned."""

    def __init__(self, link: Connection) -> None:
        self._link = link
        self.focus: Focus | None = None
        self.spot: MapSpot | None = None
        """The spot that was pointed at, in the maps of the filter that has the focus."""
        self.pinned = False
        self.hovering = False
        """Whether the pointer rests on what has the focus."""
        self.overlay: Floats | None = None
        """A signed number for each input, which the stage paints over the input grid."""

    def pin(self, focus: Focus | None, spot: MapSpot | None = None) -> None:
        """Pinning what is already pinned lets it go."""
        spot = spot or (self.spot if focus == self.focus else None)
        self.pinned = focus is not None and not (self.pinned and (focus, spot) == (self.focus, self.spot))
        self.focus, self.spot = focus, spot
        self._link.changed.emit({Local.FOCUS})

    def hover(self, focus: Focus | None, spot: MapSpot | None = None) -> None:
        """The pointer has come to rest on this, or on nothing. A neuron stays in focus, for its buttons."""
        before = (self.focus, self.spot, self.hovering)
        if not self.pinned and (focus or not isinstance(self.focus, NeuronFocus)):
            self.focus, self.spot = focus, spot
        self.hovering = focus is not None and focus == self.focus
        if before != (self.focus, self.spot, self.hovering):
            self._link.changed.emit({Local.FOCUS})

    def let_go(self) -> None:
        """Drop the focus, unless it is pinned."""
        if self.focus and not self.pinned:
            self.pin(None)

    def move_spot(self, spot: MapSpot | None) -> None:
        if spot != self.spot:
            self.spot = spot
            self._link.changed.emit({Local.FOCUS})

    def spot_in(self, passes: Passes) -> MapSpot | None:
        """If a filter has the focus: the spot that was pointed at, or else the one where it fires most."""
        if not isinstance(self.focus, NeuronFocus):
            return None
        layer, index = self.focus.place(passes.network)
        if not (sizes := map_sizes(passes.network.layout, layer)):
            return None
        rows, columns = sizes.get(self.spot.depth, (0, 0)) if self.spot else (0, 0)
        if self.spot and self.spot.row < rows and self.spot.column < columns:
            return self.spot
        return strongest_spot(passes, layer, index)

    def set_overlay(self, overlay: Floats | None) -> None:
        if overlay is not self.overlay:
            self.overlay = overlay
            self._link.changed.emit({Local.OVERLAY})

    def follow(self, changes: Changes) -> Changes:
        """Let go of what a new snapshot no longer has. Returns what that changed."""
        if Field.DATASET in changes:
            self.overlay = None
        if Field.NETWORK in changes and self.focus and not exists(self.focus, self._link.snapshot.network):
            self.focus, self.pinned = None, False
            return {Local.FOCUS}
        return set()
