"""Finding out why a network has learnt nothing, and what would help. It is judged on training samples only."""

from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np

from goodgame.engine.analysis.usefulness import dead_layer, dead_neurons
from goodgame.engine.learner import Learner
from goodgame.engine.samples import NO_CLASS, Samples
from goodgame.engine.scoring import Score, layer_outputs, score
from goodgame.session.keys import ActionKey

JUDGED_ON = 256
NEARLY_ALL = 0.95
FLAT = 0.01
"""A regression gives one answer if its outputs vary by less than this share of the targets' spread."""
WILD_R2 = -100
"""Below this, a regression misses by more than ten times the targets' spread."""
NARROW = 4
"""A layer with no more neurons than this can die at any learning rate, through an unlucky start."""


class ProblemKind(StrEnum):
    DIVERGED = auto()
    DEAD_LAYER = auto()
    ONE_ANSWER = auto()
    AT_CHANCE = auto()
    OVERFITTING = auto()
    RATE_TOO_HIGH = auto()
    RATE_TOO_LOW = auto()
    DEAD_NEURONS = auto()
    TOO_SMALL = auto()


@dataclass(frozen=True)
class Problem:
    kind: ProblemKind
    text: str
    """Whole sentences that name the cause and the cure."""
    cure: ActionKey | None = None
    layer: int | None = None
    """The hidden layer that has died."""


def diagnose(learner: Learner, training_set: Samples) -> Problem | None:
    network, samples = learner.network, training_set.spread(JUDGED_ON)
    lower = f"Lower the learning rate (now {learner.settings.learning_rate:g})"
    taught = samples.labels_for([name for name in network.classes if name not in learner.settings.left_out])
    result = score(network, samples.select(np.flatnonzero(taught != NO_CLASS)))
    if result.samples and (not np.isfinite(result.loss) or result.r2 < WILD_R2):
        text = f"Training diverged: the outputs are far too large. {lower} and reset."
        return Problem(ProblemKind.DIVERGED, text, ActionKey.LOWER_RATE)
    if (layer := dead_layer(network, samples)) is not None:
        return _dead_layer(learner, layer, lower)
    if not _gives_one_answer(result):
        return None
    _, values = next(layer_outputs(network, samples.inputs))
    for layer, outputs in enumerate(values[1:-1], start=1):
        if (silent := float((outputs == 0).all(axis=1).mean())) > 0.5:
            return _dead_layer(learner, layer, lower, silent)
    dead, hidden = len(dead_neurons(network, samples)), sum(map(len, network.ids))
    if 2 * dead > hidden:
        units = " and ".join(dict.fromkeys(f"{each.unit_name}s" for each in network.layout.weighted[:-1]))
        cause = f"{dead:,} of its {hidden:,} hidden {units} have died. Steps that are too large do this."
        text = f"The network gives nearly every sample the same answer: {cause} {lower}, then revive them or reset."
        return Problem(ProblemKind.ONE_ANSWER, text, ActionKey.REVIVE)
    return Problem(ProblemKind.ONE_ANSWER, f"The network gives nearly every sample the same answer. {_advice(learner)}")


def _dead_layer(learner: Learner, layer: int, lower: str, silent: float = 1.0) -> Problem:
    """`silent` is the share of the samples for which the layer passes nothing on."""
    network, effect = learner.network, "so nothing gets through and nothing can be learnt"
    unit = network.layout.weighted[layer - 1].unit_name
    if network.muted.issuperset(network.ids[layer - 1]):
        return Problem(
            ProblemKind.DEAD_LAYER, f"All of hidden layer {layer} is muted, {effect}. Unmute a {unit}.", layer=layer
        )
    advice = f"Steps that are too large do this. {lower}, then revive the dead {unit}s or reset."
    if len(network.ids[layer - 1]) <= NARROW:
        advice = f"So few {unit}s die easily. {lower}, choose another seed, add {unit}s, or revive the dead ones."
    text = f"Hidden layer {layer} has died: none of its {unit}s responds to the input, {effect}. {advice}"
    if silent < 1:
        text = (
            f"Hidden layer {layer} is dead for {min(silent, 0.99):.0%} of the samples: none of its {unit}s fires for "
            f"them, and the network gives nearly every sample the same answer. {advice}"
        )
    return Problem(ProblemKind.DEAD_LAYER, text, ActionKey.REVIVE, layer)


def _gives_one_answer(result: Score) -> bool:
    """Whether the answers are nearly all the same, and no better than always giving the commonest right one."""
    answers, wanted = result.predictions, result.labels
    if result.values is not None:
        if not result.task.has_right_answers:
            given_spread, wanted_spread = result.values.std(axis=1)
            return bool((given_spread < FLAT * wanted_spread).all())
        answers, wanted = result.values >= 0.5
    same, usual = (np.unique(each, axis=0, return_counts=True)[1].max(initial=0) for each in (answers, wanted))
    others = result.samples - usual
    return bool(others and same > NEARLY_ALL * result.samples and result.hits - usual <= (1 - NEARLY_ALL) * others)


def _advice(learner: Learner) -> str:
    network, rate = learner.network, learner.settings.learning_rate
    if network.frozen:
        return "Frozen weights cannot learn, so unfreeze them."
    if network.activations.count("sigmoid") > 2:
        return "Each layer of sigmoids weakens the corrections that pass through it. Use ReLU, or fewer layers."
    return (
        f"The learning rate (now {rate:g}) may be far too high or too low. If it is not, the network may be too "
        "small, or the inputs may not tell the answer."
    )
