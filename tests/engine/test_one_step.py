from dataclasses import replace

import numpy as np
import pytest

import goodgame
from goodgame.engine.analysis.one_step import OneStep
from goodgame.engine.layout import Layout
from goodgame.engine.network import Network
from goodgame.engine.passes import forward_pass
from goodgame.engine.shapes import parse_shape

KINDS = [
    ("5-4-3-3", "tanh", "softmax"),
    ("2-3-1", "sigmoid", "sigmoid"),
    ("4-5-2", "gelu", "linear"),
    ("64-2c3-a2-3c2same-4-3", "tanh", "softmax"),
]


def step_of(shape, activation, output, **changes):
    random, layout = np.random.default_rng(3), Layout.of(parse_shape(shape), True, activation, output)
    network = Network.from_buffer(layout, random.normal(0, 0.5, layout.count).astype(np.float32))
    if output == "linear":
        network = replace(network, units=np.array([[10, -3], [4, 0.5]], np.float32))
    inputs, targets = random.random(layout.sizes[0], np.float32), np.eye(layout.sizes[-1], dtype=np.float32)[0]
    return OneStep(replace(network, **changes), inputs, targets, 0.02), inputs


@pytest.mark.parametrize("kind", KINDS)
def test_gradients_and_errors_are_the_slopes_of_the_loss(kind):
    step, inputs = step_of(*kind)
    network, layout = step.network, step.network.layout

    def loss(parameters):
        outputs = forward_pass(replace(network, parameters=parameters), inputs[None]).neurons[-1]
        return float(network.output_function.loss(outputs, step.targets[None])[0])

    nudges = np.float32(0.01) * np.eye(layout.count, dtype=np.float32)
    slopes = np.array([loss(network.parameters + each) - loss(network.parameters - each) for each in nudges]) / 0.02
    assert step.loss == pytest.approx(loss(network.parameters))
    for layer, (weights, biases) in enumerate(zip(layout.weights(slopes), layout.biases(slopes), strict=True)):
        assert step.gradients[layer] == pytest.approx(weights, abs=2e-3)
        assert step.errors[layer].reshape(len(biases), -1).sum(axis=1) == pytest.approx(biases, abs=2e-3)
    assert step.updated.parameters == pytest.approx(network.parameters - 0.02 * slopes, abs=1e-4)
    assert step.loss_after == pytest.approx(loss(step.updated.parameters))
    assert step.loss_after < step.loss


@pytest.mark.parametrize("kind", KINDS)
def test_the_arithmetic_that_is_shown_adds_up(kind):
    step, _ = step_of(*kind)
    for layer in range(1, len(step.errors)):
        assert step.arriving(layer) * step.slopes(layer) == pytest.approx(step.errors[layer - 1], abs=1e-6)
        assert step.gradient_terms(layer, 1, 0).total == pytest.approx(step.gradients[layer - 1][1, 0], abs=1e-5)
        if layer > step.network.layout.convolutions:
            assert step.error_terms(layer, 1).total == pytest.approx(step.arriving(layer)[1], abs=1e-5)


def test_a_frozen_layer_has_a_gradient_but_does_not_move():
    step, _ = step_of(*KINDS[0], frozen=frozenset({1}))
    assert step.gradients[1].any()
    assert [bool(each.any()) for each in step.changes] == [True, False, True]


def test_the_api_steps_without_changing_the_model(mnist):
    model, five = goodgame.Model(), mnist.train.inputs[0]
    step = model.inspect.step(five, 5, learning_rate=0.05)
    assert [each.shape for each in step.gradients] == [each.shape for each in model.weights]
    assert step.loss == pytest.approx(-np.log(model.predict(five).probabilities[5]), abs=1e-5)
    assert step.after[5] > step.before[5]
    for arguments in [(five, "five"), (five, 5, 0), (five, 5, float("nan"))]:
        with pytest.raises(goodgame.GoodgameError):
            model.inspect.step(*arguments)


def test_a_tables_label_is_the_wanted_outputs():
    inspect = goodgame.Model(data="xor").inspect
    step = inspect.step([0, 1], 1)
    assert step.loss == pytest.approx((step.before[0] - 1) ** 2 / 2)
    with pytest.raises(goodgame.GoodgameError, match="must be 1 number"):
        inspect.step([0, 1], [1, 0])
