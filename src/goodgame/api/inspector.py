"""Looking inside a model: the numbers behind the window's inspector and tabs. docs/inspecting.md is the manual."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from goodgame.api.arguments import checked, whole_pair
from goodgame.api.inputs import ClassName, FilePath, Input, as_numbers, row_of
from goodgame.api.pictures import Picture, signed_pictures
from goodgame.data.dataset import Dataset
from goodgame.engine.analysis import maps, morphing, neurons, projection, tracing
from goodgame.engine.analysis.breaking.distortions import distorted
from goodgame.engine.analysis.breaking.robustness import THRESHOLDS, Robustness, Thresholds, by_threshold, robustness
from goodgame.engine.analysis.breaking.stress import Stress
from goodgame.engine.analysis.health import Health, health
from goodgame.engine.analysis.layers import affordable_rows, check_place
from goodgame.engine.analysis.mistakes import Answers, Confusion, confusion, mistakes
from goodgame.engine.analysis.neighbours import by_neighbours
from goodgame.engine.analysis.one_step import OneStep, usual_rate
from goodgame.engine.analysis.overview import Overview, overview
from goodgame.engine.analysis.tabular import Table, Tabular
from goodgame.engine.arrays import Floats, Pixels, as_bytes
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import Inputs, PictureInputs
from goodgame.engine.network import Network
from goodgame.engine.passes import Passes, forward_pass
from goodgame.engine.samples import Samples, as_floats
from goodgame.engine.scoring import Score, score
from goodgame.engine.speed.threads import helpers
from goodgame.engine.tasks import one_hot
from goodgame.files.spreadsheet import write_csv
from goodgame.session import rules
from goodgame.session.commands.surgery import JUDGED_ON

Part = str | Samples
"""`"train"`, `"test"`, or samples such as `model.mine`."""


@checked
class Inspection:
    """Layers count from 0, the input; neurons and rows from 0. A sample is an array or a picture file."""

    def __init__(self, network: Network, inputs: Inputs, data: Dataset) -> None:
        self._network, self._inputs, self._data = network, inputs, data

    def neuron(self, layer: int, index: int, part: Part = "test") -> neurons.Profile:
        """How often a neuron fires, the rows that excite it most, and the accuracy with and without it."""
        return neurons.profile(self._network, self._samples(part), layer, index)

    def terms(self, sample: Input, layer: int, index: int, spot: tuple[int, int] | None = None) -> neurons.Terms:
        """A neuron's sum for one sample, term by term. A filter's is at a (row, column), or else its highest."""
        place = None if spot is None else whole_pair(spot, "the spot", "(row, column)")
        return neurons.terms(self._passes(sample), layer, index, place)

    def maps(self, sample: Input, layer: int, pooled: bool = False) -> Floats:
        """(filters, height, width): what a layer of filters makes of one sample, before or after its pooling."""
        return maps.maps_at(self._passes(sample), layer, self._depth(layer, pooled))

    def receptive_field(self, layer: int, row: int, column: int, pooled: bool = False) -> tuple[int, int, int, int]:
        """The pixels that make one spot of a layer's maps, as (top, left, bottom, right), which may be in padding."""
        spot = maps.MapSpot(row, column, self._depth(layer, pooled))
        height, width = maps.map_sizes(self._network.layout, layer)[spot.depth]
        if not (0 <= row < height and 0 <= column < width):
            raise GoodgameError(f"These maps have rows 0 to {height - 1} and columns 0 to {width - 1}.")
        return maps.receptive_fields(self._network.layout, layer, spot)[0, 0]

    def step(self, sample: Input, label: ClassName | ArrayLike, learning_rate: float | None = None) -> OneStep:
        """One step of plain gradient descent on a sample, with all its numbers. The model does not change.

        `label` is the right class or, for a table without classes, the wanted value of each output.
        """
        network = self._network
        if network.task.has_classes:
            targets = one_hot(np.array([network.class_index(str(label))]), len(network.classes))[0]
        else:
            targets = _wanted(label, len(network.classes))
        return OneStep(
            network, self._row(sample), targets, usual_rate(network) if learning_rate is None else learning_rate
        )

    def evidence(self, sample: Input, label: ClassName) -> Floats:
        """How much each input of a sample speaks for a class (positive) or against it, shaped like the picture."""
        values = tracing.evidence(self._network, self._row(sample), self._network.class_index(str(label)))
        return values.reshape(self._picture or -1)

    def input_weights(self, layer: int = 1) -> Floats:
        """For each neuron of any layer, what its weights amount to at the inputs, shaped like the picture."""
        inputs = self._samples("train").spread(tracing.TRACED_ON).inputs
        weights = tracing.input_weights(self._network, inputs, layer)
        return weights.reshape(-1, *self._picture) if self._picture else weights

    def mistakes(self, part: Part = "test") -> Answers:
        """Every wrong answer, the most confident first."""
        return mistakes(self._score(part))

    def confusion(self, part: Part = "test") -> Confusion:
        """How often each class is given each answer."""
        return confusion(self._score(part))

    def health(self) -> Health:
        """Each layer's histogram, active and dead neurons and gradient, measured on some of the training samples."""
        return health(self._network, self._samples("train").spread(JUDGED_ON))

    def map(
        self, layer: int, part: Part = "test", count: int = 2000, *, neighbours: bool = False
    ) -> projection.Projection:
        """Up to `count` samples, projected on the plane in which a layer's outputs vary most.

        With `neighbours`, they are laid out so that each stays beside those that are most like it (t-SNE).
        """
        samples = self._samples(part)
        rows = affordable_rows(self._network, len(samples), max(0, count))
        plane = projection.project(self._network, samples, rows, [layer])[0]
        return by_neighbours(plane) if neighbours else plane

    def overview(self, part: Part = "train") -> Overview:
        """How many samples there are of each class, their rows, and each class's average sample."""
        return overview(self._samples(part))

    def morph(self, *samples: Input) -> morphing.Morph:
        """The outputs along a cross-fade through two or more samples, and where the answer leaps."""
        stops = [self._row(sample) for sample in samples]
        steps = morphing.blends(stops)
        for place, stop in enumerate(stops):  # a stop has a share in the steps between its two neighbours
            self._pass_on_mark(
                stop, steps[max(0, (place - 1) * morphing.STEPS + 1) : (place + 1) * morphing.STEPS], stops
            )
        return morphing.morph(self._network, steps)

    def nudge(self, sample: Input, label: ClassName, sure: float = 0.5) -> Pixels:
        """The picture with a small change that makes the network take it for this class, at least this `sure`."""
        if self._picture is None:
            raise GoodgameError("Only pictures can be nudged, and this network reads a table of numbers.")
        nudged = morphing.nudge(self._network, as_bytes(row := self._row(sample)), str(label), sure)
        self._pass_on_mark(row, nudged[None], [row])
        return nudged.reshape(self._picture)

    def distort(self, sample: Input, **amounts: float) -> Pixels | Floats:
        """The picture after `shift`, `rotate`, `scale`, `thicken`, `blur` and `noise`, as `Model.test` applies them."""
        row = self._row(sample)
        changed = distorted(row[None], self._picture, Stress.of(**amounts))
        self._pass_on_mark(row, changed, [row])
        return changed.reshape(self._picture or -1)

    def robustness(self, name: str, amounts: Sequence[float] | None = None, part: Part = "test") -> Robustness:
        """The accuracy at each amount of one of the stressors that `Model.test` takes, such as `"rotate"`."""
        self._data.require_labels()
        with helpers():
            return robustness(self._network, self._samples(part), name, amounts)

    def thresholds(self, thresholds: Sequence[float] = THRESHOLDS, part: Part = "test") -> Thresholds:
        """How many samples get an answer, and how many of those are right, if it answers only when this sure."""
        return by_threshold(self._score(part), as_numbers(thresholds).ravel().tolist())

    def picture(self, values: ArrayLike) -> Picture:
        """A picture of the result of `evidence` or `input_weights`: green where positive and red where negative."""
        tiles = np.atleast_2d(as_numbers(values))
        if not tiles.size:
            raise GoodgameError("There are no values to make a picture of.")
        return signed_pictures(tiles.reshape(-1, *tiles.shape[-2:]))

    def save(self, result: Tabular | Table, path: FilePath) -> None:
        """Write all the rows of a result that prints as a table to a CSV file."""
        if not isinstance(result, Tabular | tuple):
            raise GoodgameError("Only a result that prints as a table can be saved as CSV, such as that of `mistakes`.")
        write_csv(Path(path).expanduser(), *(result.table() if isinstance(result, Tabular) else result))

    @property
    def _picture(self) -> tuple[int, int] | None:
        return self._inputs.size if isinstance(self._inputs, PictureInputs) else None

    def _passes(self, sample: Input) -> Passes:
        return forward_pass(self._network, as_floats(self._row(sample)[None]))

    def _depth(self, layer: int, pooled: bool) -> int:
        check_place(self._network, layer)
        if not (sizes := maps.map_sizes(self._network.layout, layer)):
            raise GoodgameError(f"Layer {layer} has no filters, so it makes no maps.")
        return max(sizes) if pooled else 0

    def _row(self, sample: Input) -> Pixels | Floats:
        return row_of(sample, self._inputs)

    def _pass_on_mark(self, source: Pixels | Floats, made: Pixels | Floats, stops: Sequence[Pixels | Floats]) -> None:
        """What is made from a test sample may not be taught either, unless it is the same as another of the stops."""
        if rules.copies_of_tests(source[None], self._data)[0]:
            is_new = ~np.any([(as_floats(made) == as_floats(stop)).all(axis=1) for stop in stops], axis=0)
            rules.mark_as_made_from_tests(made[is_new], self._data)

    def _samples(self, part: Part) -> Samples:
        named = {"train": self._data.train, "test": self._data.scored_part}
        samples = part if isinstance(part, Samples) else named.get(str(part))
        if samples is None:
            raise GoodgameError(f"The part must be “train”, “test” or samples such as model.mine, not “{part}”.")
        samples.check_fits(self._network)
        return samples

    def _score(self, part: Part) -> Score:
        self._data.require_labels()
        samples = self._samples(part)
        if not samples.task.has_classes:
            raise GoodgameError("This table has no classes to mix up. model.test().values has its outputs and targets.")
        return score(self._network, samples)


def _wanted(values: ArrayLike, outputs: int) -> Floats:
    problem = f"The label must be {outputs} number{'s' * (outputs > 1)}: the wanted value of each output."
    try:
        targets = np.asarray(values, np.float32).reshape(outputs)
    except (TypeError, ValueError) as error:
        raise GoodgameError(problem) from error
    if not np.isfinite(targets).all():
        raise GoodgameError(problem)
    return targets
