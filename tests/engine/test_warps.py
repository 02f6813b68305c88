import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from goodgame.engine.samples import as_floats
from goodgame.engine.scoring import predict
from goodgame.engine.training.warps import warp


def warped(pictures, strength=1.0, seed=0, shape=(28, 28)):
    return warp(pictures, shape, strength, np.random.default_rng(seed))


@given(height=st.integers(1, 40), width=st.integers(1, 40), count=st.integers(0, 70), strength=st.floats(0, 2))
def test_any_pictures_keep_their_shape_their_range_and_their_own_ink(height, width, count, strength):
    pictures = np.random.default_rng(0).random((count, height * width), np.float32)
    pictures[::2] = 0
    pictures.flags.writeable = False
    result = warped(pictures, strength, shape=(height, width))
    assert (result.shape, result.dtype) == (pictures.shape, np.float32)
    assert ((result >= 0) & (result <= 1)).all()
    assert not result[::2].any()
    assert np.array_equal(warped(pictures, 0, shape=(height, width)), pictures)


def test_the_seed_decides_the_warps(mnist):
    copies = mnist.train.inputs[[0] * 20]
    assert np.array_equal(warped(copies), warped(copies))
    assert len(np.unique(np.vstack([warped(copies), warped(copies, seed=1)]), axis=0)) == 40


def test_bytes_and_floats_are_warped_alike(mnist):
    pictures = mnist.train.inputs[:100]
    assert np.abs(as_floats(warped(pictures)) - warped(as_floats(pictures))).max() < 5 / 255


def test_stronger_warps_change_more_and_digits_stay_legible(mnist, trained):
    pictures = as_floats(mnist.train.inputs[:1000])
    changes = [np.abs(warped(pictures, strength) - pictures).mean() for strength in (0.25, 0.5, 1, 2)]
    assert (np.diff(changes) > 0.005).all()
    assert (predict(trained.network, warped(pictures, 0.5)).argmax(axis=1) == mnist.train.labels[:1000]).mean() > 0.8


@pytest.mark.parametrize("shape", [(28, 28), (20, 36)])
def test_warps_vary_slant_place_and_ink_without_drifting(shape):
    bar = np.zeros(shape, np.float32)
    bar[4:-4, shape[1] // 2 - 1 : shape[1] // 2 + 1] = 1
    pictures = np.vstack([warped(np.tile(bar.ravel(), (32, 1)), seed=seed, shape=shape) for seed in range(20)])
    y, x = np.indices(shape).reshape(2, -1) - (np.array(shape)[:, None] - 1) / 2
    ink = pictures.sum(axis=1)
    for measure, least_spread in [(pictures @ x / ink, 0.3), (pictures @ (x * y) / (pictures @ y**2), 0.1)]:
        assert measure.std() > least_spread
        assert abs(measure.mean()) < measure.std() / 4
    assert np.quantile(ink, 0.05) < 0.8 * bar.sum() < 1.3 * bar.sum() < np.quantile(ink, 0.95)
