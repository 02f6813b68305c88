"""Changing a model. Each method runs the command that the window sends, and says what it did to the score."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from goodgame.api.arguments import checked
from goodgame.api.inputs import ClassName, Input, Layers, is_list, row_of, rows_of, shape_of
from goodgame.api.pages import labels_for, pages_of
from goodgame.api.results import Change, PageLesson
from goodgame.data.dataset import Dataset
from goodgame.data.inputs import guessed_inputs
from goodgame.data.mnist import is_mnist
from goodgame.engine.analysis.breaking.stress import Stress
from goodgame.engine.arrays import Floats, Pixels, as_bytes
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import Inputs, PictureInputs
from goodgame.engine.layout import shape_text
from goodgame.engine.learner import Learner
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import predict
from goodgame.engine.speed.threads import helpers
from goodgame.session import rules
from goodgame.session.commands import lessons, paper, playing, surgery
from goodgame.session.sample import Sample
from goodgame.session.session import Session
from goodgame.session.state import Outcome, State


@checked
class Editing:
    """The part of `Model` that holds its session and changes it."""

    _session: Session
    notes: tuple[str, ...]
    """What was decided in reading the network and its data."""

    def _start(self, learner: Learner, data: Dataset, notes: Sequence[str] = ()) -> None:
        self._session, self.notes = Session(State.of(learner, data), with_mnist=False), (*data.notes, *notes)

    @property
    def learner(self) -> Learner:
        """The engine's immutable record of the network, its optimiser and its curves."""
        return self._session.learner

    @property
    def data(self) -> Dataset:
        return self._session.dataset

    @property
    def inputs(self) -> Inputs:
        """What the network's inputs mean. Every sample is read through this description."""
        return self.learner.network.inputs or self._guessed_inputs

    @cached_property
    def _guessed_inputs(self) -> Inputs:
        return guessed_inputs(self.learner.network)

    @property
    def mine(self) -> Samples:
        """Your own labelled samples. The setting `mine_share` mixes them into runs."""
        return self._session.own

    @property
    def history(self) -> tuple[str, ...]:
        """The changes that `undo` can take back, the latest last."""
        return self._session.history.names[: self._session.history.position]

    def configure(self, **settings: Any) -> None:
        """Change settings, such as `learning_rate=0.01`, `left_out=[8, 9]` or `boosted=[5]`."""
        playing.configure(self._session, **settings)

    def reset(self) -> Change:
        """Go back to the untrained weights that the seed gives."""
        return self._do(playing.reset)

    def undo(self) -> Change:
        return self._do(playing.undo)

    def redo(self) -> Change:
        return self._do(playing.redo)

    def grow(self, layer: int = 1, count: int = 1) -> Change:
        """Add neurons or filters to a hidden layer. No prediction changes until they have learnt."""
        return self._do(surgery.grow_layer, self._layer(layer), count)

    def prune(self, count: int = 1, layer: int | None = None) -> Change:
        """Remove the neurons whose removal does least harm on the training samples."""
        return self._do(surgery.remove_least_useful, None if layer is None else self._layer(layer), count)

    def remove(self, layer: int, *neurons: int) -> Change:
        """Remove these neurons or filters from a hidden layer."""
        if not neurons:
            raise GoodgameError("Name the neurons after their layer, as in remove(1, 0, 5), or use remove_layer.")
        return self._do(surgery.remove, *(self._neuron(layer, index) for index in neurons))

    def mute(self, layer: int, neuron: int, muted: bool = True) -> Change:
        """Hold a neuron's output at zero or, with `muted=False`, let it work again."""
        return self._do(surgery.set_muted, self._neuron(layer, neuron), muted)

    def reinitialise(self, layer: int, neuron: int) -> Change:
        """Give a neuron a fresh start, as if it were removed and grown again."""
        return self._do(surgery.reinitialise, self._neuron(layer, neuron))

    def revive(self) -> Change:
        """Give a fresh start to each neuron that never fires on training samples."""
        return self._do(surgery.revive)

    def freeze(self, layer: int, frozen: bool = True) -> Change:
        """Keep training away from the weights into a layer."""
        return self._do(surgery.set_frozen, self._layer(layer), frozen)

    def set_activation(self, layer: int, name: str) -> Change:
        """Give one hidden layer another activation, such as `"tanh"` or `"leaky_relu:0.2"`."""
        return self._do(surgery.set_activation, self._layer(layer), name)

    def set_weight(self, layer: int, source: int, target: int, value: float) -> Change:
        """Set `weights[layer - 1][source, target]`."""
        classes, is_output = self.learner.network.classes, layer == len(self.learner.network.sizes) - 1
        if is_output and not 0 <= target < len(classes):
            raise GoodgameError(f"The outputs are numbered 0 to {len(classes) - 1}, not {target}.")
        end = classes[target] if is_output else self._neuron(layer, target)
        if layer == 1:
            return self._do(surgery.set_weight, source, end, value)
        layout = self.learner.network.layout
        unit, spot = divmod(source, layout.weighted[layer - 1].fan_in // layout.sizes[layer - 1])
        return self._do(surgery.set_weight, self._neuron(layer - 1, unit), end, value, spot)

    def damage(self, weight_noise: float = 0.0, prune: float = 0.0) -> Change:
        """Add noise to the weights, as a multiple of their spread, and cut this share of the smallest."""
        return self._do(surgery.damage, Stress(weight_noise=weight_noise, prune=prune))

    def insert_layer(self, after: int, size: int | None = None) -> Change:
        """Add a hidden layer that starts by copying the one before it."""
        return self._do(surgery.insert_layer, self._layer(after), size)

    def insert_convolution(self, after: int = 0, filters: int | None = None, window: int = 3) -> Change:
        """Add a layer of filters after the input or after other filters. With ReLU, no prediction changes."""
        return self._do(surgery.insert_convolution, self._layer(after), filters, window)

    def set_pooling(self, layer: int, kind: str | None = "max", window: int = 2) -> Change:
        """Pool the input or a layer of filters by `"max"` or `"average"`, or with None, not at all."""
        if (kind := kind or surgery.PoolingKind.NONE) not in tuple(surgery.PoolingKind):
            raise GoodgameError(f"Pooling is “max”, “average” or None, not “{kind}”.")
        return self._do(surgery.set_pooling, self._layer(layer), surgery.PoolingKind(kind), window)

    def remove_layer(self, layer: int) -> Change:
        return self._do(surgery.remove_layer, self._layer(layer))

    def reshape(self, layers: Layers) -> Change:
        """Take on another shape, keeping the weights that fit."""
        return self._do(surgery.reshape, shape_text(shape_of(layers)))

    def teach(self, sample: Input, label: ClassName, max_steps: int = lessons.UNTIL_RIGHT) -> Change:
        """Teach one sample until it is predicted, rehearsing old ones if the settings say so."""
        return self._do(lessons.teach, self._sample(row_of(sample, self.inputs)), str(label), max_steps)

    @helpers()
    def collect(self, samples: Input | Iterable[Input], label: ClassName) -> None:
        """Add samples to `mine`."""
        lessons.add_to_mine(self._fitting_session(), self._samples(samples), str(label))

    def add_class(self, name: ClassName, examples: Input | Iterable[Input]) -> Change:
        """Learn a new class from a few examples, which join `mine`."""
        return self._do(lessons.learn_class, str(name), self._samples(examples))

    @helpers()
    def teach_page(
        self,
        picture: Input,
        text: str | Sequence[ClassName] | None = None,
        *,
        rows: ClassName | Sequence[ClassName] | None = None,
        corrections: Mapping[int, ClassName | None] | None = None,
    ) -> PageLesson:
        """Add a page's characters to `mine` and learn them. Every third one is held out, to measure the lesson.

        They are labelled by the page's `text`, by one label for each of its `rows` or for all, or else by the model's
        own answers. `corrections` then relabels some by their index, or leaves them out with None.
        A new label adds a class.
        """
        session = self._fitting_session()
        outcome, held_out = paper.learn_page(session, self._labelled(picture, text, rows, corrections or {}))
        trained = rules.trained_test_samples(self.learner, self.data)
        return PageLesson(outcome.text, outcome.before, outcome.after, self.data.scored_part, trained, held_out)

    @helpers()
    def collect_page(
        self,
        picture: Input,
        text: str | Sequence[ClassName] | None = None,
        *,
        rows: ClassName | Sequence[ClassName] | None = None,
        corrections: Mapping[int, ClassName | None] | None = None,
    ) -> None:
        """Add a page's characters to `mine`, labelled as for `teach_page`."""
        paper.add_page(self._fitting_session(), self._labelled(picture, text, rows, corrections or {}))

    def remove_class(self, name: ClassName) -> Change:
        return self._do(surgery.remove_class, str(name))

    @helpers()
    def _do(self, command: Callable[..., Outcome], *arguments: Any) -> Change:
        outcome = command(self._fitting_session(), *arguments)
        trained = rules.trained_test_samples(self.learner, self.data)
        return Change(outcome.text, outcome.before, outcome.after, self.data.scored_part, trained)

    def _fitting_session(self) -> Session:
        """The session, if its data fits the network. MNIST is the default, so it may be there by mistake."""
        learnt, on_mnist = self.learner.trained_on, is_mnist(self.data)
        is_other = on_mnist and learnt and learnt.name != self.data.name
        note = f"It was trained on {learnt.name}, not on MNIST." if learnt and is_other else ""
        try:
            self.data.train.check_fits(self.learner.network)
        except GoodgameError as error:
            advice = "Name its data set with --data (in Python, data=)." if on_mnist else ""
            raise GoodgameError(" ".join(filter(None, (str(error), note, advice)))) from error
        if note and note not in self.notes:
            self.notes += (note,)
        return self._session

    def _samples(self, samples: Any) -> list[Sample]:
        are_separate = is_list(samples) and not isinstance(samples, dict) and not hasattr(samples, "ndim")
        rows = [row_of(each, self.inputs) for each in samples] if are_separate else rows_of(samples, self.inputs)
        return [self._sample(row) for row in rows]

    def _labelled(self, picture: Input, *labels: Any) -> list[Sample]:
        network = self.learner.network
        pages = pages_of(picture, self.inputs, network)[0] if isinstance(self.inputs, PictureInputs) else None
        if not isinstance(pages, list) or len(pages) != 1:
            raise GoodgameError("A page is one picture of handwriting, for a network that reads pictures.")
        answers = [network.task.answer(each, network.classes) for each in predict(network, pages[0].inputs)]
        names = labels_for(pages[0], answers, *labels)
        return [Sample(row, name) for row, name in zip(pages[0].inputs, names, strict=True) if name is not None]

    def _sample(self, row: Pixels | Floats) -> Sample:
        return Sample(as_bytes(row) if self.data.train.picture else row)

    def _layer(self, layer: int) -> int:
        """Commands name layers and neurons by identities that outlast edits, not by their places."""
        network = self.learner.network
        if not 0 <= layer < len(network.sizes):
            raise GoodgameError(f"{network.layout} has layers 0 to {len(network.sizes) - 1}, not {layer}.")
        return surgery.layer_handle(network, layer)

    def _neuron(self, layer: int, index: int) -> int:
        network = self.learner.network
        if not (1 <= layer <= len(network.ids) and 0 <= index < network.sizes[layer]):
            raise GoodgameError(f"{network.layout} has no hidden neuron or filter {index} in layer {layer}.")
        return network.ids[layer - 1][index]
