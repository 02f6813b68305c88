import errno
import os
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from goodgame.engine.errors import GoodgameError
from goodgame.formats import native, read_network
from goodgame.session.commands import files, lessons, playing, shelf, stage
from goodgame.session.sample import Sample
from goodgame.session.state import MNIST
from goodgame.session.storage import game_files
from goodgame.session.storage.autosave import Autosave
from goodgame.session.storage.workspace import Desk
from playing import fingerprint, game_print, ink, small_session, train


@pytest.fixture
def session(mnist):
    session = small_session(mnist, optimizer="adam")
    train(session)
    stage.draw(session, Sample.drawn(ink(1), (28, 28), True))
    stage.store(session, 4, session.shown)
    lessons.add_to_mine(session, [session.shown], "1")
    shelf.keep(session, "../x")
    return session


def newest(desk):
    return max(desk.folder.glob("autosave-*"))


def test_everything_comes_back_and_old_files_are_swept(session, tmp_path):
    desk = Desk(tmp_path)
    for _ in range(4):
        playing.step(session)
        desk.save(session.state())
    state = Desk(tmp_path).load()
    assert game_print(state.game) == game_print(session.game)
    assert (state.preferences, state.log) == (session.preferences, session.log.notes)
    assert state.datasets[state.game.data].test.held_out
    assert len(list(tmp_path.glob("autosave-*"))) == 2
    shelf.delete(session, [session.game.shelf[0].key])
    desk.save(session.state())
    assert len(list(tmp_path.glob("networks/*"))) == 1, "the previous autosave still names it"
    desk.save(session.state())
    assert not list(tmp_path.glob("networks/*"))


def test_an_autosave_opens_as_a_network_file(session, tmp_path):
    (desk := Desk(tmp_path)).save(session.state())
    assert fingerprint(read_network(newest(desk)).learner) == fingerprint(session.learner)


@pytest.mark.parametrize(
    "damage", [lambda old: old[: len(old) // 2], lambda old: b"", lambda old: old[:-5] + b"\1\2\3\4\5"]
)
def test_a_damaged_autosave_is_set_aside_and_the_one_before_opens(session, tmp_path, damage):
    desk = Desk(tmp_path)
    desk.save(session.state())
    good = game_print(session.game)
    playing.step(session)
    desk.save(session.state())
    newest(desk).write_bytes(damaged := damage(newest(desk).read_bytes()))

    desk = Desk(tmp_path)
    assert game_print(desk.load().game) == good
    assert "set aside" in desk.notices[0]
    for _ in range(3):
        desk.save(session.state())
    assert [path.read_bytes() for path in tmp_path.glob("damaged/*")] == [damaged]


def test_with_every_autosave_damaged_the_shelf_is_still_on_the_disk(session, mnist, tmp_path):
    (desk := Desk(tmp_path)).save(session.state())
    newest(desk).write_bytes(b"?")
    desk = Desk(tmp_path)
    assert desk.load() is None
    desk.save(small_session(mnist).state())
    (kept,) = tmp_path.glob(f"damaged/*{session.game.shelf[0].key}*")
    assert len(list(tmp_path.glob("damaged/*"))) == 3, "the autosave, the network and its data"
    assert fingerprint(native.read(kept)) == fingerprint(session.learner)


def test_losing_a_data_set_or_a_kept_network_costs_nothing_else(session, tmp_path):
    Desk(tmp_path).save(session.state())
    next(tmp_path.glob("data/*")).write_bytes(b"?")
    next(tmp_path.glob("networks/*")).unlink()
    game = (desk := Desk(tmp_path)).load().game
    assert desk.notices[0].count(".safetensors") == 2
    assert (game.data, len(game.mine)) == (MNIST, 1)
    assert [fingerprint(kept.learner) for kept in game.shelf] == [fingerprint(session.learner)]


def test_work_from_a_newer_version_is_left_untouched(session, tmp_path, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(native, "VERSION", native.VERSION + 1)
        Desk(tmp_path).save(session.state())
    theirs = {path: path.read_bytes() for path in tmp_path.rglob("*.safetensors")}
    desk = Desk(tmp_path)
    assert desk.load() is None
    assert "newer" in desk.notices[0]
    for _ in range(3):
        desk.save(session.state())
    assert {path: path.read_bytes() for path in theirs} == theirs
    assert game_print(Desk(tmp_path).load().game) == game_print(session.game)


def test_two_windows_get_a_desk_each(tmp_path):
    (first, one), (second, two) = Desk.claim(tmp_path), Desk.claim(tmp_path)
    assert (one, two, first.notices) == (1, 2, [])
    assert "window 2" in second.notices[0]
    first.release()
    third, number = Desk.claim(tmp_path)
    assert (number, third.folder) == (1, first.folder)
    second.release()
    third.release()


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_on_a_failing_disk_old_files_survive_and_the_user_is_told_once(session, tmp_path, monkeypatch, code):
    autosave = Autosave(session, Desk(tmp_path / "desk"))
    assert autosave.save_now(0)
    files.save(session, tmp_path / "mine.safetensors")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    playing.step(session)

    def fail(descriptor):
        raise OSError(code, os.strerror(code))

    with monkeypatch.context() as failing:
        failing.setattr(os, "fsync", fail)
        assert not autosave.save_now(1)
        assert not autosave.save_now(2)
        with pytest.raises(GoodgameError, match=os.strerror(code)):
            files.save(session, tmp_path / "mine.safetensors")
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before
    assert [note.cure for note in session.log.notes if note.kind == "alert"] == ["save_as"]
    assert autosave.status == "failed"
    assert autosave.save_now(3)
    autosave.close()


def test_weights_that_are_not_finite_never_replace_a_good_autosave(session, tmp_path):
    (desk := Desk(tmp_path)).save(session.state())
    good = session.learner
    playing.train(session)
    session.live.advance(session.live.trainer, 64, 1)
    session.live.trainer.network.parameters[5] = np.nan
    desk.save(session.state())
    assert np.array_equal(desk.load().game.learner.network.parameters, good.network.parameters)


@given(st.data())
def test_any_damage_gives_the_same_state_or_a_clear_error(mnist, tmp_path, data):
    state = replace(small_session(mnist, (784, 1, 10)).state(), datasets={})
    content = bytearray(game_files.state_bytes(state))
    for _ in range(data.draw(st.integers(1, 3))):
        content[data.draw(st.integers(0, 3000))] = data.draw(st.integers(0, 255))
    (path := tmp_path / "autosave.safetensors").write_bytes(content)
    try:
        loaded = game_files.read_state(path, lambda key: None, lambda key: mnist)
    except GoodgameError as error:
        assert path.name in str(error)
    else:
        assert game_print(loaded.game) == game_print(state.game)
