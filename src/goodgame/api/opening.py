"""Opening a network file together with its data, which is read through the network's description of its inputs."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from goodgame import formats
from goodgame.api.inputs import Data, data_for
from goodgame.data.dataset import Dataset
from goodgame.data.inputs import guessed_inputs, matched, reads_mnist
from goodgame.data.mnist import PICTURE, is_mnist, load_mnist
from goodgame.data.request import Columns, Request
from goodgame.data.tables.encoding import numbered_inputs
from goodgame.data.tables.roles import AmbiguousAnswerError
from goodgame.engine.inputs import Inputs
from goodgame.engine.learner import Learner
from goodgame.engine.tasks import NUMBERS
from goodgame.formats.inference.records import NotReconstructedError, Topic


def open_network(
    path: Path, source: Data, target: Columns, ignore: Columns, assume: Mapping[str, str] | None = None
) -> tuple[Learner, Dataset, tuple[str, ...]]:
    """The network, the data in its terms, and notes on what had to be inferred about the network."""
    file = formats.NetworkFile(path)
    if source is None:
        dataset = data_for(None, Request.of(target, ignore))
    elif file.stated.network.inputs:
        dataset = data_for(source, Request.of(target, ignore, file.stated))
    else:
        dataset = _data_for_undescribed(file, source, Request.of(target, ignore), assume)
    loaded = file.load(dataset.train, assume)
    learner, network = loaded.learner, loaded.learner.network
    fits = dataset.train.inputs.shape[1] == network.sizes[0]
    if not network.inputs and fits and not is_mnist(dataset) and not reads_mnist(network):
        learner = replace(learner, network=(network := replace(network, inputs=dataset.train.description)))
    return learner, matched(dataset, network, network.inputs or guessed_inputs(network)), loaded.notes


def data_for_network(source: Data, learner: Learner, inputs: Inputs, target: Columns, ignore: Columns) -> Dataset:
    request = replace(Request.of(target, ignore, learner), inputs=inputs)
    return matched(data_for(source, request), learner.network, inputs)


def _data_for_undescribed(
    file: formats.NetworkFile, source: Data, request: Request, assume: Mapping[str, str] | None
) -> Dataset:
    """A network that reads MNIST gets pictures like MNIST's. Of any other, only the number of inputs is known."""
    count = file.stated.network.sizes[0]
    with suppress(NotReconstructedError):  # it may be made for other pictures
        may_read_digits = count == math.prod(PICTURE) or file.stated.network.layout.convolutions
        if may_read_digits and reads_mnist(file.load(load_mnist().train, assume).learner.network):
            return data_for(source, replace(request, inputs=load_mnist().train.description))
    dataset = _data_with_inputs(count, source, request)
    # A lone output whose kind the file does not state may decide between two classes. Otherwise it is a number.
    is_decision = Topic.OUTPUT in file.unstated and len(dataset.train.classes) <= 2
    if file.stated.network.task is NUMBERS and dataset.train.task is not NUMBERS and not is_decision:
        return _data_with_inputs(count, source, replace(request, task=NUMBERS))
    return dataset


def _data_with_inputs(count: int, source: Data, request: Request) -> Dataset:
    with suppress(AmbiguousAnswerError):
        dataset = data_for(source, request)
        if dataset.train.picture or len(dataset.input_names) >= count:  # or else an input was taken for the answer
            return dataset
    return data_for(source, replace(request, inputs=numbered_inputs(count)))
