"""IDX files, arrays and folders of pictures."""

import gzip
import struct
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from goodgame.data.inputs import read_again_for
from goodgame.data.mnist import DIGITS
from goodgame.data.reading import read_dataset
from goodgame.engine.errors import GoodgameError
from goodgame.files.names import safe_file_name


@pytest.fixture(scope="module")
def digits(mnist):
    return mnist.train.inputs[:20].reshape(-1, 28, 28), mnist.train.labels[:20]


def write_idx(path, values, packed=False):
    content = struct.pack(f">HBB{values.ndim}I", 0, 8, values.ndim, *values.shape) + values.astype(np.uint8).tobytes()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(content) if packed else content)


def write_picture(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)


def assert_holds(samples, pictures, labels, held_out=False):
    assert (samples.picture, samples.held_out, samples.inputs.dtype) == ((28, 28), held_out, np.uint8)
    assert np.array_equal(samples.inputs.reshape(-1, 28, 28), pictures)
    assert [samples.classes[label] for label in samples.labels] == list(map(str, labels))


@pytest.mark.parametrize(
    ("pictures", "labels", "test", "packed"),
    [
        ("{}-images-idx3-ubyte.gz", "{}-labels-idx1-ubyte.gz", "t10k", True),
        ("{}-images-idx3-ubyte.gz", "{}-labels-idx1-ubyte.gz", "t10k", False),
        ("{}-images.idx3-ubyte", "{}-labels.idx1-ubyte", "t10k", False),
        ("X_kannada_MNIST_{}-idx3-ubyte", "y_kannada_MNIST_{}-idx1-ubyte", "test", True),
        ("Fashion/raw/{}-images-idx3-ubyte", "Fashion/raw/{}-labels-idx1-ubyte", "t10k", False),
        ("{0}-images-idx3-ubyte/{0}-images.idx3-ubyte", "{0}-labels-idx1-ubyte/{0}-labels.idx1-ubyte", "t10k", False),
    ],
)
def test_idx_under_its_usual_names(tmp_path, digits, pictures, labels, test, packed):
    for part, rows in [("train", slice(15)), (test, slice(15, 20))]:
        write_idx(tmp_path / pictures.format(part), digits[0][rows], packed)
        write_idx(tmp_path / labels.format(part), digits[1][rows], packed)
    for path in (tmp_path, tmp_path / labels.format(test)):
        dataset = read_dataset(path)
        assert_holds(dataset.train, digits[0][:15], digits[1][:15])
        assert_holds(dataset.test, digits[0][15:], digits[1][15:], held_out=True)


def test_emnist_is_turned_upright_and_lettered(tmp_path, digits):
    for split in ("letters", "balanced"):
        write_idx(tmp_path / f"emnist-{split}-test-images-idx3-ubyte", digits[0][:3].transpose(0, 2, 1))
        write_idx(tmp_path / f"emnist-{split}-test-labels-idx1-ubyte", np.array([1, 2, 26 if split < "c" else 3]))
    assert_holds(read_dataset(tmp_path / "emnist-letters-test-images-idx3-ubyte").train, digits[0][:3], "ABC")
    assert_holds(read_dataset(tmp_path / "emnist-balanced-test-images-idx3-ubyte").train, digits[0][:3], "12Q")
    with pytest.raises(GoodgameError, match=r"several data sets \(emnist-balanced, emnist-letters\)"):
        read_dataset(tmp_path)


def test_idx_files_that_do_not_make_a_set(tmp_path, digits):
    write_idx(labels := tmp_path / "train-labels-idx1-ubyte", digits[1][:7])
    with pytest.raises(GoodgameError, match="holds only labels"):
        read_dataset(tmp_path)
    write_idx(tmp_path / "train-images-idx3-ubyte", digits[0])
    with pytest.raises(GoodgameError, match="20 samples but 7 labels"):
        read_dataset(tmp_path)
    labels.unlink()
    with pytest.raises(GoodgameError, match="no file of labels"):
        read_dataset(tmp_path).require_labels()


@pytest.mark.parametrize(
    "keys",
    [
        "x_train y_train x_test y_test",
        "trainX trainY testX testY",
        "train_images train_labels val_images val_labels",
        "",
    ],
)
def test_npz_parts(tmp_path, digits, keys):
    arrays = [digits[0][:15], digits[1][:15], digits[0][15:], digits[1][15:]]
    np.savez(tmp_path / "set.npz", **dict(zip(keys.split() or [f"arr_{n}" for n in range(4)], arrays, strict=True)))
    dataset = read_dataset(tmp_path / "set.npz")
    assert_holds(dataset.train, *arrays[:2])
    assert_holds(dataset.test, *arrays[2:], held_out=True)


@pytest.mark.parametrize(
    "stored",
    [
        lambda x, y: (x.reshape(20, -1) / 255, np.eye(10)[y]),
        lambda x, y: (x[:, None].astype(np.float32), y[:, None]),
        lambda x, y: (np.stack([x] * 3, axis=3), y.astype(str)),
        lambda x, y: (x.reshape(20, -1).T, y[None].astype(float)),
    ],
)
def test_npz_shapes_and_scales(tmp_path, digits, stored):
    images, labels = stored(*digits)
    np.savez_compressed(tmp_path / "set.npz", images=images, labels=labels)
    assert_holds(read_dataset(tmp_path / "set.npz").train, *digits)


def test_a_folder_of_arrays_with_class_names(tmp_path, digits):
    np.savez(tmp_path / "set-train-imgs.npz", digits[0])
    np.save(tmp_path / "set-train-labels.npy", digits[1])
    np.save(tmp_path / "class_names.npy", list("jihgfedcba"))
    assert_holds(read_dataset(tmp_path).train, digits[0], ["jihgfedcba"[label] for label in digits[1]])


def test_a_folder_with_one_subfolder_a_class(tmp_path, digits):
    classes = ["../x", "CON", "数字"]
    for part in ("Training", "testing"):
        for name, picture in zip(classes, digits[0], strict=False):
            write_picture(tmp_path / "set" / part / safe_file_name(name) / "1.PNG", picture)
    (tmp_path / "set/Training/数字/2.png").write_bytes(b"not a picture")
    (tmp_path / "set/Training/数字/._1.png").write_bytes(b"left by macOS")
    dataset = read_dataset(tmp_path)
    assert_holds(dataset.train, digits[0][:3], classes)
    assert_holds(dataset.test, digits[0][:3], classes, held_out=True)
    assert "left out: 1. 2.png" in dataset.notes[-1]


def test_photos_are_not_taken_for_handwriting(tmp_path):
    photos = np.random.default_rng(0).integers(256, size=(2, 28, 28), dtype=np.uint8)
    for name, photo in zip("ab", photos, strict=True):
        write_picture(tmp_path / name / "1.png", photo)
    assert_holds(read_dataset(tmp_path).train, photos, "ab")


def test_loose_pictures_are_unlabelled(tmp_path, digits):
    write_picture(tmp_path / "1.png", digits[0][0])
    with pytest.raises(GoodgameError, match="subfolder named after it"):
        read_dataset(tmp_path).require_labels()


def test_real_files(corpus):
    kannada = read_dataset(corpus / "idx/vinayprabhu").train
    assert (len(kannada), kannada.classes) == (10_000, DIGITS)
    greek = read_dataset(corpus / "new-classes")
    assert greek.train.classes == greek.test.classes == ("alpha", "beta", "gamma")
    for folder, cause in [("YashDagade", "cut short"), ("aurelienduarte", "Git LFS")]:
        with pytest.raises(GoodgameError, match=cause):
            read_dataset(corpus / "idx-broken" / folder)


def test_a_file_of_0_to_15_is_read_again_for_a_network_that_learnt_it_unstretched(tmp_path):
    pixels = np.random.default_rng(0).integers(16, size=(30, 8, 8))
    np.savez(path := tmp_path / "small.npz", x=pixels, y=np.arange(30) % 3)
    stretched = read_dataset(path)
    assert read_again_for(stretched, stretched.train.description) is stretched
    again = read_again_for(stretched, replace(stretched.train.description, white=255))
    assert np.array_equal(again.train.inputs, pixels.reshape(30, -1))
