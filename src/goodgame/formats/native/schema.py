"""The building blocks of a schema, which says how values are stored as JSON and tensors, and checks them on reading.

A schema names every stored key itself. So a class in memory can change without changing any file: if the attribute
`held_out` becomes `is_test`, its line in the schema becomes `held_out=FLAG.at("is_test")`.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goodgame.engine.arrays import read_only

Tensors = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Place:
    """Where a value is in a file. A tensor is named after its place, as in `goodgame.curves.train`."""

    tensors: Tensors = field(default_factory=dict)
    name: str = "goodgame"

    def __truediv__(self, key: str | int) -> Place:
        return Place(self.tensors, f"{self.name}.{key}")


@dataclass(frozen=True)
class Codec:
    """How one kind of value is stored."""

    write: Callable[[Any, Place], Any]
    """Returns the value as JSON, and adds any arrays to the place's tensors."""
    read: Callable[[Any, Place], Any]
    attribute: str = ""

    def at(self, attribute: str) -> Codec:
        """For a key of a record whose attribute in memory has another name."""
        return replace(self, attribute=attribute)


def _expect(holds: bool, place: Place, what: str) -> None:
    if not holds:
        raise ValueError(f"its {place.name.removeprefix('goodgame.')} should be {what}")


def plain(kind: type, what: str, is_valid: Callable[[Any], bool] = lambda _: True) -> Codec:
    """A value that JSON holds as it is."""

    def read(stored: Any, place: Place) -> Any:
        is_of_kind = type(stored) is kind or (kind, type(stored)) == (float, int)
        _expect(is_of_kind and is_valid(stored), place, what)
        return kind(stored)

    return Codec(lambda value, _: kind(value), read)


TEXT = plain(str, "text")
FLAG = plain(bool, "true or false")
COUNT = plain(int, "a whole number from 0 up", lambda count: 0 <= count < 2**62)
NUMBER = plain(float, "a number", math.isfinite)
OBJECT = plain(dict, "a JSON object")


def choice(values: Mapping[str, Any]) -> Codec:
    """One of a few values, such as the members of an enum, each stored under the name that is given here."""
    names = {value: name for name, value in values.items()}
    name = plain(str, f"one of {', '.join(values)}", values.__contains__)
    return Codec(lambda value, _: names[value], lambda stored, place: values[name.read(stored, place)])


def tensor(dimensions: int, *types: str) -> Codec:
    """An array of one of these types, or converted to the first. JSON holds only its shape."""

    def write(array: NDArray[Any], place: Place) -> Any:
        place.tensors[place.name] = array if array.dtype.name in types else array.astype(types[0])
        return array.shape

    def read(_: Any, place: Place) -> NDArray[Any]:
        array = place.tensors[place.name]
        _expect(array.ndim == dimensions and array.dtype.name in types, place, f"{dimensions}-dimensional {types[0]}")
        _expect(array.dtype.kind != "f" or bool(np.isfinite(array).all()), place, "finite numbers")
        return read_only(array)

    return Codec(write, read)


def optional(codec: Codec) -> Codec:
    return Codec(
        lambda value, place: None if value is None else codec.write(value, place),
        lambda stored, place: None if stored is None else codec.read(stored, place),
    )


def sequence(codec: Codec, length: int | None = None) -> Codec:
    """A tuple, stored as a list."""

    def read(stored: Any, place: Place) -> tuple[Any, ...]:
        _expect(isinstance(stored, list) and length in (None, len(stored)), place, f"a list of {length or 'values'}")
        return tuple(codec.read(each, place / index) for index, each in enumerate(stored))

    return Codec(lambda values, place: [codec.write(each, place / index) for index, each in enumerate(values)], read)


def mapping(codec: Codec) -> Codec:
    """A dict whose keys are text."""
    return Codec(
        lambda values, place: {key: codec.write(each, place / key) for key, each in values.items()},
        lambda stored, place: {key: codec.read(each, place / key) for key, each in OBJECT.read(stored, place).items()},
    )


def converted(codec: Codec, to_stored: Callable[[Any], Any], from_stored: Callable[[Any], Any]) -> Codec:
    """A value that is stored in another form than it has in memory."""
    return Codec(
        lambda value, place: codec.write(to_stored(value), place),
        lambda stored, place: from_stored(codec.read(stored, place)),
    )


def record(build: Callable[..., Any], /, **keys: Codec) -> Codec:
    """An object, stored as these keys. Reading ignores other keys, and leaves missing ones to `build`'s defaults."""
    fields = [(key, codec.attribute or key, codec) for key, codec in keys.items()]

    def write(value: Any, place: Place) -> dict[str, Any]:
        return {key: codec.write(attrgetter(name)(value), place / key) for key, name, codec in fields}

    def read(stored: Any, place: Place) -> Any:
        _expect(isinstance(stored, dict), place, "a JSON object")
        return build(**{name: codec.read(stored[key], place / key) for key, name, codec in fields if key in stored})

    return Codec(write, read)


def one_of(**kinds: tuple[type, Codec]) -> Codec:
    """A record of one of several classes. Its key `kind` holds the name that is given here."""
    name = plain(str, f"one of {', '.join(kinds)}", kinds.__contains__)

    def write(value: Any, place: Place) -> dict[str, Any]:
        ((kind, codec),) = [(kind, codec) for kind, (held, codec) in kinds.items() if type(value) is held]
        return {"kind": kind, **codec.write(value, place)}

    return Codec(write, lambda stored, place: kinds[name.read(stored["kind"], place / "kind")][1].read(stored, place))
