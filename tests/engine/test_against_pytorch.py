"""Outputs and gradients of every kind of layer, against PyTorch's. These tests run only where it is installed."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from goodgame.engine.errors import GoodgameError
from goodgame.engine.layers.activations import ACTIVATIONS, LEAK
from goodgame.engine.layers.convolution import Convolution
from goodgame.engine.layers.dense import Dense
from goodgame.engine.layers.pooling import AveragePooling, MaxPooling
from goodgame.engine.layers.rescaling import Rescaling
from goodgame.engine.layers.resizing import Resizing
from goodgame.engine.layers.unit_length import UnitLength
from goodgame.engine.layout import Layout
from goodgame.engine.network import Network
from goodgame.engine.passes import Passes

torch = pytest.importorskip("torch")
F = torch.nn.functional

FUNCTIONS = {
    "relu": F.relu,
    "leaky_relu": lambda sums: F.leaky_relu(sums, LEAK),
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "gelu": F.gelu,
    "silu": F.silu,
    "elu": F.elu,
    "selu": F.selu,
    "linear": lambda sums: sums,
    "softmax": lambda sums: sums.softmax(dim=1),
}
PICTURE, SAMPLES, CLASSES = (9, 8), 5, 3
SLIDES = {
    "window": st.tuples(st.integers(1, 4), st.integers(1, 4)),
    "stride": st.integers(1, 3),
    "padding": st.sampled_from([0, 1, "same"]),
}
POOLINGS = st.builds(MaxPooling, **SLIDES) | st.builds(AveragePooling, **SLIDES)
PREPARATIONS = [Resizing((12, 11)), Resizing((6, 7)), Resizing((13, 10), padded=True), UnitLength(9), UnitLength(72)]


@st.composite
def networks(draw):
    random, names = np.random.default_rng(draw(st.integers(0, 99))), st.sampled_from(list(ACTIVATIONS))
    layers = draw(st.lists(st.sampled_from(PREPARATIONS), max_size=1)) + draw(st.lists(POOLINGS, max_size=1))
    for kind in [Convolution] * draw(st.integers(0, 2)) + [Dense] * draw(st.integers(0, 2)):
        layers.append(
            layer := draw(st.builds(kind, st.integers(1, 4), names, **(SLIDES if kind is Convolution else {})))
        )
        if draw(st.booleans()):
            layers.append(Rescaling(*map(tuple, random.normal(size=(2, layer.units)))))
        if kind is Convolution:
            layers += draw(st.lists(POOLINGS, max_size=1))
    last = Dense(CLASSES, draw(st.sampled_from(["softmax", "sigmoid", "linear"])))
    try:
        layout = Layout((1, *PICTURE), (*layers, last), draw(st.booleans()))
    except GoodgameError:
        assume(False)
    return Network.from_buffer(layout, random.normal(0, 0.3, layout.count).astype(np.float32))


def padded(layer, maps, fill=0.0):
    """`same` is worked out here by TensorFlow's formula, since PyTorch has it for a stride of 1 only."""
    margins = []
    for size, window in zip(maps.shape[:1:-1], layer.window[::-1], strict=True):
        total = max(0, (-(-size // layer.stride) - 1) * layer.stride + window - size)
        margins += [total // 2, total - total // 2] if layer.padding == "same" else [layer.padding] * 2
    return F.pad(maps, margins, value=fill)


def in_pytorch(layer, values, weights, biases):
    match layer:
        case Dense():
            return FUNCTIONS[layer.activation](F.linear(values.flatten(1), next(weights), next(biases, None)))
        case Convolution():
            sums = F.conv2d(padded(layer, values), next(weights), next(biases, None), layer.stride)
            return FUNCTIONS[layer.activation](sums)
        case MaxPooling():
            return F.max_pool2d(padded(layer, values, -np.inf), layer.window, layer.stride)
        case AveragePooling():
            sums, counts = (
                F.avg_pool2d(padded(layer, each), layer.window, layer.stride)
                for each in (values, torch.ones_like(values))
            )
            return sums / counts
        case Rescaling():
            scale, shift = torch.tensor([layer.scale, layer.shift], dtype=torch.float64)
            return F.batch_norm(values, 0 * scale, 0 * scale + 0.5, scale, shift, eps=0.5)
        case Resizing(padded=True):
            down, across = ((new - old) // 2 for new, old in zip(layer.size, PICTURE, strict=True))
            return F.pad(values, [across, across, down, down])
        case Resizing():
            return F.interpolate(values, layer.size, mode="bilinear", antialias=True)
        case UnitLength():
            return F.normalize(values.reshape(len(values), layer.run, -1), dim=1).reshape(values.shape)


def leaf(array):
    return torch.tensor(np.array(array), dtype=torch.float64, requires_grad=True)


def assert_close(ours, theirs):
    theirs = theirs.detach().numpy().reshape(ours.shape)
    np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=1e-4 * (1 + np.abs(theirs).max()))


@settings(max_examples=300, deadline=None)
@given(networks())
def test_outputs_and_gradients(network):
    layout, random = network.layout, np.random.default_rng(0)
    inputs = random.random((SAMPLES, np.prod(PICTURE)), np.float32)
    targets = np.eye(CLASSES, dtype=np.float32)[np.arange(SAMPLES) % CLASSES]
    both = zip(network.weights, layout.weighted, strict=True)
    weights, biases = (
        [leaf(matrix.T.reshape(layer.tensor_shape)) for matrix, layer in both],
        [*map(leaf, network.biases)],
    )
    values = pictures = leaf(inputs.reshape(-1, 1, *PICTURE))
    parameters = iter(weights), iter(biases)
    for layer in layout.layers:
        values = in_pytorch(replace(layer, incoming=()), values, *parameters)
    wanted = torch.tensor(targets)
    (-wanted * values.log() if network.output == "softmax" else (values - wanted) ** 2 / 2).sum().backward()

    passes = Passes(network, SAMPLES)
    assert_close(outputs := passes.forward(inputs), values)
    errors = passes.backward(outputs - targets)
    gradient = passes.gradient(errors)
    for ours, theirs in zip(
        [each.T for each in layout.weights(gradient)] + layout.biases(gradient), weights + biases, strict=True
    ):
        assert_close(ours, theirs.grad)
    assert_close(passes.input_errors(errors), pictures.grad)
