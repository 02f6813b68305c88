from dataclasses import replace

import numpy as np
import pytest

from goodgame.data.reading import dataset_from
from goodgame.data.tables.typed import BUILT_IN
from goodgame.engine.presets import PRESETS, suggested_preset
from goodgame.session.commands import cures, files, playing, surgery
from goodgame.session.keys import ActionKey
from goodgame.session.running import hints
from goodgame.session.running.diagnosis import ProblemKind
from goodgame.session.running.scheduler import do_slice, run_until_idle
from goodgame.session.session import Session
from goodgame.session.state import NoteKind, State


def session_for(dataset, shape=None, preset=None, **settings):
    return Session(State.of(files.fresh(dataset, preset or PRESETS["default"], shape, **settings), dataset))


def alerts_of_a_run(session):
    before = len(session.log.notes)
    playing.train(session)
    run_until_idle(session)
    return [note for note in session.log.notes[before:] if note.kind is NoteKind.ALERT]


@pytest.mark.parametrize(
    ("shape", "settings", "cure"),
    [
        (None, {"learning_rate": 0.0003}, ActionKey.RAISE_RATE),
        (None, {"learning_rate": 1}, ActionKey.LOWER_RATE),
        ((784, 2, 10), {}, ActionKey.ENLARGE),
        (None, {"last_sample": 500, "epochs": 30}, ActionKey.USE_ALL_SAMPLES),
    ],
)
def test_a_hint_names_a_cure_that_works_and_can_be_undone(mnist, shape, settings, cure):
    session = session_for(mnist, shape, **settings)
    hint = alerts_of_a_run(session)[-1]
    assert hint.cure is cure
    ill, before = session.learner, session.scorer.score.accuracy
    getattr(cures, cure)(session)
    playing.undo(session)
    assert session.learner.network is ill.network and session.learner.settings == ill.settings
    playing.redo(session)
    alerts_of_a_run(session)
    assert session.scorer.score.accuracy > before + 0.03


def test_a_rising_validation_loss_is_cured_by_stopping_at_its_best(mnist):
    settings = {"last_sample": 600, "validation": 0.5, "epochs": 60, "optimizer": "adam", "schedule": "constant"}
    session = session_for(mnist, **settings)
    assert [each.cure for each in alerts_of_a_run(session)] == [ActionKey.STOP_AT_BEST]
    lowest = session.learner.curves.validation[:, 1].min()
    cures.stop_at_best(session)
    assert playing.train_to_the_end(session).validation.score.loss == lowest


def test_dead_neurons_are_counted(mnist):
    session = session_for(mnist, learning_rate=0.01)
    playing.train_to_the_end(session)
    network = session.network.writable()
    network.weights[0][:, :13] = -1
    network.weights[0][:, 13:] = np.abs(network.weights[0][:, 13:])
    ill = replace(session.learner, network=network.sealed(), imported=True)
    problem = hints.finished(hints.review(ill, mnist.train))
    assert (problem.kind, problem.cure) == (ProblemKind.DEAD_NEURONS, ActionKey.REVIVE)


def test_healthy_runs_get_no_hint(mnist):
    for dataset in (mnist, *BUILT_IN.values()):
        assert alerts_of_a_run(session_for(dataset, preset=suggested_preset(dataset.train))) == []


def test_a_hint_is_the_same_whatever_the_test_set_holds(mnist):
    train = mnist.train.select(slice(3000))
    tests = (mnist.test.select(slice(200)), replace(mnist.test.select(slice(200)), labels=np.zeros(200, np.intp)))
    sessions = (
        session_for(replace(mnist, name="Some", train=train, test=each), last_sample=300, epochs=30) for each in tests
    )
    one, other = (playing.train_to_the_end(session).problem for session in sessions)
    assert one == other and one.kind is ProblemKind.OVERFITTING


def test_a_hint_about_weights_that_have_since_changed_is_dropped(mnist):
    session, now = session_for(mnist, (784, 2, 10)), 0
    playing.train(session)
    while not session.activities.hint:
        do_slice(session, now := now + 1)
    surgery.reshape(session, "784-20-10")
    run_until_idle(session)
    assert all(note.kind is not NoteKind.ALERT for note in session.log.notes)


def test_noise_is_not_met_with_advice_to_train_for_longer():
    random = np.random.default_rng(0)
    noise = dataset_from((random.normal(size=(4000, 3)), random.integers(4, size=4000))).split()
    text = alerts_of_a_run(session_for(noise, (3, 16, 4), epochs=2))[-1].text
    assert "inputs may not tell the answer" in text and "longer" not in text
