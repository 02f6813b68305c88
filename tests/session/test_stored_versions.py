"""What a released goodgame saved must open, whole, for ever. Never make these fixtures again: add new ones."""

import shutil
from pathlib import Path

import pytest

import goodgame
from goodgame.session.commands import playing, shelf
from goodgame.session.running.scheduler import run_until_idle
from goodgame.session.session import Session
from goodgame.session.storage.workspace import Workspace

HOME_1 = Path(__file__).parent.parent / "fixtures" / "home-1"


def test_the_home_folder_of_version_1_opens(tmp_path):
    shutil.copytree(HOME_1, tmp_path / "home")
    workspace = Workspace(tmp_path / "home" / "window-1")
    session = Session(workspace.load())
    run_until_idle(session)
    game, learner, network = session.game, session.learner, session.learner.network
    assert workspace.notices == []
    assert (network.sizes, network.layout.has_biases, network.muted, network.frozen) == (
        (784, 5, 3, 10),
        True,
        {0},
        {2},
    )
    assert (learner.settings.optimizer, learner.settings.last_sample) == ("adam", 20_000)
    assert (learner.progress.samples_seen, learner.progress.position, learner.moments.any()) == (20_032, 32, True)
    assert (len(learner.curves.marks), len(learner.curves.train) > 0) == (4, True)
    assert session.snapshot().score.hits == pytest.approx(5143, abs=3)
    assert (game.drawing.ink.shape, game.slots[3].ink.any(), game.slots[4].held_out) == ((112, 112), True, True)
    assert (session.own.classes, session.preferences.pace, session.preferences.view["pen"]) == (("1",), 700, 5)
    assert session.log.notes[-1].text == "Added 1 sample to Mine as 1"
    assert [(kept.name, kept.accuracy) for kept in game.shelf] == [("My network", 0.6033), ("Grid", 1.0)]
    assert [kept.accuracy for kept in session.records] == [0.6033]

    playing.step(session)
    assert session.learner.progress.updates == 627
    shelf.switch_to(session, game.shelf[1].key)
    run_until_idle(session)
    assert (session.dataset.input_names, set(session.learner.network.classes)) == (
        ("tens", "ones"),
        {"<b>x</b>", "数字"},
    )
    assert session.snapshot().score.hits == 13


def test_the_network_files_of_version_1_open():
    shapes = sorted(goodgame.load(path).layers for path in HOME_1.glob("*/networks/*"))
    assert shapes == [(2, 8, 2), (784, 4, 3, 10), (784, 4, 3, 10)]
