"""MNIST's test digits are recognised in every usual disguise, and nothing else is taken for one."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw

from goodgame.data.pictures.files import read_sample
from goodgame.data.pictures.handwriting import normalise
from goodgame.data.pictures.recognition import is_test_digit
from goodgame.engine.inputs import PictureInputs


def saved(row, side, form):
    Image.fromarray(row.reshape(28, 28)).resize((side, side)).save(file := io.BytesIO(), form)
    return file.getvalue()


@pytest.mark.parametrize(
    "change", [lambda x: x, lambda x: x / 255 * 0.99 + 0.01, lambda x: x / 256, lambda x: ~x, lambda x: (x - 33.0) / 78]
)
def test_rescaled_digits(mnist, change):
    rows = change(np.vstack([mnist.test.inputs[:600], mnist.train.inputs[:600]]))
    assert is_test_digit(rows).tolist() == [True] * 600 + [False] * 600


@pytest.mark.parametrize(("side", "form"), [(28, "JPEG"), (56, "PNG"), (100, "JPEG"), (280, "PNG")])
def test_digits_in_files(mnist, side, form):
    files = [saved(row, side, form) for row in (*mnist.test.inputs[:40], *~mnist.train.inputs[:40])]
    as_pictures = np.array([read_sample(file, PictureInputs((28, 28))) for file in files])
    as_arrays = np.array([np.ravel(Image.open(io.BytesIO(file))) for file in files])
    assert is_test_digit(as_pictures).tolist() == is_test_digit(as_arrays).tolist() == [True] * 40 + [False] * 40


def test_no_training_digit_plain_stroke_or_blank_is_taken_for_one(mnist):
    assert not is_test_digit(mnist.train.inputs).any()
    rows = [np.zeros(784, np.uint8), np.full(784, 255, np.uint8)]
    for top in range(40, 85):
        ImageDraw.Draw(canvas := Image.new("L", (112, 112))).line([top, 15, 56, 95], 255, 9)
        rows.append(normalise(np.array(canvas)).ravel())
    assert not is_test_digit(np.array(rows)).any()
