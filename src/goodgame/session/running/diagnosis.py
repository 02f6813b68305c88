"""Finding out why a network has stopped learning, and what would help."""

from dataclasses import dataclass
from enum import StrEnum, auto

from goodgame.engine.analysis.usefulness import dead_layer
from goodgame.engine.learner import Learner
from goodgame.engine.samples import Samples
from goodgame.session.keys import ActionKey


class ProblemKind(StrEnum):
    DIVERGED = auto()
    DEAD_LAYER = auto()
    ONE_ANSWER = auto()


@dataclass(frozen=True)
class Problem:
    kind: ProblemKind
    text: str
    """Whole sentences that name the cause and the cure."""
    cure: ActionKey | None = None


def diagnose(learner: Learner, samples: Samples) -> Problem | None:
    if (layer := dead_layer(learner.network, samples.spread(256))) is None:
        return None
    text = (
        f"Hidden layer {layer} has died: none of its neurons fires, so nothing gets through and nothing can be "
        "learnt. Steps that are too large do this. Lower the learning rate, then revive the dead neurons."
    )
    return Problem(ProblemKind.DEAD_LAYER, text, ActionKey.REVIVE)
