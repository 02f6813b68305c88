"""The window meets a lost worker, an unexpected exception, a failing disk and a twin."""

import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from driver import RIGHT
from goodgame.session.commands import playing, stage
from goodgame.session.storage.workspace import Workspace
from goodgame.ui.app import ExceptionReporter


def home():
    return Path(os.environ["GOODGAME_HOME"])


def test_a_lost_worker_is_restarted_and_the_run_carries_on(trained_game):
    game = trained_game
    game.press("C")
    game.draw()
    game.click(game.stage.tray.slots[0], button=RIGHT)
    game.click(game.stage, game.neuron(1, 0))
    game.send(playing.configure, epochs=0)
    game.press("Space")
    game.until(lambda: game.snapshot.progress.samples_seen > 61_000)
    lost, seen = game.link.client.process, game.snapshot.progress.samples_seen
    lost.kill()
    game.until(lambda: game.link.client.process is not lost and game.snapshot.progress.samples_seen > seen + 1000)
    assert "restarted" in game.window.banner.text.text()
    assert (game.snapshot.network.sizes[1], game.snapshot.training) == (17, True)
    assert game.snapshot.slots[0].ink is not None


def test_unexpected_exceptions_are_logged_and_shown_after_the_work_is_saved(trained_game, open_window, monkeypatch):
    game = trained_game
    game.send(stage.load, 99)
    game.until(game.window.banner.isVisible)
    assert "IndexError" in game.window.banner.text.text()
    assert list(home().glob("window-1/*/autosave-*"))

    monkeypatch.setattr(sys, "excepthook", ExceptionReporter(game.link))
    monkeypatch.setattr(game.window.browser, "step", lambda by: 1 / 0)
    game.press("Right")
    game.press("Right")
    assert "ZeroDivisionError" in game.window.banner.text.text()
    log = home() / "errors.log"
    assert log.read_text().count("Traceback") == 2
    log.unlink()
    game.click(game.stage, game.neuron(1, 0))
    assert game.snapshot.network.sizes[1] == 17


def test_when_autosave_fails_the_work_can_be_saved_elsewhere(open_window, trained, tmp_path):
    (home() / "window-1").write_text("a file where the folder should be")
    game = open_window()
    game.use(trained)
    game.until(lambda: game.snapshot.saved == "failed")
    assert "not saved" in game.window.status.state.text()
    assert not game.window.close(), "the first try only warns"
    game.click(game.window.banner.cure)
    game.choose_file(tmp_path / "elsewhere.safetensors")
    assert (tmp_path / "elsewhere.safetensors").exists()
    assert game.window.close()


def test_closing_just_after_the_disk_has_failed_warns(trained_game):
    game = trained_game
    game.until(lambda: game.snapshot.saved == "saved")
    shutil.rmtree(folder := home() / "window-1" / "format-2" / "networks")
    folder.write_text("a file where the folder should be")
    game.link.send(playing.step)
    assert not game.window.close()
    assert "closing loses your latest work" in game.window.banner.text.text()
    folder.unlink()
    assert game.window.close()
    assert Workspace(home() / "window-1").load().game.learner.progress == game.snapshot.progress


def test_a_network_that_a_mistyped_shape_ruined_is_on_the_shelf_at_the_next_start(trained_game, open_window, trained):
    trained_game.type_into(trained_game.window.top_bar.shape, "784-1-16-10")
    trained_game.close()
    game = open_window()
    (kept,) = game.snapshot.shelf
    assert np.array_equal(kept.learner.network.parameters, trained.network.parameters)
    assert kept.name in game.said


def test_ctrl_s_offers_save_as_if_another_program_has_changed_the_file(trained_game, tmp_path):
    game, path = trained_game, tmp_path / "net.safetensors"
    game.press("Ctrl+S")
    game.choose_file(path)
    path.write_bytes(b"newer work")
    game.press("Ctrl+S")
    assert (path.read_bytes(), "another program" in game.window.banner.text.text()) == (b"newer work", True)
    game.click(game.window.banner.cure)
    game.choose_file(other := tmp_path / "other.safetensors")
    other.unlink()
    game.press("Ctrl+S")
    assert other.exists()


def test_two_windows_keep_their_own_work(open_window, trained):
    first, second = open_window(), open_window()
    assert "window 2" in second.window.banner.text.text()
    first.use(trained)
    second.type_into(second.window.top_bar.shape, "784-5-10")
    first.close()
    second.close()
    first, second = open_window(), open_window()
    assert np.array_equal(first.snapshot.network.parameters, trained.network.parameters)
    assert second.snapshot.network.sizes == (784, 5, 10)


def test_the_banner_of_a_dead_layer_goes_when_the_network_is_reset(game, trained):
    network = trained.network.writable()
    network.weights[1][...] = -np.abs(network.weights[1])
    game.use(replace(trained, network=network.sealed()))
    game.train()
    game.until(game.window.banner.isVisible)
    assert "has died" in game.window.banner.text.text()
    game.send(playing.reset)
    game.until(game.window.banner.isHidden)
