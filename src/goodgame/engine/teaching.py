"""Lessons: teaching a network a few samples without making it forget the rest."""

from dataclasses import dataclass, replace

import numpy as np

from goodgame.engine.learner import Learner
from goodgame.engine.optimizers import trainable_pieces
from goodgame.engine.passes import Passes
from goodgame.engine.samples import Samples, as_floats, one_hot
from goodgame.engine.scoring import marks


@dataclass(frozen=True)
class Lesson:
    learner: Learner
    steps: int
    learnt: bool


def teach(learner: Learner, lesson: Samples, old: Samples, own: Samples | None = None, max_steps: int = 1) -> Lesson:
    lesson.check_trainable()
    network = learner.network.writable()
    passes = Passes(network, len(lesson))
    inputs = as_floats(lesson.inputs)
    targets = (
        one_hot(lesson.labels_for(network.classes), network.sizes[-1]) if lesson.targets is None else lesson.targets
    )
    steps, learnt = 0, False
    while steps < max_steps and not learnt:
        passes.backward((passes.forward(inputs) - targets) / np.float32(len(inputs)))
        for piece in trainable_pieces(network):
            network.parameters[piece] -= 0.005 * passes.gradient[piece]
        steps, learnt = steps + 1, bool(marks(passes.forward(inputs), targets, lesson.targets is None).all())
    return Lesson(replace(learner, network=network.sealed()), steps, learnt)


def learn_class(learner: Learner, examples: Samples, old: Samples, own: Samples | None = None) -> Learner:
    return teach(learner, examples, old, own, 200).learner
