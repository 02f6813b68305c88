"""The fixed layers that prepare the picture for an imported network."""

import numpy as np
import pytest
from PIL import Image

from goodgame.engine import edits
from goodgame.engine.layers.rescaling import Rescaling
from goodgame.engine.layers.resizing import Resizing
from goodgame.engine.layers.unit_length import UnitLength
from goodgame.engine.layout import Layout
from goodgame.engine.learner import Learner
from goodgame.engine.network import Network
from goodgame.engine.shapes import parse_shape
from goodgame.formats import read_network, write_network

PICTURE = (1, 6, 5)
INPUTS = np.random.default_rng(0).random((2, 30), np.float32)


@pytest.mark.parametrize("size", [(9, 8), (3, 4)])
def test_resizing_agrees_with_pillow(size):
    expected = Image.fromarray(INPUTS[0].reshape(6, 5)).resize(size[::-1], Image.Resampling.BILINEAR)
    assert np.allclose(Resizing(size, incoming=PICTURE).forward(INPUTS)[0], np.ravel(expected), atol=1e-5)


def test_padding_puts_zeros_around_the_picture():
    padded = Resizing((10, 9), padded=True, incoming=PICTURE).forward(INPUTS)
    assert np.array_equal(padded[0].reshape(10, 9), np.pad(INPUTS[0].reshape(6, 5), 2))


def test_each_column_gets_a_length_of_one_unless_it_is_blank():
    inputs = INPUTS * (np.arange(30) % 5 > 0).astype(np.float32)
    scaled = UnitLength(6, incoming=PICTURE).forward(inputs)
    assert np.allclose(np.linalg.norm(scaled.reshape(2, 6, 5), axis=1), [0, 1, 1, 1, 1])


@pytest.mark.parametrize("layer", [Resizing((9, 8), incoming=PICTURE), UnitLength(6, incoming=PICTURE)])
def test_backward_agrees_with_finite_differences(layer):
    outputs = layer.forward(INPUTS)
    errors = np.random.default_rng(1).normal(size=outputs.shape).astype(np.float32)
    steps = np.eye(30, dtype=np.float32) / 100
    slopes = [((layer.forward(INPUTS + each) - layer.forward(INPUTS - each)) * errors).sum(1) * 50 for each in steps]
    assert np.allclose(layer.backward(errors, INPUTS, outputs), np.transpose(slopes), atol=2e-3)


def test_they_outlast_saving_and_reshaping(tmp_path):
    front = (Resizing((32, 32)), UnitLength(32), Rescaling((2.0,), (-1.0,)))
    layout = Layout((1, 28, 28), (*front, *Layout.of(parse_shape("1024-2c5-p2-2c5-p2-3c5-10")).layers))
    learner = Learner.from_elsewhere(Network.from_buffer(layout, np.ones(layout.count, np.float32)))
    write_network(learner, path := tmp_path / "net.safetensors")
    assert read_network(path).learner.network.layout == layout
    for shape in ("784-4c5-p2-2c5-p2-3c5-10", "784-2c3-10", "784-10"):
        reshaped = edits.reshape(learner, parse_shape(shape)).network.layout
        assert (str(reshaped), reshaped.layers[:3]) == (shape, layout.layers[:3])
