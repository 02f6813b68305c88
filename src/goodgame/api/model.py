"""A network with its data: the object that a notebook works with."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from goodgame.api.arguments import checked
from goodgame.api.figures import Illustrating
from goodgame.api.inputs import (
    Data,
    FilePath,
    Input,
    Layers,
    load_data,
    read_samples,
    row_of,
    rows_of,
    shape_of,
)
from goodgame.api.inspector import Inspection
from goodgame.api.opening import data_for_network, open_network
from goodgame.api.pages import pages_of
from goodgame.api.pictures import Picture, signed_pictures
from goodgame.api.reports import EpochReports
from goodgame.api.results import Prediction, Predictions, Training
from goodgame.api.showing import open_in_window
from goodgame.api.training import batch_of, train_with_progress
from goodgame.data.dataset import Dataset
from goodgame.data.pages.page import Page
from goodgame.data.request import Columns
from goodgame.engine.analysis.breaking.robustness import score_under
from goodgame.engine.analysis.breaking.stress import Stress
from goodgame.engine.analysis.layers import weight_tiles
from goodgame.engine.arrays import Floats, Pixels
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import PictureInputs
from goodgame.engine.layout import Shape
from goodgame.engine.learner import Learner
from goodgame.engine.presets import PRESETS, preset_named, suggested_preset
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import Score, predict
from goodgame.engine.settings import Settings
from goodgame.engine.speed.threads import helpers
from goodgame.files.sources import refuse_to_overwrite
from goodgame.formats import READABLE_SUFFIXES
from goodgame.session import rules
from goodgame.session.commands import files, playing
from goodgame.session.novelty import Learnt
from goodgame.session.session import Session
from goodgame.session.state import State
from goodgame.session.storage import game_file


@checked
class Model(Illustrating):
    """A network, the data that it learns from, and its history. Layers count from 0, the input; neurons from 0."""

    _reports: EpochReports | None = None
    _problem = ""
    """The note on what went wrong in the last run, which the next run replaces."""

    def __init__(
        self,
        layers: Layers | None = None,
        *,
        preset: str | None = None,
        data: Data = None,
        target: Columns = None,
        ignore: Columns = None,
        **settings: Any,
    ) -> None:
        """A fresh network, for MNIST unless `data` is given. The preset gives what `layers` and `settings` do not."""
        if isinstance(layers, str) and (layers in PRESETS or layers.lower().endswith(READABLE_SUFFIXES)):
            meant = f"Model(preset={layers!r})" if layers in PRESETS else f"goodgame.load({layers!r})"
            raise GoodgameError(f"“{layers}” is not a shape such as 784-16-10. In Python, write {meant}.")
        shape = None if layers is None else shape_of(layers)
        dataset = load_data(data, target=target, ignore=ignore)
        dataset = (dataset.with_two_classes() if shape and shape[-1] == 2 else dataset).split()
        if shape:
            _check_ends(shape, dataset)
        recipe = preset_named(preset) if preset else suggested_preset(dataset.train)
        self._start(files.fresh(dataset, recipe, shape, **settings), dataset)

    @classmethod
    def of(cls, learner: Learner, data: Dataset, notes: Sequence[str] = ()) -> Model:
        """A model of a network that exists already."""
        model = cls.__new__(cls)
        model._start(learner, data, notes)
        return model

    @classmethod
    def of_game(cls, state: State) -> Model:
        model = cls.__new__(cls)
        model._session, model.notes = Session(state), ()
        return model

    def __repr__(self) -> str:
        seen = self.learner.progress.samples_seen
        return f"Model({self.learner.network.layout}, {self.parameters:,} parameters, {seen:,} samples seen)"

    @property
    def layers(self) -> tuple[int, ...]:
        """The number of inputs, and then each layer's number of neurons or filters."""
        return self.learner.network.sizes

    @property
    def shape(self) -> str:
        """The layers as they are typed, such as `784-8c5-p2-16-10`."""
        return str(self.learner.network.layout)

    @property
    def parameters(self) -> int:
        return self.learner.network.layout.count

    @property
    def classes(self) -> tuple[str, ...]:
        return self.learner.network.classes

    @property
    def target(self) -> tuple[str, ...]:
        """The titles of the answer columns, if it is a network for a table."""
        return self.learner.trained_on.target if self.learner.trained_on else self.data.target

    @property
    def settings(self) -> Settings:
        return self.learner.settings

    @property
    def weights(self) -> list[Floats]:
        """One read-only (inputs, outputs) matrix for each layer after the input.

        A filter is a column too. Its rows go by incoming map, then by the window's row, then by its column.
        """
        return self.learner.network.weights

    @property
    def biases(self) -> list[Floats]:
        return self.learner.network.biases

    @property
    def inspect(self) -> Inspection:
        """The numbers behind the window's inspector and tabs, for the present weights."""
        return Inspection(self.learner.network, self.inputs, self.data)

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
        settings |= {} if epochs is None else {"epochs": epochs}
        if report is not None and not (self._reports and self._reports.is_continued(Path(report), self.learner)):
            self._reports = EpochReports(Path(report))
        run = train_with_progress(session, settings, progress, None if report is None else self._reports)
        problem = run.problem.text if run.problem else ""
        self.notes = (*(note for note in self.notes if note != self._problem), *filter(None, [problem]))
        self._problem = problem
        return Training(
            run.seconds, run.samples, run.epochs, self._described(run.score, self.data), problem, run.validation
        )

    def train_batch(self, inputs: ArrayLike, labels: ArrayLike) -> float:
        """Make one step on these samples at the full learning rate. Returns their mean loss before it."""
        with helpers():
            return playing.train_on_batch(self._session, self._batch(inputs, labels))

    def test(
        self,
        samples: Data | Samples = None,
        labels: ArrayLike | None = None,
        *,
        target: Columns = None,
        ignore: Columns = None,
        **amounts: float,
    ) -> Score:
        """Score it on its test set, on other data, on samples such as `data.train`, or on inputs and labels.

        `shift`, `rotate`, `scale`, `thicken`, `blur` and `noise` distort the pictures first. `weight_noise` and
        `prune` damage a copy of the network.
        """
        stress = Stress.of(**amounts)
        if labels is not None:
            samples = self._batch(samples, labels)
        if isinstance(samples, Samples):
            is_own_split = self.data.was_split and samples is self.data.test
            data = replace(self.data, test=samples, was_split=is_own_split, target=self.target)
        elif samples is None and target is None and ignore is None:
            (data := self.data).require_labels()
            self._fitting_session()
        elif isinstance(samples, np.ndarray):
            raise GoodgameError(f"Each of the {len(samples):,} samples needs a label.")
        else:
            (data := data_for_network(samples, self.learner, self.inputs, target, ignore)).require_labels()
            data = rules.with_held_out_part(data, self.learner)
        with helpers():
            return self._described(score_under(self.learner.network, data.scored_part, stress), data)

    def predict(self, sample: Input, normalise: bool = True) -> Prediction | Predictions:
        """Answer one sample, or each of a batch. `normalise` sizes and centres handwriting as MNIST's was.

        For a picture of several characters, `label` is the text and `characters` has the answer to each.
        """
        if isinstance(self.inputs, PictureInputs):
            found, is_batch = pages_of(sample, self.inputs, self.learner.network, normalise)
        else:
            found, is_batch = read_samples(sample, self.inputs)
        answers = self.answer_pages(found) if isinstance(found, list) else self.answer_rows(found)
        return answers if is_batch else answers[0]

    def inputs_of(self, sample: Input, normalise: bool = True) -> Pixels | Floats:
        """What the network receives for one sample, as a flat row."""
        return row_of(sample, self.inputs, normalise)

    def answer_pages(self, pages: Sequence[Page]) -> Predictions:
        """Answer pictures whose characters have already been found."""
        answers = self.answer_rows(np.vstack([page.inputs for page in pages]))
        answers.gather(pages)
        return answers

    def answer_rows(self, rows: Pixels | Floats) -> Predictions:
        """Answer rows that are already just what the network receives, such as those from `inputs_of`."""
        learnt = Learnt.of(self.learner, self.data, self.mine)
        return Predictions(self.learner.network, rows, self._outputs(rows), learnt)

    def probabilities(self, inputs: Input) -> Floats:
        """The outputs, (samples, classes), for a batch of samples. Each picture is taken as one character."""
        return self._outputs(rows_of(inputs, self.inputs))

    def weights_picture(self, layer: int = 1) -> Picture:
        """The weights into a layer: one tile for each filter, or each neuron that reads a picture or maps."""
        if not 1 <= layer < len(self.layers):
            raise GoodgameError(f"Weights lead into layers 1 to {len(self.layers) - 1}, not {layer}.")
        tiles = weight_tiles(replace(self.learner.network, inputs=self.inputs), layer)
        return signed_pictures(self.weights[layer - 1].T[None] if tiles is None else tiles)

    def save(self, path: FilePath) -> tuple[str, ...]:
        """Write the format that the suffix names: .safetensors, .onnx, .py, .txt or .json. Returns notes on it.

        A name that ends in .goodgame gives a whole game: the network with Mine and, if it is small, your data.
        """
        refuse_to_overwrite(path := Path(path).expanduser(), [self.data.source])
        return files.write(self._session, path)

    def show(self) -> None:
        """Open a copy of this model in goodgame's window, and carry on without waiting for it."""
        open_in_window(self._fitting_session())

    def _outputs(self, rows: Pixels | Floats) -> Floats:
        with helpers() if len(rows) > 1 else nullcontext():  # one sample takes less time than starting threads
            return predict(self.learner.network, rows)

    def _described(self, result: Score, data: Dataset) -> Score:
        """The score with its answer columns, and with the number of its samples that were trained on."""
        return replace(result, trained_samples=rules.trained_test_samples(self.learner, data), target=data.target)

    def _batch(self, inputs: Any, labels: ArrayLike) -> Samples:
        picture = self.inputs.size if isinstance(self.inputs, PictureInputs) else None
        return batch_of(self.learner.network, rows_of(inputs, self.inputs), labels, picture)


def _check_ends(shape: Shape, dataset: Dataset) -> None:
    """The first layer must match the data's inputs. The last may leave out classes, as long as two remain."""
    inputs, outputs = dataset.train.inputs.shape[1], len(dataset.train.classes)
    if shape[0] != inputs or shape[-1] > outputs or shape[-1] == 1 < outputs:
        kind = "classes" if dataset.train.task.has_classes else "output" + "s" * (outputs > 1)
        raise GoodgameError(
            f"The shape has {shape[0]} inputs and ends in {shape[-1]}, but {dataset.name} has {inputs} inputs and "
            f"{outputs} {kind}. Give every layer, as in {inputs}-16-{outputs}."
        )


@checked
def load(
    path: FilePath,
    data: Data = None,
    *,
    target: Columns = None,
    ignore: Columns = None,
    assume: Mapping[str, str] | None = None,
) -> Model:
    """Open a network file of any kind that goodgame reads. Whatever had to be inferred about it is in `notes`.

    `assume` corrects that, as in `{"activations": "tanh", "scaling": "-1..1"}`.
    """
    path = Path(path).expanduser()
    if game_file.is_game_file(path) and data is None and not (target or ignore or assume):
        return Model.of_game(game_file.read(path))
    learner, dataset, notes = open_network(path, data, target, ignore, assume)
    model = Model.of(learner, rules.with_held_out_part(dataset, learner), notes)
    if data is not None:
        model._fitting_session()
    return model
