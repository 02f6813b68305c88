import numpy as np

from driver import RIGHT
from goodgame.session.commands import playing


def test_train_find_draw_store_close_and_find_it_all_again(open_window):
    game = open_window()
    window = game.window
    game.train()
    assert game.snapshot.score.accuracy > 0.94
    assert window.top_bar.score.figure.text() == f"{game.snapshot.score.accuracy:.2%}"

    game.type_into(window.browser.position.field, "59916")
    assert game.stage.frame().caption == "Training sample 59,916 · labelled 4"

    game.click(game.stage.tray.clear)
    game.draw()
    assert game.answer() == "7"
    game.click(game.stage.tray.slots[3], button=RIGHT)
    game.type_into(window.training.controls["dropout"].field, "0,25")
    game.tab("Log")
    window.resize(760, 700)
    size, before = window.size(), game.snapshot
    game.close()

    again = open_window(size=None)
    after = again.snapshot
    assert np.array_equal(after.network.parameters, before.network.parameters)
    assert after.score.hits == before.score.hits
    assert np.array_equal(after.slots[3].ink, before.drawing.ink)
    assert np.array_equal(again.link.shown.sample.inputs, before.drawing.inputs)
    assert (after.settings.dropout, after.progress) == (0.25, before.progress)
    assert len(after.curves.train) > 0
    assert np.array_equal(after.curves.test, before.curves.test)
    assert (again.window.tabs.key, again.window.height()) == ("Log", size.height())
    again.send(playing.step)
    assert again.snapshot.progress.updates == before.progress.updates + 1
