import errno
import os
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from goodgame.engine.errors import GoodgameError
from goodgame.formats import native, read_network
from goodgame.formats.native.container import pack, unpack
from goodgame.session.commands import files, lessons, playing, shelf, stage
from goodgame.session.running.scheduler import run_until_idle
from goodgame.session.sample import Sample
from goodgame.session.session import Session
from goodgame.session.state import MNIST
from goodgame.session.storage import parcel
from goodgame.session.storage.autosave import Autosave
from goodgame.session.storage.game_schema import LargeParts, game_schema
from goodgame.session.storage.workspace import Workspace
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


def newest(workspace):
    return max(workspace.folder.glob("autosave-*"))


def test_everything_comes_back_and_old_files_are_swept(session, tmp_path):
    workspace = Workspace(tmp_path)
    for _ in range(4):
        playing.step(session)
        run_until_idle(session)
        workspace.save(session.state())
    state = Workspace(tmp_path).load()
    assert game_print(state.game) == game_print(session.game)
    assert (state.preferences, state.log) == (session.preferences, session.log.notes)
    assert state.datasets[state.game.data].test.held_out
    assert len(list(tmp_path.glob("*/autosave-*"))) == 2
    shelf.delete(session, [session.game.shelf[0].key])
    workspace.save(session.state())
    assert len(list(tmp_path.glob("*/networks/*"))) == 2, "the previous autosave still names it"
    workspace.save(session.state())
    assert len(list(tmp_path.glob("*/networks/*"))) == 1


def test_a_stored_network_opens_as_a_network_file(session, tmp_path):
    Workspace(tmp_path).save(session.state())
    (path,) = tmp_path.glob("*/networks/*")
    assert fingerprint(read_network(path).learner) == fingerprint(session.learner)
    with pytest.raises(GoodgameError, match="is an autosave"):
        read_network(next(tmp_path.glob("*/autosave-*")))


def test_a_whole_game_in_one_file_comes_back(session, tmp_path):
    (folder := tmp_path / "parcel").mkdir()
    parcel.write(folder, session.state())
    state = parcel.take(folder)
    assert game_print(state.game) == game_print(session.game)
    assert np.array_equal(state.datasets[state.game.data].test.inputs, session.dataset.test.inputs)


@pytest.mark.parametrize(
    "damage", [lambda old: old[: len(old) // 2], lambda old: b"", lambda old: old[:-5] + b"\1\2\3\4\5"]
)
def test_a_damaged_autosave_is_set_aside_and_the_one_before_opens(session, tmp_path, damage):
    workspace = Workspace(tmp_path)
    workspace.save(session.state())
    good = game_print(session.game)
    playing.step(session)
    workspace.save(session.state())
    newest(workspace).write_bytes(damaged := damage(newest(workspace).read_bytes()))

    workspace = Workspace(tmp_path)
    assert game_print(workspace.load().game) == good
    assert "set aside" in workspace.notices[0]
    for _ in range(3):
        workspace.save(session.state())
    assert [path.read_bytes() for path in tmp_path.glob("*/damaged/*autosave*")] == [damaged]


def test_with_every_autosave_damaged_the_shelf_is_still_on_the_disk(session, mnist, tmp_path):
    (workspace := Workspace(tmp_path)).save(session.state())
    newest(workspace).write_bytes(b"?")
    workspace = Workspace(tmp_path)
    assert workspace.load() is None
    workspace.save(small_session(mnist).state())
    (kept,) = [path for path in tmp_path.glob("*/damaged/*") if b"architecture" in path.read_bytes()]
    assert fingerprint(native.read(kept)) == fingerprint(session.learner)


def test_losing_a_data_set_or_a_kept_network_costs_nothing_else(session, tmp_path):
    (workspace := Workspace(tmp_path)).save(session.state())
    (kept,) = tmp_path.glob("*/networks/*")
    playing.step(session)
    workspace.save(session.state())
    next(tmp_path.glob("*/data/*")).write_bytes(b"?")
    kept.unlink()
    game = (workspace := Workspace(tmp_path)).load().game
    assert workspace.notices[0].count(".safetensors") == 2
    assert (game.data, len(game.mine)) == (MNIST, 1)
    assert [fingerprint(kept.learner) for kept in game.shelf] == [fingerprint(session.learner)]


@pytest.mark.parametrize("has_an_earlier_one", [True, False])
def test_losing_the_live_network_gives_the_one_before_or_at_least_the_rest(session, tmp_path, has_an_earlier_one):
    workspace, earlier = Workspace(tmp_path), session.learner
    workspace.save(session.state())
    (kept,) = tmp_path.glob("*/networks/*")
    playing.step(session)
    for _ in range(1 if has_an_earlier_one else 2):
        workspace.save(session.state())
    (live,) = set(tmp_path.glob("*/networks/*")) - {kept}
    live.write_bytes(b"?")
    game = Workspace(tmp_path).load().game
    assert (fingerprint(game.learner) == fingerprint(earlier)) == has_an_earlier_one
    assert (len(game.mine), [fingerprint(each.learner) for each in game.shelf]) == (1, [fingerprint(earlier)])


def test_only_what_changed_is_written_again(session, tmp_path):
    def written():
        before = set(tmp_path.rglob("*.safetensors"))
        workspace.save(session.state())
        return sorted(path.parent.name for path in set(tmp_path.glob("*/*/*.safetensors")) - before)

    lessons.add_to_mine(session, [session.shown] * 1200, "1")
    Workspace(tmp_path).save(session.state())
    session = Session((workspace := Workspace(tmp_path)).load())
    session.show(Sample.of(session.dataset.train, "train", 5))
    playing.configure(session, learning_rate=0.123)
    assert written() == []
    assert Workspace(tmp_path).load().game.learner.settings.learning_rate == 0.123
    lessons.add_to_mine(session, [session.game.drawing], "7")
    assert written() == ["samples"]
    playing.step(session)
    assert written() == ["networks"]
    assert game_print(Workspace(tmp_path).load().game) == game_print(session.game)


def test_two_windows_get_a_workspace_each(tmp_path):
    (first, one), (second, two) = Workspace.claim(tmp_path), Workspace.claim(tmp_path)
    assert (one, two, first.notices) == (1, 2, [])
    assert "window 2" in second.notices[0]
    first.release()
    third, number = Workspace.claim(tmp_path)
    assert (number, third.folder) == (1, first.folder)
    second.release()
    third.release()


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_on_a_failing_disk_old_files_survive_and_the_user_is_told_once(session, tmp_path, monkeypatch, code):
    autosave = Autosave(session, Workspace(tmp_path / "workspace"))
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
    (workspace := Workspace(tmp_path)).save(session.state())
    good = session.learner
    playing.train(session)
    session.loop.advance(64, 1)
    session.loop.trainer.network.parameters[5] = np.nan
    workspace.save(session.state())
    assert np.array_equal(workspace.load().game.learner.network.parameters, good.network.parameters)


@given(st.data())
def test_any_damage_gives_the_same_state_or_a_clear_error(mnist, tmp_path, data):
    state = replace(small_session(mnist, (784, 1, 10)).state(), datasets={})
    state, schema = replace(state, game=replace(state.game, data=MNIST)), game_schema(LargeParts())
    content = bytearray(pack(schema, state))
    for _ in range(data.draw(st.integers(1, 3))):
        content[data.draw(st.integers(0, 3000))] = data.draw(st.integers(0, 255))
    (path := tmp_path / "game.safetensors").write_bytes(content)
    try:
        loaded = unpack(schema, path)
    except GoodgameError as error:
        assert path.name in str(error)
    else:
        assert game_print(loaded.game) == game_print(state.game)
