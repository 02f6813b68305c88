"""Completing a partial network: choosing samples to try it on, and building the network that they support."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from goodgame.data.dataset import Dataset
from goodgame.data.mnist import DIGITS, PICTURE, load_mnist
from goodgame.data.pictures.recognition import is_test_digit
from goodgame.engine.errors import GoodgameError
from goodgame.engine.network import Network
from goodgame.engine.samples import NO_CLASS, Samples
from goodgame.formats.inference.corrections import Corrections
from goodgame.formats.inference.endings import Ending, possible_endings
from goodgame.formats.inference.hard_samples import POOL
from goodgame.formats.inference.look_alikes import with_settled_activations
from goodgame.formats.inference.race import Race, cost_of
from goodgame.formats.inference.readings import stated_readings
from goodgame.formats.inference.records import Basis, Fit, Inference, NotReconstructedError, Topic, Verdict
from goodgame.formats.inference.scalings import AS_GIVEN, Scaling, typed_scaling, usual_scalings
from goodgame.formats.inference.search import Search
from goodgame.formats.inference.trials import Candidate, TrialData, TrialResult
from goodgame.formats.partial import Arrangement, PartialNetwork, Reading, as_two_classes, numbered

FEWEST_SAMPLES, MOST_SAMPLES = 200, 4000
TRIAL_ARITHMETIC = 1_000_000_000
"""The multiplications in one trial, so that large networks are tried on fewer samples."""
SETTLING_ARITHMETIC = 3_000_000_000
"""The same for the few trials that tell similar activations apart."""
LOW_FOR_FILTERS = 0.9
"""The accuracy on digits below which a convolutional network may well have been put together wrongly."""
WORST_MISFIT = 0.3


@dataclass(frozen=True, eq=False)
class Completion:
    network: Network
    inferences: tuple[Inference, ...]
    fit: Fit | None = None

    @property
    def is_confirmed(self) -> bool:
        return self.fit is not None and self.fit.verdict in (Verdict.SUITS, Verdict.DOUBTFUL)


def complete(name: str, partial: PartialNetwork, samples: Samples | None, corrections: Corrections) -> Completion:
    """The network that the file called `name` most likely holds, judged on these samples or else on MNIST's."""
    tried = []
    with np.errstate(all="ignore"):  # a wrong candidate may overflow
        for source, each in _sources(partial, samples):
            if completion := _completed_on(name, partial, corrections, source, each):
                tried.append(completion)
                if completion.is_confirmed:
                    break
    completion = max(tried, key=lambda each: each.is_confirmed) if tried else _assumed(partial, corrections, samples)
    if partial.readings and not completion.is_confirmed and not corrections.layers:
        fit = completion.fit
        evidence = f"its best reading gets {fit.figure} of {fit.data}" if fit else "no data at hand has its classes"
        raise NotReconstructedError(
            f"{name} could not be reconstructed. The file does not state its padding, strides and pooling, and "
            f"{evidence}. Open the data that it was trained on first, or state its layers. "
            "It may also have parts that goodgame cannot run.",
            completion.inferences,
        )
    inferences = [replace(i, basis=Basis.USER) if i.topic in corrections.topics else i for i in completion.inferences]
    return replace(completion, inferences=tuple(inferences))


def _sources(partial: PartialNetwork, samples: Samples | None) -> Iterator[tuple[str, Samples]]:
    reads_digits = any(
        network.sizes[-1] == len(DIGITS) and (network.sizes[0] == math.prod(PICTURE) or _takes_maps(network))
        for network in (each.network for each in partial.arrangements)
    )
    digits = load_mnist().train if reads_digits else None
    if samples is not None and samples is not digits:
        yield "the training samples", samples
    if digits is not None:
        yield "MNIST's training digits", digits


def _takes_maps(network: Network) -> bool:
    return len(network.layout.incoming) > 1


def _allowed(arrangements: Sequence[Arrangement], corrections: Corrections) -> list[Arrangement]:
    """Those of a dense network whose batch normalisation is where the user says."""
    if not corrections.batch_norm or _takes_maps(arrangements[0].network):
        return list(arrangements)
    sides = corrections.batch_norm
    typed = ",".join(sides if len(set(sides)) > 1 else sides[:1])
    if allowed := [each for each in arrangements if any(i.typed == typed for i in each.inferences)]:
        return allowed
    raise GoodgameError(f"The file has no batch normalisation that could stand “{typed}”.")


def _assumed(partial: PartialNetwork, corrections: Corrections, samples: Samples | None) -> Completion:
    """The usual choices, where no samples fit the network."""
    width = samples.inputs.shape[1] if samples else 0
    usual = min(_allowed(partial.arrangements, corrections), key=lambda each: each.network.sizes[0] != width)
    if partial.readings:
        readings = partial.readings((samples and samples.picture) or PICTURE, corrections)
        usual = readings[0].arranged() if readings else usual
    scaling = typed_scaling(corrections.scaling, []) if corrections.scaling else AS_GIVEN
    return _unconfirmed(partial, Candidate(usual, corrections.activations_of(usual.network), scaling), usual.network)


def _completed_on(
    name: str, partial: PartialNetwork, corrections: Corrections, source: str, samples: Samples
) -> Completion | None:
    """None if the network's shape or its stated classes rule these samples out."""
    unstated = partial.unstated
    arrangements, samples = _with_equal_outputs(partial, samples)
    arrangements, readings = _fitting(partial, arrangements, corrections, samples)
    if not arrangements:
        return None
    usual = arrangements[0]
    arrangements = [each for each in arrangements if each.network.sizes[-1] == usual.network.sizes[-1]]
    endings = possible_endings(usual.network, samples, unstated)
    scalings = usual_scalings(samples, usual.network) if Topic.SCALING in unstated else [AS_GIVEN]
    scalings = [each for each in scalings if each.is_uniform or not readings]
    if corrections.scaling:
        scalings = [typed_scaling(corrections.scaling, scalings)]
    plain = Candidate(usual, corrections.activations_of(usual.network), scalings[0])
    count = min(MOST_SAMPLES, max(FEWEST_SAMPLES, TRIAL_ARITHMETIC // usual.network.layout.work))
    if not len(some := _usable(samples, endings[0], count)):
        return _unconfirmed(partial, plain, _ended(usual.network, endings[0], samples))

    data = TrialData(source, some, endings, may_reorder=samples.task.has_classes and Topic.CLASSES in unstated)
    fixed = None if Topic.ACTIVATIONS in unstated and not corrections.activations else plain.activations
    search: Search | Race
    if readings:
        search = Race(replace(data, samples=_usable(samples, endings[0], POOL)), readings, scalings, fixed)
    else:
        search = Search(data, arrangements, scalings, fixed)
    completion = _searched(name, partial, search, data, may_change_activations=fixed is None)
    # An unconfirmed convolutional network is refused, and the user can then start from the best choices.
    if completion.is_confirmed or (partial.readings and not corrections.layers):
        return completion
    fit = TrialResult(data, data.run(plain).sums, endings[0]).fit()
    return replace(_unconfirmed(partial, plain, _ended(usual.network, endings[0], samples)), fit=fit)


def _fitting(
    partial: PartialNetwork, arrangements: list[Arrangement], corrections: Corrections, samples: Samples
) -> tuple[list[Arrangement], list[Reading]]:
    """The arrangements that can take these samples and, for a convolutional network, all its readings."""
    readings: list[Reading] = []
    if _takes_maps(stated := arrangements[0].network):
        picture = samples.picture or (stated.picture if stated.sizes[0] == samples.inputs.shape[1] else None)
        if picture and partial.readings:
            readings = partial.readings(picture, corrections)
        elif picture:
            readings = stated_readings(arrangements[0], picture, corrections)
        arrangements = [each.arranged() for each in readings[:1]]
        if arrangements and (network := arrangements[0].network).sizes[-1] == stated.sizes[-1]:
            arrangements = [replace(arrangements[0], network=replace(network, classes=stated.classes))]
    else:
        arrangements = _allowed(arrangements, corrections)
    return [each for each in arrangements if possible_endings(each.network, samples, partial.unstated)], readings


def _searched(
    name: str, partial: PartialNetwork, search: Search | Race, data: TrialData, may_change_activations: bool
) -> Completion:
    """The best network that the search finds, with how it does on `data`."""
    best = search.run()
    if Topic.ACTIVATIONS in partial.unstated and search.has_skips():
        raise GoodgameError(
            f"{name} could not be reconstructed. It has a skip (residual) connection: it does clearly better when one "
            "layer's neurons are added to a later layer's. goodgame runs only a plain chain of layers."
        )
    if may_change_activations:
        affordable = max(FEWEST_SAMPLES, int(SETTLING_ARITHMETIC / cost_of(best.network)))
        best = with_settled_activations(best, search.data.first(affordable))
    trial = data.run(best)
    fit, is_low = trial.fit(), data.are_digits and trial.figure < LOW_FOR_FILTERS
    if partial.readings and isinstance(search, Race) and trial.suits and (is_low or search.best_misfit > WORST_MISFIT):
        fit = replace(fit, verdict=Verdict.DOUBTFUL)
    return replace(_confirmed(partial, best, trial), fit=fit)


def _unconfirmed(partial: PartialNetwork, candidate: Candidate, network: Network) -> Completion:
    network = replace(network, layout=network.layout.with_activations(candidate.activations))
    inferences = _inferences(partial, candidate.arrangement, network, candidate.scaling, Basis.ASSUMED)
    return Completion(candidate.scaling.folded_into(network), inferences)


def _with_equal_outputs(partial: PartialNetwork, samples: Samples) -> tuple[list[Arrangement], Samples]:
    """Two classes can have one output or two. Where the network and the samples differ, both get two."""
    arrangements = list(partial.arrangements)
    if any(each.network.sizes[-1] == 2 for each in arrangements):
        return arrangements, Dataset("", samples).with_two_classes().train
    is_sigmoid = Topic.OUTPUT in partial.unstated or arrangements[0].network.output == "sigmoid"
    if is_sigmoid and Topic.CLASSES in partial.unstated and samples.task.has_classes and len(samples.classes) == 2:
        arrangements = [replace(each, network=as_two_classes(each.network)) for each in arrangements]
    return arrangements, samples


def _usable(samples: Samples, ending: Ending, count: int) -> Samples:
    """A random part of the samples, without test samples and those of classes that the network lacks."""
    some = samples.select(np.random.default_rng(0).permutation(len(samples))[: 0 if samples.held_out else count])
    return some.select(np.flatnonzero((some.labels_for(ending.classes) != NO_CLASS) & ~is_test_digit(some.inputs)))


def _ended(network: Network, ending: Ending, samples: Samples) -> Network:
    layout = network.layout.with_activations(network.activations, ending.output)
    return replace(network, layout=layout, classes=ending.classes, units=ending.units, task=samples.task)


def _confirmed(partial: PartialNetwork, candidate: Candidate, trial: TrialResult) -> Completion:
    samples, ending, scaling = trial.data.samples, trial.ending, candidate.scaling
    if Topic.OUTPUT in partial.unstated and samples.task.has_classes:
        ending = replace(ending, output=_output_for_classes(candidate, trial))
    network = replace(_ended(candidate.network, ending, samples), inputs=samples.description)
    # A table's scaling stays a step of its own, since its raw values would upset any further training.
    network = scaling.folded_into(network) if network.picture else scaling.placed_before(network)
    inferences = _inferences(partial, candidate.arrangement, network, scaling, Basis.SAMPLES)
    if ending.units_name:
        inferences += (Inference(Topic.UNITS, (ending.units_name,), Basis.SAMPLES),)
    return Completion(network, inferences)


def _output_for_classes(candidate: Candidate, trial: TrialResult) -> str:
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
    names = network.activations
    typed = {Topic.ACTIVATIONS: ",".join(names if len(set(names)) > 1 else names[:1]), Topic.SCALING: scaling.typed}
    chosen = [
        Inference(topic, choice, basis, typed.get(topic, ""))
        for topic, choice in choices.items()
        if choice and topic in partial.unstated
    ]
    return (*arranged, *chosen)
