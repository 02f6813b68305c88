"""A network saved by one command meets new data in another."""

import json

import numpy as np
import pytest
from PIL import Image

import goodgame
from goodgame.data.inputs import guessed_inputs
from goodgame.engine.inputs import Style


def write(path, *rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(",".join(map(str, row)) for row in rows))
    return path


def labels(predicted):
    return [each["label"] for each in predicted["predictions"]]


@pytest.fixture
def pets(result, tmp_path):
    """Cats are the light ones, and whatever lives in a basket."""
    rng = np.random.default_rng(0)
    rows = zip(
        rng.choice([2, 4, 30, 40], 90), rng.integers(1, 9, 90), rng.choice(["barn", "basket", "yard"], 90), strict=True
    )
    rows = [(*row, "cat" if row[0] < 10 or row[2] == "basket" else "dog") for row in rows]
    data = write(tmp_path / "pets" / "train.csv", ("kg", "age", "home", "species"), *rows)
    result("train", "--data", data, "--epochs", 60, "--out", tmp_path / "pets.safetensors")
    return tmp_path / "pets.safetensors"


@pytest.mark.parametrize("suffix", [".safetensors", ".onnx"])
def test_columns_are_found_by_title_and_classes_in_any_case(run, result, pets, tmp_path, suffix):
    copy = tmp_path / f"copy{suffix}"
    assert run("convert", pets, copy)[0] == 0
    rows = [("Dog", "yard", 3, 77, 40), ("Cat", "yard", 7, 78, 2), ("Cat", "basket", 2, 75, 30)]
    data = write(tmp_path / "new.csv", ("species", "home", "age", "price", "kg"), *rows)
    scored = result("test", copy, "--data", data)
    assert (scored["test_accuracy"], scored["samples"]) == (1, 3)


def test_one_unlabelled_row_is_all_inputs(result, pets, tmp_path):
    data = write(tmp_path / "new.csv", ("kg", "age", "home"), (40, 3, "yard"))
    assert labels(result("predict", pets, "--data", data)) == ["dog"]


def test_a_kaggle_folder_has_its_test_file_predicted_and_rows_keep_their_numbers(result, pets, tmp_path):
    rows = [(40, "" if row == 1 else 3, "yard") for row in range(60)]
    write(tmp_path / "pets" / "test.csv", ("kg", "age", "home"), *rows)
    predicted = result("predict", pets, "--data", tmp_path / "pets")
    assert labels(predicted) == ["dog"] * 60
    assert [each["input"] for each in predicted["predictions"][:2]] == ["1", "2"]


def test_the_wrong_data_is_named(run, pets):
    code, _, err = run("test", pets)
    assert code == 1 and "trained on train.csv" in err and "--data" in err


@pytest.mark.parametrize("suffix", [".safetensors", ".json"])
def test_a_last_column_of_bits_is_an_input_if_the_network_needs_it(result, tmp_path, suffix):
    result("train", "--data", "xor", "--out", network := tmp_path / f"xor{suffix}")
    data = write(tmp_path / "bits.csv", (0, 0), (0, 1), (1, 0), (1, 1))
    assert labels(result("predict", network, "--data", data)) == list("0110")
    assert result("predict", network, "--values", "-0.1,1")["predictions"][0]["input"] == "-0.1,1"


def test_outputs_that_are_not_classes_stay_so_without_the_data(result, tmp_path):
    data = write(
        tmp_path / "add.csv", ("a", "b", "sum", "carry"), (0, 0, 0, 0), (0, 1, 1, 0), (1, 0, 1, 0), (1, 1, 0, 1)
    )
    result("train", "--data", data, "--out", network := tmp_path / "add.safetensors")
    assert labels(result("predict", network, "--values", "0,0", "--values", "1,1")) == ["0,0", "0,1"]


def test_two_outputs_suit_a_column_of_zeros_and_ones(result, tmp_path):
    result("train", "--data", "xor", "--layers", "2-8-2", "--out", network := tmp_path / "xor.safetensors")
    model = goodgame.load(network)
    arrays = {
        f"{kind}{layer}": each for kind in ("weights", "biases") for layer, each in enumerate(getattr(model, kind))
    }
    np.savez(tmp_path / "bare.npz", **arrays)
    for file in (network, tmp_path / "bare.npz"):
        assert result("test", file, "--data", "xor")["test_accuracy"] == 1


@pytest.mark.parametrize(
    "text",
    [
        "0 0 -> 0\n0 1 -> 1\n1 0 -> 1\n1 1 -> 0\n",
        "A B | Q\n----+--\n0 0 | 0\n0 1 | 1\n1 0 | 1\n1 1 | 0",
        "(0,0) => 0\n(0,1) => 1\n\n(1,0) => 1\n(1,1) => 0",
        "p,q,r\nF,F,F\nF,T,T\nT,F,T\nT,T,F\n",
        json.dumps([{"input": [a, b], "output": [a ^ b]} for a in (0, 1) for b in (0, 1)]),
    ],
)
def test_xor_as_people_type_it(tmp_path, text):
    (path := tmp_path / "xor.txt").write_text(text)
    table, xor = goodgame.load_data(path).train, goodgame.load_data("xor").train
    assert np.array_equal(table.inputs, xor.inputs) and np.array_equal(table.targets, xor.targets)


def in_each_manner(pictures):
    return {
        Style.LIKE_MNIST: pictures,
        Style.PHOTOS: pictures // 2 + np.random.default_rng(0).integers(0, 120, pictures.shape, np.uint8),
        Style.STROKES: np.ascontiguousarray(pictures[:, 3:26, 4:25]),
    }


@pytest.mark.parametrize("manner", [Style.LIKE_MNIST, Style.STROKES, Style.PHOTOS])
def test_pictures_like_those_it_learnt_reach_the_network_unchanged(result, mnist, tmp_path, manner):
    pictures = in_each_manner(mnist.train.inputs[:300].reshape(-1, 28, 28))[manner]
    np.savez(tmp_path / "set.npz", x=pictures, y=mnist.train.labels[:300])
    result("train", "--data", tmp_path / "set.npz", "--out", network := tmp_path / "net.safetensors")
    (folder := tmp_path / "new").mkdir()
    for index in range(3):
        Image.fromarray(pictures[index]).save(folder / f"{index}.png")
    model = goodgame.load(network)
    assert model.inputs.style == manner
    for words, names in [([folder], folder / "0.png"), (["--data", folder], "0.png")]:
        predicted = result("predict", network, *words)["predictions"]
        assert predicted[0]["input"] == str(names)
        assert np.allclose([each["probabilities"] for each in predicted], model.probabilities(pictures[:3]), atol=1e-6)


def test_a_network_of_unknown_origin_is_for_handwriting_if_it_reads_mnist(trained):
    assert guessed_inputs(trained.network).style == Style.LIKE_MNIST
    assert guessed_inputs(goodgame.Model().learner.network).style == Style.STROKES
