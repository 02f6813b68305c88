"""The tab Break it, through real input events."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from driver import LEFT, PLAIN, RIGHT
from goodgame.engine.analysis.breaking.robustness import score_under
from goodgame.engine.analysis.breaking.stress import Stress
from goodgame.engine.learner import Learner
from goodgame.engine.scoring import predict, score
from goodgame.engine.settings import Settings
from goodgame.engine.shapes import parse_shape
from goodgame.session.commands import files, playing, shelf
from playing import few_digits


def page(game, name):
    panel = game.tab("Break it")
    game.click(panel.choice.buttons[name])
    return panel.page


def end_of(slider):
    return QPoint(slider.width() - 2, 40)


def figures(panel):
    return {entrant.name: figure for entrant, figure in panel.legend.lines}


def is_refused_as_a_lesson(game):
    before = game.snapshot.network
    game.click(game.stage, game.tile("1"))
    return game.snapshot.network is before and "never trained on" in game.said


def test_distorting_drives_the_stage_and_the_plots_are_measured(trained_game, mnist):
    game, shown, digit = trained_game, trained_game.link.shown, mnist.test.inputs[0].reshape(28, 28)
    panel = page(game, "Distort")
    turn, shift = panel.sliders["rotate"], panel.sliders["shift"]
    shown.show_row("test", 0)
    QTest.mousePress(turn, LEFT, PLAIN, turn.rect().center())
    QTest.mouseMove(turn, end_of(turn))
    assert np.array_equal(shown.sample.inputs, np.rot90(digit).ravel()) and game.answer() != "7"
    QTest.mouseRelease(turn, LEFT, PLAIN, end_of(turn))
    game.click(shift, end_of(shift))
    assert panel.stress == Stress(shift=6, rotate=90)
    assert np.array_equal(game.snapshot.shown.inputs.reshape(28, 28)[:, 6:], np.rot90(digit)[:, :-6])
    assert is_refused_as_a_lesson(game)

    game.click(turn, button=RIGHT)
    accuracy = score_under(game.snapshot.network, mnist.test.spread(1000), Stress(shift=6)).accuracy
    assert figures(panel) == {"On the stage": f"{accuracy:.1%}"} and shift.plot.lines[0].shares[-1] == accuracy
    assert game.window.tabs.summary.text() == "Accuracy on 1,000 of the 10,000 test samples"
    game.click(panel.back)
    assert game.snapshot.shown.title == "Test sample 1"
    game.click(shift, end_of(shift))
    game.draw()
    assert panel.stress == Stress()


def test_the_first_plots_appear_while_the_others_are_still_measured(trained_game):
    game, drawn = trained_game, {}
    game.window.tabs.open("Distort")
    panel = game.window.tabs.current().page

    def note(summary):
        drawn[sum(bool(slider.plot.lines) for slider in panel.sliders.values())] = summary

    panel.summarised.connect(note)
    game.settle()
    assert [drawn[count].startswith("Catching up") for count in range(1, 7)] == [True] * 5 + [False]


def test_networks_from_the_shelf_join_every_page_until_they_are_deleted(open_window, trained, mnist):
    game = open_window((1280, 720))  # or the menu would open below the offscreen platform's screen
    game.use(trained)
    panel = page(game, "Distort")
    game.click(panel.legend.add)
    assert "Press Keep" in game.window.messenger.toast.text()
    game.send(files.new)
    game.click(panel.legend.add)

    game.pick("Add “My network”")
    assert figures(panel)["My network"] == f"{score(trained.network, mnist.test.spread(1000)).accuracy:.1%}"
    assert {row[0] for row in panel.table()[1]} == {"On the stage", "My network"}

    doubt, marked = page(game, "Doubt"), score(trained.network, mnist.test)
    game.click(doubt.answered, end_of(doubt.answered))
    sure = marked.correct[marked.confidence >= 0.99]
    wanted = f"answers {len(sure) / 10_000:.1%}, {sure.mean():.2%} right"
    assert figures(doubt) == {"On the stage": "no answers", "My network": wanted}
    game.send(shelf.delete, [game.snapshot.shelf[0].key])
    assert len(doubt.right.plot.lines) == len(page(game, "Distort").sliders["blur"].plot.lines) == 1


def test_damage_is_tried_on_a_copy_until_it_is_done(trained_game):
    game, panel = trained_game, page(trained_game, "Damage")
    before, prune = game.snapshot.network, panel.sliders["prune"]
    game.click(prune, QPoint(round(0.9 * prune.width()), 40))
    share, foretold = prune.amount, panel.answer.text()
    assert game.snapshot.network is before and share > 0.85
    game.click(panel.commit)
    assert (game.snapshot.network.weights[0] == 0).mean() == pytest.approx(share, abs=0.001)
    assert f"as {game.answer()} ·" in foretold and prune.amount == 0
    game.press("Ctrl+Z")
    assert np.array_equal(game.snapshot.network.parameters, before.parameters)


def test_fooling_needs_no_click_and_its_result_stays_a_test_sample(trained_game, mnist):
    game, shown = trained_game, trained_game.link.shown
    shown.show_row("test", 0)
    panel = page(game, "Fool")
    assert predict(game.snapshot.network, panel.view.found.result.inputs[None]).max() > 0.99
    assert panel.view.found.answers[0].startswith("7 ·") and not panel.view.found.answers[1].startswith("7")
    for _ in range(5):
        QTest.keyClick(panel.target, Qt.Key.Key_Down)
    game.settle()
    game.click(panel.stage)
    assert game.answer() == "4" and shown.neurons[-1][4] > 0.99 and is_refused_as_a_lesson(game)
    assert np.allclose(mnist.test.inputs[0] + 255 * panel.view.found.change, shown.sample.inputs, atol=1e-3)
    game.click(panel.stage)
    assert shown.sample.title == "Test sample 1"


def test_each_page_copes_with_a_run_and_with_other_data(game, mnist):
    game.send(files.use_data, few := few_digits(mnist, test=50))
    game.use(Learner.fresh_for(few.train, parse_shape("784-2c5s2-p2-10"), Settings(epochs=0)))
    game.link.prefer(pace=200)
    panel = game.tab("Break it")
    game.click(game.window.top_bar.buttons["train"])
    for name in panel.pages:
        page(game, name)
        game.until(lambda: panel.table() and list(panel.table()[1]))
        assert not panel.grab().isNull()
    for name in panel.pages:
        page(game, name)
        game.send(files.open_built_in, "xor")
        assert not panel.isVisible()
        game.send(playing.undo)


def test_fooling_drops_a_sentence_that_was_about_another_sample(trained_game):
    game = trained_game
    game.link.shown.show_row("test", 0)
    panel = page(game, "Fool")
    panel.target.set_value("7")
    panel.sureness.set_value("0.5")
    panel.refresh(set())
    game.settle()
    assert "already takes this for 7" in panel.view.found
    game.link.shown.show_row("test", 1)
    panel.refresh(set())
    assert panel.view.found == "Searching…"
