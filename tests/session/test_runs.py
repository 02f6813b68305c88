from dataclasses import replace

import numpy as np
import pytest

from goodgame.engine import edits
from goodgame.engine.curves import Mark
from goodgame.session import sweeps
from goodgame.session.commands import playing, stage, surgery
from goodgame.session.process.delta import Field
from goodgame.session.running import scheduler
from goodgame.session.running.scheduler import run_until_idle, show_passing_sample
from goodgame.session.running.scorer import Scorer
from goodgame.session.sample import Sample
from goodgame.session.session import Session
from goodgame.session.state import State
from playing import fingerprint, ink, small_session, train, work_for


@pytest.mark.parametrize("settings", [{}, {"optimizer": "adam", "dropout": 0.2}, {"optimizer": "classic"}])
def test_pace_pauses_steps_and_tests_do_not_change_the_weights(mnist, settings):
    straight, fitful = (small_session(mnist, epochs=2, **settings) for _ in range(2))
    playing.prefer(straight, pace=0)
    train(straight)

    playing.prefer(fitful, pace=170)
    playing.train(fitful)
    now = work_for(fitful, 1)
    playing.pause(fitful)
    playing.step(fitful)
    playing.train(fitful)
    playing.test(fitful)
    work_for(fitful, 2, now)
    assert fitful.activities.run
    run_until_idle(fitful)
    assert fingerprint(fitful.learner) == fingerprint(straight.learner)


@pytest.mark.parametrize("settings", [{}, {"optimizer": "adam", "dropout": 0.2, "warp": 1.0}, {"optimizer": "classic"}])
def test_the_window_the_api_and_a_sweep_train_the_same_weights(mnist, settings):
    window, headless = (small_session(mnist, epochs=2, **settings) for _ in range(2))
    trial = sweeps.Trial("", (window.network.sizes,), window.learner.settings)
    *_, swept = sweeps.train([trial], window.dataset)
    train(window)
    outcome = playing.train_to_the_end(headless)
    assert fingerprint(window.learner) == fingerprint(headless.learner) == fingerprint(swept.result.learner)
    assert (outcome.samples, outcome.epochs, outcome.score.hits) == (1200, 2, window.snapshot().score.hits)


def test_each_field_of_a_snapshot_has_a_name():
    assert set(Field) == set(vars(Session().snapshot()))


def test_the_default_pace_takes_six_seconds_an_epoch():
    session = Session()
    playing.train(session)
    now = work_for(session, 5.9, tick=0.1)
    assert session.activities.run
    work_for(session, 0.4, now, tick=0.1)
    assert not session.activities.run
    assert session.learner.progress.samples_seen == 60_000


def test_the_slowest_pace_shows_every_sample(mnist):
    session = small_session(mnist, shuffle=False, batch_size=4)
    playing.prefer(session, pace=1)
    playing.train(session)
    rows, now = [], 0.25
    work_for(session, now)
    for _ in range(10):
        show_passing_sample(session)
        rows.append(session.shown.row)
        now = work_for(session, 1, now, tick=0.25)
    assert rows == list(range(10))


def test_filters_choose_the_samples_that_flash_by(mnist, trained):
    session = Session(State.of(trained, mnist))
    playing.prefer(session, state="incorrect", only_class="5")
    playing.train(session)
    start, seen, now = session.shown, set(), 0
    for _ in range(12):
        now = work_for(session, 0.1, now, tick=0.05)
        show_passing_sample(session)
        if session.shown is not start:
            seen.add((session.shown.label, session.shown.row))
    assert len(seen) > 3
    assert {label for label, _ in seen} == {"5"}


def test_a_drawing_holds_the_stage_during_a_run(mnist):
    session = small_session(mnist, epochs=0)
    playing.train(session)
    stage.draw(session, Sample.drawn(ink(1), (28, 28), True))
    work_for(session, 0.1)
    show_passing_sample(session)
    assert session.shown.ink is not None
    stage.follow(session)
    show_passing_sample(session)
    assert session.shown.part == "train"


def test_a_run_without_an_end_goes_on_until_it_is_ended(mnist):
    session = small_session(mnist, epochs=0)
    playing.train(session)
    work_for(session, 0.3)
    assert session.activities.run
    assert session.learner.progress.epochs >= 3
    playing.end_run(session)
    assert session.snapshot().run is None


def test_the_range_limits_what_is_seen_and_an_empty_one_is_refused(mnist):
    session = small_session(mnist)
    playing.configure(session, first_sample=101, last_sample=300)
    session.execute(playing.configure, first_sample=700, last_sample=0)
    assert session.log.notes[-1].kind == "refusal"
    train(session)
    assert session.learner.progress.samples_seen == 200


def test_reset_gives_the_same_start_and_another_seed_another(mnist):
    session = small_session(mnist)
    start = session.learner.network.parameters
    train(session)
    playing.reset(session)
    assert np.array_equal(session.learner.network.parameters, start)
    playing.configure(session, seed=2)
    assert not np.array_equal(session.learner.network.parameters, start)


def test_a_score_is_current_only_for_the_weights_that_it_was_measured_on(mnist):
    session = small_session(mnist)
    run_until_idle(session)
    assert session.snapshot().score_is_current
    playing.step(session)
    assert not session.snapshot().score_is_current
    run_until_idle(session)
    assert session.snapshot().score_is_current


def test_an_edit_reports_its_effect(mnist, trained):
    session = Session(State.of(trained, mnist))
    run_until_idle(session)
    before = session.snapshot().score.accuracy
    surgery.remove(session, trained.network.ids[0][10])
    run_until_idle(session)
    after = session.snapshot().score.accuracy
    assert session.log.notes[-1].text == f"Removed neuron 11 of hidden 1: {before:.2%} → {after:.2%}"
    assert session.learner.curves.marks == (Mark(60_000, "Removed neuron 11 of hidden 1"),)


def test_one_layer_takes_another_activation_in_the_middle_of_a_run(mnist):
    session = small_session(mnist, epochs=0)
    playing.train(session)
    work_for(session, 0.1)
    handle = surgery.layer_handle(session.network, 2)
    outcome = surgery.set_activation(session, handle, "tanh")
    assert (outcome.before.activations, outcome.after.activations) == (("relu", "relu"), ("relu", "tanh"))
    assert surgery.set_activation(session, handle, "tanh").text == "Nothing changed"
    assert session.activities.run and session.learner.settings.activation == "relu,tanh"
    playing.undo(session)
    assert session.network is outcome.before


def test_divergence_stops_the_run_at_the_last_good_weights(mnist):
    session = small_session(mnist, epochs=50, activation="linear")
    playing.configure(session, learning_rate=10, clip=0, weight_decay=0, schedule="constant")
    good = session.learner.network.parameters
    train(session)
    assert np.array_equal(session.state().game.learner.network.parameters, good)
    assert session.log.notes[-1].kind == "alert"
    assert "Lower the learning rate" in session.log.notes[-1].text


def test_a_dead_layer_is_explained_and_the_offered_cure_works(mnist):
    session = small_session(mnist, epochs=5)
    network = session.learner.network.writable()
    network.weights[1][...] = -np.abs(network.weights[1])
    session.change("Kill", learner=edits.configure(replace(session.learner, network=network.sealed())))
    train(session)
    (alert,) = [note for note in session.log.notes if note.kind == "alert"]
    assert "Hidden layer 2 has died" in alert.text
    assert alert.cure == "revive"
    surgery.revive(session)
    train(session)
    assert session.snapshot().score.accuracy > 0.3


def test_a_paused_run_is_still_under_way_after_an_edit_and_a_restart(mnist):
    session = small_session(mnist, epochs=3)
    playing.step(session)
    before = session.snapshot().run
    surgery.grow_beside(session, 0)
    assert before == session.snapshot().run == Session(session.state()).snapshot().run
    assert (before.done, before.total) == (32, 1800)


@pytest.mark.parametrize("cure", [surgery.revive, playing.reset])
def test_the_warning_of_a_dead_layer_lasts_only_while_it_is_dead(mnist, cure):
    session = small_session(mnist, epochs=1)
    network = session.learner.network.writable()
    network.weights[1][...] = -np.abs(network.weights[1])
    session.change("Kill", learner=edits.configure(replace(session.learner, network=network.sealed())))
    train(session)
    surgery.grow_beside(session, 0)
    run_until_idle(session)
    assert [note.outdated for note in session.log.notes if note.kind == "alert"] == [False]
    cure(session)
    run_until_idle(session)
    assert [note.outdated for note in session.log.notes if note.kind == "alert"] == [True]


def test_a_slow_score_keeps_following_a_run(mnist, monkeypatch):
    monkeypatch.setattr(scheduler, "SLOW_SCORE", 0)
    monkeypatch.setattr(Scorer, "cost", property(lambda _: 1.0, lambda *_: None), raising=False)
    session = small_session(mnist, epochs=0)
    playing.prefer(session, pace=100)
    run_until_idle(session)
    playing.train(session)
    work_for(session, 6)
    assert session.learner.curves.test[:, 0] == pytest.approx([0, 50, 250, 450], abs=33)
