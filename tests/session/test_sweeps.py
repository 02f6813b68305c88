import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner
from goodgame.engine.scoring import score
from goodgame.engine.settings import PLAIN, Settings
from goodgame.engine.training.trainer import Trainer
from goodgame.session import sweeps
from goodgame.session.commands import files, playing
from goodgame.session.commands.sweeps import start
from goodgame.session.running.scheduler import run_until_idle
from playing import fingerprint, small_session, train


def planned(shapes, **varied):
    return sweeps.plan(sweeps.parse_shapes(shapes), Settings(), varied)


@pytest.mark.parametrize(
    "text",
    ["9-1-2 9-2-2", "9-1-2, 9-2-2", "9-1-2,9-2-2;", "9,1,2; 9,2,2", "9 1 2\n\n9 2 2", "9 x 1 x 2  9X2X2", "9-1..2-2"],
)
def test_a_list_of_shapes_can_be_typed_in_many_ways(text):
    assert sweeps.parse_shapes(text) == [((9, 1, 2),), ((9, 2, 2),)]


@pytest.mark.parametrize(
    ("name", "text", "values"),
    [
        ("learning_rate", "0.001 1e-2", [0.001, 0.01]),
        ("learning_rate", "0.001,0.01", [0.001, 0.01]),
        ("learning_rate", "0,001, 0,01", [0.001, 0.01]),
        ("learning_rate", "0,001;0,01", [0.001, 0.01]),
        ("learning_rate", "1/100 10^-3", [0.01, 0.001]),
        ("batch_size", "16,32", [16, 32]),
        ("seed", "1..3 7", [1, 2, 3, 7]),
        ("biases", "On off", [True, False]),
        ("activation", "relu, tanh", ["relu", "tanh"]),
    ],
)
def test_values_can_be_typed_in_many_ways(name, text, values):
    trials = planned("4-2", **{name: sweeps.parse_values(name, text)})
    assert [getattr(trial.settings, name) for trial in trials] == values


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("last_sample", "10,000", "one number or several"),
        ("warp", "0,2,0,1", "one number or several"),
        ("learning_rate", "fast", "Learning rate must be"),
        ("seed", "1..999999999", "at most 100"),
        ("seed", " ", "Give the values"),
        ("speed", "1 2", "cannot vary"),
    ],
)
def test_doubtful_values_are_refused_with_the_cause(name, text, cause):
    with pytest.raises(GoodgameError, match=cause):
        planned("784-10", **{name: sweeps.parse_values(name, text)})


@given(
    st.lists(st.sampled_from([*"0179-,; .x\n", "..", "then", "784", "nan", "²"])).map("".join),
    st.sampled_from(sweeps.VARIABLE),
)
def test_any_text_gives_a_plan_or_a_plain_message(text, name):
    with contextlib.suppress(GoodgameError):
        assert 0 < len(planned(text)) <= sweeps.MAX_TRIALS
    with contextlib.suppress(GoodgameError):
        assert 0 < len(planned("4-2", **{name: sweeps.parse_values(name, text)})) <= sweeps.MAX_TRIALS


def test_names_tell_what_sets_each_trial_apart_and_repeats_are_dropped():
    assert [each.name for each in planned("4-2 4-2", seed=[1])] == ["4-2"]
    assert [each.name for each in planned("4-2", biases=[True, False], seed=[3])] == ["biases on", "biases off"]
    assert planned("4-2 4-1-2 then 4-3-2", seed=[1, 2])[-1].name == "4-1-2 then 4-3-2, seed 2"


@pytest.mark.parametrize(
    ("trials", "cause"),
    [
        (planned("784-10 100-10"), "takes 100 inputs"),
        (planned("784-10", epochs=[1, 0]), "must end"),
        (planned("784-10", first_sample=[1, 5000]), "only 600"),
        (planned("784-4-10 then 784-4-3"), "only the hidden layers"),
        (planned("784-40000-10", seed=[1, 2]), "limit"),
    ],
)
def test_a_sweep_that_would_fail_later_is_refused_at_once(mnist, trials, cause):
    session = small_session(mnist)
    session.execute(start, trials)
    assert cause in session.log.notes[-1].text and session.activities.background is None


def test_results_land_one_by_one_and_equal_plain_runs_whatever_the_user_does_meanwhile(mnist):
    session = small_session(mnist)
    dataset, key, trials = session.dataset, session.game.data, planned("784-3-10 784-5-4-10", epochs=[2], seed=[1, 2])
    start(session, trials)
    session.execute(start, trials)
    assert "running already" in session.log.notes[-1].text
    progress = []
    while not session.game.shelf:
        progress.append(next(session.activities.background.steps).done)
    assert progress == sorted(progress) and len(set(progress)) > 4 and len(session.game.shelf) == 1
    files.open_built_in(session, "xor")
    train(session)
    assert session.activities.background is None and session.scorer.score.hits == 4
    for trial, kept in zip(trials, session.game.shelf, strict=True):
        trainer = Trainer(Learner.fresh_for(dataset.train, trial.shapes[0], trial.settings), dataset.train)
        sum(trainer.run())
        assert fingerprint(kept.learner) == fingerprint(trainer.learner())
        assert (kept.name, kept.data, kept.figure) == (trial.name, key, score(trainer.network, dataset.test).accuracy)
        assert [each.made(kept.learner) for each in trials] == [each is trial for each in trials]


@pytest.mark.parametrize(("epochs", "halfway"), [(1, 300), (2, 600)])
def test_growing_happens_halfway_through_one_run(mnist, epochs, halfway):
    session = small_session(mnist)
    start(session, planned("784-3-10 then 784-9-10", epochs=[epochs], batch_size=[10]))
    run_until_idle(session)
    learner = session.game.shelf[0].learner
    assert (learner.network.sizes, learner.progress.samples_seen) == ((784, 9, 10), 2 * halfway)
    assert [mark.seen for mark in learner.curves.marks] == [halfway]
    assert learner.network.weights[1][3:].any(), "the new neurons have learnt"


def test_cancel_keeps_what_is_done_and_divergence_costs_one_network_only(mnist):
    session = small_session(mnist)
    wild = Settings().changed(activation="linear", epochs=3, **PLAIN)
    start(session, sweeps.plan([((784, 8, 8, 10),)], wild, {"learning_rate": [10, 0.01, 0.02]}))
    while not session.game.shelf:
        next(session.activities.background.steps)
    playing.cancel_background_work(session)
    run_until_idle(session)
    assert [kept.name for kept in session.game.shelf] == ["learning rate 0.01"]
    assert any("without “learning rate 10”" in note.text for note in session.log.notes)
