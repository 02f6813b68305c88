"""Completing a partial network: choosing samples to try it on, and building the network that they support."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from goodgame.data.dataset import Dataset
from goodgame.data.mnist import DIGITS, PICTURE, load_mnist
from goodgame.data.pictures.recognition import is_test_digit
from goodgame.engine.errors import GoodgameError
from goodgame.engine.network import Network
from goodgame.engine.samples import NO_CLASS, Samples
from goodgame.formats.inference.endings import Ending, possible_endings
from goodgame.formats.inference.records import Basis, Fit, Inference, Topic, Verdict
from goodgame.formats.inference.scalings import AS_GIVEN, Scaling, usual_scalings
from goodgame.formats.inference.search import Search
from goodgame.formats.inference.skips import does_better_with_skips
from goodgame.formats.inference.trials import Candidate, Trial, TrialData
from goodgame.formats.partial import Arrangement, PartialNetwork, as_two_classes, numbered

FEWEST_SAMPLES, MOST_SAMPLES = 200, 4000
TRIAL_ARITHMETIC = 1_000_000_000
"""The multiplications in one trial, so that large networks are tried on fewer samples."""


@dataclass(frozen=True, eq=False)
class Completion:
    network: Network
    inferences: tuple[Inference, ...]
    fit: Fit | None = None

    @property
    def is_confirmed(self) -> bool:
        return self.fit is not None and self.fit.verdict is Verdict.SUITS


def complete(name: str, partial: PartialNetwork, samples: Samples | None) -> Completion:
    """The network that the file called `name` most likely holds, judged on these samples or else on MNIST's."""
    unconfirmed = []
    with np.errstate(all="ignore"):  # a wrong candidate may overflow
        for source, each in _sources(partial, samples):
            if completion := _completed_on(name, partial, source, each):
                if completion.is_confirmed:
                    return completion
                unconfirmed.append(completion)
    if unconfirmed:
        return unconfirmed[0]
    width = samples.inputs.shape[1] if samples else 0
    arrangement = min(partial.arrangements, key=lambda each: each.network.sizes[0] != width)
    network = arrangement.network
    return Completion(network, _inferences(partial, arrangement, network, AS_GIVEN, Basis.ASSUMED))


def _sources(partial: PartialNetwork, samples: Samples | None) -> Iterator[tuple[str, Samples]]:
    reads_digits = any(
        (each.network.sizes[0], each.network.sizes[-1]) == (PICTURE[0] * PICTURE[1], len(DIGITS))
        for each in partial.arrangements
    )
    digits = load_mnist().train if reads_digits else None
    if samples is not None and samples is not digits:
        yield "the training samples", samples
    if digits is not None:
        yield "MNIST's training digits", digits


def _completed_on(name: str, partial: PartialNetwork, source: str, samples: Samples) -> Completion | None:
    """None if the network's shape or its stated classes rule these samples out."""
    unstated = partial.unstated
    arrangements, samples = _with_equal_outputs(partial, samples)
    arrangements = [each for each in arrangements if possible_endings(each.network, samples, unstated)]
    if not arrangements:
        return None
    usual = arrangements[0]
    arrangements = [each for each in arrangements if each.network.sizes[-1] == usual.network.sizes[-1]]
    endings = possible_endings(usual.network, samples, unstated)
    some = _usable(samples, endings[0], usual.network)
    if not len(some):
        network = _ended(usual.network, endings[0], samples)
        return Completion(network, _inferences(partial, usual, network, AS_GIVEN, Basis.ASSUMED))

    data = TrialData(source, some, endings, may_reorder=samples.task.has_classes and Topic.CLASSES in unstated)
    scalings = usual_scalings(samples, usual.network) if Topic.SCALING in unstated else [AS_GIVEN]
    search = Search(data, arrangements, scalings, activations_open=Topic.ACTIVATIONS in unstated)
    search.run()
    if Topic.ACTIVATIONS in unstated and does_better_with_skips(search, data, scalings):
        raise GoodgameError(
            f"{name} has a skip (residual) connection: it does far better when one layer's neurons are added to a "
            "later layer's. goodgame runs only a plain chain of layers."
        )
    if search.best_trial.suits:
        return _confirmed(partial, search.best, search.best_trial)
    network = _ended(usual.network, endings[0], samples)
    fit = Trial(data, search.usual_trial.sums, endings[0]).fit()
    return Completion(network, _inferences(partial, usual, network, scalings[0], Basis.ASSUMED), fit)


def _with_equal_outputs(partial: PartialNetwork, samples: Samples) -> tuple[list[Arrangement], Samples]:
    """Two classes can have one output or two. Where the network and the samples differ, both get two."""
    arrangements = list(partial.arrangements)
    if any(each.network.sizes[-1] == 2 for each in arrangements):
        return arrangements, Dataset("", samples).with_two_classes().train
    is_sigmoid = Topic.OUTPUT in partial.unstated or arrangements[0].network.output == "sigmoid"
    if is_sigmoid and Topic.CLASSES in partial.unstated and samples.task.has_classes and len(samples.classes) == 2:
        arrangements = [replace(each, network=as_two_classes(each.network)) for each in arrangements]
    return arrangements, samples


def _usable(samples: Samples, ending: Ending, network: Network) -> Samples:
    """A random part of the samples, without test samples and those of classes that the network lacks."""
    count = min(MOST_SAMPLES, max(FEWEST_SAMPLES, TRIAL_ARITHMETIC // network.layout.work))
    some = samples.select(np.random.default_rng(0).permutation(len(samples))[: 0 if samples.held_out else count])
    return some.select(np.flatnonzero((some.labels_for(ending.classes) != NO_CLASS) & ~is_test_digit(some.inputs)))


def _ended(network: Network, ending: Ending, samples: Samples) -> Network:
    layout = network.layout.with_activations(network.activations, ending.output)
    return replace(network, layout=layout, classes=ending.classes, units=ending.units, task=samples.task)


def _confirmed(partial: PartialNetwork, candidate: Candidate, trial: Trial) -> Completion:
    samples, ending, scaling = trial.data.samples, trial.ending, candidate.scaling
    if Topic.OUTPUT in partial.unstated and samples.task.has_classes:
        ending = replace(ending, output=_output_for_classes(candidate, trial))
    network = replace(_ended(candidate.network, ending, samples), inputs=samples.description)
    # A table's scaling stays a step of its own, since its raw values would upset any further training.
    network = scaling.folded_into(network) if samples.picture else scaling.placed_before(network)
    inferences = _inferences(partial, candidate.arrangement, network, scaling, Basis.SAMPLES)
    if ending.units_name:
        inferences += (Inference(Topic.UNITS, (ending.units_name,), Basis.SAMPLES),)
    return Completion(network, inferences, trial.fit())


def _output_for_classes(candidate: Candidate, trial: Trial) -> str:
    """Both pick the same winner, but only sums that were trained through a sigmoid give sound values through one."""
    usual = candidate.arrangement.network
    if (usual.output == "sigmoid" and candidate.activations == usual.activations) or usual.sizes[-1] == 2:
        return usual.output  # two opposite sums would suit either
    sigmoid, softmax = (
        np.square(replace(trial.ending, output=output).outputs(trial.sums) - trial.targets).sum(axis=1).mean()
        for output in ("sigmoid", "softmax")
    )
    return "sigmoid" if sigmoid < 2 * softmax + 0.02 else "softmax"


def _inferences(
    partial: PartialNetwork, arrangement: Arrangement, network: Network, scaling: Scaling, basis: Basis
) -> tuple[Inference, ...]:
    is_named = network.task.has_classes and network.classes != numbered(len(network.classes))
    choices = {
        Topic.ACTIVATIONS: network.activations,
        Topic.OUTPUT: (network.output,),
        Topic.SCALING: (scaling.name,),
        Topic.CLASSES: network.classes if is_named else (),
    }
    arranged = [replace(each, basis=basis) if basis is Basis.SAMPLES else each for each in arrangement.inferences]
    chosen = [
        Inference(topic, choice, basis) for topic, choice in choices.items() if choice and topic in partial.unstated
    ]
    return (*arranged, *chosen)
