from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from goodgame.engine.errors import DivergedError, GoodgameError
from goodgame.engine.learner import Learner, Progress
from goodgame.engine.samples import Samples, as_floats
from goodgame.engine.scoring import score
from goodgame.engine.settings import PLAIN, Settings
from goodgame.engine.tasks import one_hot
from goodgame.engine.training.feed import Feed
from goodgame.engine.training.schedules import scheduled_rate, scheduled_warp
from goodgame.engine.training.trainer import Trainer

OPTIMIZERS = ["sgd", "adam", "classic"]


def blots(count=120, seed=0):
    """Noisy 4×4 pictures of three classes, each with one bright row."""
    labels = np.arange(count) % 3
    pixels = np.random.default_rng(seed).integers(0, 150, (count, 4, 4), np.uint8)
    pixels[np.arange(count), labels] += 100
    return Samples(pixels.reshape(count, 16), labels, ("a", "b", "c"), (4, 4))


def fresh(sizes=(16, 8, 6, 3), **changes):
    return Learner.fresh(sizes, Settings().changed(**changes), ("a", "b", "c"))


def finished(learner, samples=None, own=None):
    trainer = Trainer(learner, samples or blots(), own)
    sum(trainer.run())
    return trainer.learner()


@given(
    changes=st.fixed_dictionaries(
        {
            "optimizer": st.sampled_from(OPTIMIZERS),
            "batch_size": st.sampled_from([13, 32, 2050]),
            "dropout": st.sampled_from([0, 0.2]),
            "warp": st.sampled_from([0, 1]),
            "skip_within": st.sampled_from([0, 0.4]),
            "mine_share": st.sampled_from([0, 0.1]),
            "biases": st.booleans(),
        }
    ),
    epochs=st.sampled_from([1, 2]),
    paces=st.lists(st.tuples(st.integers(0, 2500), st.integers(1, 20), st.booleans()), max_size=12),
)
def test_pace_pauses_and_rebuilding_leave_every_bit_the_same(changes, epochs, paces):
    start, samples, own = fresh(epochs=epochs, **changes), blots(2100), blots(5, seed=1)
    start = replace(start, progress=Progress(samples_seen=1000))
    trainer = Trainer(start, samples, own)
    for limit, steps, rebuild in paces:
        assert trainer.advance(limit, steps) <= limit
        if rebuild and not trainer.finished:
            trainer = Trainer(trainer.learner(), samples, own)
    sum(trainer.run())
    paced, straight = trainer.learner(), finished(start, samples, own)
    assert paced.network.parameters.tobytes() == straight.network.parameters.tobytes()
    assert paced.moments.tobytes() == straight.moments.tobytes()
    assert paced.progress == straight.progress


@pytest.mark.parametrize(
    "changes",
    [
        {"optimizer": "sgd"},
        {"optimizer": "sgd", "weight_decay": 0.1},
        {"optimizer": "sgd", "clip": 0.3},
        {"optimizer": "sgd", "skip_within": 0.45},
        {"optimizer": "adam"},
        {"optimizer": "adam", "weight_decay": 0.1},
    ],
)
def test_steps_follow_the_published_formulas(changes):
    learner = fresh((16, 3), **PLAIN | changes, learning_rate=0.02, batch_size=3, schedule="constant", shuffle=False)
    samples, settings = blots(600), learner.settings
    weights, mean, square = learner.network.weights[0].astype(float), 0, 0
    batches = zip(
        as_floats(samples.inputs).reshape(-1, 3, 16), one_hot(samples.labels, 3).reshape(-1, 3, 3), strict=True
    )
    for step, (inputs, targets) in enumerate(batches, start=1):
        powers = np.exp(inputs @ weights)
        errors = powers / powers.sum(axis=1, keepdims=True) - targets
        errors[np.abs(errors).max(axis=1) <= settings.skip_within] = 0
        gradient = inputs.T @ errors / 3
        gradient *= min(1, settings.clip / np.linalg.norm(gradient)) if settings.clip else 1
        weights *= 1 - 0.02 * settings.weight_decay
        if settings.optimizer == "sgd":
            mean = 0.9 * mean + gradient
            weights -= 0.02 * mean
        else:
            mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
            weights -= 0.02 * np.sqrt(1 - 0.999**step) / (1 - 0.9**step) * mean / (np.sqrt(square) + 1e-8)
    assert finished(learner, samples).network.weights[0] == pytest.approx(weights, abs=2e-4)


@pytest.mark.parametrize(
    ("schedule", "earlier", "share"), [("linear", 360, 0.5), ("linear", 10**9, 0.1), ("constant", 360, 1)]
)
def test_a_run_on_a_trained_network_is_gentler(schedule, earlier, share):
    later = replace(fresh(schedule=schedule, learning_rate=0.1), progress=Progress(samples_seen=earlier))
    expected = finished(fresh(schedule=schedule, learning_rate=0.1 * share))
    assert finished(later).network.parameters == pytest.approx(expected.network.parameters, abs=1e-6)


def test_another_programs_network_is_trained_gently_until_it_is_reset():
    imported = replace(fresh(learning_rate=0.1), imported=True)
    gentle, full = (finished(fresh(learning_rate=rate)).network.parameters for rate in (0.01, 0.1))
    assert finished(imported).network.parameters == pytest.approx(gentle, abs=1e-6)
    assert finished(imported.reset()).network.parameters == pytest.approx(full, abs=1e-6)


def test_a_single_class_is_not_trained_to_a_meaningless_100_percent():
    samples = replace(blots(), labels=np.zeros(len(blots()), np.intp), classes=("cat",))
    with pytest.raises(GoodgameError, match="“cat” is the only class"):
        Trainer(Learner.fresh_for(samples, (samples.inputs.shape[1], 4, 1), Settings()), samples)


def test_another_seed_gives_another_start_and_order():
    one, two = (Trainer(fresh(seed=seed), blots()) for seed in (1, 2))
    assert not np.array_equal(one.network.parameters, two.network.parameters)
    assert not np.array_equal(one.feed.order(0), two.feed.order(0))


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_a_frozen_layer_stays_while_the_others_learn(optimizer):
    learner = fresh(optimizer=optimizer, biases=True)
    learner = replace(learner, network=replace(learner.network, frozen=frozenset({1})))
    before, after = (each.network.layout.blocks(each.network.parameters) for each in (learner, finished(learner)))
    assert [np.array_equal(*pair) for pair in zip(before, after, strict=True)] == [False, True, False]


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_a_muted_neuron_neither_learns_nor_decays(optimizer):
    learner = fresh(optimizer=optimizer, activation="tanh", weight_decay=0.1, dropout=0.1)
    learner = replace(learner, network=replace(learner.network, muted=frozenset({2})))
    before, after = learner.network.weights, finished(learner).network.weights
    assert np.flatnonzero((before[0] == after[0]).all(axis=0)).tolist() == [2]
    assert np.flatnonzero((before[1] == after[1]).all(axis=1)).tolist() == [2]


def test_test_samples_are_refused_as_training_samples_and_as_ones_own():
    test_set = replace(blots(), held_out=True)
    for samples, own in [(test_set, None), (test_set.select(slice(5)), None), (blots(), test_set)]:
        with pytest.raises(GoodgameError, match="never trained on"):
            Trainer(fresh(mine_share=0.1), samples, own)


def test_overflow_is_reported_in_words():
    with pytest.raises(DivergedError, match="Lower the learning rate"):
        finished(fresh(learning_rate=10, momentum=0.99, activation="linear", epochs=50, **PLAIN))


def test_an_epoch_holds_each_chosen_sample_once_in_a_new_order():
    learner = fresh(first_sample=4, last_sample=30, left_out=["a"], boosted=["b"])
    feed = Feed(learner.network, learner.settings, blots())
    assert sorted(feed.order(0)) == sorted([*range(4, 30, 3)] * 3 + [*range(5, 30, 3)])
    assert sorted(feed.order(1)) == sorted(feed.order(0))
    assert feed.order(1).tolist() != feed.order(0).tolist()


@pytest.mark.parametrize("convert", [np.asarray, as_floats])
def test_own_samples_make_up_their_share_with_their_own_labels(convert):
    own = Samples(convert(np.full((1, 16), 255, np.uint8)), np.array([0]), ("c",), (4, 4))
    learner = fresh(mine_share=0.25)
    inputs, targets = Feed(learner.network, learner.settings, blots(), own).chunk(0, 0, 0)
    assert len(inputs) == 160
    assert targets[(as_floats(inputs) == 1).all(axis=1)].tolist() == [[0, 0, 1]] * 40


@pytest.mark.parametrize(
    ("changes", "message"), [({"first_sample": 121}, "only 120"), ({"left_out": ["a", "b", "c"]}, "No sample is left")]
)
def test_an_empty_run_is_refused(changes, message):
    with pytest.raises(GoodgameError, match=message):
        Trainer(fresh(**changes), blots())


def test_a_batch_too_large_for_memory_is_refused():
    with pytest.raises(GoodgameError, match="largest is 4,999"):
        Trainer(fresh((16, 100_000, 3), batch_size=6000), blots(6000))


def test_a_run_counts_its_samples_and_an_endless_one_goes_on():
    trainer = Trainer(fresh(epochs=3), blots())
    assert (trainer.advance(steps=1), trainer.done, trainer.total) == (32, 32, 360)
    assert sum(trainer.run()) == 328
    assert (trainer.progress.samples_seen, trainer.progress.epochs, trainer.progress.mid_run) == (360, 3, False)
    endless = Trainer(fresh(epochs=0), blots())
    assert sum(endless.advance() for _ in range(5)) == 600
    assert (endless.finished, endless.total) == (False, 0)


def test_a_run_stops_at_the_error_limit():
    learner = finished(fresh(epochs=1000, until_error=0.1, schedule="constant"))
    assert 1 < learner.progress.epochs < 1000
    assert score(learner.network, blots()).loss < 0.1


def test_the_curve_reports_every_sample_even_those_skipped():
    learner = finished(fresh(epochs=10))
    frozen = replace(learner.network, frozen=frozenset({0, 1, 2}))
    trainer = Trainer(replace(learner, network=frozen, settings=Settings(skip_within=0.3)), blots())
    sum(trainer.run())
    trainer.record()
    expected = score(frozen, blots())
    assert trainer.curves.train[-1] == pytest.approx([1320, expected.loss, expected.accuracy], rel=1e-4)


@pytest.mark.parametrize(
    ("schedule", "rates"),
    [("linear", [0.5, 1, 0.75, 0]), ("cosine", [0.5, 1, 0.853553, 0]), ("constant", [1, 1, 1, 1])],
)
def test_schedules(schedule, rates):
    settings = Settings(learning_rate=1, schedule=schedule, warp=1)
    assert [scheduled_rate(settings, done) for done in (0.025, 0.05, 0.2875, 1)] == pytest.approx(rates, abs=1e-6)
    assert scheduled_warp(settings, 0) == 1
    assert (scheduled_warp(settings, 1) < 1) == (schedule != "constant")
