"""The game's commands on networks with filters."""

import numpy as np
import pytest

from goodgame.engine.errors import GoodgameError
from goodgame.engine.scoring import predict, score
from goodgame.engine.shapes import parse_shape
from goodgame.session.commands import files, playing, surgery
from goodgame.session.commands.surgery import INPUT, PoolingKind
from goodgame.session.running import scheduler
from goodgame.session.session import Session
from playing import fingerprint, small_session, train


def trained_session(mnist, shape="784-4c5-p2-6c3-p2-8-10"):
    session = small_session(mnist, parse_shape(shape), biases=True)
    train(session)
    return session


def answers(session):
    return predict(session.network, session.dataset.test.inputs)


def test_a_beginner_builds_a_convolutional_network_without_changing_an_answer(mnist):
    session = trained_session(mnist, "784-8-10")
    before = answers(session)
    assert surgery.insert_convolution(session, INPUT).text == "Inserted 8 filters as hidden 1"
    surgery.insert_convolution(session, session.network.ids[0][0])
    surgery.insert_layer(session, session.network.ids[1][0])
    assert str(session.network.layout) == "784-8c3same-8c3same-16-8-10"
    np.testing.assert_allclose(answers(session), before, atol=1e-4)


def test_pooling_comes_and_goes(mnist):
    session = trained_session(mnist, "784-4c5-8-10")
    first = session.network.ids[0][0]
    assert surgery.set_pooling(session, first, PoolingKind.MAX).text == "Gave hidden 1 2×2 max pooling"
    assert surgery.pooling_of(session.network, 1) is PoolingKind.MAX
    assert surgery.set_pooling(session, first, PoolingKind.MAX).text == "Nothing changed"
    surgery.set_pooling(session, INPUT, PoolingKind.AVERAGE)
    assert str(session.network.layout) == "784-a2-4c5-p2-8-10"
    surgery.set_pooling(session, first, PoolingKind.NONE)
    assert str(session.network.layout) == "784-a2-4c5-8-10"
    playing.undo(session)
    assert str(session.network.layout) == "784-a2-4c5-p2-8-10"


def test_a_table_gets_no_filters_even_if_its_columns_would_make_a_square(mnist):
    session = small_session(mnist)
    files.open_built_in(session, "parity")
    inputs = session.network.sizes[0]
    for edit in [
        lambda: surgery.insert_convolution(session, INPUT),
        lambda: surgery.set_pooling(session, INPUT, PoolingKind.MAX),
        lambda: surgery.reshape(session, f"{inputs}-2c1-1"),
    ]:
        with pytest.raises(GoodgameError, match="need pictures"):
            edit()


def test_filters_are_called_filters(mnist):
    session = trained_session(mnist)
    (first, second, *_), _, (neuron, *_) = session.network.ids
    assert surgery.grow_beside(session, first).text == "Grew filter 2 of hidden 1"
    assert surgery.toggle_mute(session, first).text == "Muted filter 1 of hidden 1"
    assert surgery.grow_layer(session, first, 2).text == "Grew 2 filters in hidden 1"
    assert surgery.remove(session, second, neuron).text == "Removed 2 filters and neurons"


def test_typing_the_same_shape_changes_nothing_but_its_sizes_alone_make_it_dense(mnist):
    session = trained_session(mnist, "784-4c5-8-10")
    assert surgery.reshape(session, "784-4c5-8-10").text == "Nothing changed"
    surgery.reshape(session, "784-4-8-10")
    assert str(session.network.layout) == "784-4-8-10"


def test_one_of_the_weights_between_two_filters_is_set(mnist):
    session = trained_session(mnist)
    surgery.set_weight(session, session.network.ids[0][2], session.network.ids[1][5], 7.0, spot=4)
    assert np.argwhere(session.network.weights[1] == 7).tolist() == [[2 * 9 + 4, 5]]


def test_the_usual_pace_suits_the_network_but_a_chosen_one_stays():
    session, paces = Session(), []
    for shape in ("784-8c5-p2-16c5-p2-16-10", "784-32c3-p2-64c3-p2-128-10", "784-16-10"):
        surgery.reshape(session, shape)
        paces.append(session.pace)
    assert paces == [5000, 2000, 10_000]
    playing.prefer(session, pace=300)
    files.new(session, "conv")
    assert session.pace == 300


def test_training_goes_on_during_a_slow_score_and_its_point_is_of_the_scored_weights(mnist, monkeypatch):
    monkeypatch.setattr(scheduler, "SLOW_SCORE", 0)
    monkeypatch.setattr("goodgame.session.running.scorer.SLICE_SECONDS", 0)
    session, plain = (small_session(mnist, parse_shape("784-32c3-p2-10"), batch_size=8, epochs=3) for _ in range(2))
    playing.prefer(session, pace=0)
    playing.train(session)
    session.activities.run.pacer.seconds = scheduler.FIRST_SLOW_SCORE
    while not (scored := session.activities.run.scored):
        scheduler.do_slice(session, 0)
    while session.activities.run.scored:
        scheduler.do_slice(session, 0)
    seen, loss, _ = session.learner.curves.test[-1]
    assert seen == scored.learner.progress.samples_seen < session.learner.progress.samples_seen
    assert loss == pytest.approx(score(scored.learner.network, session.dataset.test).loss)
    scheduler.run_until_idle(session)
    assert session.snapshot().score_is_current
    assert fingerprint(session.learner) == fingerprint(playing.train_to_the_end(plain).learner)


def test_a_dead_layer_of_filters_is_named_and_revived(mnist):
    session = small_session(mnist, parse_shape("784-2c2-p2-10"))
    for unit in session.network.ids[0]:
        for row in range(4):
            surgery.set_weight(session, row, unit, -1)
    train(session)
    assert any("none of its filters responds" in note.text for note in session.log.notes)
    assert surgery.revive(session).text == "Revived 2 filters"
