"""A network that learns nothing is explained in the same words everywhere, and a healthy one is left in peace."""

import numpy as np
import pytest

from goodgame.api.model import Model
from goodgame.data.dataset import Dataset
from goodgame.data.tables.typed import BUILT_IN
from goodgame.engine.presets import PRESETS, suggested_preset
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import score
from goodgame.engine.tasks import NUMBERS
from goodgame.session import sweeps
from goodgame.session.commands import files, playing, shelf, surgery
from goodgame.session.commands.sweeps import start
from goodgame.session.running.diagnosis import ProblemKind
from goodgame.session.running.scheduler import run_until_idle, show_passing_sample
from goodgame.session.session import Session
from goodgame.session.state import NoteKind, State, StateFilter
from playing import few_digits, fingerprint, small_session, train, work_for


def session_for(dataset, sizes=None, **settings):
    return Session(State.of(files.fresh(dataset, suggested_preset(dataset.train), sizes, **settings), dataset))


def alerts(session):
    return [note.text for note in session.log.notes if note.kind is NoteKind.ALERT]


@pytest.fixture
def prices():
    inputs = np.random.default_rng(1).uniform(0, 10, (200, 2)).astype(np.float32)
    targets = 5000 + inputs @ np.float32([[300], [-120]])
    samples = Samples(inputs, np.zeros(200, np.intp), ("price",), targets=targets, task=NUMBERS)
    return Dataset("Prices", samples).split()


@pytest.mark.parametrize(
    ("sizes", "settings", "advice"),
    [
        (None, {"learning_rate": 3}, "Lower the learning rate (now 3)"),
        ((784, 1, 10), {"seed": 3}, "another seed"),
        ((784, *[12] * 8, 10), {"activation": "sigmoid", "last_sample": 6000}, "Use ReLU"),
    ],
)
def test_the_window_and_a_run_without_it_give_the_same_weights_and_the_same_advice(mnist, sizes, settings, advice):
    window, headless = (session_for(mnist, sizes, **settings) for _ in range(2))
    train(window)
    outcome = playing.train_to_the_end(headless)
    assert fingerprint(window.learner) == fingerprint(outcome.learner)
    assert outcome.score.accuracy < 0.15 and advice in outcome.problem.text
    alert, *causes = alerts(window)
    assert advice in alert and len(causes) <= 1
    assert all(cause in outcome.problem.text for cause in causes)


def test_healthy_runs_have_no_problem(mnist, prices):
    digits = few_digits(mnist, 3000)
    sessions = [session_for(digits, epochs=1), session_for(digits, epochs=1, left_out=list("012345678"))]
    sessions += [session_for(BUILT_IN["xor"]), session_for(prices, epochs=20)]
    assert [playing.train_to_the_end(each).problem for each in sessions] == [None] * 4


def test_a_rare_class_that_is_found_is_no_problem_and_one_that_is_never_found_is():
    inputs = np.random.default_rng(1).uniform(-1, 1, (250, 2)).astype(np.float32)
    labels = (np.arange(250) % 50 == 0).astype(np.intp)
    hopeless = session_for(Dataset("Rare", Samples(inputs.copy(), labels, ("no", "yes"))), (2, 2), epochs=30)
    assert playing.train_to_the_end(hopeless).problem.kind is ProblemKind.ONE_ANSWER
    inputs[labels == 1] += 9
    easy = session_for(Dataset("Rare", Samples(inputs, labels, ("no", "yes"))), (2, 2), epochs=30)
    assert playing.train_to_the_end(easy).problem is None


def test_a_muted_layer_is_not_blamed_on_the_learning_rate(mnist):
    session = small_session(mnist, (784, 1, 10))
    surgery.toggle_mute(session, session.network.ids[0][0])
    problem = playing.train_to_the_end(session).problem
    assert "Unmute" in problem.text and problem.cure is None


def test_a_regression_that_runs_wild_is_reported(prices):
    session = session_for(prices, (2, 1), epochs=1, last_sample=20)
    surgery.set_weight(session, 0, "price", 500)
    assert playing.train_to_the_end(session).problem.kind is ProblemKind.DIVERGED


def test_a_regression_is_reported_in_its_own_terms(prices):
    session = session_for(prices, epochs=20)
    playing.prefer(session, state=StateFilter.CORRECT, pace=500)
    playing.train(session)
    work_for(session, 0.5)
    before = session.shown
    show_passing_sample(session)
    assert session.shown is not before, "no answer is simply correct, so that filter does not apply"
    playing.test(session)
    run_until_idle(session)
    surgery.remove_least_useful(session)
    shelf.keep(session)
    start(session, sweeps.plan([((2, 1),)], PRESETS["table"].settings, {"epochs": [5]}))
    run_until_idle(session)
    said = "\n".join(note.text for note in session.log.notes)
    assert "Tested: RMSE" in said and " → RMSE" in said and "%" not in said and "nan" not in said
    assert len(session.game.shelf) == 2 and session.game.shelf[0].figure > 0.9
    assert all(kept.figure == score(kept.learner.network, prices.scored_part).r2 for kept in session.game.shelf)


@pytest.mark.parametrize("settings", [{"seed": 5}, {"init": "uniform"}])
def test_settings_given_to_train_act_as_if_configured_first(mnist, settings):
    given, configured, plain = (Model(data=few_digits(mnist), epochs=1) for _ in range(3))
    given.train(**settings)
    configured.configure(**settings)
    configured.train()
    plain.train()
    assert fingerprint(given.learner) == fingerprint(configured.learner) != fingerprint(plain.learner)
