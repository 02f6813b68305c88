"""The rules that keep scores honest: nothing learns from a test sample, and a score on training samples says so."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from goodgame.data.dataset import Dataset
from goodgame.data.mnist import MNIST_NAME, is_mnist, load_mnist
from goodgame.data.pictures.recognition import is_test_digit
from goodgame.engine.arrays import Bools, Floats, Pixels
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import Fingerprints, Inputs, TrainingData, fingerprints_of
from goodgame.engine.learner import Learner
from goodgame.engine.samples import Samples
from goodgame.session.storage.old_split import old_training_inputs

MOST_VERDICTS = 100_000

_made_from_tests: set[int] = set()
_verdicts: dict[int, bool] = {}
"""For the fingerprints of pictures that have been checked, whether they are MNIST test digits."""


def copies_of_tests(inputs: Pixels | Floats, dataset: Dataset) -> Bools:
    """Which rows are test samples of this data or of MNIST, or were made from one."""
    prints = fingerprints_of(inputs, dataset.train.description)
    copies = np.array([each in _made_from_tests for each in prints.tolist()], np.bool_)
    if dataset.train.picture:
        copies |= _are_test_digits(inputs, prints.tolist())
    if dataset.test is not None and not is_mnist(dataset) and len(inputs):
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
    if learner.network.inputs is None and dataset.train.description:
        learner = replace(learner, network=replace(learner.network, inputs=dataset.train.description))
    old, inputs = _record(learner, dataset), learner.network.inputs
    if samples is None and is_mnist(dataset) and (old is None or _only_mnist(old)):
        return learner if old else replace(learner, trained_on=TrainingData(dataset.name))
    if old and _only_mnist(old):
        old = old.with_more(_fingerprints(load_mnist().train, inputs))
    prints = _fingerprints(dataset.train, inputs) if samples is None else fingerprints_of(samples.inputs, inputs)
    record = replace(old or TrainingData(""), name=dataset.name, target=dataset.target).with_more(prints)
    if samples is None and _holds_test_digits(dataset) and not record.has_test_digits:
        return replace(learner, trained_on=replace(record, has_test_digits=True), imported=True)
    return (
        learner if learner.trained_on and learner.trained_on.is_same_as(record) else replace(learner, trained_on=record)
    )


def about_to_be_taught(learner: Learner, samples: Samples) -> Learner:
    """After `about_to_learn`: the learner with a record that it also learns from these samples of the user's."""
    if (record := learner.trained_on) is None or not len(samples):
        return learner
    taught = np.union1d(record.taught, fingerprints_of(samples.inputs, learner.network.inputs))
    return learner if len(taught) == len(record.taught) else replace(learner, trained_on=replace(record, taught=taught))


def trained_test_samples(learner: Learner, dataset: Dataset) -> int:
    """How many of the samples that this data is scored on the network was trained on.

    A table's rows can have the same inputs. Those that were held out from the network's own training do not count.
    """
    record, inputs = _record(learner, dataset), learner.network.inputs
    count = _count_trained(record, inputs, dataset.scored_part)
    is_split_table = dataset.was_split and not dataset.train.picture
    return 0 if record and count and is_split_table and _is_whole_record(record, inputs, dataset.train) else count


def with_held_out_part(dataset: Dataset, learner: Learner) -> Dataset:
    """Data without a test part is split again, if that gives back the part which this network was trained on."""
    if dataset.test is not None or not dataset.labelled or not trained_test_samples(learner, dataset):
        return dataset
    try:
        split = dataset.split()
    except GoodgameError:  # it is too small to have been split
        return dataset
    has_learnt_all = _count_trained(_record(learner, dataset), learner.network.inputs, split.train) == len(split.train)
    if not has_learnt_all or trained_test_samples(learner, split) == len(split.scored_part):
        return dataset
    note = f"The network was trained on {dataset.name}, so it is scored on the part that was held out."
    return replace(split, notes=(*dataset.notes, note), to_predict=dataset.to_predict or dataset)


def _are_test_digits(inputs: Pixels | Floats, prints: list[int]) -> Bools:
    """The check is slow, and all of Mine comes here after many changes, so its verdicts are remembered."""
    verdicts = [_verdicts.get(each) for each in prints]
    new = [row for row, verdict in enumerate(verdicts) if verdict is None]
    if len(_verdicts) > MOST_VERDICTS:
        _verdicts.clear()
    for row, verdict in zip(new, is_test_digit(inputs[new]).tolist(), strict=True):
        verdicts[row] = _verdicts[prints[row]] = verdict
    return np.array(verdicts, np.bool_)


def _record(learner: Learner, dataset: Dataset) -> TrainingData | None:
    """What the network has learnt from. If goodgame 1.0 trained it on this data, the samples are worked out."""
    record = learner.trained_on
    if record and not len(record.fingerprints) and record.name == dataset.name != MNIST_NAME and dataset.labelled:
        return _old_record(dataset, learner.network.inputs)
    return record


@lru_cache(maxsize=2)
def _old_record(dataset: Dataset, inputs: Inputs | None) -> TrainingData:
    return TrainingData.of(dataset.name, dataset.target, fingerprints_of(old_training_inputs(dataset), inputs))


@lru_cache(maxsize=4)
def _count_trained(record: TrainingData | None, inputs: Inputs | None, samples: Samples) -> int:
    if record is None or (_only_mnist(record) and (not samples.picture or samples is load_mnist().test)):
        return 0
    taught = np.isin(prints := _fingerprints(samples, inputs), record.taught)
    if _only_mnist(record):
        return int((taught | np.isin(prints, _fingerprints(load_mnist().train, inputs))).sum())
    return int(taught.sum()) + record.count_in(prints[~taught])


@lru_cache(maxsize=1)
def _is_whole_record(record: TrainingData, inputs: Inputs | None, samples: Samples) -> bool:
    """Whether the network has learnt these samples and no others."""
    return record.is_same_as(TrainingData.of(record.name, record.target, _fingerprints(samples, inputs)))


def _only_mnist(record: TrainingData) -> bool:
    """MNIST is always at hand, so a network that has learnt nothing else stores no fingerprints."""
    return record.name == MNIST_NAME and not len(record.fingerprints)


@lru_cache(maxsize=3)
def _fingerprints(samples: Samples, inputs: Inputs | None) -> Fingerprints:
    return fingerprints_of(samples.inputs, inputs)


@lru_cache(maxsize=1)
def _only_in_test(dataset: Dataset) -> Fingerprints:
    """A table often has the same row in both parts, and that one may be trained on."""
    train = dataset.train
    test = fingerprints_of(dataset.scored_part.inputs, train.description)
    return test if train.picture else np.setdiff1d(test, fingerprints_of(train.inputs, train.description))


@lru_cache(maxsize=1)
def _holds_test_digits(dataset: Dataset) -> bool:
    return not is_mnist(dataset) and bool(dataset.train.picture and is_test_digit(dataset.train.inputs).any())
