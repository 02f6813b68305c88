"""Building a network from the steps that a Keras or ONNX file states, one after another.

What comes between two layers is folded into the nearest weights wherever that is exact, and is otherwise kept as a
layer of its own.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from goodgame.engine.errors import GoodgameError
from goodgame.engine.layers.activations import activation_named
from goodgame.engine.layers.convolution import Convolution
from goodgame.engine.layers.dense import Dense
from goodgame.engine.layers.layer import Layer, WeightedLayer
from goodgame.engine.layers.pooling import AveragePooling, MaxPooling, Pooling
from goodgame.engine.layers.rescaling import Rescaling
from goodgame.engine.layers.resizing import Resizing
from goodgame.engine.layers.sliding import Sliding
from goodgame.engine.layers.unit_length import UnitLength
from goodgame.engine.layout import MAX_PARAMETERS, Layout
from goodgame.engine.network import Network
from goodgame.engine.tasks import CLASSES, NUMBERS, SWITCHES
from goodgame.formats.inference.records import Topic
from goodgame.formats.partial import Arrangement, PartialNetwork, finite_floats
from goodgame.formats.pending import PADDED, Array, Margins, PendingSteps

Padding = Margins | Literal["same"]

NO_MARGINS = ((0, 0), (0, 0))


class ChainBuilder(PendingSteps):
    """Convolution and pooling take the sample as (1, maps, height, width)."""

    def __init__(self, name: str, shape: Sequence[int]) -> None:
        super().__init__(name, shape)
        self.notes: list[str] = []
        self._incoming = self._outgoing
        self._layers: list[Layer] = []
        self._weights: list[Array] = []
        self._biases: list[Array] = []
        self._has_biases = self._has_softmax = False

    @property
    def last_activation(self) -> str | None:
        return next((each.activation for each in reversed(self._layers) if isinstance(each, WeightedLayer)), None)

    def keep_scaling(self) -> None:
        """Make the collected scale and shift a layer of their own."""
        scale, shift = (tuple(finite_floats(self.name, each).tolist()) for each in self._required_by_unit())
        self._add(Rescaling(scale, shift))
        self._forget_scaling()

    def resize(self, size: Sequence[int], padded: bool = False, averages: bool = True) -> None:
        """`averages` says that shrinking takes in every pixel, as the engine's does, and not only the nearest."""
        if self._weights or np.any(self.as_maps()) or not (averages or np.greater_equal(size, self.shape[2:]).all()):
            raise self.refusal("resizing between layers, or shrinking without antialiasing")
        self._add_input_step(Resizing((size[0], size[1]), padded))

    def scale_to_unit_length(self, axis: int) -> None:
        shape = self.shape
        if self._weights or math.prod(shape[:axis]) > 1 or not self._is_in_order():
            raise self.refusal("scaling to unit length between layers, or along rows")
        self._add_input_step(UnitLength(shape[axis]))
        self.reshape(*shape)

    def multiply(self, weights: Array, biases: Array | None = None) -> None:
        """A dense layer with (inputs, neurons) weights, on all the values or else along the last axis."""
        if weights.ndim == 2 and len(self.shape) in (2, 3, 4) and self.shape[-1] == len(weights) < self._source.size:
            self._multiply_at_each_spot(weights, biases)
            return
        if weights.ndim != 2 or len(weights) != self._source.size:
            raise self.refusal("a matrix product over only a part of its input")
        self._fold_back()
        source, scale, shift = (each.ravel() for each in self._pending())
        layer = self._add(Dense(weights.shape[1], "linear"))
        folded, is_real = np.zeros((math.prod(layer.incoming), weights.shape[1]), np.float32), source != PADDED
        folded[source[is_real]] = (weights * scale[:, None].astype(np.float32))[is_real]
        self._set_weights(folded, shift @ weights, biases)

    def convolve(
        self,
        kernel: Array,
        biases: Array | None = None,
        strides: Sequence[int] = (1, 1),
        padding: Padding = NO_MARGINS,
        dilations: Sequence[int] = (1, 1),
    ) -> None:
        """The kernel is (filters, maps, height, width). If it has fewer maps than arrive, its filters form groups."""
        if kernel.ndim != 4 or len(self.shape) != 4:
            raise self.refusal("a convolution that is not two-dimensional")
        height, width = ((size - 1) * step + 1 for size, step in zip(kernel.shape[2:], dilations, strict=True))
        filters, maps = len(kernel), self.shape[1]
        if maps % kernel.shape[1] or filters % (groups := maps // kernel.shape[1]):
            raise ValueError("a convolution does not match the maps before it")
        layer = Convolution(filters, "linear", window=(height, width), stride=self._stride(strides))
        self.pad(self.margins(layer, padding))
        margins = self.as_maps()
        self._fold_back()
        if not self._is_alike_in_each_map():  # the shift leaves out the padding, so no bias can stand in for it
            self.keep_scaling()
        if not self._is_alike_in_each_map():
            raise self.refusal("padding that is not zero")
        scale, shift = self._required_by_unit()
        top = left = 0
        if (fitted := self._fitted(layer, margins, padding)) is None:
            # The widest margin goes on every side, and the window grows by zeros where that is too much.
            widest = int(np.max(margins))
            (top, bottom), (left, right) = (widest - np.array(margins)).tolist()
            fitted = replace(layer, window=(top + height + bottom, left + width + right), padding=widest)
        self._add(fitted)
        full = np.zeros((filters, maps, *fitted.window), np.float32)
        spots = full[:, :, top : top + height : dilations[0], left : left + width : dilations[1]]
        for group, (own, part) in enumerate(zip(np.split(spots, groups), np.split(kernel, groups), strict=True)):
            np.split(own, groups, axis=1)[group][...] = part
        if full.shape != kernel.shape:
            self.notes.append("Grouped, dilated or unevenly padded filters are filled up with weights of 0.")
        self._set_weights((full * scale[:, None, None]).reshape(filters, -1).T, full.sum(axis=(2, 3)) @ shift, biases)

    def pool(
        self, kind: type[Pooling], window: Sequence[int], strides: Sequence[int], padding: Padding = NO_MARGINS
    ) -> None:
        """`padding` takes no part in the result. Zeros that `pad` has added do."""
        if len(window) != 2 or len(self.shape) != 4:
            raise self.refusal("pooling that is not two-dimensional")
        layer = kind(window=(window[0], window[1]), stride=self._stride(strides))
        own, zeros = self.margins(layer, padding), self.as_maps()
        self._fold_back()
        if np.any(zeros) and kind is AveragePooling and not np.any(own) and math.prod(window) <= self._source.size:
            self.convolve(np.full((self.shape[1], 1, *window), 1 / math.prod(window)), None, strides)
            self.notes.append("Average pooling that counts its padding has become a layer of filters.")
            return
        zeros_never_win = self.last_activation in ("relu", "sigmoid") and not isinstance(self._layers[-1], Rescaling)
        if np.any(zeros) and not (kind is MaxPooling and zeros_never_win and not self._is_scaled()):
            raise self.refusal("pooling over added zeros")
        if (fitted := self._fitted(layer, np.add(own, zeros).tolist(), padding)) is None:
            raise self.refusal("pooling with uneven padding")
        if not self._is_alike_in_each_map() or (kind is MaxPooling and np.any(self._scale < 0)):
            self.keep_scaling()
        scale, shift = self._required_by_unit()  # these give the same result after the pooling as before it
        self._restart(self._add(fitted).outgoing)
        self.scale_and_shift(scale[:, None, None], shift[:, None, None])

    def pool_whole_maps(self, kind: type[Pooling]) -> None:
        self.pool(kind, self.shape[2:], self.shape[2:3])

    def activate(self, activation: str) -> None:
        if activation == "linear":
            return
        if not self._weights:
            raise self.refusal("an activation before its first layer")
        if activation == "softmax":
            self._end_in_softmax()
        elif not activation == self.last_activation == "relu" or self._is_scaled() or self._is_rescaled():
            if (self._source == PADDED).any():
                raise self.refusal("padding just before an activation")
            if not (self._fold_back() and self._may_come_before_pooling(activation)):
                self._add_unchanging_layer()
            place = self._last_place()
            self._layers[place] = replace(self._layers[place], activation=activation)  # type: ignore[call-arg]

    def finish(self, ends_in_numbers: bool = False) -> PartialNetwork:
        """`ends_in_numbers` says that plain sums at the end are the answers themselves, and not scores of classes."""
        if not self._weights:
            raise GoodgameError(f"{self.name} holds no dense layer and no convolution.")
        if not self._ends_in(("softmax", "sigmoid", "linear")):
            self._add_unchanging_dense_layer()
        layout = Layout(self._incoming, tuple(self._layers))
        is_open, is_lone = layout.output == "linear" and not ends_in_numbers, layout.sizes[-1] == 1
        if is_open and not is_lone:
            layout = layout.with_activations(layout.activations, "softmax")
        weights, biases = ([finite_floats(self.name, each) for each in part] for part in (self._weights, self._biases))
        network = Network.from_weights(layout, weights, biases if self._has_biases or any(map(np.any, biases)) else ())
        network = replace(network, task=NUMBERS if layout.output == "linear" else SWITCHES if is_lone else CLASSES)
        unstated = frozenset({Topic.SCALING, Topic.CLASSES, *[Topic.OUTPUT] * is_open})
        return PartialNetwork([Arrangement(network)], unstated, tuple(dict.fromkeys(self.notes)))

    def _multiply_at_each_spot(self, weights: Array, biases: Array | None) -> None:
        """This is a convolution whose window is one spot, or one row of the input."""
        spots = self.shape[:-1]
        if len(spots) < 3 and not self._layers:
            self.reshape(1, 1, -1, len(weights))
            self.convolve(weights.T[:, None, None, :], biases)
        else:
            self.reshape(1, -1, (self._outgoing if self._layers else spots)[-1], len(weights))
            self.transpose(0, 3, 1, 2)
            self.convolve(weights.T[:, :, None, None], biases)
        self.transpose(0, 2, 3, 1)
        self.reshape(*spots, -1)

    def _add_input_step(self, layer: Layer) -> None:
        if self._is_scaled():
            self.keep_scaling()
        self._restart(self._add(layer).outgoing)

    def _end_in_softmax(self) -> None:
        if max(self.shape) != self._source.size:
            raise self.refusal("a softmax over only a part of a layer")
        if self._ends_in(("softmax", "sigmoid")):
            self.notes.append("A further softmax after the last activation changes no answer, and is left out.")
        else:
            if not self._ends_in(("linear",)):
                self._add_unchanging_dense_layer()
            self._layers[-1] = replace(self._layers[-1], activation="softmax")  # type: ignore[call-arg]
        self._has_softmax = True

    def _ends_in(self, activations: Sequence[str]) -> bool:
        """Whether the values are just those of a dense layer with one of these activations."""
        self._fold_back()
        is_dense = isinstance(self._layers[-1], Dense)
        return is_dense and self._is_in_order() and self.last_activation in activations and not self._is_scaled()

    def _may_come_before_pooling(self, activation: str) -> bool:
        """The highest value of a window stays the highest under an activation that never falls."""
        never_falls = (np.diff(activation_named(activation).apply(np.arange(-3, 3, dtype=np.float32))) >= 0).all()
        return all(never_falls and isinstance(each, MaxPooling) for each in self._layers[self._last_place() + 1 :])

    def _add_unchanging_layer(self) -> None:
        """It carries an activation for which the last layer has no room."""
        if len(outgoing := self._outgoing) == 1 or (by_unit := self._by_unit()) is None:
            self._add_unchanging_dense_layer()
            return
        self._add(Convolution(outgoing[0], "linear", window=(1, 1)))
        self._weights.append(np.diag(by_unit[0]))
        self._biases.append(by_unit[1])
        self._forget_scaling()

    def _add_unchanging_dense_layer(self) -> None:
        if self._source.size**2 > MAX_PARAMETERS:
            raise self.refusal(f"{self._source.size:,} values as its outputs, or for a second activation in a row")
        shape = self.shape
        self.multiply(np.eye(self._source.size, dtype=np.float32))
        self.reshape(*shape)

    def _fold_back(self) -> bool:
        """Make the scale and shift part of the last weights, if no activation or other obstacle lies between."""
        if self.last_activation != "linear" or self._is_rescaled() or (by_unit := self._by_unit()) is None:
            return False
        scale, shift = by_unit
        is_max_pooled = any(isinstance(each, MaxPooling) for each in self._layers[self._last_place() :])
        if (is_max_pooled and (scale < 0).any()) or self._shift_of_padding().any():
            return False
        self._weights[-1] = self._weights[-1] * scale.astype(np.float32)
        self._biases[-1] = self._biases[-1] * scale + shift
        self._forget_scaling()
        return True

    def as_maps(self) -> Margins:
        """Make sure that the values are the last layer's maps, and return the padding around them."""
        rows, columns = (np.flatnonzero((self._source != PADDED).any(axis=(0, 1, axis))) for axis in (3, 2))
        inner = self._source[:, :, rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        order = np.arange(inner.size).reshape(inner.shape)
        if not self._layers:
            self._incoming = self._outgoing = inner.shape[1:]
            if np.array_equal(inner.transpose(0, 2, 3, 1).ravel(), order.ravel()):
                self._source = self._source.copy()  # the engine takes the colours of a picture one after another
                self._source[self._source != PADDED], inner = order.ravel(), order
        if len(self._outgoing) == 1:
            raise self.refusal("convolution or pooling after a dense layer, or after other work on a flat row")
        if inner.shape != (1, *self._outgoing) or not np.array_equal(inner, order):
            raise self.refusal("maps that are turned or reshaped on their way")
        sides = zip((rows, columns), self.shape[2:], strict=True)
        return [(int(real[0]), int(size - 1 - real[-1])) for real, size in sides]

    def _stride(self, strides: Sequence[int]) -> int:
        if len(set(strides)) != 1:
            raise self.refusal("different strides across and down")
        if strides[0] < 1:
            raise ValueError("a stride is below 1")
        return strides[0]

    def margins(self, layer: Sliding, padding: Padding) -> Margins:
        return replace(layer, incoming=self.shape[1:], padding="same").margins if padding == "same" else padding

    def _fitted[Kind: Sliding](self, layer: Kind, margins: Margins, stated: Padding) -> Kind | None:
        """The layer with a padding of the engine's that puts its windows where these margins do."""
        layer = replace(layer, incoming=self._outgoing)
        sides = zip(layer.incoming[1:], margins, layer.window, strict=True)
        size = tuple((length + sum(margin) - window) // layer.stride + 1 for length, margin, window in sides)
        options = [replace(layer, padding=margins[0][0]), replace(layer, padding="same")]
        for each in reversed(options) if stated == "same" else options:
            if each.map_size == size and [before for before, _ in each.margins] == [before for before, _ in margins]:
                return each
        return None

    def _is_rescaled(self) -> bool:
        return any(isinstance(each, Rescaling) for each in self._layers[self._last_place() :])

    def _last_place(self) -> int:
        return max(place for place, each in enumerate(self._layers) if isinstance(each, WeightedLayer))

    def _add(self, layer: Layer) -> Layer:
        """The layout checks it against the limits, before anything of its size is made."""
        if self._has_softmax:
            raise self.refusal("a softmax between layers, or arithmetic after it")
        self._layers = list(Layout(self._incoming, (*self._layers, layer, Dense(1, "linear"))).layers[:-1])
        return self._layers[-1]

    def _set_weights(self, weights: Array, folded_shift: Array, biases: Array | None) -> None:
        self._weights.append(weights)
        self._biases.append(folded_shift + np.broadcast_to(0 if biases is None else biases.ravel(), len(folded_shift)))
        self._has_biases |= biases is not None
        self._restart(self._layers[-1].outgoing)
