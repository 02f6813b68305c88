"""Checking a caller's arguments against their annotations, so that a wrong type gets a message that names it."""

import inspect
import operator
import os
import reprlib
from annotationlib import Format
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import wraps
from numbers import Real
from types import NoneType, UnionType
from typing import Any, cast, get_args, get_origin

import numpy as np

from goodgame.engine.errors import GoodgameError

_KINDS: dict[Any, tuple[Any, str]] = {
    int: (int, "a whole number"),
    float: (Real, "a number"),
    bool: (int | np.bool_ | np.integer, "True or False"),
    str: (str, "text"),
    os.PathLike: (os.PathLike, "a path"),
    Mapping: (Mapping, "a dictionary"),
    Sequence: (Iterable, "a list"),
    Iterable: (Iterable, "a list"),
    NoneType: (NoneType, "None"),
}
"""For each annotation that is checked, the types that it accepts and its name in a message."""


def checked[Checked: Callable[..., Any]](target: Checked) -> Checked:
    """Decorates a function, or a class for its public methods. Samples and data are checked where they are read."""
    if isinstance(target, type):
        for name, method in list(vars(target).items()):
            if inspect.isfunction(method) and (name == "__init__" or not name.startswith("_")):
                setattr(target, name, checked(method))
        return cast(Checked, target)
    parameters = inspect.signature(target, annotation_format=Format.FORWARDREF).parameters.values()
    kinds = {each.name: _kinds_of(each.annotation) for each in parameters}
    places = [each.name for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
    rest = next((each.name for each in parameters if each.kind is each.VAR_POSITIONAL), "")

    @wraps(target)
    def call(*values: Any, **keywords: Any) -> Any:
        names = zip(places + [rest] * len(values), values, strict=False)
        return target(
            *[_accepted(name, value, kinds.get(name)) for name, value in names],
            **{name: _accepted(name, value, kinds.get(name)) for name, value in keywords.items()},
        )

    return cast(Checked, call)


def described(value: object) -> str:
    """A wrong value in a few words, for a message."""
    is_plain = type(value).__module__ == "builtins" or isinstance(value, np.generic)
    return reprlib.repr(value) if is_plain else f"an object of the type {type(value).__name__}"


def whole_pair(values: Any, what: str, form: str) -> tuple[int, int]:
    try:
        first, second = map(operator.index, values)
    except TypeError, ValueError:
        raise GoodgameError(f"Give {what} as {form}, in whole numbers.") from None
    return first, second


def _kinds_of(annotation: Any) -> list[Any] | None:
    """The alternatives in an annotation, or None if any of them cannot be checked here."""
    choices = get_args(annotation) if isinstance(annotation, UnionType) else [annotation]
    kinds = [get_origin(each) or each for each in choices]
    return kinds if all(kind in _KINDS for kind in kinds) else None


def _accepted(name: str, value: Any, kinds: list[Any] | None) -> Any:
    if kinds is None or any(isinstance(value, _KINDS[kind][0]) for kind in kinds):
        return value
    if int in kinds:
        if isinstance(value, float) and value.is_integer():  # such as 1e3
            return int(value)
        with suppress(TypeError):
            return operator.index(value)  # such as one of NumPy's integers
    wanted = " or ".join(dict.fromkeys(_KINDS[kind][1] for kind in kinds))
    raise GoodgameError(f"`{name}` must be {wanted}, not {described(value)}.")
