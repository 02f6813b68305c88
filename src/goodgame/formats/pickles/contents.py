"""Finding the network among all that a checkpoint holds."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from goodgame.files.npz import MAX_ARRAYS, Arrays
from goodgame.formats.arrays.parameters import CLASS_NAMES
from goodgame.formats.pickles.inert import MAX_INSTRUCTIONS, Instance
from goodgame.formats.pickles.tensors import Tensors

MAX_DEPTH, MAX_KEY_LENGTH, MAX_CLASS_NAMES = 24, 200, 10_000
_MODULE_PARTS = ("_parameters", "_buffers", "_modules")
_SKIPPED = re.compile(r"\A_(?!orig_mod)|optim|schedul|callbacks|\Aloops\Z|\A(criterion|loss_?fn)\Z", re.I)


@dataclass(frozen=True)
class Module:
    """A part of a whole saved model."""

    name: str
    kind: str
    """Its class. It starts with a full stop unless the class is one of PyTorch's own."""
    attributes: dict[Any, Any]


@dataclass
class Contents:
    """The arrays of one state dictionary or whole model, or else those that lie outside all of them."""

    arrays: Arrays = field(default_factory=dict)
    layer_names: list[str] = field(default_factory=list)
    """Of every module in the order of its definition, if the file lists them."""
    modules: list[Module] = field(default_factory=list)


class Survey:
    """A walk through a file's records. It names each array by the way to it, as a state dictionary does."""

    def __init__(self, value: Any, tensors: Tensors) -> None:
        self.loose, self.models = Contents(), dict[str, Contents]()
        self._tensors, self._steps, self._found, self._ancestors = tensors, 0, 0, list[int]()
        self._visit(value, "", self.loose)

    def _visit(self, value: Any, name: str, contents: Contents) -> None:
        if isinstance(value, Instance) and (array := self._tensors.array(value)) is not None:
            contents.arrays[name] = array
            self._count()
        elif isinstance(value, list | tuple) and _are_class_names(name, value):
            self.loose.arrays[name.rpartition(".")[2]] = np.array(value, object)
        elif id(value) not in self._ancestors and len(self._ancestors) < MAX_DEPTH:
            self._ancestors.append(id(value))
            self._enter(value, name, contents)
            self._ancestors.pop()

    def _enter(self, value: Any, name: str, contents: Contents) -> None:
        children, attributes = self._children(value), _attributes(value)
        is_module = "_modules" in attributes
        if contents is self.loose and (is_module or any(key.endswith(".weight") for key in children)):
            self._count()
            contents, name = self.models.setdefault(name, Contents()), ""
            contents.layer_names += self._children(attributes.get("_metadata"))
        if is_module:
            self._count()
            own = value.maker.module.startswith("torch.nn.")
            contents.modules.append(Module(name, "." * (not own) + value.maker.name[:MAX_KEY_LENGTH], attributes))
            children = {key: each for part in _MODULE_PARTS for key, each in self._children(children.get(part)).items()}
        for key, child in children.items():
            if isinstance(child, Instance | dict | list | tuple) and (is_module or not _SKIPPED.search(key)):
                self._visit(child, f"{name}.{key}".lstrip("."), contents)

    def _children(self, value: Any) -> dict[str, Any]:
        pairs: Iterable[Any] = ()
        match value:
            case dict():
                pairs = value.items()
            case list() | tuple():
                pairs = enumerate(value)
            case Instance(maker, (list(listed),)) if maker.name == "OrderedDict":  # as Python 2 wrote it
                pairs = (each if isinstance(each, list | tuple) and len(each) == 2 else (None, None) for each in listed)
            case Instance():
                pairs = (value.entries or _attributes(value)).items() or enumerate(value.items)
        children = {}
        for key, child in pairs:
            self._steps += 1
            if isinstance(key, str | int):
                children[str(key)[:MAX_KEY_LENGTH]] = child
        # Records can refer to the same ones again and again, so a small file could make the walk endless.
        if self._steps > MAX_INSTRUCTIONS:
            raise ValueError("its parts refer to each other without end")
        return children

    def _count(self) -> None:
        self._found += 1
        if self._found > MAX_ARRAYS:
            raise ValueError(f"it has more than {MAX_ARRAYS:,} arrays and modules, which is the limit")


def _attributes(value: Any) -> dict[Any, Any]:
    return value.state if isinstance(value, Instance) and isinstance(value.state, dict) else {}


def _are_class_names(name: str, values: list[Any] | tuple[Any, ...]) -> bool:
    is_named = CLASS_NAMES.fullmatch(name.rpartition(".")[2]) and 0 < len(values) <= MAX_CLASS_NAMES
    return bool(is_named) and all(isinstance(each, str) for each in values)
