"""Each experiment, played through as its card says, shows what it claims."""

import re
from dataclasses import replace

import numpy as np
import pytest

from goodgame.engine.analysis.morphing import blends, nudge
from goodgame.engine.errors import GoodgameError
from goodgame.engine.scoring import score
from goodgame.session.commands import experiments, files, lessons, playing, shelf, stage, surgery
from goodgame.session.experiments import EXPERIMENTS
from goodgame.session.experiments.definitions import Observation
from goodgame.session.experiments.tracking import present_step
from goodgame.session.running.scheduler import run_until_idle
from goodgame.session.sample import Sample
from goodgame.session.session import Session
from goodgame.session.state import MNIST
from playing import fingerprint, train, work_for

ACTIONS = {"train": playing.train, "undo": playing.undo, "clear": stage.clear}


class Player:
    def __init__(self, key):
        self.session = Session()
        self.do(experiments.start, key)
        assert self.progress.results == ()
        assert "aiting" in self.awaited

    @property
    def progress(self):
        return self.session.game.experiment

    @property
    def awaited(self):
        return self.progress.awaited

    @property
    def accuracy(self):
        return score(self.session.learner.network, self.session.dataset.scored_part).accuracy

    def do(self, command, *arguments, **keywords):
        """Returns the result that this earned, if any."""
        passed = len(self.progress.results) if self.progress else 0
        command(self.session, *arguments, **keywords)
        run_until_idle(self.session)
        return " ".join(self.progress.results[passed:])

    def press(self):
        return self.do(ACTIONS.get(present_step(self.progress).action, experiments.do_step))

    def draw(self, *strokes):
        return self.do(stage.draw, drawing(*strokes))

    def begin_run(self, seconds):
        playing.train(self.session)
        work_for(self.session, seconds, tick=0.1)
        assert self.session.learner.progress.mid_run

    def shelved(self):
        return {kept.name: kept.figure for kept in self.session.game.shelf}


def drawing(*strokes):
    canvas = np.zeros((112, 112), np.uint8)
    for y0, x0, y1, x1 in strokes:
        for y, x in np.linspace((y0, x0), (y1, x1), 80).astype(int):
            canvas[y : y + 8, x : x + 8] = 255
    return Sample.drawn(canvas, (28, 28), normalise=True)


def cross(seed):
    return np.array([(15, 50, 90, 50), (52, 12, 52, 88)]) + np.random.default_rng(seed).integers(-5, 6, (2, 4))


def percents(text):
    return [float(each) for each in re.findall(r"([\d.]+)%", text)]


def test_each_is_played_here():
    assert all(f"test_{each.key}" in globals() for each in EXPERIMENTS)


def test_first():
    player = Player("first")
    result = player.press()
    guessing, classic = percents(result)
    assert result.startswith("The classic rule") and guessing < 20 and classic == pytest.approx(93.29, abs=0.2)
    assert not player.do(shelf.replace_network, "Cheat", replace(player.session.learner, imported=True))
    assert "trained here" in player.awaited
    player.do(playing.undo)
    player.do(playing.configure, learning_rate=0.001)
    assert percents(player.do(playing.train)) == [round(100 * player.accuracy, 2), classic]
    assert player.accuracy > classic / 100 and present_step(player.progress) is None


def test_mistakes(mnist):
    player = Player("mistakes")
    marked = score(player.session.learner.network, mnist.test)
    assert not player.do(stage.show, Sample.of(mnist.test, "test", marked.correct.argmax()))
    result = player.do(stage.show, Sample.of(mnist.test, "test", marked.correct.argmin()))
    assert f"Of its {10_000 - marked.hits} test mistakes" in result
    assert player.press().startswith("Its label says 4. Your network says 7")
    assert player.session.shown.title == "Training sample 59,916"


def test_teaching():
    player = Player("teaching")
    assert not player.draw((20, 25, 20, 80), (20, 80, 90, 45))
    assert player.awaited.startswith("It reads this as 7")
    before, after, *scores = percents(player.do(lessons.teach, player.session.shown, "1", 100))
    assert before < 20 and after > before + 20 and scores[0] - scores[1] < 3
    assert not player.do(lessons.teach, player.session.shown, "1"), "that lesson was not in a run"
    player.begin_run(1)
    stage.draw(player.session, drawing((15, 50, 90, 50)))
    assert "You taught it 1 after" in player.do(lessons.teach, player.session.shown, "1")


def test_leaps(mnist):
    player = Player("leaps")
    result = player.do(stage.show, Sample(blends(list(mnist.train.inputs[:2]))[50]))
    assert re.search(r"goes 8 → .*6 → .*5\.", result)
    assert percents(result)[-1] > 50, "an even fade would be that sure of only 40% of the way"


def test_one_neuron():
    player = Player("one_neuron")
    assert re.search(r"only ever answers \d or \d\.", player.press())
    assert 0.15 < player.accuracy < 0.23
    result, scores = player.press(), player.shelved()
    assert scores["784-1-10"] == player.accuracy
    assert scores["784-1-10"] < scores["784-2-10"] < scores["784-4-10"] < scores["784-7-10"] > 0.9
    named = ("784-7-10", "784-6-50-10", "Logistic regression")
    assert percents(result)[1:] == [round(100 * scores[name], 1) for name in named]
    counts = {kept.name: kept.learner.network.layout.count for kept in player.session.game.shelf}
    assert [counts[name] for name in named] == [5558, 5504, 7850]


def test_twenty_layers():
    player = Player("twenty_layers")
    assert player.press().startswith("20 layers")
    deep, wide, sigmoid = percents(player.press())
    assert sigmoid < 15 and 90 < deep < wide
    assert player.session.game.shelf[0].learner.network.layout.count == pytest.approx(72_048, rel=0.01)


def test_learning_rate():
    player = Player("learning_rate")
    own = re.search(r"makes ([\d.]+) of the 32", player.press())[1]
    result = player.press()
    small, middle, big = map(float, re.findall(r"([\d.]+) at 0\.0", result))
    assert small > middle > big == float(own) and small > 1.5 * big
    assert percents(result)[0] < percents(result)[1]


def test_overfitting():
    player = Player("overfitting")
    training, validation = percents(player.press())
    assert training == 100 > validation + 10
    result = player.press()
    plain, stopped, dropout, warped = map(float, re.findall(r"loss ([\d.]+)", result))
    assert plain > max(stopped, dropout) and min(stopped, dropout) > warped
    assert percents(result)[-1] > max(percents(result)[:-1]) + 3


def test_pushing():
    player = Player("pushing")
    weakest = player.awaited.split()[3].rstrip(",")
    result = player.press()
    assert result.startswith(f"Class {weakest} went") and percents(result)[1] > percents(result)[0] + 1
    good = player.accuracy
    assert percents(player.press())[1] > 99 and player.accuracy < good - 0.02
    assert not player.press() and "once more" in player.awaited
    assert percents(player.press())[-1] == round(100 * good, 2)


def test_three_classes():
    player = Player("three_classes")
    three, ten = percents(player.press())
    assert three > 98 and ten < 32
    result = player.press()
    assert re.match(r"It calls this [012] .* it gets \d right", result) and percents(result)[-1] > 70


def test_growing():
    player = Player("growing")
    with pytest.raises(GoodgameError, match="Press Train first"):
        player.press()
    player.begin_run(7)
    small, grown_by_hand = percents(player.press())
    assert grown_by_hand > small + 3
    left, grown, big = percents(player.press())
    assert left + 3 < grown < big
    assert len(player.shelved()) == 9


def test_own_class():
    player = Player("own_class")
    result = player.do(lessons.learn_class, "plus", [drawing(*cross(seed)) for seed in range(10)])
    before, after = percents(result)
    assert "“plus” from 10 examples" in result and before - after < 3
    assert not player.draw(*cross(0)), "that is one of the examples"
    assert not player.draw((20, 25, 20, 80), (20, 80, 90, 45)) and "reads this as 7" in player.awaited
    assert "as “plus”" in player.draw(*cross(99))


def test_xor():
    player = Player("xor")
    assert re.match("2-1 (gets [0-3] of 4|cannot decide)", player.press())
    assert re.search(r"2-4-1 gets 4 of 4 right:\n.*\ngiven 0.0\d, 0.9\d, 0.9\d, 0.0\d", player.press())


@pytest.mark.parametrize("key", ["first", "xor"])
def test_starting_shelves_the_work_and_one_undo_brings_it_back(key, trained):
    session = Session()
    shelf.replace_network(session, "Mine", trained)
    experiments.start(session, key)
    assert [fingerprint(kept.learner) for kept in session.game.shelf] == [fingerprint(trained)]
    train(session)
    progress = session.game.experiment
    assert len(progress.results) == 1
    playing.undo(session)
    playing.undo(session)
    assert (session.learner, session.game.shelf, session.dataset.name) == (trained, (), "MNIST")
    assert session.game.experiment is None
    playing.redo(session)
    assert session.game.experiment == progress


def test_other_data_is_not_measured_and_closing_can_be_undone():
    player = Player("xor")
    player.do(files.open_built_in, "parity")
    assert not player.do(playing.train) and "Other data" in player.awaited
    player.do(experiments.start, "first")
    experiments.leave(player.session)
    assert player.progress is None
    playing.undo(player.session)
    assert player.progress.key == "first"
    playing.undo(player.session)
    assert player.progress.key == "xor"


def test_no_step_minds_a_network_that_the_user_has_changed_beyond_recognition(mnist):
    session = Session()
    experiments.start(session, "first")
    reading = session.game.experiment.standpoints[0]
    surgery.reshape(session, "784-10")
    for name in "3456789":
        surgery.remove_class(session, name)
    playing.configure(session, last_sample=300, boosted=["1"], left_out=["2"])
    train(session)
    lessons.teach(session, session.shown, "1")
    surgery.remove_class(session, "1")
    for shown in (Sample.of(mnist.train, "train", 59_915), drawing((9, 9, 80, 80)), Sample(mnist.train.inputs[0])):
        session.show(shown)
        run_until_idle(session)
        game = session.snapshot()
        for experiment in (each for each in EXPERIMENTS if each.setup.data == MNIST):
            for done, step in enumerate(experiment.steps):
                assert step.measure(Observation(game, game.score, [reading] * (done + 1), {})).text.endswith(".")


def test_filter():
    player = Player("filter")
    player.do(playing.configure, last_sample=15_000)
    assert percents(player.press())[0] > 95
    assert not player.draw((15, 50, 90, 50), (52, 12, 52, 88)) and "upright" in player.awaited
    upright, flat = player.draw((15, 50, 90, 52)), player.draw((50, 15, 52, 90))
    (first, *peaks), (second, *more) = (map(float, re.findall(r"\d+(?:\.\d)?", each)) for each in (upright, flat))
    assert first != second and peaks[0] > 1.5 * peaks[1] and more[0] > 1.5 * more[1]


def test_shifted():
    player = Player("shifted")
    digit = player.session.shown
    assert not player.do(stage.show, Sample(digit.inputs, digit.label))
    alone = percents(player.do(stage.show, Sample(np.roll(digit.inputs, -5), digit.label)))
    dense, filters = np.reshape(percents(player.press()), (2, 3))
    assert (
        dense.tolist() == alone and dense[0] - dense[1] > 3 * (filters[0] - filters[1]) and filters[2] > dense[2] + 25
    )
    assert player.session.game.shelf[-1].learner.network.layout.count == pytest.approx(12_960, rel=0.01)


def test_one_step():
    player = Player("one_step")
    sure, share = percents(player.press())
    assert share < 40 < 60 <= sure and "keep" in player.awaited
    shown = player.session.shown
    before, after, *_ = percents(player.do(lessons.teach, shown, shown.label))
    assert before == share < after


def test_fooling():
    player = Player("fooling")
    network, digit = player.session.network, player.session.shown
    result = player.do(stage.show, Sample(nudge(network, digit.inputs, "8", 0.99), digit.label))
    sure, change = percents(result)
    assert "this 5 is 8" in result and sure >= 99 and change < 10 and "in 0 of 100 tries" in result
    assert not player.press()
    sure, ink = percents(player.do(stage.show, Sample(nudge(network, player.session.shown.inputs, "3", 0.99))))
    assert sure >= 99 and ink < 50
