"""The card about the user's own picture, and browsing the generated digits."""

import numpy as np

import goodgame
from goodgame.data.generated import generated_digits
from goodgame.engine.presets import PRESETS
from goodgame.session.commands import lessons

W = [(0.1, 0.25), (0.3, 0.8), (0.5, 0.35), (0.7, 0.8), (0.9, 0.25)]


def test_a_letter_is_called_unfamiliar_and_its_evidence_can_be_opened(game):
    (model := goodgame.Model(preset="reader", epochs=1, last_sample=20_000)).train()
    game.use(model.learner)
    card = game.window.reading
    game.press("C")
    game.draw(W)
    game.until(card.unfamiliar.isVisible)
    assert not card.hint.isVisible()
    nearest = model.predict(game.link.shown.sample.inputs).nearest
    assert [each.sample.title for each in card.neighbours] == [each.title for each in nearest]
    game.click(card.neighbours[0])
    assert np.array_equal(game.link.shown.sample.inputs, nearest[0].inputs)
    assert not card.isVisible()


def test_teaching_a_misread_drawing_offers_the_reader(trained_game):
    game, card = trained_game, trained_game.window.reading
    game.press("C")
    game.draw()
    drawing, small = game.link.shown.sample, game.snapshot.network
    assert game.answer() == "7"
    game.click(game.stage, game.tile("1"))
    game.until(lambda: card.hint.isVisible() and card.advice.text().startswith("It read your 1 as 7."))
    game.click(card.reader)
    game.until(lambda: game.snapshot.training and game.snapshot.progress.samples_seen)
    assert game.snapshot.settings == PRESETS["reader"].settings
    assert game.snapshot.shelf[-1].learner.network.layout == small.layout
    assert np.array_equal(game.link.shown.sample.inputs, drawing.inputs)
    assert not card.hint.isVisible()


def test_labelling_it_otherwise_gives_the_hint_until_that_is_dismissed(trained_game):
    game, card = trained_game, trained_game.window.reading
    game.press("C")
    game.draw()
    game.send(lessons.add_to_mine, [game.link.shown.sample], "1")
    game.until(card.hint.isVisible)
    game.click(card.dismiss)
    game.click(game.stage, game.tile("2"))
    assert not card.hint.isVisible()


def test_the_generated_digits_are_browsed_and_the_choice_outlasts_a_restart(open_window):
    game = open_window()
    game.click(game.window.browser.part.buttons["generated"])
    game.stage.setFocus()
    game.press("Right")
    game.close()
    shown = open_window().link.shown.sample
    assert (shown.title, shown.label) == ("Generated sample 2", "1")
    assert np.array_equal(shown.inputs, generated_digits().inputs[1])
