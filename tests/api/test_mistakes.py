"""A newcomer's mistakes get an error that names the cause, and change nothing."""

import numpy as np
import pytest

import goodgame
from goodgame import GoodgameError, Model

DIGIT = np.eye(28)


@pytest.fixture(scope="module")
def model():
    return Model("784-2c5s4-8-10")


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda model: model.grow("1"), "`layer` must be a whole number, not '1'"),
        (lambda model: model.prune(1.5), "`count` must be a whole number"),
        (lambda model: model.remove(2, [0, 1]), "`neurons` must be a whole number"),
        (lambda model: model.mute(2, 0, muted="no"), "`muted` must be True or False"),
        (lambda model: model.set_weight(1, 0, 0, value="1"), "`value` must be a number"),
        (lambda model: model.set_activation(1, np.tanh), "`name` must be text"),
        (lambda model: model.save(None), "`path` must be text or a path"),
        (lambda model: model.train(epochs=0), "at least 1"),
        (lambda model: model.collect(7, 7), "784 inputs"),
        (lambda model: model.figure("curves", beside=[model]), "`beside` must be a dictionary"),
        (lambda model: model.figure("curves", beside={"other": "other.onnx"}), "a model for each name"),
        (lambda model: model.inspect.terms(DIGIT, 1, 0, spot=3), r"\(row, column\)"),
        (lambda model: model.inspect.receptive_field(1, 6, 0), "rows 0 to 5"),
        (lambda model: model.inspect.mistakes(["test"]), "“train”, “test”"),
        (lambda model: model.inspect.save(0.5, "half.csv"), "prints as a table"),
        (lambda model: goodgame.compare(model, None), "models or the network files"),
        (lambda model: goodgame.compare(model).pair(0, 1), "numbered 0 to 0"),
        (lambda model: goodgame.load(model), "`path`"),
        (lambda model: goodgame.mark([model]), "by its path"),
        (lambda model: goodgame.picture([]), "square"),
        (lambda model: model.remove(1), "Name the neurons"),
        (lambda model: model.predict(None), "not None"),
        (lambda model: model.predict(model.data), "of the type Dataset"),
        (lambda model: model.train_batch([DIGIT, DIGIT], [[1], [1, 2]]), "one label for each"),
        (lambda model: Model("fast"), "preset='fast'"),
        (lambda model: Model("net.onnx"), "goodgame.load"),
        (lambda model: Model(16), "`layers`"),
        (lambda model: Model([784, -1, 10]), "not a shape"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(model, mistake, cause):
    before = model.learner
    with pytest.raises(GoodgameError, match=cause):
        mistake(model)
    assert model.learner is before


def test_whole_numbers_may_be_of_other_types():
    model = Model(np.array([784, 8, 10]))
    model.grow(np.int64(1), count=np.uint8(250))
    model.remove(1.0, *np.arange(3))
    assert model.layers == (784, 255, 10)
