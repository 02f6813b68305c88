"""What a file says of its layers apart from their weights: their names, and at times some of their settings."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, pairwise, repeat

from goodgame.engine.layers.sliding import Sliding

# The sigmoid is not among these, since a module of that name is as often meant for the outputs.
_ACTIVATION_WORDS = {
    "relu": "(?<![a-z_])relu",
    "leaky_relu": "leaky|lrelu",
    "elu": "(?<![a-z])elu",
    "selu": "selu",
    "gelu": "gelu",
    "silu": "silu|swish",
    "tanh": "tanh",
}


@dataclass(frozen=True)
class Outline:
    names: Sequence[str] = ()
    """In the file's order, with those that have no weights. A name may be followed by a space and the layer's class."""
    sliding: Mapping[str, Sliding] = field(default_factory=dict)
    """The convolutions and poolings whose settings a whole saved model states."""
    activations: Sequence[str] = ()
    """Those of the modules that are known to be activations, in the file's order."""

    def mentions(self, pattern: str) -> bool:
        return any(re.search(pattern, name, re.IGNORECASE) for name in self.names)

    def place(self, key: str) -> int:
        """The place in `names` of the layer to which this array belongs."""
        return self._places.get(owner_of(key), len(self.names))

    def likely_activations(self, have_room: Sequence[bool]) -> tuple[str, ...]:
        """One for each hidden layer. A layer that leaves no room for one before the next layer has none.

        A model defines either one module that all its layers share, or one for each layer in turn.
        """
        known = self.activations or self._named_activations
        names = chain(known, repeat(known[0] if len(set(known)) == 1 else "relu"))
        return tuple(next(names) if has_room else "linear" for has_room in have_room)

    @cached_property
    def _named_activations(self) -> list[str]:
        found = [activation for activation, word in _ACTIVATION_WORDS.items() if self.mentions(word)]
        return found if len(found) == 1 else []

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}


def owner_of(key: str) -> str:
    """The layer in a name such as `conv1.weight` or `dense/kernel`."""
    return re.sub(r"[./][^./]*\Z", "", key)


def sequential_place(name: str) -> tuple[str, int] | None:
    """The container and the index in a name from PyTorch's `nn.Sequential`: `net.3.weight` gives `net.` and 3."""
    match = re.fullmatch(r"(|.*\.)([0-9]{1,9})\.[a-z_]+", name)
    return (match[1], int(match[2])) if match else None


def modules_between(names: Sequence[str]) -> list[int | None]:
    """How many modules stand between each of these arrays and the next, where an `nn.Sequential` tells."""
    places = pairwise(map(sequential_place, names))
    gaps = [b[1] - a[1] - 1 if a and b and a[0] == b[0] and a[1] < b[1] else None for a, b in places]
    # If no index is left out anywhere, the layers are in a plain list, and everything else is in the code.
    return gaps if any(gaps) else [None] * len(gaps)
