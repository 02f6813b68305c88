"""The generated digits, and how runs mix them in."""

from dataclasses import replace

import numpy as np
import pytest

import goodgame
from goodgame.data.generated import generated_digits, generated_for
from goodgame.data.mnist import load_mnist
from goodgame.data.pictures.handwriting import is_centred
from goodgame.engine.inputs import PictureInputs, Style
from goodgame.engine.learner import Learner
from goodgame.engine.presets import PRESETS
from goodgame.engine.scoring import score
from goodgame.engine.settings import Settings
from goodgame.engine.training.feed import Feed
from scripts.generate_digits import COUNT, generated_digit


def test_the_shipped_digits_are_what_the_script_draws():
    digits = generated_digits()
    assert np.bincount(digits.labels).tolist() == [COUNT // 10] * 10
    rows = np.arange(0, COUNT, 101)
    drawn = np.array([generated_digit(row) for row in rows], float)
    # Versions of Pillow and FreeType differ a little at the edges of strokes.
    assert np.median(np.abs(drawn - digits.inputs[rows]).mean(axis=1)) < 1


def test_they_are_all_different_and_centred_as_mnist_is():
    pixels = generated_digits().inputs
    assert len({row.tobytes() for row in pixels}) == COUNT
    assert all(is_centred(row.reshape(28, 28)) for row in pixels[::7])


def test_a_feed_gives_each_source_its_share_and_each_row_its_label():
    train, generated = load_mnist().train.select(slice(900)), generated_digits()
    own = load_mnist().train.select(slice(5000, 5010))
    settings = Settings(generated_share=0.25, mine_share=0.2, left_out=("3",))
    feed = Feed(Learner.fresh((784, 10), settings).network, settings, train, own, generated)
    known = {
        row.tobytes(): (source, label)
        for source, samples in enumerate([train, generated, own])
        for row, label in zip(samples.inputs, samples.labels, strict=True)
    }
    inputs, targets = feed.chunk(0, 0, 0)
    sources, labels = np.array([known[row.tobytes()] for row in inputs]).T
    assert np.bincount(sources) / len(feed) == pytest.approx([0.6, 0.2, 0.2], abs=0.002)
    assert np.array_equal(labels, targets.argmax(axis=1)) and 3 not in labels


def test_only_runs_that_ask_for_them_on_digits_like_mnists_get_them():
    mnist, asking = load_mnist(), PRESETS["reader"].settings
    assert [name for name, preset in PRESETS.items() if generated_for(mnist, preset.settings)] == ["reader"]
    photos = mnist.changed(lambda part: replace(part, description=PictureInputs((28, 28), Style.PHOTOS)))
    letters = mnist.changed(lambda part: replace(part, classes=tuple("abcdefghij")))
    assert generated_for(photos, asking) is generated_for(letters, asking) is None


def test_a_small_network_learns_the_forms_when_they_are_mixed_in():
    unseen = generated_digits().select(slice(-1000, None))  # a run this short takes only the first 5,000
    accuracies = []
    for share in (0, 0.2):
        model = goodgame.Model(last_sample=20_000, generated_share=share)
        assert model.train().samples == 20_000 / (1 - share)
        accuracies.append(score(model.learner.network, unseen).accuracy)
    assert accuracies[1] > accuracies[0] + 0.08
