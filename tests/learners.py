"""Small networks and tables, for tests of surgery and teaching."""

from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from goodgame.engine.layers.activations import ACTIVATIONS
from goodgame.engine.layers.outputs import OUTPUTS
from goodgame.engine.learner import Learner
from goodgame.engine.samples import Samples
from goodgame.engine.settings import Settings
from goodgame.engine.training.trainer import Trainer

INPUTS = np.random.default_rng(0).random((60, 5), np.float32)
TABLE = Samples(INPUTS, INPUTS[:, :3].argmax(axis=1), ("0", "1", "2"))
hidden_sizes = st.lists(st.integers(1, 6), min_size=1, max_size=4)


@st.composite
def learners(draw, activations=tuple(ACTIVATIONS)):
    """A learner for TABLE in which every weight, bias and number of the optimiser's state is different."""
    settings = Settings().changed(
        activation=draw(st.sampled_from(activations)),
        output=draw(st.sampled_from([*OUTPUTS])),
        optimizer=draw(st.sampled_from(["sgd", "adam", "classic"])),
        biases=draw(st.booleans()),
    )
    learner = Learner.fresh((5, *draw(hidden_sizes), 3), settings)
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    parameters = random.uniform(-1, 1, learner.network.layout.count).astype(np.float32)
    moments = random.random(learner.moments.shape, np.float32)
    return replace(learner, network=replace(learner.network, parameters=parameters).sealed(), moments=moments)


def after_a_run(learner, samples):
    trainer = Trainer(learner, samples)
    sum(trainer.run())
    return trainer.learner()
