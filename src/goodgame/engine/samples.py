"""Samples: rows of inputs, each with the answer that is wanted for it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from goodgame.engine.arrays import Floats, Ints, Pixels
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import Inputs
from goodgame.engine.layout import Layout
from goodgame.engine.network import Network
from goodgame.engine.speed.buffers import constant
from goodgame.engine.tasks import CLASSES, Task

NO_CLASS = -1
_BYTE = np.dtype(np.uint8)
_FULL_INK, _ONE_SHADE = constant(255), constant(1 / 255)


@dataclass(frozen=True, eq=False)
class Samples:
    inputs: Pixels | Floats
    """(samples, inputs). Pictures stay bytes, a quarter of the memory; `as_floats` converts a few at a time."""
    labels: Ints
    """Each sample's index into `classes`, or NO_CLASS."""
    classes: tuple[str, ...]
    picture: tuple[int, int] | None = None
    """(height, width), if the inputs are the pixels of a picture."""
    targets: Floats | None = None
    """(samples, outputs), for a table that gives each output's value and no class. `classes` names those outputs."""
    held_out: bool = False
    """Marks test samples, which the engine refuses to train on."""
    task: Task = CLASSES
    description: Inputs | None = None
    """What the inputs mean. A network that is made for these samples carries it from then on."""

    def __post_init__(self) -> None:
        assert self.task.has_classes == (self.targets is None), "samples have either classes or target values"

    @property
    def values(self) -> Floats:
        """The target values, for a task that has no classes."""
        assert self.targets is not None
        return self.targets

    @cached_property
    def variance(self) -> Floats:
        """Of each target value; 1 for samples with classes."""
        return np.asarray(1 if self.targets is None else self.targets.var(axis=0, dtype=np.float64), np.float32)

    def targets_for(self, network: Network) -> Floats:
        """What this network's outputs should be. Rows whose class it lacks are to be left out by `labels_for`."""
        return self.task.targets(self.labels_for(network.classes), self.targets, network.sizes[-1])

    def __len__(self) -> int:
        return len(self.inputs)

    def select(self, rows: Ints | slice) -> Samples:
        targets = None if self.targets is None else self.targets[rows]
        return replace(self, inputs=self.inputs[rows], labels=self.labels[rows], targets=targets)

    def spread(self, count: int) -> Samples:
        """At most `count` samples, taken evenly from the first to the last."""
        return self if len(self) <= count else self.select(np.linspace(0, len(self) - 1, count).astype(np.intp))

    def labels_for(self, classes: Sequence[str]) -> Ints:
        """Each sample's index into another list of classes, matched by name; NO_CLASS where its class is not there."""
        if not self.task.has_classes:
            return np.zeros(len(self), np.intp)
        index = {name: position for position, name in enumerate(classes)}
        return np.array([*(index.get(name, NO_CLASS) for name in self.classes), NO_CLASS], np.intp)[self.labels]

    def can_mark(self, network: Network) -> bool:
        """Whether they say what any of this network's outputs should be."""
        return not self.task.has_classes or not set(self.classes).isdisjoint(network.classes)

    def layout_of(self, shape: Sequence[Any], has_biases: bool = False) -> Layout:
        """The layers that a shape stands for, with these samples as its inputs."""
        if not all(isinstance(each, Integral) for each in shape):
            if self.picture is None:
                raise GoodgameError("Filters and pooling need pictures, and this data is a table.")
            if shape[0] != (inputs := self.inputs.shape[1]):
                raise GoodgameError(f"The shape must start with {inputs}: one input for each pixel.")
        return Layout.of(shape, has_biases, picture=self.picture)

    def check_fits(self, network: Network) -> None:
        inputs, outputs = network.sizes[0], network.sizes[-1]
        if inputs != self.inputs.shape[1]:
            raise GoodgameError(f"The network takes {inputs:,} inputs, but the data has {self.inputs.shape[1]:,}.")
        if self.picture and (size := network.layout.incoming[1:]) not in ((), self.picture):
            taken, given = (f"{width}×{height}" for height, width in (size, self.picture))
            raise GoodgameError(f"The network takes pictures of {taken} pixels, but the data's are {given}.")
        if not self.task.has_classes and outputs != len(self.classes):
            raise GoodgameError(f"The network has {outputs:,} outputs, but the table has {len(self.classes):,}.")
        if self.classes and not self.can_mark(network):
            raise GoodgameError(
                f"The network's classes ({_some(network.classes)}) are not the data's ({_some(self.classes)})."
            )

    def fits(self, network: Network) -> bool:
        """Whether the network can be scored on these samples."""
        try:
            self.check_fits(network)
        except GoodgameError:
            return False
        return network.task.has_right_answers == self.task.has_right_answers

    def check_trainable(self) -> None:
        if self.held_out:
            raise GoodgameError(
                "Test samples are never trained on: they are the exam, and your score counts only while "
                "the network has not seen the answers."
            )


def as_floats(inputs: Pixels | Floats) -> Floats:
    """Inputs as the network receives them: bytes become 0 to 1."""
    floats = np.ascontiguousarray(inputs, np.float32)
    if inputs.dtype == _BYTE:
        floats /= _FULL_INK
    return floats


def as_floats_in(room: Floats, inputs: Pixels | Floats) -> Floats:
    """For training, where a division would show: the same but for the last bit, with bytes converted in `room`."""
    if inputs.dtype != _BYTE:
        return np.ascontiguousarray(inputs, np.float32)
    floats = room[: len(inputs)]
    floats[...] = inputs
    floats *= _ONE_SHADE
    return floats


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:4]) + ("…" if len(names) > 4 else "")
