"""One sample as the game handles it: on the stage, in a storage slot, or in Mine."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import Any

import numpy as np

from goodgame.data.dataset import Dataset
from goodgame.data.generated import generated_digits, takes_generated
from goodgame.data.pictures import handwriting
from goodgame.data.pictures.handwriting import BOX_SHARE
from goodgame.engine.arrays import Floats, Pixels
from goodgame.engine.inputs import PictureInputs
from goodgame.engine.network import Network
from goodgame.engine.samples import NO_CLASS, Samples, as_floats
from goodgame.session.data_mark import DataMark
from goodgame.session.rules import copies_of_tests

MAX_MINE = 20_000
DOT = 0.12
"""Ink within this share of the canvas is a dot, such as the start of a stroke, and is not blown up to a digit."""


class Part(StrEnum):
    """The sets of samples that can be browsed."""

    TRAIN = auto()
    TEST = auto()
    MINE = auto()
    GENERATED = auto()


@dataclass(frozen=True, eq=False)
class Sample:
    inputs: Pixels | Floats
    """Exactly what the network receives, as one flat row."""
    label: str | None = None
    targets: Floats | None = None
    """The wanted outputs, for a row of a table without classes."""
    part: Part | None = None
    """The set that it is from, or None for a sample that the user made."""
    row: int = 0
    held_out: bool = False
    """Whether it is a test sample, or was made from one."""
    ink: Pixels | None = None
    """A drawing or picture as the user made it, from which `inputs` was prepared."""
    file: str = ""
    """The name of the picture that it was read from."""
    collected_for: DataMark | None = None
    """For a sample in Mine, the data set whose classes its label speaks of."""

    @classmethod
    def of(cls, samples: Samples, part: Part, row: int) -> Sample:
        targets = None if samples.task.has_classes else np.asarray(samples.targets)[row].copy()
        named = samples.task.has_classes and samples.labels[row] != NO_CLASS
        label = samples.classes[samples.labels[row]] if named else None
        return cls(samples.inputs[row].copy(), label, targets, part, int(row), samples.held_out)

    @classmethod
    def blank(cls, dataset: Dataset) -> Sample:
        return cls(np.zeros_like(dataset.train.inputs[0]))

    @classmethod
    def drawn(
        cls, ink: Pixels, picture: tuple[int, int], normalise: bool, held_out: bool = False, box: float = BOX_SHARE
    ) -> Sample:
        extent = max(np.count_nonzero(ink.any(axis=axis)) for axis in (0, 1)) / max(ink.shape)
        is_sized = normalise and extent > DOT
        pixels = handwriting.normalise(ink, picture, box) if is_sized else handwriting.resize(ink, picture)
        return cls(pixels.ravel(), held_out=held_out and bool(ink.any()), ink=ink)

    @property
    def is_blank(self) -> bool:
        return self.inputs.dtype == np.uint8 and not self.inputs.any()

    @property
    def title(self) -> str:
        if self.part:
            whose = {Part.TRAIN: "Training", Part.TEST: "Test", Part.MINE: "My", Part.GENERATED: "Generated"}
            return f"{whose[self.part]} sample {self.row + 1:,}"
        if self.file:
            return self.file
        if self.held_out:
            return "Changed test sample"
        if self.label is not None and self.ink is None and self.collected_for is None:
            return "Changed sample"
        if self.inputs.dtype != np.uint8:
            return "Your values"
        return "Made-up sample" if self.ink is None else "Your drawing"

    def is_copy_of(self, other: Sample) -> bool:
        """A sample that has been to the worker and back is another object."""
        is_alike = (self.part, self.row, self.held_out) == (other.part, other.row, other.held_out)
        return is_alike and np.array_equal(self.inputs, other.inputs)

    def targets_for(self, network: Network) -> Floats | None:
        """The outputs that are wanted of this network, if they are known."""
        if self.label in network.classes:
            return np.array([name == self.label for name in network.classes], np.float32)
        return self.targets

    def fits(self, dataset: Dataset) -> bool:
        rows = dataset.train
        targets_fit = self.targets is None or (
            rows.targets is not None and self.targets.shape == rows.targets.shape[1:]
        )
        return self.inputs.shape == rows.inputs.shape[1:] and self.inputs.dtype == rows.inputs.dtype and targets_fit

    def prepared(self, dataset: Dataset, normalise: bool) -> Sample:
        """With its ink, if it has any, turned into inputs for this data. Another table's row keeps only its inputs."""
        if self.targets is not None and not self._is_row_of(dataset):
            return replace(self, targets=None, part=None, row=0)
        if self.ink is None or dataset.train.picture is None:
            return self
        return replace(
            self, inputs=Sample.drawn(self.ink, dataset.train.picture, normalise, box=character_box(dataset)).inputs
        )

    def _is_row_of(self, dataset: Dataset) -> bool:
        rows = dataset.scored_part if self.part == Part.TEST else dataset.train
        if rows.targets is None or self.targets is None or self.row >= len(rows):
            return False
        has_its_inputs = np.array_equal(rows.inputs[self.row], self.inputs)
        return has_its_inputs and np.array_equal(rows.targets[self.row], self.targets)


def probe_of(dataset: Dataset) -> Floats:
    """A few training samples, on which an edit can see what the neurons do."""
    return as_floats(dataset.train.spread(128).inputs)


def found_in_mine(sample: Sample, own: Samples) -> Sample:
    """After a change to Mine, a sample from there may have another place or label, or be gone."""
    rows = np.flatnonzero((own.inputs == sample.inputs).all(axis=1)).tolist()
    row = sample.row if sample.row in rows else next(iter(rows), None)
    return Sample(sample.inputs) if row is None else Sample.of(own, Part.MINE, row)


def character_box(dataset: Dataset) -> float:
    """The share of a picture's side that a character spans in this data."""
    return inputs.box if isinstance(inputs := dataset.train.description, PictureInputs) else BOX_SHARE


def stack(samples: Sequence[Sample], dataset: Dataset) -> Samples:
    """Labelled samples in the engine's form."""
    classes = tuple(dict.fromkeys(str(sample.label) for sample in samples))
    like = dataset.train.inputs
    inputs: Any = np.array([sample.inputs for sample in samples], like.dtype)
    return Samples(
        inputs.reshape(-1, like.shape[1]),
        np.array([classes.index(str(sample.label)) for sample in samples], np.int32),
        classes,
        dataset.train.picture,
        held_out=any(sample.held_out for sample in samples),
    )


def joined(first: Samples, second: Samples) -> Samples:
    """Two stacks as one."""
    classes = tuple(dict.fromkeys(first.classes + second.classes))
    labels = np.concatenate([first.labels, second.labels_for(classes)], dtype=np.int32)
    inputs: Any = np.concatenate([first.inputs, second.inputs])
    return Samples(inputs, labels, classes, first.picture, held_out=first.held_out or second.held_out)


def belonging(mine: Sequence[Sample], dataset: Dataset) -> list[Sample]:
    """The samples in Mine that were collected for this data set. Copies of its test samples are left out."""
    marks = {sample.collected_for for sample in mine if sample.fits(dataset)}
    marks = {mark for mark in marks if mark and mark.recognises(dataset)}
    own = [sample for sample in mine if sample.collected_for in marks and sample.fits(dataset)]
    barred = copies_of_tests(stack(own, dataset).inputs, dataset)
    return [sample for sample, is_barred in zip(own, barred, strict=True) if not is_barred]


def samples_of(part: Part, dataset: Dataset, own: Samples) -> Samples:
    if part is Part.GENERATED:
        return generated_digits() if takes_generated(dataset) else dataset.train
    return {Part.TRAIN: dataset.train, Part.TEST: dataset.scored_part, Part.MINE: own}[part]
