"""A regression is shown in its own units everywhere, and never as a percentage."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from driver import RIGHT
from goodgame.engine.scoring import predict
from goodgame.session.commands import files, shelf
from goodgame.ui.exercises.editor import ExerciseEditor
from goodgame.ui.sheets.side_by_side import SideBySide
from goodgame.ui.widgets import basics
from goodgame.ui.widgets.lettering import amount, write


def open_table(game, folder, header, rows):
    (folder / "houses.csv").write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
    game.send(files.open_data, folder / "houses.csv")


@pytest.fixture
def houses(game, tmp_path):
    chance = np.random.default_rng(1)
    area, age = chance.uniform(30, 200, 300).round(1), chance.uniform(0, 80, 300).round(1)
    price = (3000 * area - 900 * age + chance.normal(80_000, 20_000, 300)).round(2)
    open_table(game, tmp_path, "area,age,price (output)", zip(area, age, price, strict=True))
    game.send(shelf.keep)
    game.train()
    return game


def errors_on(game, samples):
    return (predict(game.snapshot.network, samples.inputs) - samples.values)[:, 0].astype(float)


def test_the_score_the_stage_and_the_inspector_use_the_answers_own_units(houses):
    game, test = houses, houses.snapshot.dataset.test
    errors, box = errors_on(game, test), game.window.top_bar.score
    assert box.figure.text() == f"R² {1 - np.square(errors).mean() / test.values.var():.3f}"
    assert box.detail.text().startswith(f"RMSE {np.sqrt(np.square(errors).mean()):,.0f} · price")
    assert not game.window.browser.state.isVisible()

    game.link.shown.show_row("test", 3)
    history = game.snapshot.history
    game.click(game.stage, game.tile(test.classes[0]), RIGHT)
    assert game.snapshot.history == history, "a click on a number teaches nothing"
    facts = game.window.inspector.facts.facts
    assert facts["True"] == f"{test.values[3, 0]:,.0f}" and game.stage.frame().caption.endswith(facts["True"])
    assert float(facts["Error"].replace(",", "").replace("−", "-")) == pytest.approx(errors[3], abs=1)
    game.press("Alt+Left")
    assert "R² without it" in game.window.inspector.facts.facts


def test_the_tabs_show_errors_and_fit(houses):
    game, train, bar = houses, houses.snapshot.dataset.train, houses.window.tabs.bar
    shown = [bar.tabText(index) for index in range(bar.count()) if bar.isTabVisible(index)]
    assert shown == ["Curves", "Mistakes", "Fit", "Data", "Weights", "Compare", "Log"]
    curves = game.tab("Curves")
    assert (curves.score.chart.title, curves.table()[0][3]) == ("R²", "R²")
    assert curves.score.chart.tick_text(0.5) == "0.5"

    errors = errors_on(game, train)
    worst = int(np.abs(errors).argmax())
    assert game.tab("Mistakes").grid.rows[:20].tolist() == np.argsort(-np.abs(errors))[:20].tolist()

    game.press("Alt+5")
    fit = game.window.tabs.current()
    game.until(lambda: fit.score)
    assert fit.facts.facts["Largest error"] == amount(errors[worst])
    true = float(train.values[worst, 0])
    dot = fit.plot.getViewBox().mapViewToScene(QPointF(true, true + errors[worst]))
    game.click(fit.plot.viewport(), fit.plot.mapFromScene(dot))
    assert game.link.shown.sample.row == worst
    assert list(fit.table()[1])[worst] == pytest.approx((worst + 1, true, true + errors[worst]))


def test_the_shelf_and_side_by_side_give_no_percentages(houses):
    game, panel = houses, houses.tab("Compare")
    model, score = panel.shelf.model(), game.snapshot.score
    titles = [model.headerData(place, Qt.Orientation.Horizontal) for place in range(model.columnCount())]
    rows = [{title: model.index(line, at).data() for at, title in enumerate(titles)} for line in range(2)]
    assert (rows[0]["Fit"], rows[0]["RMSE"]) == (f"R² {score.r2:.3f}", f"{score.rmse:,.0f}")
    assert "%" not in str(rows) and panel.table()[1][0][4:7] == (score.r2, score.samples, score.rmse)
    game.click(panel.pair)
    pair = game.window.findChild(SideBySide)
    game.until(lambda: pair.comparison)
    assert "%" not in pair.verdict.text() + "".join(side.figures.text() for side in pair.sides)
    first, second = (predict(side.view.frame().network, game.snapshot.dataset.test.inputs) for side in pair.sides)
    assert pair.grid.rows[0] == np.abs(first - second).argmax()
    assert not pair.grab().isNull()


def test_a_score_on_the_training_rows_says_so(game, tmp_path):
    box = game.window.top_bar.score
    assert box.name.text() == "Test accuracy"
    open_table(game, tmp_path, "size,kind (output)", [(size + 0.5, "ab"[size > 5]) for size in range(12)])
    assert box.name.text() == "On its training rows" and "kind" in box.detail.text()


def test_several_answer_columns_one_of_them_constant(game, tmp_path):
    open_table(game, tmp_path, "x,up (output),flat (output)", [(x / 7, 100 - x / 3, 2.5) for x in range(80)])
    fit = game.tab("Fit")
    fit.output.setFocus()
    game.press("Down")
    assert fit.facts.facts["Share of the variance explained"] == "–"
    assert "nan" not in game.window.top_bar.score.figure.text()
    assert next(iter(game.window.inspector.facts.facts)).startswith("Predicted up")
    for title in ("Curves", "Mistakes", "Weights", "Compare"):
        assert not game.tab(title).grab().isNull()
    game.send(files.open_built_in, "xor")
    assert game.tab("Curves").score.chart.tick_text(0.5) == "50%"


def test_a_goal_is_typed_as_the_score_is_shown(game, tmp_path):
    game.act("Make an Exercise")
    editor = game.window.findChild(ExerciseEditor)
    QTest.keyClicks(editor.name, "Week 1")
    QTest.keyClick(editor.goal.kind, Qt.Key.Key_Down)

    def typed(text):
        game.type_into(editor.goal.figure, text)
        assert editor.save.isEnabled() != bool(editor.problem.text())
        return editor.problem.text() or editor.list.item(0).text()

    assert typed("0.95").endswith("For 95%, type 95.") and typed("97,25") == "1. Reach 97.25%"
    open_table(game, tmp_path, "area,price (output)", [(area, 3.5 * area) for area in range(60)])
    game.until(lambda: "%" not in editor.goal.figure.text())
    assert typed("0.95") == "1. Reach R² 0.95" and typed("0,995") == "1. Reach R² 0.995"
    assert "an R² from 0 to 1" in typed("90")


def test_a_negative_score_is_written_whole(game, monkeypatch):
    figure, widths = game.window.top_bar.score.figure, []
    monkeypatch.setattr(basics, "write", lambda *arguments: widths.append(write(*arguments)))
    figure.set_text("R² −8.888")
    figure.grab()
    assert widths and max(widths) < figure.width()
