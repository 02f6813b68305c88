"""Other programs' files, but for ONNX."""

import json
import struct
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy

from goodgame.data.tables.typed import BUILT_IN
from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner
from goodgame.engine.scoring import predict, score
from goodgame.engine.settings import Settings
from goodgame.engine.training.trainer import Trainer
from goodgame.formats import looks_like_network, read_network


def train(samples, sizes=(784, 16, 16, 10), **settings):
    trainer = Trainer(Learner.fresh_for(samples, sizes, Settings(biases=True, **settings)), samples)
    sum(trainer.run())
    return trainer.learner().network


@pytest.fixture(scope="module")
def some(mnist):
    return mnist.train.select(slice(15_000))


@pytest.fixture(scope="module")
def network(some):
    return train(some)


@pytest.fixture
def load(tmp_path, some):
    def load(arrays, samples=some):
        np.savez(path := tmp_path / "net.npz", **arrays)
        return read_network(path, samples)

    return load


def numbered(weights, biases):
    return {f"{kind}{n}": array for kind, arrays in [("W", weights), ("b", biases)] for n, array in enumerate(arrays)}


def assert_same(loaded, network, samples):
    inputs = samples.inputs[:50]
    assert np.allclose(predict(loaded.learner.network, inputs), predict(network, inputs), atol=1e-3)


STYLES = {
    "PyTorch": lambda w, b: (
        {f"fc{9 + n}.weight": w[n].T for n in range(3)} | {f"fc{9 + n}.bias": b[n] for n in range(3)}
    ),
    "columns": lambda w, b: numbered([m.T for m in w], [row[:, None] for row in b]),
    "Keras": lambda w, b: {f"arr_{n}": array for n, array in enumerate([w[0], b[0], w[1], b[1], w[2], b[2]])},
    "names out of order": lambda w, b: dict(
        zip(["w_ih", "w_hh", "w_ho", "b_h1", "b_h2", "b_o"], [*w, *b], strict=True)
    ),
    "bias rows": lambda w, b: {f"Theta{n}": np.vstack([b[n], w[n]]).T for n in range(3)},
    "with optimiser state": lambda w, b: numbered(w, b) | {"adam_m_W0": w[0], "epoch": np.array(3)},
}


@pytest.mark.parametrize("style", STYLES.values(), ids=STYLES)
def test_arrays_as_people_name_them(load, tmp_path, network, some, style):
    loaded = load(style(network.weights, network.biases))
    assert_same(loaded, network, some)
    assert loaded.learner.imported and looks_like_network(tmp_path / "net.npz")
    assert "ReLU hidden neurons, softmax outputs, pixels from 0 to 1" in loaded.notes[-1]


@pytest.mark.parametrize(
    ("scale", "shift", "told"), [(255, 0, "0 to 255"), (2, -1, "−1 to 1"), (1 / 0.3081, -0.1307 / 0.3081, "0.3081")]
)
def test_input_scaling_is_found_and_folded_in(load, network, some, scale, shift, told):
    first = network.weights[0] / scale
    loaded = load(
        numbered([first, *network.weights[1:]], [network.biases[0] - shift * first.sum(0), *network.biases[1:]])
    )
    assert_same(loaded, network, some)
    assert told in loaded.notes[-1]


@pytest.mark.parametrize(
    "settings", [{"activation": "tanh"}, {"activation": "sigmoid", "output": "sigmoid", "learning_rate": 1.0}]
)
def test_activations_are_found(load, some, settings):
    network = train(some, (784, 16, 10), **settings)
    assert_same(load(numbered(network.weights, network.biases)), network, some)


def test_batch_normalisation_is_folded_in(load, network, some):
    gain, shift, mean, variance = np.random.default_rng(0).uniform(0.5, 2, (4, 16))
    scale = gain / np.sqrt(variance + 1e-5)
    weights, biases = network.weights, network.biases
    arrays = numbered([weights[0] / scale, *weights[1:]], [(biases[0] - shift) / scale + mean, *biases[1:]])
    norm = {"bn.weight": gain, "bn.bias": shift, "bn.running_mean": mean, "bn.running_var": variance}
    assert_same(load(arrays | norm), network, some)


def test_test_samples_never_settle_anything(load, network, mnist):
    for samples in (mnist.test, replace(mnist.test, held_out=False), BUILT_IN["xor"].train, None):
        assert "Chosen on MNIST's training digits" in load(numbered(network.weights, network.biases), samples).notes[0]


def test_class_names_come_from_the_file_or_from_samples_that_fit(load, network, some):
    arrays, letters = numbered(network.weights, network.biases), tuple("abcdefghij")
    assert load(arrays, replace(some, classes=letters)).learner.network.classes == letters
    assert load(arrays | {"classes": np.array(letters)}).learner.network.classes == letters
    unrelated = replace(some, classes=letters, labels=np.roll(some.labels, 1))
    assert load(arrays, unrelated).learner.network.classes == network.classes


def test_an_untrained_network_is_left_alone_and_called_near_chance(load, some):
    network = Learner.fresh((784, 16, 10), Settings()).network
    loaded = load(numbered(network.weights, []))
    assert np.array_equal(loaded.learner.network.parameters, network.parameters)
    assert "near chance" in loaded.notes[-1]


def test_half_precision_safetensors(tmp_path):
    safetensors.numpy.save_file({"0.weight": np.array([[1.5, -2, 4]], np.float16)}, path := tmp_path / "net")
    assert read_network(path).learner.network.parameters.tolist() == [1.5, -2, 4]
    header = json.dumps({"0.weight": {"dtype": "BF16", "shape": [1, 2], "data_offsets": [0, 4]}}).encode()
    path.write_bytes(struct.pack("<Q", len(header)) + header + b"\xc0\x3f\x00\xc0")
    assert read_network(path).learner.network.parameters.tolist() == [1.5, -2]


def test_nielsens_json(tmp_path):
    content = {"sizes": [2, 2, 1], "weights": [[[9, 9], [-9, -9]], [[9, 9]]], "biases": [[[-4], [14]], [[-14]]]}
    (path := tmp_path / "net.json").write_text(json.dumps(content))
    network = read_network(path).learner.network
    assert (network.activations, network.output) == (("sigmoid",), "sigmoid")
    assert score(network, BUILT_IN["xor"].train).accuracy == 1


def test_arrays_in_json(tmp_path, network, some):
    layers = [{"weights": w.tolist(), "bias": b.tolist()} for w, b in zip(network.weights, network.biases, strict=True)]
    (path := tmp_path / "net.json").write_text(json.dumps({"layers": layers}))
    assert_same(read_network(path), network, some)


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"conv.weight": np.ones((4, 1, 3, 3)), "fc.weight": np.ones((2, 8))}, "convolutional"),
        ({"x_train": np.ones((4, 3, 3)), "y_train": np.ones(4)}, "holds a data set"),
        ({"W1": np.ones((4, 3)), "W2": np.ones((7, 2))}, "do not join up"),
        ({"W1": np.full((4, 3), np.nan)}, "NaN"),
        ({"W1": np.ones((4, 3), np.int8)}, "quantised"),
        ({"0.weight": np.ones((4, 3)), "1.weight": np.ones(4), "1.bias": np.ones(4)}, "layer normalisation"),
    ],
)
def test_arrays_that_are_no_dense_network(load, arrays, cause):
    with pytest.raises(GoodgameError, match=cause):
        load(arrays)


@pytest.mark.parametrize(
    "content",
    [
        b"2,1,1\n0.5\n-1.25\n2E-01\n",
        b"2,1,1\r\n0,5\r\n-1,25\r\n2E-01",
        b'My net\n\n2;1;1\n"0,5";;\n;;\n-1,25;;\n0,2;;\n',
        "2, 1, 1\n.5\n−1.25\n0.2\n".encode("utf-16"),
    ],
)
def test_2020_text_as_people_save_it(tmp_path, content):
    (path := tmp_path / "net.txt").write_bytes(content)
    assert looks_like_network(path)
    assert np.allclose(read_network(path).learner.network.parameters, [0.5, -1.25, 0.2])


@pytest.mark.parametrize(
    ("content", "cause"),
    [("2,1,1\n0.5\n", "3 weights, but the file holds 1"), ("2,1,1\n0.5\n\nNaN\n1", "line 4: “NaN”")],
)
def test_damaged_2020_text(tmp_path, content, cause):
    (path := tmp_path / "net.txt").write_text(content)
    with pytest.raises(GoodgameError, match=cause):
        read_network(path)


@pytest.mark.parametrize("content", ["1,1,1\n0,1,0\n1,0,0\n", "1,2\n0,1\n3,4\n", '[{"Values": [1]}]', "a,b\n1,2\n"])
def test_data_does_not_look_like_a_network(tmp_path, content):
    (path := tmp_path / "file.txt").write_text(content)
    assert not looks_like_network(path)


PUBLISHED = {
    "goodgame-2020/*_784_1_10.txt": 1969,
    "goodgame-2020/*_784_7_10.txt": 9186,
    "goodgame-2020/*_21_10.txt": 9570,
    "stanleybak/mnist*": 9689,
    "stanleybak/ffnn*": 9766,
    "sadblack/*": 9849,
    "nnayz/*": 9716,
    "Bilalharoon/*": 9383,
    "nrmilstein/*": 9770,
    "dstrunin/*": 1112,
}


@pytest.mark.parametrize(("pattern", "hits"), PUBLISHED.items())
def test_real_networks_score_as_published(corpus, mnist, pattern, hits):
    (path,) = (corpus / "models").glob(pattern)
    loaded = read_network(path)
    assert abs(score(loaded.learner.network, mnist.test).hits - hits) <= 1
    assert any("near chance" in note for note in loaded.notes) == (hits < 1500)


def test_real_neuron_json(corpus):
    network = read_network(corpus / "neuron-json/NetworkExample.txt").learner.network
    outputs = predict(network, BUILT_IN["xor"].train.inputs).ravel()
    assert np.allclose(outputs, [0.00364, 0.98860, 0.98896, 0.01390], atol=1e-5)
