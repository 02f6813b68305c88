"""The game's one prohibition: nothing learns from a test sample, by whatever route it came."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from goodgame.data.dataset import Dataset
from goodgame.data.mnist import is_test_digit, load_mnist
from goodgame.engine.arrays import Bools, Floats, Pixels
from goodgame.engine.learner import Learner
from goodgame.engine.samples import Samples, as_floats


def copies_of_tests(inputs: Pixels | Floats, dataset: Dataset) -> Bools:
    """Which rows are exact copies of a test sample of this data, or of MNIST."""
    copies = is_test_digit(inputs) if dataset.train.picture and len(inputs) else np.zeros(len(inputs), np.bool_)
    if dataset.test is None or dataset is load_mnist() or not len(inputs):
        return copies
    test = _rows_only_in_test(dataset)
    return np.asarray(copies | [hash(as_floats(row).tobytes()) in test for row in inputs])


def refuse_test_samples(samples: Samples, dataset: Dataset) -> None:
    """Those marked as such, and exact copies that came by way of a file or an array."""
    replace(
        samples, held_out=samples.held_out or bool(copies_of_tests(samples.inputs, dataset).any())
    ).check_trainable()


def about_to_learn(learner: Learner, dataset: Dataset) -> Learner:
    """A network that learns from data with MNIST test digits in it counts as imported on the scoreboard."""
    return replace(learner, imported=True) if not learner.imported and _holds_test_digits(dataset) else learner


@lru_cache(maxsize=1)
def _rows_only_in_test(dataset: Dataset) -> set[int]:
    """A table often has the same row in both parts, and that one may be trained on."""
    test = {hash(as_floats(row).tobytes()) for row in dataset.exam.inputs}
    return test if dataset.train.picture else test - {hash(row.tobytes()) for row in dataset.train.inputs}


@lru_cache(maxsize=1)
def _holds_test_digits(dataset: Dataset) -> bool:
    return dataset is not load_mnist() and bool(dataset.train.picture and is_test_digit(dataset.train.inputs).any())
