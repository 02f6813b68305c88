"""The rules that keep scores honest: nothing learns from a test sample, and a score on training samples says so."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from goodgame.data.dataset import Dataset
from goodgame.data.mnist import load_mnist
from goodgame.data.pictures.recognition import is_test_digit
from goodgame.engine.arrays import Bools, Floats, Pixels
from goodgame.engine.inputs import Fingerprints, Inputs, TrainingData, fingerprints_of
from goodgame.engine.learner import Learner
from goodgame.engine.samples import Samples

_made_from_tests: set[int] = set()


def copies_of_tests(inputs: Pixels | Floats, dataset: Dataset) -> Bools:
    """Which rows are test samples of this data or of MNIST, or were made from one."""
    prints = fingerprints_of(inputs, dataset.train.description)
    copies = np.array([each in _made_from_tests for each in prints.tolist()], np.bool_)
    if dataset.train.picture:
        copies |= is_test_digit(inputs)
    if dataset.test is not None and dataset is not load_mnist() and len(inputs):
        copies |= np.isin(prints, _only_in_test(dataset))
    return copies


def mark_as_made_from_tests(inputs: Pixels | Floats, dataset: Dataset) -> None:
    """A plain array has no room for a mark, so these rows are remembered for as long as the program runs."""
    _made_from_tests.update(fingerprints_of(inputs, dataset.train.description).tolist())


def refuse_test_samples(samples: Samples, dataset: Dataset) -> None:
    """Raise an error if any is marked as a test sample, or is a copy of one that came as a file or an array."""
    held_out = samples.held_out or bool(copies_of_tests(samples.inputs, dataset).any())
    replace(samples, held_out=held_out).check_trainable()


def about_to_learn(learner: Learner, dataset: Dataset, samples: Samples | None = None) -> Learner:
    """The learner with a record that it learns from these samples, or else from the data's training part.

    If that part holds MNIST test digits, the network counts as imported, so that it sets no record of the user's.
    """
    old, inputs = learner.trained_on, learner.network.inputs
    if samples is None and dataset is load_mnist() and (old is None or _only_mnist(old)):
        return learner if old else replace(learner, trained_on=TrainingData(dataset.name))
    new = _fingerprints(dataset.train, inputs) if samples is None else fingerprints_of(samples.inputs, inputs)
    earlier = _fingerprints(load_mnist().train, None) if old and _only_mnist(old) else old.fingerprints if old else new
    record = TrainingData.of(dataset.name, (), np.concatenate([earlier, new]))
    imported = learner.imported or (samples is None and _holds_test_digits(dataset))
    if old and imported == learner.imported and old.is_same_as(record):
        return learner
    return replace(learner, trained_on=record, imported=imported)


def trained_samples(learner: Learner, samples: Samples) -> int:
    """How many of these samples the network was trained on. See `TrainingData.count_in` for large training sets."""
    return _count_trained(learner.trained_on, learner.network.inputs, samples) if learner.trained_on else 0


@lru_cache(maxsize=4)
def _count_trained(record: TrainingData, inputs: Inputs | None, samples: Samples) -> int:
    if not _only_mnist(record):
        return record.count_in(_fingerprints(samples, inputs))
    if samples is load_mnist().test or not samples.picture:
        return 0
    return int(np.isin(_fingerprints(samples, None), _fingerprints(load_mnist().train, None)).sum())


def _only_mnist(record: TrainingData) -> bool:
    """MNIST is always at hand, so a network that has learnt nothing else stores no fingerprints."""
    return record.name == load_mnist().name and not len(record.fingerprints)


@lru_cache(maxsize=3)
def _fingerprints(samples: Samples, inputs: Inputs | None) -> Fingerprints:
    return fingerprints_of(samples.inputs, inputs)


@lru_cache(maxsize=1)
def _only_in_test(dataset: Dataset) -> Fingerprints:
    """A table often has the same row in both parts, and that one may be trained on."""
    train = dataset.train
    test = fingerprints_of(dataset.exam.inputs, train.description)
    return test if train.picture else np.setdiff1d(test, fingerprints_of(train.inputs, train.description))


@lru_cache(maxsize=1)
def _holds_test_digits(dataset: Dataset) -> bool:
    return dataset is not load_mnist() and bool(dataset.train.picture and is_test_digit(dataset.train.inputs).any())
