import re
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QCoreApplication, QEvent, QPointF
from PySide6.QtGui import QEnterEvent

from goodgame.engine import edits
from goodgame.session.commands import files, playing
from goodgame.session.sample import Part
from goodgame.ui.stage.frame import Silence
from goodgame.ui.stage.stage import MERGE_MOVES


def test_a_run_shows_one_training_sample_everywhere_even_while_the_test_set_is_browsed(game):
    game.link.prefer(part=Part.TEST)
    game.send(playing.configure, epochs=0)
    browsed = game.link.shown.sample.title
    game.press("Space")
    rows, inspector = set(), game.window.inspector

    def has_shown_ten():
        sample = game.stage.frame().sample
        if rows or sample.title != browsed:
            assert sample.part is Part.TRAIN
            assert inspector.sum_heading.text() == f"SUM FOR {sample.title.upper()}"
            assert game.window.browser.position.field.text() == f"Train {sample.row + 1:,}"
            rows.add(sample.row)
        return len(rows) >= 10

    game.until(has_shown_ten)


def test_a_slow_run_counts_its_digits_and_step_says_what_it_did(game):
    game.link.prefer(pace=1)
    game.press("Space")
    game.until(lambda: re.search(r" 0 samples \+ ([2-9]|\d\d) in the next batch", game.window.status.state.text()))
    game.press("S")
    assert "after 32 samples" in game.said
    assert game.link.shown.sample.title.lower() in game.said


def test_a_small_network_shows_all_its_wires_for_a_row_of_zeros(game):
    game.send(files.open_built_in, "xor")
    frame = game.stage.frame()
    assert not frame.sample.inputs.any()
    assert np.count_nonzero(frame.wires.levels) == sum(each.size for each in frame.network.weights)


def test_dead_dropped_and_muted_neurons_are_told_from_quiet_ones(game, trained):
    network = trained.network.writable()
    network.weights[0][:, 4] = -1
    game.use(edits.mute(replace(trained, network=network.sealed()), network.ids[1][2], True))
    silent = game.stage.frame().silent
    assert (silent[1, 4], silent[2, 2]) == (Silence.DEAD, Silence.MUTED)
    assert Silence.DROPPED not in silent.values()
    assert any(value == 0 and (1, index) not in silent for index, value in enumerate(game.link.shown.neurons[1]))

    game.send(playing.configure, dropout=0.5, epochs=0)
    game.press("Space")
    game.until(lambda: Silence.DROPPED in game.stage.frame().silent.values())
    frame = game.stage.frame()
    assert all(frame.values[layer][index] == 0 for layer, index in frame.silent)
    game.press("Space")
    assert Silence.DROPPED not in game.stage.frame().silent.values()


def test_a_stroke_of_three_moves_keeps_its_corner(game):
    QCoreApplication.sendEvent(game.stage, QEnterEvent(QPointF(), QPointF(), QPointF()))
    assert not QCoreApplication.testAttribute(MERGE_MOVES)
    game.link.shown.clear()
    game.draw([(0.2, 0.2), (0.8, 0.2), (0.4, 0.9)])
    ink = game.link.shown.sample.ink
    assert ink[round(0.2 * len(ink)), round(0.8 * len(ink))] == 255
    QCoreApplication.sendEvent(game.stage, QEvent(QEvent.Type.Leave))
    assert QCoreApplication.testAttribute(MERGE_MOVES)
