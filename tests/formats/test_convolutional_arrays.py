"""Files that hold filters but do not say how they slide."""

import numpy as np
import pytest
from torch_files import torch_bytes

from goodgame.engine.errors import GoodgameError
from goodgame.engine.layers.rescaling import Rescaling
from goodgame.engine.learner import Learner
from goodgame.engine.passes import forward_pass
from goodgame.engine.samples import as_floats
from goodgame.engine.scoring import predict
from goodgame.engine.settings import Settings
from goodgame.engine.shapes import parse_shape
from goodgame.engine.training.trainer import Trainer
from goodgame.formats import looks_like_network, read_network
from goodgame.formats.inference import race
from goodgame.formats.inference.records import Basis, NotReconstructedError, Topic

SHAPE = "784-6c5same-p2-8c5-p2-10"
FULL_ROUNDS = race.ROUNDS


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    monkeypatch.setattr(race, "ROUNDS", ((16, 4e9), (256, 2e9)))


@pytest.fixture(scope="module")
def some(mnist):
    return mnist.train.select(slice(2500))


def train(mnist, activation):
    samples = mnist.train.select(slice(2500, 15_000))
    settings = Settings(activation=activation, biases=True, optimizer="adam", learning_rate=0.01)
    trainer = Trainer(Learner.fresh_for(samples, parse_shape(SHAPE), settings), samples)
    sum(trainer.run())
    return trainer.learner().network


@pytest.fixture(scope="module")
def network(mnist):
    return train(mnist, "relu")


@pytest.fixture
def state(network):
    return state_of(network)


def state_of(network):
    layers = zip(["conv1", "conv2", "fc"], network.layout.weighted, network.weights, network.biases, strict=True)
    return {
        f"{name}.{part}": array.copy()
        for name, layer, weights, biases in layers
        for part, array in [("weight", weights.T.reshape(layer.tensor_shape)), ("bias", biases)]
    }


@pytest.fixture
def load(tmp_path, some):
    def load(state, **assume):
        (path := tmp_path / "net.pth").write_bytes(torch_bytes(state))
        return read_network(path, some, assume)

    return load


def assert_same(loaded, network, samples):
    inputs = samples.inputs[:50]
    assert np.allclose(predict(loaded.learner.network, inputs), predict(network, inputs), atol=2e-3)


def test_padding_pooling_and_scaling_are_found(load, state, network, some):
    state["conv1.weight"] = np.repeat(state["conv1.weight"], 3, axis=1) / (3 * 255)
    loaded = load(state)
    assert_same(loaded, network, some)
    assert all(text in loaded.notes[-1] for text in (SHAPE, "0 to 255", "same grey"))


@pytest.mark.parametrize("axes", [(2, 3, 1, 0), (0, 2, 3, 1)], ids=["Keras", "MLX"])
def test_npy_files_with_the_channels_last(tmp_path, state, network, some, axes):
    dense = state["fc.weight"].reshape(10, 8, 25).transpose(0, 2, 1).reshape(10, -1)
    weights = [*(state[f"conv{n}.weight"].transpose(axes) for n in (1, 2)), dense.T if axes[0] else dense]
    for number, arrays in enumerate(zip(weights, network.biases, strict=True)):
        for letter, array in zip("Wb", arrays, strict=True):
            np.save(tmp_path / f"{letter}{number}.npy", array)
    np.save(tmp_path / "x_train.npy", some.inputs[:5])
    assert looks_like_network(tmp_path / "W1.npy") and not looks_like_network(tmp_path / "x_train.npy")
    assert_same(read_network(tmp_path / "W1.npy", some), network, some)


@pytest.mark.parametrize("side", ["before", "after", "after-pooling"])
def test_batch_normalisation_finds_its_side(load, state, network, some, side):
    layers = forward_pass(network, as_floats(some.inputs[:200])).layers
    maps = {"before": layers[1].sums, "after": layers[1].outputs, "after-pooling": layers[2].inputs}[side].T.reshape(
        8, -1
    )
    # The layer's sums are halved, and the normalisation doubles them again.
    mean, deviation = maps.mean(axis=1), maps.std(axis=1) + np.float32(0.01)
    state |= {key: state[key] / 2 for key in ("conv2.weight", "conv2.bias")}
    state |= {
        "bn2.weight": deviation,
        "bn2.bias": mean,
        "bn2.running_mean": mean / 2,
        "bn2.running_var": deviation**2 / 4,
    }
    loaded = load(state)
    assert_same(loaded, network, some)
    assert [each.typed for each in loaded.inferences if each.topic is Topic.BATCH_NORM] == [side]


def test_a_smooth_relative_of_relu_is_found(load, mnist, some):
    network = train(mnist, "silu")
    assert_same(load(state_of(network)), network, some)


def test_a_layer_that_was_never_called_is_left_out(load, state, network, some):
    idle = np.random.default_rng(0).uniform(-1, 1, (8, 8, 3, 3)).astype(np.float32) / np.float32(72**0.5)
    loaded = load(state | {"conv3.weight": idle})
    assert_same(loaded, network, some)
    assert "unused: conv3" in loaded.notes[0]


def test_an_unused_last_layer_is_left_out(load, state, network, some):
    idle = np.linspace(-1, 1, 20, dtype=np.float32).reshape(2, 10) / np.float32(10.01**0.5)
    assert_same(load(state | {"fc2.weight": idle}), network, some)


def test_filters_that_read_one_map_each(load, state, network, some):
    gains = np.float32([0.2, 3] * 3)
    first = {key: state[key] for key in ("conv1.weight", "conv1.bias")}
    depthwise = {"depthwise.weight": np.pad(gains.reshape(6, 1, 1, 1), [(0, 0), (0, 0), (1, 1), (1, 1)])}
    undone = {"conv2.weight": state["conv2.weight"] / gains[:, None, None]}
    assert_same(load(first | depthwise | state | undone), network, some)


def test_a_network_that_ends_in_filters_and_global_pooling(load, state, some):
    last = state.pop("fc.weight").reshape(10, 8, 5, 5)[..., 1:4, 1:4]
    state |= {"last.weight": last, "last.bias": state.pop("fc.bias")}
    stated = {"layers": "784-6c5same-p2-8c5-p2-10c3-a3-10", "activations": "relu,relu,linear", "scaling": "0..1"}
    opened = load(state, picture="unchanged", **stated).learner.network
    layers = forward_pass(opened, as_floats(some.inputs[:5])).layers
    windows = np.lib.stride_tricks.sliding_window_view(layers[2].inputs.reshape(5, 8, 5, 5), (3, 3), (2, 3))
    assert np.allclose(layers[-1].sums, np.einsum("nmhwij,fmij->nf", windows, last) / 9 + state["last.bias"], atol=1e-4)


def with_block(state, name, gains, has_skip):
    """The same function with two more convolutions after the first, which multiply each map by a gain."""
    first, second = np.zeros((2, 6, 6, 3, 3), np.float32)
    first[..., 1, 1], second[..., 1, 1] = np.eye(6), np.diag(gains)
    undone = state["conv2.weight"] / np.float32(np.add(gains, has_skip))[:, None, None]
    block = {f"{name}.a.weight": first, f"{name}.b.weight": second}
    return {key: state[key] for key in ("conv1.weight", "conv1.bias")} | block | state | {"conv2.weight": undone}


def test_a_residual_network_is_refused_as_one(load, state):
    with pytest.raises(GoodgameError, match=r"has a skip \(residual\) connection"):
        load(with_block(state, "middle", [0.05, 3, 0.05, 3, 0.05, 3], has_skip=True))


def test_a_plain_network_opens_whatever_its_names(load, state, network, some):
    loaded = load(with_block(state, "res_block", [0.2, 3, 0.2, 3, 0.2, 3], has_skip=False))
    assert_same(loaded, network, some)


def test_a_weak_skip_is_refused_too(load, state):
    with pytest.raises(GoodgameError, match="has a skip"):
        load(with_block(state, "middle", [1.4, 9] * 3, has_skip=True))


def test_the_recorded_statistics_support_a_slight_gain(load, state, network, some):
    sums = forward_pass(network, as_floats(some.inputs[:200])).layers[1].sums.T.reshape(8, -1)
    mean, deviation = sums.mean(axis=1), sums.std(axis=1)
    state |= {"bn2.weight": deviation, "bn2.bias": mean, "bn2.running_mean": mean, "bn2.running_var": deviation**2}
    with pytest.raises(GoodgameError, match="has a skip"):
        load(with_block(state, "middle", [1.4, 9] * 3, has_skip=True))


def test_corrections_replace_what_would_be_inferred(load, state):
    loaded = load(state, layers="784-6c5-a2-8c5-p2-10", activations="elu", scaling="-1..1", picture="padded:32")
    layout = loaded.learner.network.layout
    assert (str(layout), layout.activations) == ("784-6c5-a2-8c5-p2-10", ("elu", "elu"))
    assert layout.layers[0].padded and layout.layers[1] == Rescaling((2.0,), (-1.0,), incoming=(1, 32, 32))
    assert sum(each.basis is Basis.USER for each in loaded.inferences) == 4


@pytest.mark.parametrize(
    ("assume", "cause"),
    [
        ({"layers": "784-6c5-8c5-10"}, "must leave 25 values"),
        ({"pixels": "0..1"}, "Choose from"),
        ({"scaling": "big"}, "scaling must be one of"),
        ({"batch_norm": "after"}, "nothing to assume about “batch_norm”"),
    ],
)
def test_a_correction_that_cannot_hold_is_explained(load, state, assume, cause):
    with pytest.raises(GoodgameError, match=cause):
        load(state, **assume)


def test_without_a_good_reading_it_opens_only_on_the_users_word(load, state):
    state["fc.weight"] = np.random.default_rng(0).normal(size=(10, 200)).astype(np.float32)
    with pytest.raises(NotReconstructedError, match="could not be reconstructed"):
        load(state)
    loaded = load(state, layers=SHAPE)
    assert str(loaded.learner.network.layout) == SHAPE and "This network" in loaded.notes[-1]


def test_real_networks_are_right_or_refused_for_their_branches(corpus, monkeypatch):
    from benchmarks.networks import outcomes

    monkeypatch.setattr(race, "ROUNDS", FULL_ROUNDS)
    for pattern in ("AIphaKuma*", "AbrahamS10*", "AhrazA*", "Jonah*", "rinaalo*"):
        assert [each.is_right for each in outcomes(corpus / "networks", pattern)] == [True]
    assert "branches" in next(outcomes(corpus / "networks", "Bill-Cai*")).reading
