"""A network with its data: the object that a notebook works with."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from goodgame import formats
from goodgame.api.editing import Editing
from goodgame.api.inputs import Data, FilePath, Input, Shape, data_for, in_order, load_data, row_of, rows_of, sizes_of
from goodgame.api.inspector import Inspector
from goodgame.api.pictures import Picture, signed_pictures
from goodgame.api.results import Prediction, Training
from goodgame.api.showing import open_in_window
from goodgame.api.training import batch_of, train_on_batch, train_with_progress
from goodgame.data.dataset import Dataset
from goodgame.data.inputs import Origin, matched
from goodgame.data.mnist import load_mnist
from goodgame.data.tables.encoding import input_names
from goodgame.engine.arrays import Floats, Pixels
from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner
from goodgame.engine.presets import preset_named, suggested_preset
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import Score, predict, score
from goodgame.engine.settings import Settings
from goodgame.engine.speed.threads import helpers
from goodgame.session.commands import files, playing


class Model(Editing):
    """A network, the data that it learns from, and its history. Layers count from 0, the input; neurons from 0."""

    def __init__(
        self, layers: Shape | None = None, *, preset: str | None = None, data: Data = None, **settings: Any
    ) -> None:
        """A fresh network, for MNIST unless `data` is given. The preset gives what `layers` and `settings` do not."""
        dataset, sizes = load_data(data), None if layers is None else sizes_of(layers)
        dataset = (dataset.with_two_classes() if sizes and sizes[-1] == 2 else dataset).split()
        inputs, outputs = dataset.train.inputs.shape[1], len(dataset.train.classes)
        if sizes and (sizes[0] != inputs or sizes[-1] > outputs or sizes[-1] == 1 < outputs):
            kind = "classes" if dataset.train.targets is None else "output" + "s" * (outputs > 1)
            raise GoodgameError(
                f"The shape has {sizes[0]} inputs and ends in {sizes[-1]}, but {dataset.name} has {inputs} inputs and "
                f"{outputs} {kind}. Give every layer, as in {inputs}-16-{outputs}."
            )
        recipe = preset_named(preset) if preset else suggested_preset(dataset.train)
        self._start(files.fresh(dataset, recipe, sizes, **settings), dataset)
        self.origin = Origin.of(dataset)

    @classmethod
    def of(cls, learner: Learner, data: Dataset, notes: Sequence[str] = (), origin: Origin | None = None) -> "Model":
        model = cls.__new__(cls)
        model._start(learner, data, notes)
        if origin:
            model.origin = origin
        return model

    @cached_property
    def origin(self) -> Origin:
        """What its data was like. Where its file does not say, that is judged from the data at hand or the weights."""
        if self._fits and self.data.labelled and self.data is not load_mnist():
            return replace(Origin.of(self.data), name="")
        return Origin.guessed(self.learner.network)

    def __repr__(self) -> str:
        seen = self.learner.progress.samples_seen
        return f"Model({self.learner.network.layout}, {self.parameters:,} parameters, {seen:,} samples seen)"

    @property
    def layers(self) -> tuple[int, ...]:
        return self.learner.network.sizes

    @property
    def parameters(self) -> int:
        return self.learner.network.layout.count

    @property
    def classes(self) -> tuple[str, ...]:
        return self.learner.network.classes

    @property
    def settings(self) -> Settings:
        return self.learner.settings

    @property
    def weights(self) -> list[Floats]:
        """One read-only (inputs, outputs) matrix for each layer after the input."""
        return self.learner.network.weights

    @property
    def biases(self) -> list[Floats]:
        return self.learner.network.biases

    @property
    def inspect(self) -> Inspector:
        """The numbers behind the window's inspector and tabs, for the present weights."""
        return Inspector(self.learner, self.data)

    def train(
        self,
        epochs: int | None = None,
        *,
        progress: bool | None = None,
        report: FilePath | None = None,
        **settings: Any,
    ) -> Training:
        """Make one run. Settings given here stay in force. The progress bar shows on a terminal unless told otherwise.

        With `report`, each epoch's test results are written to that folder as CSV.
        """
        self.data.require_labels()
        session = self._fitting_session()
        if self.data.test is None and (split := self.data.split()).test is not None:
            session.change("Hold out a test part", data=session.register(split))
            self.notes += split.notes[-1:]
        self._check_data()
        self.origin = Origin.of(self.data)
        playing.configure(session, **settings | ({} if epochs is None else {"epochs": epochs}))
        run = train_with_progress(session, progress, None if report is None else Path(report))
        return Training(run.seconds, run.samples, run.epochs, run.score)

    def train_batch(self, inputs: ArrayLike, labels: ArrayLike) -> float:
        """Make one step on these samples at the full learning rate. Returns their mean loss before it."""
        with helpers():
            return train_on_batch(self._session, self._batch(inputs, labels))

    def test(
        self, samples: Dataset | FilePath | Samples | ArrayLike | None = None, labels: ArrayLike | None = None
    ) -> Score:
        """The score, with `.accuracy` and `.loss`: on the test set, other data, `data.train`, or inputs and labels."""
        if samples is None:
            self.data.require_labels()
            samples = self.data.exam
            self._check_data()
        elif isinstance(samples, Dataset | str | os.PathLike):
            (other := matched(data_for(samples, self.origin), self.learner.network, self.origin)).require_labels()
            samples = other.exam
        elif not isinstance(samples, Samples):
            samples = self._batch(samples, labels)
        with helpers():
            return score(self.learner.network, samples)

    def predict(self, sample: Input, normalise: bool = True) -> Prediction:
        """Read one sample: a picture file or an array. `normalise` sizes and centres handwriting as MNIST's was."""
        return self.predictions(self.inputs_of(sample, normalise))[0]

    def inputs_of(self, sample: Input, normalise: bool = True) -> Pixels | Floats:
        """What the network receives for one sample, as a flat row."""
        return row_of(sample, self.layers[0], self.picture_shape, normalise, self.origin)

    def predictions(self, inputs: ArrayLike) -> list[Prediction]:
        """Read many samples, given as an array."""
        outputs = self.probabilities(inputs)
        if len(self.classes) > 1 and self.origin.has_classes:
            return [Prediction(self.classes[int(row.argmax())], row) for row in outputs]
        return [Prediction(",".join("1" if output >= 0.5 else "0" for output in row), row) for row in outputs]

    def probabilities(self, inputs: ArrayLike) -> Floats:
        """The outputs, (samples, classes), for an array of samples."""
        rows = self._rows(inputs)
        with helpers() if len(rows) > 1 else nullcontext():  # one sample takes less time than setting them up
            return predict(self.learner.network, rows)

    def weights_picture(self, layer: int = 1) -> Picture:
        """The weights into a layer: for the first layer of a network that reads pictures, one tile a neuron."""
        if not 1 <= layer < len(self.layers):
            raise GoodgameError(f"Weights lead into layers 1 to {len(self.layers) - 1}, not {layer}.")
        weights, shape = self.weights[layer - 1].T, self.picture_shape
        return signed_pictures(weights.reshape(-1, *shape) if layer == 1 and shape else weights[None])

    def save(self, path: FilePath) -> tuple[str, ...]:
        """Write the format that the suffix names: .safetensors, .onnx, .txt or .json. Returns notes on the file."""
        return formats.write_network(self.learner, Path(path).expanduser(), self.origin if self.origin.name else None)

    def show(self) -> None:
        """Open a copy of this model in goodgame's window, and carry on without waiting for it."""
        open_in_window(self._fitting_session())

    @property
    def picture_shape(self) -> tuple[int, int] | None:
        """The (height, width) of the pictures that it reads, if it does."""
        return self.origin.picture

    @property
    def _fits(self) -> bool:
        return self.data.train.inputs.shape[1:] == self.layers[:1]

    def _check_data(self) -> None:
        """Refuse data that does not fit. Data that fits may still be the wrong data, which gets a note."""
        learnt, is_mnist = self.origin.name, self.data is load_mnist()
        is_other = learnt not in ("", self.data.name) and (
            is_mnist or Origin.of(self.data).manner != self.origin.manner
        )
        note = f"It was trained on {learnt}, not on {self.data.name}." if is_other else ""
        try:
            self.data.train.check_fits(self.learner.network)
        except GoodgameError as error:
            advice = "Name its data set, as `data` or with --data." if is_mnist else ""
            raise GoodgameError(" ".join(filter(None, (str(error), note, advice)))) from error
        if note and note not in self.notes:
            self.notes += (note,)

    def _rows(self, inputs: ArrayLike) -> Pixels | Floats:
        return rows_of(in_order(inputs, self.origin.input_names), self.layers[0], self.picture_shape is not None)

    def _batch(self, inputs: ArrayLike, labels: ArrayLike | None) -> Samples:
        return batch_of(self.learner.network, self._rows(inputs), np.asarray(labels), self.picture_shape)


def load(path: FilePath, data: Data = None) -> Model:
    """Open a network file of any kind that goodgame reads. What had to be settled about it is in `notes`."""
    file = formats.NetworkFile(Path(path).expanduser())
    dataset = data_for(data, file.origin)
    loaded = file.settled(dataset.train)
    network = loaded.learner.network
    if not file.origin and dataset.input_names and len(dataset.input_names) < network.sizes[0]:
        dataset = data_for(data, Origin(input_names=input_names(network.sizes[0])))  # an input passed for the answer
    if data is None:
        return Model.of(loaded.learner, dataset, loaded.notes, file.origin)
    model = Model.of(loaded.learner, matched(dataset, network, file.origin), loaded.notes, file.origin)
    model._check_data()
    return model
