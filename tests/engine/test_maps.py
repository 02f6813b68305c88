import numpy as np
import pytest

from goodgame.engine.analysis.maps import MapSpot, by_source, map_sizes, maps_at, pooling_window, receptive_fields
from goodgame.engine.analysis.neurons import profile, terms
from goodgame.engine.analysis.tracing import input_weights
from goodgame.engine.layout import Layout
from goodgame.engine.network import Network
from goodgame.engine.passes import forward_pass
from goodgame.engine.samples import Samples
from goodgame.engine.shapes import parse_shape

PICTURE = (14, 18)
SHAPES = ["252-3c3-a2-4c3-5-3", "252-a2-3c3s2same-4c2by3same-3", "252-2c4s2-3c3same-a2-3"]


def network_of(shape, activation="tanh"):
    layout = Layout.of(parse_shape(shape), True, activation, picture=PICTURE)
    return Network.from_buffer(layout, np.random.default_rng(1).normal(0, 0.3, layout.count).astype(np.float32))


def pictures(count):
    return np.random.default_rng(2).random((count, 252), np.float32)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_spot_depends_on_just_the_pixels_of_its_receptive_field(shape):
    network, (picture,) = network_of(shape), pictures(1)
    before = forward_pass(network, picture[None])
    changed = [forward_pass(network, (picture + 3 * (np.arange(252) == each))[None].astype("f")) for each in range(252)]
    for layer in (1, 2):
        for depth, (rows, columns) in map_sizes(network.layout, layer).items():
            for row, column in [(0, 0), (rows - 1, columns // 2)]:
                values = np.array([maps_at(each, layer, depth)[:, row, column] for each in changed])
                matters = (values != maps_at(before, layer, depth)[:, row, column]).any(axis=1).reshape(PICTURE)
                top, left, bottom, right = receptive_fields(network.layout, layer, MapSpot(row, column, depth))[0, 0]
                expected = np.zeros(PICTURE, bool)
                expected[max(0, top) : bottom, max(0, left) : right] = True
                assert (matters == expected).all()


@pytest.mark.parametrize("shape", SHAPES)
def test_patch_times_filter_gives_the_spot_of_the_map(shape):
    passes = forward_pass(network_of(shape), pictures(1))
    for layer in (1, 2):
        for (index, row, column), value in np.ndenumerate(maps_at(passes, layer)):
            assert np.tanh(terms(passes, layer, index, (row, column)).total) == pytest.approx(value, abs=1e-5)
        assert np.tanh(terms(passes, layer, 1).total) == pytest.approx(maps_at(passes, layer)[1].max(), abs=1e-5)


def test_a_pooled_spot_is_made_of_its_window_without_the_padding():
    passes = forward_pass(network_of("252-3c4-p2same-3"), pictures(1))
    for (row, column), value in np.ndenumerate(maps_at(passes, 1, 1)[2]):
        window, (top, left, bottom, right) = pooling_window(passes, 1, 2, MapSpot(row, column, 1))
        assert np.nanmax(window) == value == maps_at(passes, 1)[2, top:bottom, left:right].max()


def test_the_wires_from_maps_carry_a_neurons_whole_sum():
    passes = forward_pass(network_of(SHAPES[0]), pictures(1))
    sizes, weights = by_source(passes, 3)
    assert sizes @ weights + passes.network.biases[2] == pytest.approx(passes.layers[2].sums[0], abs=1e-4)


def test_the_patches_that_excite_a_filter_are_those_with_the_highest_sums():
    network, inputs = network_of(SHAPES[0]), pictures(30)
    found = profile(network, Samples(inputs, np.zeros(30, int), network.classes), 1, 2)
    highest = sorted((terms(forward_pass(network, row[None]), 1, 2).total for row in inputs), reverse=True)
    sums = found.patches.reshape(10, 9) @ network.weights[0][:, 2] + network.biases[0][2]
    assert sums == pytest.approx(highest[:10], abs=1e-5)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_filter_traced_back_is_the_slope_of_the_middle_of_its_map(shape):
    network, (picture,) = network_of(shape), pictures(1)
    rows, columns = map_sizes(network.layout, 2)[0]
    steps = 0.01 * np.eye(252, dtype=np.float32)
    above, below = (
        np.array([terms(forward_pass(network, row[None]), 2, 1, (rows // 2, columns // 2)).total for row in moved])
        for moved in (picture + steps, picture - steps)
    )
    assert input_weights(network, picture[None], 2)[1] == pytest.approx((above - below) / 0.02, abs=1e-3)
