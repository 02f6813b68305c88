import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pages import cropped, likeness, strokes

from goodgame.data.pictures.handwriting import is_normalised, normalise, resize
from goodgame.data.pictures.morphology import dilate, shapes
from goodgame.engine.scoring import predict

any_ink = arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=40))


def drawn(sample, side=112, pen=8):
    return (strokes(sample, side, pen) * 255).astype(np.uint8)


def test_no_ink_gives_zeros():
    assert np.array_equal(normalise(np.zeros((112, 112), np.uint8), (20, 30)), np.zeros((20, 30)))


@given(any_ink, st.tuples(st.integers(8, 40), st.integers(8, 40)))
def test_any_ink_becomes_a_picture_of_the_wanted_size_at_full_strength(ink, picture):
    sample = normalise(ink, picture)
    assert (sample.shape, sample.dtype, sample.max()) == (picture, np.uint8, 255 * ink.any())


def test_ink_may_miss_a_tiny_picture():
    ink = np.zeros((6, 27), np.uint8)
    ink[0, 2], ink[5, 0] = 4, 7
    assert normalise(ink, (1, 1)).tolist() == [[0]]


def test_size_and_centre_of_mass_are_those_of_mnist(mnist):
    for sample in mnist.train.inputs[:20]:
        result = normalise(drawn(sample, 90, 3))
        assert np.average(np.indices((28, 28)).reshape(2, -1), 1, result.ravel()) == pytest.approx([14, 14], abs=0.1)
        assert max(cropped(result > 100).shape) in (19, 20)


def test_place_size_and_pressure_do_not_matter(mnist):
    sample = mnist.train.inputs[0]
    small = np.pad(drawn(sample, 56, 4) // 3, [(3, 90), (120, 0)])
    assert likeness(normalise(small), normalise(drawn(sample, 224, 16))) > 0.98


@pytest.mark.parametrize("pen", [1, 6, 20, 40])
def test_any_pen_leaves_about_as_much_ink_as_mnist_has(mnist, pen):
    samples = mnist.train.inputs[:12]
    assert 0.8 < np.mean([normalise(drawn(sample, 224, pen)) for sample in samples]) / samples.mean() < 1.5


def test_a_steep_slant_is_lessened():
    rows, columns = np.indices((100, 100))
    line = ((np.abs(columns - 75 + 0.5 * rows) < 4) * 255).astype(np.uint8)
    rows, columns = np.nonzero(normalise(line) > 127)
    assert -np.polyfit(rows, columns, 1)[0] == pytest.approx(0.3, abs=0.04)


def test_enlarged_samples_are_read_as_well_as_the_originals(mnist, trained):
    samples = mnist.train.select(slice(500))
    again = np.array([normalise(resize(row.reshape(28, 28), (112, 112))).ravel() for row in samples.inputs])
    before, after = (
        (predict(trained.network, inputs).argmax(axis=1) == samples.labels).mean() for inputs in (samples.inputs, again)
    )
    assert after > before - 0.015


def test_the_result_moves_smoothly_as_a_stroke_grows(mnist):
    ink = drawn(mnist.train.inputs[1])
    results = []
    for row in range(70, 110):
        ink[row, 40:48] = 255
        results.append(normalise(ink))
    assert likeness(results[0], results[-1]) < 0.9
    assert min(map(likeness, results, results[1:], strict=False)) > 0.99


def test_resizing_averages_and_keeps_proportions():
    ink = np.random.default_rng(0).integers(256, size=(8, 16), dtype=np.uint8)
    assert np.array_equal(resize(ink, (8, 16)), ink)
    expected = np.pad(ink.reshape(2, 4, 4, 4).mean(axis=(1, 3)), [(1, 1), (0, 0)])
    assert np.abs(resize(ink, (4, 4)) - expected).max() <= 0.5


def test_mnist_samples_are_recognised_and_shifted_ones_are_not(mnist):
    pictures = mnist.train.inputs[:300].reshape(-1, 28, 28)
    assert all(map(is_normalised, pictures))
    assert not any(map(is_normalised, np.roll(pictures, 2, axis=2)))


@given(any_ink, st.integers(0, 12))
def test_dilation_is_the_maximum_of_a_window(ink, radius):
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(ink, radius), (2 * radius + 1,) * 2)
    assert np.array_equal(dilate(ink.astype(np.float32), radius), windows.max(axis=(2, 3)))


@given(st.integers(0, 1000), st.floats(0, 0.7))
def test_shapes_agree_with_a_flood_fill(seed, share):
    mask = np.random.default_rng(seed).random((14, 11)) < share
    numbers, boxes = shapes(mask)
    assert np.array_equal(numbers > 0, mask)
    for number, box in enumerate(boxes, start=1):
        points = np.argwhere(numbers == number)
        flood = np.zeros(mask.shape, np.float32)
        flood[tuple(points[0])] = 1
        for _ in points:
            flood = dilate(flood, 1) * mask
        assert np.array_equal(flood > 0, numbers == number)
        assert box.tolist() == [*points.min(axis=0), *points.max(axis=0) + 1]
