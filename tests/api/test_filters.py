"""Networks with filters, through the API."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

import goodgame
from goodgame import GoodgameError
from playing import few_digits

SHAPE = "784-4c5-p2-6c3-p2-12-10"


@pytest.fixture
def model(mnist):
    model = goodgame.Model(SHAPE, preset="conv", data=few_digits(mnist, 4000, 500), batch_size=16)
    model.train()
    return model


@pytest.fixture
def wide(mnist):
    """Digits cut to 20 rows of 28."""
    return mnist.train.inputs[:300].reshape(-1, 28, 28)[:, 4:24], mnist.train.labels[:300]


def test_the_shape_is_text_and_the_layers_are_counts(model):
    assert (model.shape, model.layers) == (SHAPE, (784, 4, 6, 12, 10))
    assert [each.shape for each in model.weights] == [(25, 4), (36, 6), (150, 12), (12, 10)]
    assert goodgame.Model([784, "4c5", "p2", 10]).shape == "784-4c5-p2-10"


def test_a_weight_between_filters_is_set_and_pictured_where_it_lies(model):
    model.set_weight(2, 3 * 9 + 1 * 3 + 2, 1, 1000)
    assert model.weights[1][32, 1] == 1000
    tile = model.weights_picture(2).pixels[:7, 8:15, 1]  # the second filter: four windows of 3×3, two by two
    assert np.argwhere(tile > 200).tolist() == [[4 + 1, 4 + 2]]
    assert model.weights_picture(1).pixels.shape == (5, 4 * 6 - 1, 3)


def test_layers_of_filters_and_pooling_come_and_go(model):
    change = model.insert_convolution(after=1)
    assert change.before == change.after > 0.8
    model.set_pooling(1, "average")
    model.set_pooling(3, None)
    assert model.shape == "784-4c5-a2-4c3same-6c3-12-10"
    with pytest.raises(GoodgameError, match="“max”, “average” or None"):
        model.set_pooling(1, "mean")
    with pytest.raises(GoodgameError, match="before every dense layer"):
        model.insert_convolution(after=4)


def test_pruning_takes_the_filter_that_does_nothing(model):
    before = model.probabilities(model.data.test.inputs)
    model.grow(1)
    model.prune(layer=1)
    assert model.shape == SHAPE
    assert model.test().accuracy >= (before.argmax(axis=1) == model.data.test.labels).mean() - 0.01


def test_a_lesson_and_a_new_class_spare_what_it_knows(model, mnist):
    before, digit = model.test().accuracy, mnist.train.inputs[0]
    model.teach(digit, 3)
    assert model.predict(digit).label == "3" and model.test().accuracy > before - 0.03
    mirrored = mnist.train.inputs[mnist.train.labels == 4][:110].reshape(-1, 28, 28)[:, ::-1].reshape(-1, 784)
    model.add_class("h", mirrored[:10])
    assert model.predict(mirrored[10:]).labels.count("h") > 70 and model.test().accuracy > before - 0.05


def test_pictures_need_not_be_square(wide, tmp_path):
    model = goodgame.Model("560-3c5by7-p2-10", data=wide, warp=1.0, epochs=1)
    model.train()
    model.reshape("560-3c3-p2-4c3-10")
    model.save(tmp_path / "wide.safetensors")
    again = goodgame.load(tmp_path / "wide.safetensors", data=wide)
    assert again.learner.network.layout.incoming == (1, 20, 28) and again.test().hits == model.test().hits
    assert [each.model.shape for each in goodgame.sweep("560-2..3c5-10", data=wide, epochs=1)] == [
        "560-2c5-10",
        "560-3c5-10",
    ]
    with pytest.raises(GoodgameError, match="pictures of 28×20 pixels"):
        model.test(replace(model.data.train, picture=(28, 20)))


@pytest.mark.parametrize(
    ("shape", "cause"),
    [("784-8c5-p2-8c13-10", "“8c13”, does not fit"), ("784-16-8c3-10", "before every dense"), ("784-8c5", "ends with")],
)
def test_a_shape_that_does_not_fit_says_why(shape, cause):
    for attempt in (goodgame.Model, goodgame.Model().reshape, lambda shape: goodgame.sweep(["784-10", shape])):
        with pytest.raises(GoodgameError, match=cause):
            attempt(shape)


def test_a_sweep_gains_filters_midway(mnist):
    standings = goodgame.sweep("784-p2-10, 784-2c5-p2-10 then 784-4c5-p2-8-10", data=few_digits(mnist), epochs=2)
    assert [each.model.shape for each in standings] == ["784-p2-10", "784-4c5-p2-8-10"]


def test_judging_a_large_network_takes_little_memory():
    model = goodgame.Model("784-32c3-p2-64c3-p2-128-10")
    tracemalloc.start()
    try:
        model.prune()
        model.inspect.map(2, count=1000)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 150e6


@pytest.mark.parametrize("suffix", [".txt", ".json"])
def test_formats_without_filters_refuse_them(suffix, tmp_path):
    for shape in (SHAPE, "784-p2-10"):
        with pytest.raises(GoodgameError, match="cannot hold layers that are not dense"):
            goodgame.Model(shape).save(tmp_path / f"network{suffix}")
    assert not list(tmp_path.iterdir())
