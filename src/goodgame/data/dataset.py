"""A data set: training samples, test samples, and what users should know about them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from goodgame.engine.errors import GoodgameError
from goodgame.engine.samples import NO_CLASS, Samples
from goodgame.engine.tasks import CLASSES

TEST_SHARE = 0.2
SPLIT_SEED = b"goodgame"
"""Fixed, so that networks of any seed sit the same exam and never train on each other's."""
SMALLEST_SPLIT_TABLE = 50
"""A table with fewer rows is a puzzle such as XOR, in which every row is needed."""


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    train: Samples
    test: Samples | None = None
    """None for data that came without a test part; see `split`."""
    input_names: tuple[str, ...] = ()
    """A table's column names."""
    notes: tuple[str, ...] = ()
    """What was decided while reading or splitting it, in sentences for the user."""
    why_unlabelled: str = ""
    """For data without labels, a sentence on what is missing."""
    exam_names: tuple[str, ...] = ()
    """What the samples of `exam` are called, if not 1, 2, 3…: pictures' files, or rows among which some are missing."""
    to_predict: "Dataset | None" = None
    """A test part that came without labels, as on Kaggle."""

    @property
    def labelled(self) -> bool:
        return self.train.targets is not None or bool((self.train.labels != NO_CLASS).any())

    @property
    def exam(self) -> Samples:
        """The samples that a network is scored on: the test part or, without one, everything."""
        return self.train if self.test is None else self.test

    def require_labels(self) -> None:
        if not self.labelled:
            message = f"{self.name} has no labels, so it can be predicted but not scored or trained on."
            raise GoodgameError(f"{message} {self.why_unlabelled}".strip())

    def changed(self, change: Callable[[Samples], Samples]) -> "Dataset":
        return replace(self, train=change(self.train), test=None if self.test is None else change(self.test))

    def with_two_classes(self) -> "Dataset":
        """For a network of two outputs: one column of zeros and ones is as well the classes 0 and 1."""
        columns = (self.train.targets, self.exam.targets)
        if not all(each is not None and each.shape[1] == 1 and np.isin(each, (0, 1)).all() for each in columns):
            return self
        return self.changed(
            lambda part: replace(
                part, labels=np.ravel(part.targets == 1).astype(int), classes=("0", "1"), targets=None, task=CLASSES
            )
        )

    def split(self) -> "Dataset":
        """Ready for training: with a test part held out, if it came without one and is not a small table."""
        self.require_labels()
        count = len(self.train)
        if self.test is not None:
            return self
        if self.train.picture is None and count < SMALLEST_SPLIT_TABLE:
            return replace(
                self, notes=tuple(dict.fromkeys([*self.notes, f"All {count} rows are trained on, and scored."]))
            )
        # Class by class, so that each keeps its share and a class of one sample stays in training.
        # The order follows from each sample's content, so the split survives sorting the file or adding to it.
        shuffled = np.argsort(_fingerprints(self.train), kind="stable")
        by_class = shuffled[np.argsort(self.train.labels[shuffled], kind="stable")]
        held = np.zeros(count, np.bool_)
        for rows in np.split(by_class, np.flatnonzero(np.diff(self.train.labels[by_class])) + 1):
            held[rows[: max(round(len(rows) * TEST_SHARE), len(rows) > 1)]] = True
        if not held.any():
            raise GoodgameError(f"{self.name} has one sample a class, too few to hold any out for a test.")
        test = replace(self.train.select(np.flatnonzero(held)), held_out=True)
        note = f"It has no test part, so a seeded split holds out {len(test):,} of its {count:,} samples."
        train = self.train.select(np.flatnonzero(~held))
        return replace(self, train=train, test=test, notes=(*self.notes, note), exam_names=())


def _fingerprints(samples: Samples) -> NDArray[np.uint64]:
    """A number for each row that looks random and depends on its values alone."""
    digests = b"".join(blake2b(row.tobytes(), digest_size=8, salt=SPLIT_SEED).digest() for row in samples.inputs)
    return np.frombuffer(digests, "<u8")
