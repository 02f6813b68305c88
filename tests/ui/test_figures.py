import base64
import io
import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageSequence
from PySide6.QtCore import QEvent
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication

import goodgame
from goodgame.api.figures import ModelFigure
from goodgame.cli import main
from goodgame.session.figures.reel import MOST_STILLS, Reel, Still
from goodgame.session.figures.views import FigureFormat, Look, View
from goodgame.session.keys import BreakPage
from goodgame.ui.figures.catalogue import content_of
from goodgame.ui.sheets.figure import FigureSheet

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def model(trained, mnist):
    return goodgame.Model.of(trained, mnist)


@pytest.fixture
def houses(tmp_path):
    rows = np.random.default_rng(0).random((60, 2))
    lines = (f"{area:.3f},{age:.3f},{3 * area - age:.3f}" for area, age in rows)
    (path := tmp_path / "houses.csv").write_text("\n".join(["area,<b>age & co,price", *lines]))
    (model := goodgame.Model(data=path, target="price", epochs=5)).train()
    return model


def content(figure, kind):
    """Painted here, which spares a process for each. Its widgets would otherwise end with that process."""
    others = QApplication.topLevelWidgets()
    painted = content_of(figure._subject, figure._look, kind)
    for widget in set(QApplication.topLevelWidgets()) - set(others):
        widget.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    return painted


def texts(figure):
    return [each.text for each in ElementTree.fromstring(content(figure, FigureFormat.SVG)).iter(f"{SVG}text")]


@pytest.mark.parametrize("view", [each for each in View if each is not View.RUN])
def test_each_view_has_text_and_fills_any_size_in_both_themes(qapp, view, model, houses):
    model = houses if view in (View.FIT, View.SURFACE, View.CURVES, View.GRADIENTS) else model
    assert len(texts(model.figure(view))) >= 8
    for theme, size, ground in (("light", (640, 360), 255), ("dark", (300, 500), 11)):
        pixels = np.array(Image.open(io.BytesIO(content(model.figure(view, theme=theme, size=size), FigureFormat.PNG))))
        assert (pixels.shape[1::-1], pixels[0, 0, 0]) == (size, ground)
        assert (pixels[size[1] // 5 :, :, 0] != ground).mean() > 0.01


def test_the_figures_hold_the_true_numbers_and_the_users_own_words(qapp, model, houses):
    counts, written = model.inspect.confusion().counts, texts(model.figure("confusion"))
    start = written.index(f"{counts[0, 0]:,}")
    assert written[start : start + np.count_nonzero(counts)] == [f"{each:,}" for each in counts[counts > 0]]
    assert {"Right answer", "The network's answer"} <= set(written)
    answer = model.predict(model.data.test.inputs[8]).label
    assert f"The network answers {answer}" in texts(model.figure("stage", 8))
    assert {"<b>age & co", "A <i>title"} <= set(texts(houses.figure("surface", title="A <i>title")))


def test_vector_files_have_lines_and_each_filters_own_sharp_picture(qapp, model):
    stage = ElementTree.fromstring(content(model.figure("stage"), FigureFormat.SVG))
    assert not list(stage.iter(f"{SVG}image")) and len(list(stage.iter(f"{SVG}polyline"))) > 200

    figure = goodgame.Model("784-3c5-p2-10").figure("stage", size=(960, 480))
    links = re.findall(rb"base64,([^\"]+)", content(figure, FigureFormat.SVG))
    filters = [np.array(Image.open(io.BytesIO(base64.b64decode(link)))) for link in links[:3]]
    assert len(links) == len(set(links)) == 9
    assert all(np.array_equal(each, each[::32, ::32].repeat(32, 0).repeat(32, 1)) for each in filters)
    pdf = content(figure, FigureFormat.PDF)
    assert re.search(rb"/MediaBox \[0 0 720(\.0+)? 360", pdf) and b"/FontFile" in pdf and b"DCTDecode" not in pdf


def test_a_run_ends_on_the_weights_that_training_gives(qapp, houses):
    before = houses.learner
    figure = houses.figure("run", size=(320, 200))
    assert houses.learner is before
    assert np.array_equal(figure._subject.stills[-1].network.parameters, before.network.parameters)
    for kind in (FigureFormat.GIF, FigureFormat.WEBP):
        with Image.open(io.BytesIO(content(figure, kind))) as film:
            frames = {each.convert("RGB").tobytes() for each in ImageSequence.Iterator(film)}
            assert (film.format, film.size) == (kind.name, (320, 200)) and 3 < len(frames) <= MOST_STILLS


@given(st.integers(0, 1000))
def test_a_reel_keeps_few_evenly_spaced_stills_with_both_ends(trained, count):
    reel = Reel(Still(trained.network, 0))
    for seen in range(1, count + 1):
        reel.add(Still(trained.network, seen))
    kept = [each.seen for each in reel.stills]
    assert (kept[0], kept[-1]) == (0, count) and len(set(np.diff(kept[:-1]))) <= 1
    assert min(count + 1, MOST_STILLS // 2) <= len(kept) <= MOST_STILLS


def test_a_script_needs_no_display_loads_no_qt_and_leaves_no_saved_work(own_home, tmp_path):
    program = (
        "import goodgame, sys; figure = goodgame.Model(data='xor').figure('stage'); "
        "print(figure._repr_mimebundle_()[0]['image/png']); assert 'PySide6' not in sys.modules"
    )
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    shown = subprocess.check_output([sys.executable, "-c", program], env=environment | {"QT_QPA_PLATFORM": "xcb"})
    assert Image.open(io.BytesIO(base64.b64decode(shown))).size == (1600, 900)
    assert [each.name for each in own_home.iterdir()] == ["cache"]


def test_the_command_draws_or_names_what_is_wrong(model, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.save("net.safetensors")
    assert main(["figure", "net.safetensors", "stage", "--sample", "42", "--out", "stage.svg"]) == 0
    assert "Test sample 42 · labelled 7" in (tmp_path / "stage.svg").read_text("utf-8")
    for words, reason in {
        "curvs --out a.png": "The views are stage, step,",
        "fit --out a.png": "needs a table whose answers are numbers",
        "confusion --out a.gif": "The views that move are",
        "stage --out a.jpg": ".svg, .pdf or .png",
        "stage --sample 10001 --out a.png": "no such sample",
        "stage --size 9x9 --out a.png": "from 200 to 8,000",
        "morph --size 4000x3000 --out a.gif": "1920×1080",
        "weights --layer 7 --out a.png": "from 1 to 3",
        "step --moment 99 --out a.png": "no such moment",
    }.items():
        assert main(["figure", "net.safetensors", *words.split()]) == 1
        assert reason in capsys.readouterr().err
    assert main(["figure", "net.safetensors", "stage", "--sample", "0", "--out", "a.png"]) == 2
    assert "from 1 up" in capsys.readouterr().err
    assert sorted(each.name for each in tmp_path.iterdir()) == ["net.safetensors", "stage.svg"]


def test_the_window_copies_saves_and_records(game, tmp_path):
    game.type_into(game.window.training.range.field, "5000")
    game.act("Record a Run")
    game.click(game.window.findChild(FigureSheet).record)
    game.choose_file(tmp_path / "run")
    game.until((tmp_path / "run.gif").exists)
    with Image.open(tmp_path / "run.gif") as film:
        assert film.size == (960, 540) and film.n_frames > 1

    def opened():
        game.activate()
        game.until(lambda: game.window.findChild(FigureSheet) is None)
        game.tab("Mistakes")
        game.click(game.window.tabs.export)
        game.pick("Confusion matrix as a figure")
        return game.window.findChild(FigureSheet)

    game.click((sheet := opened()).theme.buttons["dark"])
    game.until(sheet.copy.isEnabled)
    game.click(sheet.copy)
    copied = QGuiApplication.clipboard().image()
    assert (copied.width(), copied.pixelColor(0, 0).name()) == (1600, "#0b0c0f")
    QGuiApplication.clipboard().clear()

    game.click(opened().save)
    game.choose_file(tmp_path / "matrix.svg")
    game.until((tmp_path / "matrix.svg").exists)
    assert "60,000 samples of the training set" in (tmp_path / "matrix.svg").read_text("utf-8")


def test_what_each_tab_and_the_walk_offer_can_be_drawn(trained_game):
    game, subjects = trained_game, []
    game.press("Ctrl+K")
    for key in ("Curves", "Mistakes", "Data", "Weights", "Map", *BreakPage, "Compare"):
        game.window.tabs.open(key)
        subjects += game.window.tabs.current().figure_subjects()
    game.window.link.walk.begin()
    game.window.link.walk.go_to(2)
    game.act("Export the Stage")
    subjects.append((sheet := game.window.findChild(FigureSheet))._subject)
    game.until(sheet.copy.isEnabled)
    assert {each.view for each in subjects} == set(View) - {View.STAGE, View.RUN, View.FIT, View.SURFACE}
    assert (subjects[-1].moment, len(subjects[-2].compared)) == (2, 2)
    for subject in subjects:
        if subject.view not in (View.CURVES, View.GRADIENTS):  # this network was trained without recording them
            assert content(ModelFigure(subject, Look(), False), FigureFormat.PDF).startswith(b"%PDF")
