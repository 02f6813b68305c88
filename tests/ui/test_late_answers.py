import threading

from goodgame.engine.analysis.overview import overview
from goodgame.session.sample import Part


def test_a_hidden_tab_does_not_mix_a_late_answer_with_newer_samples(game, monkeypatch):
    panel, may_finish = game.tab("Data"), threading.Event()
    panel.averages.chosen.emit(3)
    monkeypatch.setattr("goodgame.ui.tabs.data.overview", lambda samples: may_finish.wait(60) and overview(samples))
    game.link.prefer(part=Part.TEST)
    game.until(lambda: not game.link.waiting)
    game.window.tabs.open("Log")
    game.link.prefer(part=Part.MINE)
    game.until(lambda: not game.link.waiting)
    may_finish.set()
    game.settle()
    assert len(game.tab("Data").grid.rows) == 0
