"""The forward pass against the formulas in double precision, and the backward pass against their slopes."""

from dataclasses import replace

import numpy as np
import pytest
from formulas import FORMULAS
from hypothesis import given
from hypothesis import strategies as st

from goodgame.engine.layers.activations import ACTIVATIONS
from goodgame.engine.layers.outputs import OUTPUTS
from goodgame.engine.layout import Layout
from goodgame.engine.learner import no_moments
from goodgame.engine.network import Network
from goodgame.engine.passes import Passes, neuron_values
from goodgame.engine.samples import as_floats
from goodgame.engine.settings import Settings
from goodgame.engine.tasks import one_hot
from goodgame.engine.training.step import TrainingStep, centre


def example(sizes=(5, 6, 4, 3), activation="relu", output="softmax", biases=True, rows=7, seed=0):
    random, layout = np.random.default_rng(seed), Layout.of(sizes, biases, activation, output)
    network = Network.from_buffer(layout, random.uniform(-1, 1, layout.count).astype(np.float32))
    return network, random.random((rows, sizes[0]), np.float32), one_hot(random.integers(0, sizes[-1], rows), sizes[-1])


def reference_outputs(network, parameters, inputs, gates=None):
    signal, at = inputs.astype(float), 0
    if network.scaling is not None:
        signal = (signal - network.scaling[0]) * network.scaling[1]
    for layer, name in enumerate([*network.activations, network.output]):
        ins, outs = network.sizes[layer : layer + 2]
        signal, at = signal @ parameters[at : at + ins * outs].reshape(ins, outs), at + ins * outs
        if network.layout.has_biases:
            signal, at = signal + parameters[at : at + outs], at + outs
        signal = FORMULAS[name](signal) * (gates[layer] if gates and layer < len(gates) else 1)
    return signal


def finite_differences(network, inputs, targets, gates=None):
    def loss(parameters):
        outputs = reference_outputs(network, parameters, inputs, gates)
        return (
            -np.log(outputs[targets == 1]).sum()
            if network.output == "softmax"
            else ((outputs - targets) ** 2).sum() / 2
        )

    nudges = 1e-6 * np.eye(network.layout.count)
    return [(loss(network.parameters + nudge) - loss(network.parameters - nudge)) / 2e-6 for nudge in nudges]


def gradient(network, inputs, targets, centring=0.0):
    passes = Passes(network, len(inputs))
    errors = passes.backward(passes.forward(inputs) - targets)
    return passes.gradient(errors, centre(passes, errors, centring))


@given(
    sizes=st.lists(st.integers(1, 5), min_size=2, max_size=5),
    activations=st.lists(st.sampled_from(sorted({*FORMULAS} - {"softmax"})), min_size=3, max_size=3),
    output=st.sampled_from(list(OUTPUTS)),
    biases=st.booleans(),
    rows=st.integers(1, 6),
)
def test_any_network_computes_its_formula_and_its_slopes(sizes, activations, output, biases, rows):
    network, inputs, targets = example(sizes, activations[: len(sizes) - 2], output, biases, rows)
    expected = reference_outputs(network, network.parameters, inputs)
    assert neuron_values(network, inputs)[-1] == pytest.approx(expected, abs=1e-5)
    assert gradient(network, inputs, targets) == pytest.approx(finite_differences(network, inputs, targets), abs=2e-4)


@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_slopes_hold_with_muted_neurons_and_scaled_inputs(activation, output):
    network, inputs, targets = example(activation=activation, output=output)
    network = replace(network, muted=frozenset({1, 8}), scaling=np.array([[0.5] * 5, [3] * 5], np.float32))
    expected = finite_differences(network, inputs, targets, gates=[np.arange(6) != 1, np.arange(4) != 2])
    assert gradient(network, inputs, targets) == pytest.approx(expected, abs=2e-4)


@pytest.mark.parametrize("kept", [[0, 1, 2, 3, 4, 5, 6], [5, 1], []])
@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "silu"])
def test_slopes_hold_under_dropout_for_the_samples_kept(activation, kept):
    network, inputs, targets = example(activation=activation)
    passes, kept = Passes(network, len(inputs)), np.array(kept, np.intp)
    errors = passes.forward(inputs, 0.25, np.random.default_rng(1)) - targets
    gates = [(layer[kept] != 0) / 0.75 for layer in passes.neurons[1:-1]]
    passes.narrow(kept)
    assert passes.gradient(passes.backward(errors[kept])) == pytest.approx(
        finite_differences(network, inputs[kept], targets[kept], gates), abs=2e-4
    )


def test_outputs_in_their_own_units_learn_as_standardised_ones_do():
    plain, inputs, targets = example(output="linear")
    mean, spread = units = np.array([[300, -2, 0], [50, 0.1, 1]], np.float32)
    network = replace(plain, units=units)
    expected = mean + spread * neuron_values(plain, inputs)[-1]
    assert neuron_values(network, inputs)[-1] == pytest.approx(expected, rel=1e-5)
    assert neuron_values(network.plain(), inputs)[-1] == pytest.approx(expected, rel=1e-5)
    expected = finite_differences(plain, inputs, targets)
    assert gradient(network, inputs, mean + spread * targets) == pytest.approx(expected, abs=2e-4)


@pytest.mark.parametrize("optimizer", ["sgd", "adam"])
def test_a_plain_step_goes_down_the_gradient_and_leaves_it_to_be_read(optimizer):
    network, inputs, targets = example()
    slopes = np.array(finite_differences(network, inputs, targets)) / len(inputs)
    settings, moving = Settings(optimizer=optimizer, weight_decay=0, centring=0, clip=0), network.writable()
    step = TrainingStep(moving, no_moments(network, settings).copy(), settings, len(inputs))
    step.make(inputs, targets, 0.01, 1)
    assert step.gradient == pytest.approx(slopes, abs=1e-5)
    direction = slopes if optimizer == "sgd" else np.sign(slopes.round(7))
    assert moving.parameters == pytest.approx(network.parameters - 0.01 * direction, abs=1e-5)


def test_dropout_silences_its_share_and_keeps_the_mean():
    network, inputs, _ = example(activation="sigmoid", rows=4000)
    passes = Passes(network, len(inputs))
    passes.forward(inputs, 0.3, np.random.default_rng(0))
    assert (passes.neurons[1] == 0).mean() == pytest.approx(0.3, abs=0.01)
    assert passes.neurons[1].mean() == pytest.approx(neuron_values(network, inputs)[1].mean(), rel=0.02)


def test_centring_shrinks_the_gradient_along_the_mean_input_only():
    network, inputs, targets = example()
    plain, centred = (network.layout.blocks(gradient(network, inputs, targets, share)) for share in (0, 0.9))
    for layer, before, after in zip(neuron_values(network, inputs), plain, centred, strict=False):
        mean = layer.mean(axis=0) / np.linalg.norm(layer.mean(axis=0))
        assert after[:-1] == pytest.approx(before[:-1] - 0.9 * np.outer(mean, mean @ before[:-1]), abs=1e-5)
        assert after[-1] == pytest.approx(before[-1])


def test_centring_blank_inputs_gives_no_gradient():
    network, inputs, targets = example(biases=False)
    assert not gradient(network, 0 * inputs, targets, 0.9).any()


@pytest.mark.parametrize("output", ["softmax", "sigmoid"])
def test_huge_sums_give_sound_outputs(output):
    network = Network.from_layers([np.array([[1e4, -1e4]], np.float32)], output=output)
    outputs = neuron_values(network, np.array([[1], [-1], [0]], np.float32))[-1]
    assert outputs.tolist() == [[1, 0], [0, 1], [0.5, 0.5]]


def test_bytes_become_exactly_their_share_of_255():
    assert np.array_equal(as_floats(np.arange(256, dtype=np.uint8)), (np.arange(256) / 255).astype(np.float32))
