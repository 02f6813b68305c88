import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goodgame.engine import edits
from goodgame.engine.curves import LOSS, SEEN, Mark
from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner
from goodgame.engine.passes import Passes
from goodgame.engine.samples import as_floats
from goodgame.engine.scoring import score
from goodgame.engine.settings import PLAIN, Settings
from goodgame.engine.training.feed import Feed
from goodgame.engine.training.teaching import teach
from goodgame.engine.training.trainer import Trainer
from goodgame.engine.training.validation import is_fairly_validated, is_held_out, split_rows
from goodgame.formats.native.network import LEARNER
from goodgame.formats.native.schema import Place


def fresh(samples, **changes):
    return Learner.fresh_for(samples, (784, 32, 10), Settings().changed(**changes))


def run(learner, samples, own=None):
    trainer = Trainer(learner, samples, own)
    sum(trainer.run())
    trainer.record()
    return trainer.learner()


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.integers(0, 50_000), st.integers(1, 3000), st.floats(0, 0.5), st.floats(0, 0.5))
def test_any_range_gives_its_share_and_a_larger_share_contains_a_smaller(first, count, one, other):
    rows = np.arange(first, first + count)
    small, large = (is_held_out(rows, share) for share in sorted((one, other)))
    assert not (small & ~large).any()
    assert abs(large.sum() - max(one, other) * count) <= 5


def test_validation_samples_reach_neither_a_run_nor_a_lesson_nor_its_rehearsal(mnist):
    samples = mnist.train.select(slice(600))
    start = fresh(samples, validation=0.25, epochs=2, mine_share=0.2)
    rows, held = split_rows(samples, start.settings, samples.classes)
    spoilt = samples.inputs.copy()
    spoilt[held] = 255 - spoilt[held]
    results = []
    for each in (samples, replace(samples, inputs=spoilt)):
        own = each.select(np.array([held[0], rows[0]]))
        results.append(teach(run(start, each, own), each.select(rows[:1]), each, own).learner)
    assert np.array_equal(results[0].network.parameters, results[1].network.parameters)
    assert results[0].curves.validation[-1, LOSS] < results[1].curves.validation[-1, LOSS]
    with pytest.raises(GoodgameError, match="held out for validation"):
        teach(start, samples.select(held[:1]), samples)


def test_a_run_with_patience_ends_on_its_best_weights_however_it_is_interrupted(mnist):
    samples = mnist.train.select(slice(400))
    start = fresh(samples, validation=0.5, patience=3, epochs=200, schedule="constant", weight_decay=0)
    whole = run(start, samples)
    losses = whole.curves.validation[:, LOSS]
    held = samples.select(split_rows(samples, start.settings, samples.classes)[1])
    assert whole.progress.epochs == losses.argmin() + 1 + 3 < 200
    assert score(whole.network, held).loss == losses.min() < losses[-2]

    learner, finished = start, False
    while not finished:
        trainer = Trainer(learner, samples)
        trainer.advance(96)
        place = Place()
        stored = json.loads(json.dumps(LEARNER.write(trainer.learner(), place)))
        learner, finished = LEARNER.read(stored, place), trainer.finished
        assert finished == (learner.curves.best is None) or not len(learner.curves.validation)
    assert np.array_equal(learner.network.parameters, whole.network.parameters)
    assert np.array_equal(learner.curves.validation, whole.curves.validation)


def test_going_back_to_the_best_never_undoes_an_edit(mnist):
    samples = mnist.train.select(slice(200))
    trainer = Trainer(fresh(samples, patience=3, epochs=9), samples)
    trainer.advance()
    curves = trainer.learner().curves
    assert curves.best and curves.with_mark(Mark(0, "An edit")).best is None


def test_patience_brings_a_validation_share_and_goes_with_it(mnist):
    patient = Settings().changed(patience=5)
    assert (patient.validation, patient.changed(validation=0).patience) == (0.1, 0)
    with pytest.raises(GoodgameError, match="needs a validation share"):
        Settings().changed(patience=5, validation=0)
    learner = fresh(mnist.train, validation=0.1, last_sample=3)
    with pytest.raises(GoodgameError, match="too small for 3 samples"):
        Feed(learner.network, learner.settings, mnist.train)


def test_epochs_follow_the_range_and_a_share_held_out_too_late_is_known(mnist):
    early = run(fresh(mnist.train, last_sample=100, epochs=3, validation=0.2), mnist.train)
    later = run(edits.configure(early, last_sample=1000, epochs=2, validation=0.1), mnist.train)
    assert later.curves.epochs_at(later.curves.train[:, SEEN], 60_000).tolist() == [3, 5]
    assert is_fairly_validated(later)
    assert not is_fairly_validated(edits.configure(later, validation=0.2))


def test_the_recorded_gradients_are_those_of_the_latest_step(mnist):
    samples = mnist.train.select(slice(32))
    start = fresh(samples, **PLAIN)
    passes = Passes(start.network, 32)
    errors = (passes.forward(as_floats(samples.inputs)) - samples.targets_for(start.network)) / 32
    wanted = [np.linalg.norm(each) for each in start.network.layout.weights(passes.gradient(passes.backward(errors)))]
    assert run(start, samples).curves.gradients.tolist() == [pytest.approx([32, *wanted], rel=1e-4)]
