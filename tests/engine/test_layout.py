import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from goodgame.engine.errors import GoodgameError
from goodgame.engine.layout import Layout
from goodgame.engine.learner import Learner
from goodgame.engine.passes import neuron_values
from goodgame.engine.settings import Settings
from goodgame.engine.shapes import parse_shape


@given(sizes=st.lists(st.integers(1, 9), min_size=2, max_size=22).map(tuple), biases=st.booleans())
def test_the_views_tile_the_buffer_in_order(sizes, biases):
    layout = Layout.of(sizes, biases)
    buffer = np.arange(layout.count, dtype=np.float32)
    assert np.array_equal(np.concatenate([block.ravel() for block in layout.blocks(buffer)]), buffer)
    for view in layout.weights(buffer) + layout.biases(buffer):
        view += 1
    assert np.array_equal(buffer, np.arange(layout.count) + 1)
    assert parse_shape(str(layout)) == sizes


@pytest.mark.parametrize("text", ["784-16-10", "784, 16, 10", " 784 16  10 ", "784x16X10", "[784,16,10]", "784→16→10"])
def test_shapes_as_people_type_them(text):
    assert parse_shape(text) == (784, 16, 10)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a shape"),
        ("784-1.5-10", "not a shape"),
        ("784", "at least an input and an output"),
        ("784-0-10", "at least one neuron"),
        ("784-999999-10", "neurons in a layer"),
        ("784-9000-9000-10", "parameters"),
        ("2-" * 300, "layers"),
    ],
)
def test_impossible_shapes_are_refused_with_the_cause(text, message):
    with pytest.raises(GoodgameError, match=message):
        parse_shape(text)


def test_weights_start_evenly_within_the_glorot_limit_and_biases_at_zero():
    network = Learner.fresh((300, 100, 90, 80, 70, 60, 50, 40), Settings(biases=True)).network
    for weights in network.weights:
        shares = np.quantile(weights / np.sqrt(6 / sum(weights.shape)), [0, 0.25, 0.5, 0.75, 1])
        assert shares == pytest.approx([-1, -0.5, 0, 0.5, 1], abs=0.05)
    assert not np.concatenate(network.biases).any()


@pytest.mark.parametrize("activation", ["relu", "leaky_relu", "tanh", "linear"])
def test_a_signal_gets_through_twenty_fresh_layers(activation):
    network = Learner.fresh((64,) * 21 + (10,), Settings(activation=activation)).network
    layers = neuron_values(network, np.random.default_rng(0).random((50, 64), np.float32))
    assert 0.1 < layers[-2].std() / layers[1].std() < 10
