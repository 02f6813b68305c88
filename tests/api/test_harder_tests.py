import numpy as np
import pytest

import goodgame
from goodgame import GoodgameError


@pytest.fixture
def model(trained, mnist):
    return goodgame.Model.of(trained, mnist)


def test_a_harder_test_scores_the_distorted_pictures_and_changes_nothing(model, mnist):
    moved = np.pad(mnist.test.inputs.reshape(-1, 28, 28), [(0, 0), (0, 0), (2, 0)])[:, :, :28].reshape(-1, 784)
    plain, shifted = model.test(), model.test(shift=2)
    assert shifted.hits == model.test(moved, mnist.test.labels).hits < plain.hits - 500
    assert model.inspect.robustness("shift", [0, 2]).accuracies == (plain.accuracy, shifted.accuracy)
    assert np.array_equal(model.inspect.distort(mnist.test.inputs[0], shift=2).ravel(), moved[0])
    assert model.test(prune=0.9).hits < plain.hits == model.test().hits


def test_damage_is_what_the_test_foretold_and_can_be_undone(model):
    foretold = model.test(weight_noise=0.5, prune=0.5).accuracy
    change = model.damage(weight_noise=0.5, prune=0.5)
    assert change.after == foretold < change.before == model.undo().after


def test_what_is_made_from_a_test_sample_cannot_be_taught(model, mnist):
    for make in (
        lambda digit: model.inspect.distort(digit, rotate=40, noise=0.3),
        lambda digit: model.inspect.nudge(digit, 8, 0.99),
    ):
        model.teach(make(mnist.train.inputs[3]), 1)
        with pytest.raises(GoodgameError, match="never trained on"):
            model.teach(make(mnist.test.inputs[3]), 1)


def test_a_table_can_be_damaged_but_not_turned():
    xor = goodgame.Model(data="xor")
    xor.train()
    assert xor.test(prune=1).accuracy == 0.5
    with pytest.raises(GoodgameError, match="Only pictures"):
        xor.test(rotate=10)
