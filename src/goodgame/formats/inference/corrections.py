"""What users say of a network whose file does not state it. Their word replaces what goodgame would infer."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from enum import StrEnum
from functools import cached_property

from goodgame.engine.errors import GoodgameError
from goodgame.engine.layers.activations import spelt_activation
from goodgame.engine.layers.resizing import Resizing
from goodgame.engine.layout import Shape
from goodgame.engine.network import Network
from goodgame.engine.shapes import parse_shape
from goodgame.formats.inference.records import Topic

KEYS = {
    Topic.PICTURE: "picture",
    Topic.LAYERS: "layers",
    Topic.ACTIVATIONS: "activations",
    Topic.BATCH_NORM: "batch_norm",
    Topic.FLATTENING: "flattening",
    Topic.SCALING: "scaling",
}
"""The topics that can be corrected, each with its name in the flag and the API."""
UNCHANGED = "unchanged"
FLATTENINGS = ("channels-first", "channels-last")
_PICTURE = re.compile(r"(resized|padded):([0-9]{1,4})(?:[x×]([0-9]{1,4}))?")


class Side(StrEnum):
    """Where batch normalisation stands in its layer."""

    BEFORE = "before"
    """Before the activation."""
    AFTER = "after"
    POOLED = "after-pooling"


@dataclass(frozen=True)
class Corrections:
    """Each is None where the user leaves the choice to goodgame."""

    picture: str | None = None
    layers: Shape | None = None
    activations: tuple[str, ...] | None = None
    batch_norm: tuple[Side, ...] | None = None
    flattening: str | None = None
    scaling: str | None = None

    @classmethod
    def of(cls, texts: Mapping[str, str] | None) -> Corrections:
        """From what users type, such as `{"activations": "tanh", "scaling": "-1..1"}`."""
        given = {key.replace("-", "_"): str(text).strip().lower() for key, text in (texts or {}).items()}
        if unknown := given.keys() - KEYS.values():
            raise GoodgameError(f"“{min(unknown)}” cannot be assumed. Choose from {', '.join(KEYS.values())}.")
        picture, layers, activations, sides, flattening, scaling = (given.get(each.name) for each in fields(cls))
        if picture not in (None, UNCHANGED) and not _PICTURE.fullmatch(str(picture)):
            raise GoodgameError(f"The picture must be like resized:32, padded:32 or {UNCHANGED}, not “{picture}”.")
        if flattening not in (None, *FLATTENINGS):
            raise GoodgameError(f"The flattening must be {' or '.join(FLATTENINGS)}, not “{flattening}”.")
        if sides is not None and not set(_parts(sides)) <= set(Side):
            raise GoodgameError(f"Batch normalisation must be one of {', '.join(Side)}, not “{sides}”.")
        return cls(
            picture,
            None if layers is None else parse_shape(layers),
            None if activations is None else tuple(map(spelt_activation, _parts(activations))),
            None if sides is None else tuple(map(Side, _parts(sides))),
            flattening,
            scaling,
        )

    @cached_property
    def topics(self) -> frozenset[Topic]:
        return frozenset(topic for topic, key in KEYS.items() if getattr(self, key) is not None)

    @property
    def channels_last(self) -> bool | None:
        return None if self.flattening is None else self.flattening == FLATTENINGS[1]

    def resizing(self, picture: tuple[int, int]) -> Resizing | None:
        if not (found := _PICTURE.fullmatch(self.picture or "")):
            return None
        size = int(found[2]), int(found[3] or found[2])
        return None if size == picture else Resizing(size, padded=found[1] == "padded")

    def activations_of(self, network: Network) -> tuple[str, ...]:
        """One for each hidden layer: the user's, or else the network's own."""
        return network.layout.with_activations(self.activations or network.activations).activations

    def sides_of(self, count: int) -> tuple[Side, ...]:
        """One for each of so many batch normalisations, or none."""
        sides = self.batch_norm or ()
        if len(sides) not in (0, 1, count) and count:
            raise GoodgameError(f"The file has {count} batch normalisations. Give one place for all, or one for each.")
        return sides * count if len(sides) == 1 else sides[:count]


def _parts(text: str) -> list[str]:
    return [part.strip() for part in text.split(",")]
