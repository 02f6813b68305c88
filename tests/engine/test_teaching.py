from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from learners import TABLE, after_a_run, learners

from goodgame.data.pictures.files import read_sample
from goodgame.engine import edits
from goodgame.engine.errors import DivergedError, GoodgameError
from goodgame.engine.inputs import PictureInputs
from goodgame.engine.learner import Learner
from goodgame.engine.presets import PRESETS
from goodgame.engine.samples import NO_CLASS, Samples
from goodgame.engine.scoring import predict, score
from goodgame.engine.settings import Settings
from goodgame.engine.tasks import SWITCHES, one_hot
from goodgame.engine.training import teaching
from goodgame.engine.training.teaching import learn_class, teach


@pytest.fixture
def short_classes(monkeypatch):
    """The fewest steps for a new class."""
    monkeypatch.setattr(teaching, "CLASS_WORK", 0)


def one(samples, row):
    return samples.select(slice(row, row + 1))


def named(samples, name):
    return replace(samples, labels=np.zeros(len(samples), int), classes=(name,))


def transposed(samples):
    return replace(samples, inputs=samples.inputs.reshape(-1, 28, 28).transpose(0, 2, 1).reshape(-1, 784))


def of_digit(samples, digit):
    return samples.select(np.flatnonzero(samples.labels == digit))


@given(learners(), st.booleans(), st.data())
def test_a_lesson_changes_only_weights_that_may_learn_and_repeats_exactly(learner, rehearse, data):
    frozen = data.draw(st.integers(1, len(learner.network.ids) + 1))
    learner = edits.mute(edits.freeze(edits.configure(learner, rehearse=rehearse), frozen), 0)
    first, second = (teach(learner, one(TABLE, 0), TABLE, max_steps=3).learner for _ in range(2))
    before, after = (each.network.layout.blocks(each.network.parameters) for each in (learner, first))
    assert np.array_equal(first.network.parameters, second.network.parameters)
    assert np.array_equal(before[frozen - 1], after[frozen - 1])
    assert np.array_equal(before[0][:, 0], after[0][:, 0])
    assert np.array_equal(before[1][0], after[1][0])
    assert np.array_equal(first.moments, learner.moments)
    assert first.progress == learner.progress


def test_a_raw_step_is_plain_gradient_descent():
    learner = Learner.fresh((5, 3), PRESETS["classic"].settings)
    lesson = one(TABLE, 0)
    slope = lesson.inputs.T @ (predict(learner.network, lesson.inputs) - one_hot(lesson.labels, 3))
    taught = teach(learner, lesson, TABLE).learner
    np.testing.assert_allclose(taught.network.weights[0], learner.network.weights[0] - 0.005 * slope, atol=1e-7)


def test_each_click_raises_the_taught_class_whether_it_was_right_or_not(mnist, trained):
    for row in range(10):
        for name in "37":
            lesson = named(one(mnist.train, row), name)
            result = teach(trained, lesson, mnist.train)
            before, after = (predict(each.network, lesson.inputs)[0, int(name)] for each in (trained, result.learner))
            assert result.steps == 1
            assert after > before


@pytest.mark.parametrize("settings", [Settings(), Settings(activation="tanh"), PRESETS["textbook"].settings])
def test_even_a_false_lesson_is_learnt_and_teaching_stops_there(mnist, settings):
    old = mnist.train.select(slice(4000))
    learner = after_a_run(Learner.fresh((784, 16, 10), settings.changed(epochs=1)), old)
    lesson = named(one(old, 1), "4")
    result = teach(learner, lesson, old, max_steps=100)
    assert result.learnt
    assert score(result.learner.network, lesson).hits == 1
    assert not teach(learner, lesson, old, max_steps=result.steps - 1).learnt


def test_rehearsing_spares_the_score_where_raw_teaching_does_not(mnist, trained):
    old, unseen = mnist.train.select(slice(50_000)), mnist.train.select(slice(-4000, None))
    costs = []
    for learner in (trained, edits.configure(trained, rehearse=False)):
        for row in range(10):
            learner = teach(learner, transposed(one(old, row)), old, max_steps=100).learner
        costs.append(score(trained.network, unseen).accuracy - score(learner.network, unseen).accuracy)
    assert costs[0] < 0.005 < 0.02 < costs[1]


@pytest.mark.parametrize("rehearse", [True, False])
def test_a_table_of_targets_can_be_taught(rehearse):
    inputs = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], np.float32)
    xor = Samples(
        inputs, np.full(4, NO_CLASS), ("y",), task=SWITCHES, targets=np.array([[0], [1], [1], [0]], np.float32)
    )
    learner = after_a_run(Learner.fresh_for(xor, (2, 8, 1), PRESETS["table"].settings.changed(rehearse=rehearse)), xor)
    lesson = Samples(
        np.array([[0.8, 0.9]], np.float32), xor.labels[:1], ("y",), task=SWITCHES, targets=np.ones((1, 1), np.float32)
    )
    assert predict(learner.network, lesson.inputs) < 0.5
    assert predict(teach(learner, lesson, xor, max_steps=100).learner.network, lesson.inputs) > 0.5


@pytest.mark.parametrize("give", [teach, learn_class])
def test_left_out_classes_are_not_rehearsed(give, short_classes):
    learner = edits.configure(Learner.fresh((5, 4, 3), Settings()), left_out=["2"])
    poisoned = replace(TABLE, inputs=np.where(TABLE.labels[:, None] == 2, np.float32("nan"), TABLE.inputs))
    clean, other = (give(learner, named(one(TABLE, 0), "0"), old, old) for old in (TABLE, poisoned))
    assert np.array_equal(*(getattr(each, "learner", each).network.parameters for each in (clean, other)))


@pytest.mark.parametrize("give", [teach, learn_class])
def test_what_cannot_be_taught_is_refused(mnist, trained, give):
    lesson, test_set = one(mnist.train, 0), one(mnist.test, 0)
    for arguments, cause in [
        ((test_set, mnist.train), "Test samples"),
        ((lesson, mnist.test), "Test samples"),
        ((lesson, mnist.train, test_set), "Test samples"),
        ((lesson.select(slice(0)), mnist.train), "nothing to teach"),
        ((replace(lesson, labels=np.array([NO_CLASS])), mnist.train), "Label it"),
        ((TABLE, mnist.train), "784 inputs"),
    ]:
        with pytest.raises(GoodgameError, match=cause):
            give(trained, *arguments)


def test_overflow_is_an_error_and_never_a_result():
    learner = Learner.fresh((5, 4, 4, 3), Settings(activation="linear", rehearse=False, learning_rate=10, clip=0))
    with pytest.raises(DivergedError):
        teach(learner, replace(TABLE, inputs=TABLE.inputs * np.float32(1e12)), TABLE, max_steps=100)


def test_a_blank_sample_teaches_nothing_and_does_no_harm(mnist, trained):
    blank = replace(named(one(mnist.train, 0), "5"), inputs=np.zeros((1, 784), np.uint8))
    result = teach(trained, blank, mnist.train, max_steps=5)
    assert (result.steps, result.learnt) == (5, False)
    assert score(result.learner.network, mnist.train.spread(1000)).accuracy > 0.9


def test_an_unseen_digit_is_learnt_from_ten_examples(mnist):
    old = mnist.train.select(np.flatnonzero(mnist.train.labels[:20_000] != 6))
    unseen, others = mnist.train.select(slice(-4000, None)), [*"012345789"]
    learner = after_a_run(Learner.fresh((784, 32, 9), Settings(), others), old)
    examples = of_digit(mnist.train, 6).select(slice(10))
    taught = learn_class(edits.add_class(learner, "6"), examples, old)
    result = score(taught.network, unseen)
    assert result.class_accuracy["6"] > 0.9
    assert result.accuracy_on(others) > score(learner.network, unseen).accuracy - 0.015
    assert taught.progress == learner.progress


def test_an_added_class_survives_the_next_class_and_later_lessons(mnist, trained):
    first, second = (
        named(transposed(of_digit(mnist.train, digit).select(slice(200))), f"{digit}′") for digit in (3, 7)
    )
    own = first.select(slice(3))
    learner = learn_class(edits.add_class(trained, "3′"), own, mnist.train)
    learner = learn_class(edits.add_class(learner, "7′"), second.select(slice(3)), mnist.train, own)
    assert score(learner.network, second).accuracy > 0.7
    for row in range(10):
        learner = teach(learner, one(mnist.train, row), mnist.train, own).learner
    assert score(learner.network, first).accuracy > 0.7


def test_greek_letters_are_learnt_from_photos(corpus, mnist, trained):
    names = ("alpha", "beta", "gamma")

    def letters(folder):
        files = sorted((corpus / "new-classes" / folder).glob("*/*.png"))
        inputs = np.array([read_sample(file, PictureInputs((28, 28))) for file in files])
        return Samples(inputs, np.array([names.index(file.parent.name) for file in files]), names, (28, 28))

    learner = trained
    for name in names:
        learner = edits.add_class(learner, name)
    learner = learn_class(learner, letters("greek_train"), mnist.train)
    assert score(learner.network, letters("greek_test")).hits >= 5


def test_a_class_added_again_is_learnt_at_the_full_rate_though_the_data_names_it(trained, mnist):
    blank = edits.add_class(edits.remove_class(trained, "3"), "3")
    named = mnist.train.select(np.flatnonzero(mnist.train.labels[:3000] != 3))
    unnamed = replace(named, classes=tuple(name.replace("3", "other") for name in named.classes))
    examples = mnist.train.select(np.flatnonzero(mnist.train.labels == 3)[:5])
    one, other = (teaching.learn_class(blank, examples, old).network.parameters for old in (named, unnamed))
    assert np.array_equal(one, other)
