"""Other programs' files, but for ONNX."""

import gzip
import json
import struct
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy

import goodgame
from goodgame.cli import main
from goodgame.data.tables.typed import BUILT_IN
from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import predict, score
from goodgame.engine.settings import Settings
from goodgame.engine.training.trainer import Trainer
from goodgame.formats import NetworkFile, looks_like_network, read_network, write_network
from goodgame.formats.inference.records import Basis, Inference, Topic


def train(samples, sizes=(784, 16, 16, 10), **settings):
    trainer = Trainer(Learner.fresh_for(samples, sizes, Settings(biases=True, **settings)), samples)
    sum(trainer.run())
    return trainer.learner().network


@pytest.fixture(scope="module")
def some(mnist):
    return mnist.train.select(slice(15_000))


@pytest.fixture(scope="module")
def few(some):
    """Enough to infer on, and three times as quick as the usual number."""
    return some.select(slice(1200))


@pytest.fixture(scope="module")
def network(some):
    return train(some)


@pytest.fixture
def load(tmp_path, few):
    def load(arrays, samples=few):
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
    "settings",
    [
        {"activation": "tanh"},
        {"activation": "elu"},
        {"activation": "selu", "learning_rate": 0.02},
        {"activation": "sigmoid", "output": "sigmoid", "learning_rate": 1.0},
    ],
)
def test_activations_are_found(load, some, settings):
    network = train(some, (784, 16, 10), **settings)
    assert_same(load(numbered(network.weights, network.biases)), network, some)


def test_activations_are_found_layer_by_layer(load, some):
    network = train(some, (784, 24, 16, 10), activation="tanh,relu")
    loaded = load(numbered(network.weights, network.biases))
    assert Inference(Topic.ACTIVATIONS, ("tanh", "relu"), Basis.SAMPLES) in loaded.inferences
    assert_same(loaded, network, some)


def test_a_network_that_makes_no_mistake_keeps_the_usual_choices(load, some):
    few = some.select(slice(300))
    network = train(few, (784, 32, 32, 10), epochs=60)
    assert score(network, few).accuracy == 1
    loaded = load(numbered(network.weights, network.biases), few).learner.network
    assert loaded.layout == network.layout and np.array_equal(loaded.parameters, network.parameters)


def test_indices_of_a_sequential_show_where_an_activation_is_missing(load):
    def activations(*indices):
        sizes = [(4, 5), (3, 4), (2, 3)]
        return load(
            {f"{n}.weight": np.ones(size) for n, size in zip(indices, sizes, strict=True)}
        ).learner.network.activations

    assert activations(0, 2, 3) == ("relu", "linear")
    assert activations(0, 1, 2) == ("relu", "relu")


def with_batch_norm(network, layer, before, epsilon=1e-5):
    """The same function as separate layers and (gain, shift, mean, variance), with means as training leaves them."""
    gain, shift, mean, variance = np.random.default_rng(0).uniform(0.3, 3, (4, 16))
    mean -= 1.5 * before
    scale = gain / np.sqrt(variance + epsilon)
    weights, biases = list(network.weights), list(network.biases)
    if before:
        weights[layer - 1], biases[layer - 1] = weights[layer - 1] / scale, (biases[layer - 1] - shift) / scale + mean
    else:
        weights[layer] = weights[layer] / scale[:, None]
        biases[layer] = biases[layer] - (shift - mean * scale) @ weights[layer]
    return weights, biases, [gain, shift, mean, variance]


@pytest.mark.parametrize("layer", [1, 2])
@pytest.mark.parametrize("before", [True, False])
@pytest.mark.parametrize("naming", ["Sequential", "numbered", "Keras", "unhelpful"])
def test_batch_normalisation_finds_its_place(tmp_path, network, some, few, layer, before, naming):
    weights, biases, norm = with_batch_norm(network, layer, before, 1e-3 if naming == "Keras" else 1e-5)
    names, name = {
        "Sequential": (["0", str(4 - layer), "5"], str(2 * layer - before)),
        "numbered": (["fc1", "fc2", "fc3"], f"bn{layer}"),
    }.get(naming, (["a", "b", "c"], "norm"))
    arrays = {
        f"{name}.{part}": each
        for part, each in zip(["weight", "bias", "running_mean", "running_var"], norm, strict=True)
    }
    for each, matrix, row in zip(names, weights, biases, strict=True):
        arrays |= {f"{each}.weight": matrix.T, f"{each}.bias": row}
    if naming == "Keras":
        pairs = [array for pair in zip(weights, biases, strict=True) for array in pair]
        arrays = {f"arr_{n}": each for n, each in enumerate([*pairs[: 2 * layer], *norm, *pairs[2 * layer :]])}
    np.savez(path := tmp_path / "net.npz", **arrays)
    file = NetworkFile(path)
    assert_same(file.load(few), network, some)
    if naming != "unhelpful":  # the file's own evidence is enough: no samples can fit a network with one input fewer
        np.savez(
            path,
            **{
                key: np.delete(each, 0, each.shape.index(784)) if 784 in each.shape else each
                for key, each in arrays.items()
            },
        )
        inputs = some.inputs[:50]
        assert np.allclose(
            predict(read_network(path).learner.network, inputs[:, 1:]), predict(network, inputs), atol=1e-3
        )


def test_a_skip_connection_is_refused_as_what_it_is(load, some):
    # The second hidden layer is made to be the first plus a residual branch, and the last layer is fitted to that.
    first = train(some, (784, 32, 10))
    branch = np.random.default_rng(0).normal(0, 0.1, (32, 32)).astype(np.float32)
    hidden = np.maximum(some.inputs / np.float32(255) @ first.weights[0] + first.biases[0], 0)
    last = train(Samples(hidden + np.maximum(hidden @ branch, 0), some.labels, some.classes), (32, 10)).plain()
    arrays = numbered([first.weights[0], branch, *last.weights], [first.biases[0], np.zeros(32), *last.biases])
    with pytest.raises(GoodgameError, match=r"skip \(residual\) connection"):
        load(arrays)


@pytest.mark.parametrize("suffix", [".safetensors", ".onnx"])
def test_conversion_leaves_open_what_no_data_supports(tmp_path, load, some, suffix):
    upside_down = replace(some, inputs=np.ascontiguousarray(some.inputs[:, ::-1]))
    network = train(upside_down, (784, 16, 10), activation="tanh")
    arrays = numbered([network.weights[0] / 255, network.weights[1]], network.biases)
    loaded = load(arrays, None)
    assert np.array_equal(loaded.learner.network.weights[0], arrays["W0"])
    assert {each.basis for each in loaded.inferences} == {Basis.ASSUMED}
    assert "made for other data" in loaded.notes[-1]
    write_network(loaded.learner, path := tmp_path / f"converted{suffix}")
    assert_same(confirmed := read_network(path, upside_down), network, upside_down)
    write_network(confirmed.learner, path)
    assert_same(final := read_network(path), network, upside_down)
    assert final.notes == ()


@pytest.mark.parametrize("spare_first", [True, False])
def test_an_output_that_no_class_uses(load, network, some, spare_first):
    padding, letters = (int(spare_first), int(not spare_first)), tuple("abcdefghij")
    weights = [*network.weights[:2], np.pad(network.weights[2], ((0, 0), padding))]
    biases = [*network.biases[:2], np.pad(network.biases[2], padding, constant_values=-9)]
    loaded = load(numbered(weights, biases), replace(some, classes=letters))
    assert loaded.learner.network.classes[spare_first:][:10] == letters


def test_gzipped_files_open(tmp_path, load, network, some):
    write_network(load(numbered(network.weights, network.biases)).learner, tmp_path / "net.safetensors")
    for name in ("net.npz", "net.safetensors"):
        (path := tmp_path / f"{name}.gz").write_bytes(gzip.compress((tmp_path / name).read_bytes()))
        assert looks_like_network(path)
        assert_same(read_network(path), network, some)


def test_test_samples_never_decide_anything(load, network, mnist):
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
    ("name", "content", "cause"),
    [
        ("model.json", b'{"class_name": "Sequential", "config": {"layers": [{"shape": [28, 28]}]}}', "no weights"),
        ("model.json", b'{"modelTopology": {}, "weightsManifest": []}', "TensorFlow.js"),
        ("model.tflite", b"\x1c\0\0\0TFL3" + bytes(40), "TensorFlow Lite"),
    ],
)
def test_other_files_of_tensorflow_are_named(tmp_path, name, content, cause):
    (path := tmp_path / name).write_bytes(content)
    assert looks_like_network(path)
    with pytest.raises(GoodgameError, match=cause):
        read_network(path)


def test_json_with_whole_numbers_and_class_names(tmp_path):
    content = {"W1": [[1, 0], [0, 2], [3, 3]], "b1": [0, -1], "sizes_used": [3, 2], "classes": ["dog", "cat"]}
    (path := tmp_path / "net.json").write_text(json.dumps(content))
    network = read_network(path).learner.network
    assert (network.parameters.tolist(), network.classes) == ([1, 0, 0, 2, 3, 3, 0, -1], ("dog", "cat"))


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"conv.weight": np.ones((4, 1, 3, 3)), "fc.weight": np.ones((2, 8))}, "one chain"),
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


def test_corrections_reach_the_api_and_the_commands(tmp_path, network, capsys):
    np.savez(path := tmp_path / "net.npz", **numbered(network.weights, network.biases))
    assert goodgame.load(path, assume={"activations": "tanh,elu"}).learner.network.activations == ("tanh", "elu")
    assert not main(["test", str(path), "--assume", "scaling=0..2"])
    assert "You chose: pixels from 0 to 2" in "".join(capsys.readouterr())
