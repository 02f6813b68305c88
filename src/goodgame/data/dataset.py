"""A data set: training samples, test samples, and what users should know about them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from goodgame.data.request import Request
from goodgame.data.splitting import held_out
from goodgame.engine.arrays import Bools, Floats
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import TableInputs
from goodgame.engine.samples import NO_CLASS, Samples
from goodgame.engine.tasks import CLASSES, SWITCHES

SMALLEST_SPLIT_TABLE = 50
"""A table with fewer rows is a puzzle such as XOR, in which every row is needed."""


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    train: Samples
    test: Samples | None = None
    """None for data that came without a test part; see `split`."""
    input_names: tuple[str, ...] = ()
    """The name of each of a table's inputs. A column of words gives several."""
    notes: tuple[str, ...] = ()
    """What was decided while reading or splitting it, in sentences for the user."""
    why_unlabelled: str = ""
    """For data without labels, a sentence on what is missing."""
    scored_names: tuple[str, ...] = ()
    """What the samples of `scored_part` are called, if not 1, 2, 3…: the files of pictures."""
    unreadable: tuple[tuple[str, str], ...] = ()
    """The picture files that are missing from `scored_part`, each with the reason."""
    to_predict: Dataset | None = None
    """The rows to predict, if these are not `scored_part`: a test part without labels, or a partly answered table."""
    target: tuple[str, ...] = ()
    """The titles of a table's answer columns."""
    source: str = ""
    """The file or folder from which it was read, if any."""
    request: Request = field(default_factory=Request)
    """What the reader was asked for."""
    was_split: bool = False
    """Whether its test part was held out by `split`."""
    gaps: Bools | None = None
    """Until the split, this marks the inputs of `train` that were missing and have been filled."""

    @property
    def labelled(self) -> bool:
        return not self.train.task.has_classes or bool((self.train.labels != NO_CLASS).any())

    @property
    def scored_part(self) -> Samples:
        """The samples that a network is scored on: the test part or, without one, everything."""
        return self.train if self.test is None else self.test

    @property
    def parts(self) -> tuple[Samples, ...]:
        return (self.train,) if self.test is None else (self.train, self.test)

    @property
    def input_columns(self) -> tuple[str, ...]:
        """The titles of a table's input columns."""
        about = self.train.description
        return tuple(column.title for column in about.columns) if isinstance(about, TableInputs) else self.input_names

    def require_labels(self) -> None:
        if not self.labelled:
            message = f"{self.name} has no labels, so it can be predicted but not scored or trained on."
            raise GoodgameError(f"{message} {self.why_unlabelled}".strip())

    def changed(self, change: Callable[[Samples], Samples]) -> Dataset:
        return replace(self, train=change(self.train), test=None if self.test is None else change(self.test))

    def with_two_classes(self) -> Dataset:
        """For a network of two outputs, one column of zeros and ones stands for the classes 0 and 1."""
        if self.train.task is not SWITCHES or len(self.train.classes) != 1:
            return self
        return self.changed(
            lambda part: replace(
                part, labels=np.ravel(part.values == 1).astype(int), classes=("0", "1"), targets=None, task=CLASSES
            )
        )

    def split(self) -> Dataset:
        """Ready for training: with a test part held out, if it came without one and is not a small table."""
        self.require_labels()
        whole, count = self.train, len(self.train)
        if self.test is not None:
            return self
        if whole.picture is None and count < SMALLEST_SPLIT_TABLE:
            return replace(
                self, notes=tuple(dict.fromkeys([*self.notes, f"All {count} rows are trained on, and scored."]))
            )
        held = held_out(whole, self.gaps)
        if not held.any():
            raise GoodgameError(f"{self.name} has one sample a class, too few to hold any out for a test.")
        if isinstance(whole.description, TableInputs) and self.request.inputs is None:
            inputs = whole.inputs if self.gaps is None else np.where(self.gaps, np.float32(np.nan), whole.inputs)
            unfilled = TableInputs(tuple(replace(column, fill=None) for column in whole.description.columns))
            description = with_fills(unfilled, inputs[~held].astype(np.float32), otherwise=0.0)
            whole = replace(whole, inputs=filled(inputs.astype(np.float32), description), description=description)
        train, test = whole.select(np.flatnonzero(~held)), replace(whole.select(np.flatnonzero(held)), held_out=True)
        note = f"It has no test part, so a seeded split holds out {len(test):,} of its {count:,} samples."
        return replace(
            self, train=train, test=test, notes=(*self.notes, note), scored_names=(), gaps=None, was_split=True
        )


def with_fills(description: TableInputs, inputs: Floats, otherwise: float | None = None) -> TableInputs:
    """Each column of numbers that has no fill gets its median in these rows, or `otherwise` if it is empty."""
    columns, start = [], 0
    for column in description.columns:
        if not column.words and column.fill is None:
            known = inputs[:, start][~np.isnan(inputs[:, start])].astype(np.float64)
            column = replace(column, fill=float(np.float32(np.median(known))) if len(known) else otherwise)
        columns.append(column)
        start += len(column.input_names)
    return TableInputs(tuple(columns))


def filled(inputs: Floats, description: TableInputs) -> Floats:
    """The inputs with each NaN replaced by the fill of its column."""
    fills = np.array([column.fill for column in description.columns for _ in column.input_names], np.float32)
    if (unfillable := np.isnan(inputs) & np.isnan(fills)).any():
        row, place = np.argwhere(unfillable)[0]
        raise GoodgameError(
            f"Row {row + 1:,} has no value for “{description.names[place]}”, "
            "and the network does not know what is usual there. Fill it in."
        )
    return np.ascontiguousarray(np.where(np.isnan(inputs), fills, inputs), np.float32)
