"""Distortions against Pillow and plain arithmetic, damage, and thresholds."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageFilter

from goodgame.engine.analysis.breaking.distortions import distorted
from goodgame.engine.analysis.breaking.robustness import by_threshold, damaged, robustness
from goodgame.engine.analysis.breaking.stress import DISTORTIONS, STRESSORS, Stress
from goodgame.engine.analysis.morphing import nudge
from goodgame.engine.errors import GoodgameError
from goodgame.engine.scoring import predict, score


@pytest.fixture
def digit(mnist):
    """Wider than it is high, with a black margin."""
    return np.pad(mnist.train.inputs[0].reshape(28, 28), [(4, 4), (9, 9)])


def changed(picture, **amounts):
    return distorted(picture.reshape(1, -1), picture.shape, Stress(**amounts)).reshape(picture.shape).astype(int)


@pytest.mark.parametrize(("degrees", "pixels"), [(30, 0), (-75, 0), (0, 2.5), (180, -3), (12, 1.25)])
def test_turning_and_shifting_agree_with_pillow(digit, degrees, pixels):
    theirs = Image.fromarray(digit).rotate(degrees, Image.Resampling.BILINEAR, translate=(pixels, 0))
    assert np.abs(changed(digit, rotate=degrees, shift=pixels) - theirs).max() <= 1


def test_a_whole_shift_is_exact_and_what_leaves_is_lost(digit):
    assert np.array_equal(changed(digit, shift=-3), np.roll(digit, -3, axis=1))
    assert not changed(digit, shift=46).any()


def test_scaling_and_blurring_agree_with_pillow(digit):
    image = Image.fromarray(digit)
    doubled = image.resize((92, 72), Image.Resampling.BILINEAR).crop((23, 18, 69, 54))
    assert np.abs(changed(digit, scale=2) - doubled).max() <= 1
    assert np.abs(changed(digit, blur=1.5) - image.filter(ImageFilter.GaussianBlur(1.5))).max() <= 4


@pytest.mark.parametrize(
    ("amount", "across"),
    [(1, [0, 200, 200, 200, 200, 200, 0]), (1.5, [100, 200, 200, 200, 200, 200, 100]), (-1, [0, 0, 0, 200, 0, 0, 0])],
)
def test_a_stroke_thickens_on_each_side(amount, across):
    stroke = np.tile(np.array([0, 0, 200, 200, 200, 0, 0], np.uint8), (5, 1))
    assert changed(stroke, thicken=amount).tolist() == [across] * 5


def test_noise_has_its_deviation_and_differs_between_pictures_but_not_between_calls():
    grey = np.full((600, 784), 128, np.uint8)
    noisy = distorted(grey, (28, 28), Stress(noise=0.1))
    assert noisy.std() / 255 == pytest.approx(0.1, rel=0.01)
    assert len(np.unique(noisy, axis=0)) == 600
    assert np.array_equal(noisy, distorted(grey, (28, 28), Stress(noise=0.1)))


@given(
    st.fixed_dictionaries({}, optional={name: st.floats(*each.limits) for name, each in DISTORTIONS.items()}),
    st.tuples(st.integers(1, 9), st.integers(1, 9)),
)
def test_any_allowed_amounts_give_a_picture(amounts, size):
    pictures = np.random.default_rng(0).random((2, size[0] * size[1]), np.float32)
    result = distorted(pictures, size, Stress(**amounts))
    assert result.shape == pictures.shape and result.min() >= 0 and result.max() <= 1.0001


@pytest.mark.parametrize(
    "amounts", [{"noise": -1}, {"scale": 0}, {"prune": 50}, {"shift": np.nan}, {"blur": "2"}, {"turn": 9}]
)
def test_senseless_amounts_are_refused(amounts):
    with pytest.raises(GoodgameError, match=next(iter(amounts))):
        Stress.of(**amounts)


def test_pruning_cuts_the_smallest_weights_and_noise_follows_each_layer(trained):
    network = trained.network
    pruned, noisy = damaged(network, Stress(prune=0.75)), damaged(network, Stress(weight_noise=0.5))
    for old, cut, shaken in zip(network.weights, pruned.weights, noisy.weights, strict=True):
        assert (cut == 0).mean() == 0.75 and np.array_equal(cut[cut != 0], old[cut != 0])
        assert np.abs(old[cut == 0]).max() <= np.abs(old[cut != 0]).min()
        assert (shaken - old).std() == pytest.approx(0.5 * old.std(), rel=0.15)


@pytest.mark.parametrize("name", STRESSORS)
def test_each_curve_passes_through_the_plain_score_and_falls_from_it(trained, mnist, name):
    samples = mnist.train.spread(300)
    curve, plain = robustness(trained.network, samples, name), score(trained.network, samples).accuracy
    assert curve.accuracies[curve.amounts.index(STRESSORS[name].usual)] == plain
    assert curve.accuracies[-1] < plain - 0.1


def test_thresholds_count_the_sure_answers(trained, mnist):
    outputs = predict(trained.network, mnist.test.inputs)
    found, sure = by_threshold(score(trained.network, mnist.test), [0, 0.9, 2]), outputs.max(axis=1) >= 0.9
    assert found.answered == (1, sure.mean(), 0)
    assert found.accuracies[1] == (outputs.argmax(axis=1) == mnist.test.labels)[sure].mean() > found.accuracies[0]
    assert np.isnan(found.accuracies[2])


def test_a_nudge_is_as_sure_as_was_asked_and_no_larger_than_that_needs(trained, mnist):
    digit, sizes = mnist.train.inputs[1], []
    for sure in (0.5, 0.99, 0.999):
        nudged = nudge(trained.network, digit, "3", sure)
        assert sure < predict(trained.network, nudged[None])[0, 3] < sure + (1 - sure) / 3
        sizes.append(np.linalg.norm(nudged.astype(int) - digit))
    assert sizes == sorted(sizes)
