import numpy as np
import pytest

from driver import CONTROL
from goodgame.engine.layers.dense import Dense
from goodgame.engine.layers.rescaling import Rescaling
from goodgame.engine.layers.resizing import Resizing
from goodgame.engine.layout import Layout
from goodgame.engine.learner import Learner
from goodgame.engine.network import Network
from goodgame.engine.shapes import parse_shape
from goodgame.session.commands import experiments, files, playing, surgery
from goodgame.session.sample import Part
from goodgame.ui.state.focus import focus_at, weight_at
from goodgame.ui.state.walk import Phase
from goodgame.ui.widgets.lettering import equals, figure, fine


def facts(game):
    views = [view for view in game.window.arithmetic.views if view.isVisible()]
    return {name: text for view in views for name, text in view.facts.facts.items()}


def walk_to_the_end(game):
    """Paints each moment, with a neuron and a weight of each layer in focus. Returns the captions."""
    walk, captions, network = game.link.walk, [], game.snapshot.network
    for place in range(len(walk.moments)):
        assert walk.place == place
        captions.append(game.window.area.caption.text.text())
        for layer in range(1, len(network.sizes)):
            for focus in (focus_at(network, layer, 0), weight_at(network, layer, 0, 0), None):
                game.link.inspection.pin(focus)
                assert facts(game) or game.window.arithmetic.views[0].sum.lines
            game.window.area.repaint()
        game.press("Right")
    return captions


def test_the_walk_changes_nothing_until_it_is_kept_and_that_can_be_undone(trained_game):
    game, before = trained_game, trained_game.snapshot.network
    game.click(game.stage.slowly)
    step, captions = game.link.walk.step, walk_to_the_end(game)
    assert len(set(captions)) == len(captions) == 12
    assert any(f"−ln {figure(step.before[5])} = {figure(step.loss)}" in each for each in captions)
    assert "momentum" in game.window.area.caption.aside.text()
    assert game.stage.frame().values[-1] == pytest.approx(step.after)

    game.click(game.window.area.phases.phases[Phase.UPDATE])
    index = int(np.abs(step.errors[1]).argmax())
    game.click(game.stage, game.neuron(2, index))
    row = np.abs(step.gradients[1][:, index]).argmax()
    assert facts(game)["= new weight"] == fine(step.updated.weights[1][row, index])
    assert np.array_equal(game.snapshot.network.parameters, before.parameters)

    game.press("Return")
    assert np.array_equal(game.snapshot.network.parameters, step.updated.parameters)
    game.press("Ctrl+Z")
    assert np.array_equal(game.snapshot.network.parameters, before.parameters)
    game.press("Escape")
    assert game.window.tabs.isVisible()


def test_a_small_step_is_written_with_enough_digits_to_show(trained_game):
    game = trained_game
    game.press("W")
    game.link.walk.choose_rate(0.001)
    game.press("End")
    step, written = game.link.walk.step, facts(game)["Its output"].replace("%", "").split(" → ")
    old, new = map(float, written)
    assert old < new and (old, new) == pytest.approx((100 * step.before[5], 100 * step.after[5]), abs=0.5)


def test_a_test_samples_step_is_shown_but_cannot_be_kept(game):
    game.link.shown.show_row(Part.TEST, 3)
    before = game.snapshot.network.parameters
    game.press("W")
    game.press("End")
    assert "cannot be kept" in game.window.area.caption.text.text()
    assert not game.window.area.caption.keep.isEnabled()
    game.press("Return")
    assert "test sample" in game.said.lower()
    assert np.array_equal(game.snapshot.network.parameters, before)


def test_a_drawing_waits_for_its_label_and_passes_it_on_to_no_other_sample(game):
    game.link.shown.clear()
    game.press("W")
    game.draw()
    game.press("End")
    assert (game.link.walk.moment.phase, game.link.walk.step) == (Phase.LOSS, None)
    game.click(game.stage, game.tile("7"))
    game.draw([(0.4, 0.5), (0.7, 0.5)])
    assert game.link.walk.step.targets.argmax() == 7
    game.link.shown.show_row(Part.TRAIN, 0)
    assert game.link.walk.step.targets.argmax() == 5


def test_the_walk_pauses_a_run_plays_by_itself_and_ends_when_training_resumes(game):
    game.send(playing.configure, epochs=0)
    game.press("Space")
    game.press("W")
    assert game.link.walk.is_on
    assert not game.snapshot.training
    game.window.area.caption.timer.setInterval(1)
    game.press("Space")
    game.until(lambda: game.link.walk.moment.phase is Phase.AGAIN)
    assert game.window.area.caption.play.text() == "Play"
    game.click(game.window.top_bar.buttons["train"])
    assert not game.link.walk.is_on


def test_the_walk_works_for_other_networks_and_data(game, tmp_path):
    table = tmp_path / "prices.csv"
    table.write_text("a,b,c,target\n" + "".join(f"{i % 7},{i % 5},{i},{1000.5 + 31 * i}\n" for i in range(60)))
    for command, argument, words in [
        (surgery.reshape, "784-a2-4c3-p2-5c3s2-10", "Each spot of each map"),
        (surgery.reshape, "784-p2-10", "faint copy"),
        (files.open_built_in, "xor", "sigmoid's slope"),
        (files.open_any, table, "standard deviations"),
    ]:
        game.send(command, argument)
        game.press("W")
        assert any(words in each for each in walk_to_the_end(game))


def test_the_experiment_leads_through_one_kept_step(game):
    game.send(experiments.start, "one_step")
    game.click(game.window.experiment.go)
    game.until(lambda: len(game.snapshot.experiment.results) == 1)
    game.click(game.window.experiment.go)
    step = game.link.walk.step
    assert step.before.argmax() != (wanted := step.targets.argmax())
    game.click(game.window.area.caption.keep)
    game.until(lambda: len(game.snapshot.experiment.results) == 2)
    assert f"from {step.before[wanted]:.0%} to {step.after[wanted]:.0%}" in game.snapshot.experiment.results[1]


def test_imported_layers_and_odd_shapes_can_be_pointed_at_and_walked_through(game):
    def rescaling(units):
        return Rescaling((2.0,) * units, (-0.5,) * units)

    (conv, pool), dense = parse_shape("784-3c5-p2-10")[1:3], Dense(4)
    for layers in [
        (Resizing((32, 32), padded=True), rescaling(1), conv, rescaling(3), pool, dense, rescaling(4)),
        (Resizing((12, 20)), dense),
        (*parse_shape("784-1c28-2c1-10")[1:-1], Dense(1)),
    ]:
        layout = Layout((1, 28, 28), (*layers, Dense(10, "softmax")), has_biases=True)
        parameters = np.random.default_rng(1).normal(0, 0.2, layout.count).astype(np.float32)
        game.use(Learner.from_elsewhere(Network.from_buffer(layout, parameters)))
        for layer in range(1, len(layout.sizes)):
            game.click(game.stage, game.neuron(layer, 0), modifier=CONTROL)
            assert game.link.inspection.focus == focus_at(game.snapshot.network, layer, 0)
            game.window.repaint()
        game.press("W")
        assert "from" in walk_to_the_end(game)[-1]
        game.press("Escape")


def test_very_small_and_very_large_numbers_are_written_for_beginners():
    assert [figure(each) for each in (6e-9, -5e-5, 234218, 7.2e10)] == ["≈0", "−0.000050", "234,218", "7.2×10¹⁰"]
    assert [equals(each) for each in (">99%", "≈0", "42%")] == ["is more than 99%", "≈ 0", "= 42%"]


def test_the_walk_keeps_the_case_of_the_users_names(game, tmp_path):
    rows = [f"{size},{'XL' if size > 20 else 'McS'}" for size in range(40)]
    (tmp_path / "sizes.csv").write_text("\n".join(["pH,size (output)", *rows]))
    game.send(files.open_data, tmp_path / "sizes.csv")
    game.click(game.stage.slowly)
    captions = " ".join(walk_to_the_end(game))
    assert ("Output XL" in captions or "Output McS" in captions) and "xl" not in captions and "mcs" not in captions
    game.click(game.window.area.phases.phases[Phase.UPDATE])
    game.link.inspection.pin(focus_at(game.snapshot.network, 1, 0))
    game.until(lambda: game.window.arithmetic.views[0].heading.text() == "ITS WEIGHT FROM pH")
