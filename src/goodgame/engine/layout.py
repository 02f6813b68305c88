"""Where each layer lives in a flat buffer, and shapes as people type them."""

import re
from dataclasses import dataclass
from itertools import accumulate, pairwise

from goodgame.engine.arrays import Floats
from goodgame.engine.errors import GoodgameError

MAX_LAYERS = 200
MAX_LAYER_SIZE = 100_000
MAX_PARAMETERS = 50_000_000


@dataclass(frozen=True)
class Layout:
    """Layer sizes, and the places in one buffer that follow from them.

    Weight layer `l` joins neuron layer `l` to `l + 1`. It is a row-major (inputs, outputs) matrix, followed by one
    row of biases if the network has them. So 2-3-1 with biases is 13 numbers: 6 weights, 3 biases, 3 weights, 1 bias.
    Weights, gradients and optimiser state all share this layout.
    """

    sizes: tuple[int, ...]
    has_biases: bool = False

    def __post_init__(self) -> None:
        if len(self.sizes) < 2:
            raise GoodgameError("A shape needs at least an input and an output size, such as 784-10.")
        if len(self.sizes) > MAX_LAYERS:
            raise GoodgameError(f"That is {len(self.sizes):,} layers; the limit is {MAX_LAYERS}.")
        if min(self.sizes) < 1:
            raise GoodgameError("Every layer needs at least one neuron.")
        if max(self.sizes) > MAX_LAYER_SIZE:
            raise GoodgameError(f"That is {max(self.sizes):,} neurons in a layer; the limit is {MAX_LAYER_SIZE:,}.")
        if self.count > MAX_PARAMETERS:
            raise GoodgameError(f"That is {self.count:,} parameters; the limit is {MAX_PARAMETERS:,}.")

    @classmethod
    def of(cls, shape: tuple[int, ...], has_biases: bool = False) -> "Layout":
        return cls(shape, has_biases)

    def __str__(self) -> str:
        return "-".join(map(str, self.sizes))

    @property
    def spans(self) -> list[slice]:
        """The stretch of the buffer that each weight layer takes, biases included."""
        lengths = [(inputs + self.has_biases) * outputs for inputs, outputs in pairwise(self.sizes)]
        return [slice(start, stop) for start, stop in pairwise(accumulate(lengths, initial=0))]

    @property
    def count(self) -> int:
        return int(self.spans[-1].stop)

    def blocks(self, buffer: Floats) -> list[Floats]:
        """Each layer's weights as a matrix, with its biases (if any) as one more row."""
        return [buffer[span].reshape(-1, outputs) for span, outputs in zip(self.spans, self.sizes[1:], strict=True)]

    def weights(self, buffer: Floats) -> list[Floats]:
        return [block[:inputs] for block, inputs in zip(self.blocks(buffer), self.sizes, strict=False)]

    def biases(self, buffer: Floats) -> list[Floats]:
        """Each layer's biases; an empty list for a network without them."""
        return [block[-1] for block in self.blocks(buffer)] if self.has_biases else []


def parse_shape(text: str) -> tuple[int, ...]:
    """Read layer sizes such as `784-16-16-10`, `784, 16, 10` or `784x16x10`."""
    parts = [part for part in re.split(r"[-–—−,;xX×*>→\s]+", text.strip().strip("[]()")) if part]
    if not parts or not all(re.fullmatch(r"[0-9]{1,18}", part) for part in parts):
        raise GoodgameError(f"“{text[:60]}” is not a shape. Write layer sizes like 784-16-16-10.")
    return Layout(tuple(map(int, parts))).sizes
