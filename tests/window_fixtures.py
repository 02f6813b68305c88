import forked_workers
import pytest
from PySide6.QtCore import QSettings

from driver import Driver
from goodgame.session.process import client


@pytest.fixture
def own_home(tmp_path, monkeypatch, share_cache):
    home = tmp_path / "home"
    home.mkdir()
    share_cache(home)
    monkeypatch.setenv("GOODGAME_HOME", str(home))
    # Qt's file dialog remembers its last folder. That must reach neither the user's settings nor another test.
    QSettings.setPath(QSettings.Format.NativeFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    return home


@pytest.fixture
def open_window(qtbot, qapp, own_home, monkeypatch):
    """Opens real windows, each with its real worker, on a home folder of the test's own."""
    if forked_workers.IS_POSSIBLE:
        monkeypatch.setattr(client, "multiprocessing", forked_workers.multiprocessing_for_the_client())
    drivers = []

    def opened(size=(1440, 900)):
        drivers.append(Driver(size))
        return drivers[-1]

    yield opened
    for driver in drivers:
        driver.close()
    assert not (own_home / "errors.log").exists(), (own_home / "errors.log").read_text()
    assert qapp.topLevelWidgets() == [], "a widget has no parent, or outlived its window"


@pytest.fixture
def game(open_window):
    """A Driver on a first start."""
    return open_window()


@pytest.fixture
def trained_game(game, trained):
    """A Driver whose network has had one epoch."""
    game.use(trained)
    return game
