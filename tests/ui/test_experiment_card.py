import re

from driver import RIGHT
from goodgame.session.experiments import BY_KEY, EXPERIMENTS


def passes(game, steps):
    card = game.window.experiment
    game.until(lambda: len(card.progress.results) == steps)
    game.settle()
    return card.result.text()


def test_xor_from_the_menu_to_its_moral_with_a_restart_on_the_way(open_window):
    game = open_window((1280, 720))
    card = game.window.experiment
    assert not card.isVisible()
    game.act(BY_KEY["xor"].title)
    assert card.isVisible() and card.question.text() == BY_KEY["xor"].question
    assert card.awaited.text().startswith("Waiting") and not card.result.isVisible()
    game.link.prefer(pace=0)
    game.click(card.go)
    first = passes(game, 1)
    assert "given 0.50, 0.50, 0.50, 0.50" in first
    game.close()

    game = open_window((1280, 720))
    card = game.window.experiment
    assert card.isVisible() and (card.result.text(), card.place.text()) == (first, "STEP 2 OF 2")
    game.click(card.go)
    assert "4 of 4" in passes(game, 2) and card.task.text() == BY_KEY["xor"].moral
    assert [kept.name for kept in game.snapshot.shelf] == ["XOR: why hidden layers?"]
    game.click(card.leave)
    assert not card.isVisible()


def test_teaching_by_hand_then_undoing_a_start(game):
    card = game.window.experiment
    actions = {step.action for each in EXPERIMENTS for step in each.steps} - {None}
    assert actions <= game.window.menus.by_key.keys()

    game.act(BY_KEY["teaching"].title)
    game.draw()
    game.until(lambda: "outputs" in card.progress.notes)
    assert card.awaited.text().startswith("It reads this as 7")
    game.click(game.stage, game.tile("2"), RIGHT)
    before, after = re.search(r"is 2 went from (\d+)% to (\d+)%", passes(game, 1)).groups()
    assert int(before) < int(after) == round(100 * float(game.link.shown.neurons[-1][2]))
    game.click(card.go)
    game.until(lambda: game.snapshot.progress.position > 0)
    game.draw()
    game.click(game.stage, game.tile("7"))
    assert not card.go.isEnabled() and len(card.progress.results) == 1
    game.press("Space")
    assert "You taught it 7 after" in passes(game, 2)

    taught = game.snapshot.network.parameters
    game.click(card.go)
    assert (card.progress.key, game.window.tabs.current().choice.value) == ("leaps", "Morph")
    assert (game.snapshot.shelf[-1].learner.network.parameters == taught).all()
    game.press("Ctrl+Z")
    assert (card.progress.key, card.place.text()) == ("teaching", "DONE")
    assert (game.snapshot.network.parameters == taught).all()
