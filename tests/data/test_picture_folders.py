"""No picture of a folder is passed over without a word."""

import numpy as np
import pytest
from PIL import Image

from goodgame.data.pictures.folders import pictures_in
from goodgame.data.reading import read_dataset
from goodgame.data.request import Request
from goodgame.data.tables.roles import AmbiguousAnswerError
from goodgame.engine.samples import NO_CLASS


def fill(folder, names):
    for number, name in enumerate(names.split()):
        pixels = np.full((40, 40), 255, np.uint8)
        pixels[8:32, 10 + number : 14 + number] = 0
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(folder / name, "PNG")
    return folder


def test_a_picture_beside_the_classes_is_kept_without_a_label(tmp_path):
    data = read_dataset(fill(tmp_path, "a/1.png b/1.png loose.png"))
    assert data.train.labels.tolist() == [0, 1, NO_CLASS]
    assert data.scored_names[-1] == "loose.png"


def test_a_class_may_be_named_train(tmp_path):
    assert read_dataset(fill(tmp_path, "bus/1.png car/1.png train/1.png")).train.classes == ("bus", "car", "train")


@pytest.mark.parametrize("part", ["", "train/"])
def test_two_levels_of_folders_are_asked_about(tmp_path, part):
    fill(tmp_path, " ".join(f"{part}{writer}/{shape}/1.png" for writer in ("ann", "bo") for shape in ("bar", "ring")))
    with pytest.raises(AmbiguousAnswerError, match=r"level 1 \(ann, bo…\) or level 2 \(bar, ring…\)"):
        read_dataset(tmp_path)
    assert read_dataset(tmp_path, Request.of("1")).train.classes == ("ann", "bo")
    assert read_dataset(tmp_path, Request.of("level 2")).train.classes == ("bar", "ring")
    assert read_dataset(tmp_path, Request(classes=("bar", "ring", "star"))).train.labels.tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize("layout", ["{writer}/{digit}", "{digit}/{writer}", "{writer}/scans/{digit}"])
def test_the_level_with_the_ten_digits_names_the_classes(tmp_path, layout):
    folders = (layout.format(writer=writer, digit=digit) for writer in ("ann", "bo") for digit in range(10))
    fill(tmp_path, " ".join(f"{folder}/1.png" for folder in folders))
    assert read_dataset(tmp_path).train.classes == tuple("0123456789")


@pytest.mark.parametrize(
    "names", ["a/images/1.png b/images/1.png", "a/a1/1.png b/b1/1.png", "a/1.png b/1.png b/old/1.png"]
)
def test_a_level_that_sorts_nothing_is_not_asked_about(tmp_path, names):
    assert read_dataset(fill(tmp_path, names)).train.classes == ("a", "b")


def test_file_names_that_could_be_the_digits_are_asked_about(tmp_path):
    fill(tmp_path, " ".join(f"{writer}/{digit}_scan.png" for writer in ("ann", "bo") for digit in range(10)))
    with pytest.raises(AmbiguousAnswerError):
        read_dataset(tmp_path)
    assert read_dataset(tmp_path, Request.of(2)).train.labels.tolist() == [*range(10)] * 2


@pytest.mark.parametrize(
    "names",
    [
        "cat/train/1.png cat/test/1.png dog/train/1.png dog/test/1.png",
        "train/cat/1.png train/dog/1.png test/Cat/1.png test/DOG/1.png",
        "train/0/1.png train/1/1.png test/00/1.png test/01/1.png",
    ],
)
def test_both_parts_have_the_same_classes(tmp_path, names):
    data = read_dataset(fill(tmp_path, names))
    assert data.train.labels.tolist() == data.test.labels.tolist() == [0, 1]


def test_a_part_that_is_not_used_is_named(tmp_path):
    data = read_dataset(fill(tmp_path, "train/a/1.png train/b/1.png val/a/1.png test/a/1.png"))
    assert "Its folder val is not used." in data.notes


def test_copies_in_hidden_folders_are_no_samples(tmp_path):
    fill(tmp_path, "a/1.png a/.ipynb_checkpoints/1-checkpoint.png __MACOSX/a/1.png")
    assert pictures_in(tmp_path) == [tmp_path / "a/1.png"]


def test_a_photo_in_a_format_that_cannot_be_read_is_named(tmp_path):
    fill(tmp_path, "a/1.png b/1.png")
    (tmp_path / "a/IMG_2.HEIC").write_bytes(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic")
    assert any("IMG_2.HEIC" in note for note in read_dataset(tmp_path).notes)
