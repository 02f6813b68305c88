"""Settling what a file leaves unsaid, by trying each usual choice on training samples.

The trials are ranked by loss, not by accuracy, which is too coarse to tell two scalings apart. The usual choice
stands unless another is clearly better, so that luck never rewrites a network.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, product

import numpy as np

from goodgame.data.dataset import Dataset
from goodgame.data.mnist import DIGITS, PICTURE, load_mnist
from goodgame.data.pictures.recognition import is_test_digit
from goodgame.engine.arrays import Floats
from goodgame.engine.layers.activations import ACTIVATIONS
from goodgame.engine.layers.outputs import OUTPUTS
from goodgame.engine.network import Network
from goodgame.engine.samples import NO_CLASS, Samples, as_floats
from goodgame.engine.scoring import predict
from goodgame.formats.inference.scalings import AS_GIVEN, Scaling, usual_scalings
from goodgame.formats.partial import Arrangement, PartialNetwork

TRIAL_SAMPLES = 2000
TRIAL_ARITHMETIC = 1_000_000_000
"""Samples times weights in one trial: large networks are tried on fewer samples."""
FIRST_ROUND_SAMPLES, FINALISTS = 128, 6
CLEARLY_LOWER = 0.95
NEAR_CHANCE = 0.06
"""How far above guessing a network must be, as a share of the way from guessing to perfect."""
CONVINCING, BEYOND_DOUBT = 0.8, 0.88
"""Assured accuracies at which no other samples, and no other order of the layers, are tried."""
FEW_SAMPLES = 50
TEMPERATURES = 2 ** np.arange(-3, 3.1, 0.5, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class _Exam:
    name: str
    samples: Samples
    inputs: Floats
    targets: Floats
    classes: tuple[str, ...] | None

    @property
    def chance(self) -> float:
        """The accuracy of always giving the commonest answer."""
        return float(np.unique(self.targets.round(), axis=0, return_counts=True)[1].max() / len(self.targets))


@dataclass(frozen=True, eq=False)
class _Choice:
    chain: Arrangement
    activations: tuple[str, ...]
    scaling: Scaling = AS_GIVEN


@dataclass(frozen=True, eq=False)
class _Trial:
    choice: _Choice
    exam: _Exam
    sums: Floats
    """The last layer's, before its activation."""
    losses: Floats
    accuracy: float

    @property
    def near_chance(self) -> bool:
        chance = self.exam.chance
        luck = min(0.25, (chance * (1 - chance) / len(self.losses)) ** 0.5 * 3)
        return chance < 1 and self.accuracy < chance + max(NEAR_CHANCE * (1 - chance), luck * (1 - chance))

    @property
    def assured_accuracy(self) -> float:
        return float(self.accuracy - len(self.losses) ** -0.5)


def infer(partial: PartialNetwork, samples: Samples | None) -> tuple[Network, tuple[str, ...]]:
    """The network that the file most likely means, and sentences on what was chosen."""
    best: _Trial | None = None
    if samples is not None and any(chain.ends == (samples.inputs.shape[1], 2) for chain in partial.chains):
        samples = Dataset("", samples).with_two_classes().train
    with np.errstate(all="ignore"):  # a wrong guess may overflow
        for exam in () if partial.origin else _exams(partial, samples):  # goodgame's own export states everything
            trial = _best_trial(partial, exam)
            if best is None or (not trial.near_chance and trial.assured_accuracy > best.assured_accuracy):
                best = trial
            if best.assured_accuracy > CONVINCING:
                break
        choice = best.choice if best else _usual_choice(partial, samples)
        output = partial.output or _output(partial, choice, best)
        chain = choice.scaling.folded_into(choice.chain)
    classes = partial.classes or (best.exam.classes if best else None)
    if classes is None and samples is not None and (samples.inputs.shape[1], len(samples.classes)) == chain.ends:
        classes = samples.classes
    network = Network.from_layers(chain.weights, chain.biases, choice.activations, output, classes)
    return network, (*partial.notes, *_told(partial, choice, output, best))


def _exams(partial: PartialNetwork, samples: Samples | None) -> Iterator[_Exam]:
    if samples is not None and not samples.held_out and (exam := _exam("the training samples", partial, samples)):
        yield exam
    if any(chain.ends == (PICTURE[0] * PICTURE[1], len(DIGITS)) for chain in partial.chains):
        yield from filter(None, [_exam("MNIST's training digits", partial, load_mnist().train)])


def _exam(name: str, partial: PartialNetwork, samples: Samples) -> _Exam | None:
    """Some of the samples with the outputs wanted for them, if they fit the network."""
    for chain in partial.chains:
        inputs, outputs = chain.ends
        numbered = tuple(map(str, range(outputs)))
        by_number = len(samples.classes) != outputs and set(samples.classes) <= set(numbered)
        if inputs != samples.inputs.shape[1] or not (len(samples.classes) == outputs or by_number):
            continue
        classes = numbered if by_number else samples.classes
        count = min(TRIAL_SAMPLES, max(200, TRIAL_ARITHMETIC // sum(matrix.size for matrix in chain.weights)))
        some = samples.select(np.random.default_rng(0).permutation(len(samples))[:count])
        labels = some.labels_for(partial.classes or classes)
        usable = np.flatnonzero((labels != NO_CLASS) & ~is_test_digit(some.inputs))
        if len(usable):
            some = some.select(usable)
            targets = some.task.targets(labels[usable], some.targets, outputs)
            return _Exam(name, some, as_floats(some.inputs), targets, classes)
    return None


def _usual_choice(partial: PartialNetwork, samples: Samples | None) -> _Choice:
    widths = (samples.inputs.shape[1] if samples else 0, PICTURE[0] * PICTURE[1])
    chain = next((chain for width in widths for chain in partial.chains if chain.ends[0] == width), partial.chains[0])
    return _Choice(chain, _activations(partial, chain)[0])


def _activations(partial: PartialNetwork, chain: Arrangement) -> list[tuple[str, ...]]:
    if partial.activations is not None:
        return [tuple(partial.activations)]
    names = dict.fromkeys([partial.usual_activation, *ACTIVATIONS])
    return list(dict.fromkeys((name,) * (len(chain.weights) - 1) for name in names))


def _best_trial(partial: PartialNetwork, exam: _Exam) -> _Trial:
    scalings = [AS_GIVEN] if partial.scaling_stated else usual_scalings(exam.samples)
    choices = [
        _Choice(chain, activations, scaling)
        for chain in partial.chains
        if chain.ends == (exam.inputs.shape[1], exam.targets.shape[1])
        for scaling, activations in product(scalings, _activations(partial, chain))
    ]
    rough: dict[_Choice, float] = {}
    for _, alike in groupby(choices, lambda choice: choice.chain):
        trials = [_try(choice, exam, FIRST_ROUND_SAMPLES) for choice in alike]
        rough |= {trial.choice: float(trial.losses.mean()) for trial in trials}
        if max(trial.assured_accuracy for trial in trials) > BEYOND_DOUBT:
            break
    finalists = {choices[0], *sorted(rough, key=rough.__getitem__)[:FINALISTS]}
    best, *others = (_try(choice, exam, len(exam.inputs)) for choice in choices if choice in finalists)
    for trial in others:
        if not trial.near_chance and _clearly_better(trial, best):
            best = trial
    return best


def _try(choice: _Choice, exam: _Exam, count: int) -> _Trial:
    network = Network.from_layers(choice.chain.weights, choice.chain.biases, choice.activations, "linear")
    signal, targets = predict(network, choice.scaling.apply(exam.inputs[:count])), exam.targets[:count]
    sums = np.nan_to_num(signal).clip(-1e30, 1e30)
    output = "softmax" if exam.samples.task.has_classes else "sigmoid"
    # At its best temperature, so that a choice gains nothing by merely making every answer more confident.
    losses = min((OUTPUTS[output].loss(_outputs(sums * each, output), targets) for each in TEMPERATURES), key=np.sum)
    return _Trial(choice, exam, sums, losses, float(exam.samples.task.marks(_outputs(sums, output), targets).mean()))


def _outputs(sums: Floats, output: str) -> Floats:
    OUTPUTS[output].apply(outputs := sums.copy())
    return outputs


def _clearly_better(trial: _Trial, best: _Trial) -> bool:
    gains = best.losses - trial.losses
    if len(gains) < FEW_SAMPLES and trial.exam.samples.picture is None:
        return trial.accuracy == 1 > best.accuracy
    beyond_luck = gains.mean() > 2 * gains.std() / len(gains) ** 0.5
    return bool(beyond_luck and trial.losses.mean() < CLEARLY_LOWER * best.losses.mean() - 1e-4)


def _output(partial: PartialNetwork, choice: _Choice, trial: _Trial | None) -> str:
    """Both pick the same winner, but only sums that were trained through a sigmoid give sound values through one."""
    if choice.chain.ends[1] == 1 or (trial and not trial.exam.samples.task.has_classes):
        return "sigmoid"
    if partial.usual_activation == "sigmoid" and set(choice.activations) <= {"sigmoid"}:
        return "sigmoid"
    if trial is None or trial.near_chance or choice.chain.ends[1] == 2:  # two opposite sums suit either
        return "softmax"
    errors = {name: np.square(_outputs(trial.sums, name) - trial.exam.targets).sum(axis=1).mean() for name in OUTPUTS}
    return "sigmoid" if errors["sigmoid"] < 2 * errors["softmax"] + 0.02 else "softmax"


def _told(partial: PartialNetwork, choice: _Choice, output: str, trial: _Trial | None) -> Iterator[str]:
    if choice.chain.note:
        yield choice.chain.note
    chosen = {}
    if partial.activations is None and choice.activations:
        chosen["activation"] = f"{choice.activations[0].replace('relu', 'ReLU').replace('_', ' ')} hidden neurons"
    if partial.output is None:
        chosen["kind of output"] = f"{output} outputs"
    if not partial.scaling_stated:
        pictures = trial and trial.exam.samples.picture
        chosen["input scaling"] = choice.scaling.name or ("pixels from 0 to 1" if pictures else "inputs as they are")
    if chosen:
        unstated, taken = " or ".join(", ".join(chosen).rsplit(", ", 1)), ", ".join(chosen.values())
        how = f"Chosen on {trial.exam.name}" if trial else "With no fitting samples to try it on, goodgame assumes"
        score = f" ({trial.accuracy:.1%} of {len(trial.losses):,} right)" if trial else ""
        yield f"The file does not state its {unstated}. {how}: {taken}{score}."
    if trial and trial.near_chance:
        yield (
            f"This network is near chance on {trial.exam.name}: {trial.accuracy:.1%} right, where guessing gives "
            f"{trial.exam.chance:.1%}. It may be untrained, or made for other data."
        )
