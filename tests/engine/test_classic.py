from itertools import pairwise

import numpy as np
import pytest

from goodgame.engine.learner import Learner
from goodgame.engine.network import Network
from goodgame.engine.presets import PRESETS
from goodgame.engine.scoring import score
from goodgame.engine.training.trainer import Trainer

CLASSIC = PRESETS["classic"].settings


def one_by_one(network, samples):
    """The rule as it was written in 2020: a sample at a time."""
    weights = [matrix.astype(float) for matrix in network.weights]
    collected, count = [np.zeros_like(matrix) for matrix in weights], 0
    limits = [np.sqrt(2 / (a + b)) * (sum(network.sizes) // len(weights)) for a, b in pairwise(network.sizes)]
    for pixels, label in zip(samples.inputs, samples.labels, strict=True):
        layers = [pixels / 255]
        for matrix in weights[:-1]:
            layers.append(np.maximum(layers[-1] @ matrix, 0))
        powers = np.exp(layers[-1] @ weights[-1])
        outputs = powers / powers.sum()
        if outputs[label] >= 0.99:
            continue
        errors, count = np.eye(10)[label] - outputs, count + 1
        for inputs, matrix, total in zip(layers[::-1], weights[::-1], collected[::-1], strict=True):
            total += np.outer(inputs, errors)
            errors = (matrix @ errors) * (inputs > 0)
        if outputs.argmax() != label:
            for matrix, total, limit in zip(weights, collected, limits, strict=True):
                moves = (matrix != 0) & (total**2 <= limit / (count + 1))
                matrix[moves] += 0.005 * total[moves]
                total[moves] *= 0.5
            count = 0
    return np.concatenate([matrix.ravel() for matrix in weights])


def test_the_start_is_that_of_2020():
    weights = Learner.fresh((784, 16, 16, 10), CLASSIC).network.parameters
    assert weights[[0, 1, 2, -1]] == pytest.approx([-0.03316817, 0.02305006, 0.02257772, 0.09040773], abs=1e-8)


def test_blocks_give_what_single_samples_give(mnist):
    fresh, samples = Learner.fresh((784, 16, 16, 10), CLASSIC), mnist.train.select(slice(2500))
    parameters = fresh.network.parameters.copy()
    parameters[5000:5100] = 0
    learner = Learner(Network.from_buffer(fresh.network.layout, parameters), CLASSIC, fresh.moments)
    trainer = Trainer(learner, samples)
    sum(trainer.run())
    assert np.abs(trainer.network.parameters - one_by_one(learner.network, samples)).max() < 1e-4
    assert not trainer.network.parameters[5000:5100].any()


def test_one_epoch_scores_as_in_2020(mnist):
    trainer = Trainer(Learner.fresh((784, 16, 16, 10), CLASSIC), mnist.train)
    sum(trainer.run())
    trainer.record()
    assert score(trainer.network, mnist.test).accuracy == pytest.approx(0.9329, abs=0.002)
    assert trainer.curves.train[-1, 2] == pytest.approx(0.904, abs=0.002)


def test_biases_learn_although_they_start_at_zero(mnist):
    trainer = Trainer(Learner.fresh((784, 16, 10), CLASSIC.changed(biases=True)), mnist.train.select(slice(100)))
    sum(trainer.run())
    assert trainer.network.biases[-1].all()
