"""What a released goodgame saved must open, whole, for ever. Never make these fixtures again: add new ones."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file

import goodgame
from goodgame.engine.inputs import Column, Style, TrainingData
from goodgame.engine.learner import Progress
from goodgame.engine.scoring import predict, score
from goodgame.engine.tasks import NUMBERS, SWITCHES
from goodgame.formats import native
from goodgame.session.commands import files, playing, shelf
from goodgame.session.rules import trained_test_samples
from goodgame.session.running.scheduler import run_until_idle
from goodgame.session.session import Session
from goodgame.session.state import Scheme, Standpoint, WindowMemory
from goodgame.session.storage import game_file
from goodgame.session.storage.workspace import Workspace

HOME_1 = Path(__file__).parent.parent / "fixtures" / "home-1"
HOME_1_TABLES = HOME_1.with_name("home-1-tables")
HOME_2 = HOME_1.with_name("home-2")
FRUIT_COLUMNS = (Column("Q1: weight"), Column("Q1: width"), Column("colour", ("green", "red")))


def test_the_home_folder_of_version_1_opens(tmp_path):
    shutil.copytree(HOME_1, tmp_path / "home")
    workspace = Workspace(tmp_path / "home" / "window-1")
    session = Session(workspace.load())
    run_until_idle(session)
    game, learner, network = session.game, session.learner, session.learner.network
    assert workspace.notices == []
    assert (network.sizes, network.layout.has_biases, network.muted, network.frozen) == (
        (784, 5, 3, 10),
        True,
        {0},
        {2},
    )
    assert (learner.settings.optimizer, learner.settings.last_sample) == ("adam", 20_000)
    assert (learner.progress.samples_seen, learner.progress.position, learner.moments.any()) == (20_032, 32, True)
    assert (len(learner.curves.marks), len(learner.curves.train) > 0) == (4, True)
    assert session.snapshot().score.hits == pytest.approx(5143, abs=3)
    assert (game.drawing.ink.shape, game.slots[3].ink.any(), game.slots[4].held_out) == ((112, 112), True, True)
    assert (session.own.classes, session.preferences.pace, session.preferences.window.pen) == (("1",), 700, 5)
    assert session.log.notes[-1].text == "Added 1 sample to Mine as 1"
    assert [(kept.name, kept.figure) for kept in game.shelf] == [("My network", 0.6033), ("Grid", 1.0)]
    assert [kept.figure for kept in session.records] == [0.6033]

    playing.step(session)
    assert session.learner.progress.updates == 627
    shelf.switch_to(session, game.shelf[1].key)
    run_until_idle(session)
    assert (session.dataset.input_names, set(session.learner.network.classes)) == (
        ("tens", "ones"),
        {"<b>x</b>", "数字"},
    )
    assert session.snapshot().score.hits == 13


def test_the_network_files_of_version_1_open():
    shapes = sorted(goodgame.load(path).layers for path in HOME_1.glob("*/networks/*"))
    assert shapes == [(2, 8, 2), (784, 4, 3, 10), (784, 4, 3, 10)]


def test_tables_pictures_and_an_experiment_of_version_1_come_through_the_migration(tmp_path):
    shutil.copytree(HOME_1_TABLES, tmp_path / "home")
    workspace = Workspace(tmp_path / "home" / "window-1")
    workspace.save(workspace.load())
    session = Session(Workspace(tmp_path / "home" / "window-1").load())
    experiment, window = session.game.experiment, session.preferences.window
    assert (workspace.notices, session.network.task) == ([], SWITCHES)
    assert (experiment.key, experiment.data, len(experiment.results)) == ("xor", session.game.data, 1)
    assert experiment.standpoints[1] == Standpoint(2400, 0.0, {"y": 0.0})
    assert (window.pen, window.tab, window.geometry) == (7, "Compare", (1, 2, 1200, 700))

    curve, bars, fruit = session.game.shelf
    for kept in (curve, bars, fruit):
        shelf.switch_to(session, kept.key)
        assert_gives_the_outputs_of_version_1(kept.name, session.network)
        assert session.own.classes == {"curve": (), "bars": ("slash",), "fruit": ("plum",)}[kept.name]
        assert score(session.network, session.dataset.scored_part).figure == pytest.approx(kept.figure)
        playing.step(session)
    assert (curve.learner.network.task, bars.learner.network.inputs.size) == (NUMBERS, (8, 8))
    assert fruit.learner.network.inputs.columns == FRUIT_COLUMNS
    assert [(mark.kind, mark.subject) for mark in fruit.learner.curves.marks] == [("lesson", "plum"), ("edit", "")]


def test_the_origin_in_a_network_file_of_version_1_becomes_its_inputs():
    learners = {name: native.read(HOME_1_TABLES / f"{name}.safetensors") for name in ("curve", "bars", "fruit")}
    for name, learner in learners.items():
        assert_gives_the_outputs_of_version_1(name, learner.network)
    assert learners["fruit"].network.inputs.columns == FRUIT_COLUMNS
    assert (learners["bars"].network.inputs.style, learners["bars"].trained_on.name) == (Style.STROKES, "bars.npz")
    assert not learners["curve"].network.task.has_classes


def test_a_network_of_version_1_on_fractional_targets_answers_with_numbers():
    rows = np.linspace(0, 1, 20)[:, None].repeat(
        goodgame.load(path := HOME_1_TABLES / "curve.safetensors").layers[0], 1
    )
    assert goodgame.load(path, data=(rows, rows[:, 0] ** 2)).learner.network.task is NUMBERS


def test_the_networks_in_a_home_of_version_1_know_their_training_samples(tmp_path):
    shutil.copytree(HOME_1_TABLES, tmp_path / "home")
    state = Workspace(tmp_path / "home" / "window-1").load()
    for kept in state.game.shelf:
        dataset = state.datasets[kept.data]
        assert trained_test_samples(kept.learner, replace(dataset, name="Copy", test=None, was_split=False)) == len(
            dataset.train
        )


@pytest.mark.parametrize("targets", [lambda x: [x * x], lambda x: [x > 0.3, x % 0.2 > 0.1]])
def test_a_score_says_how_many_of_its_rows_version_1_trained_on(targets):
    held_out_by_version_1 = {3, 8, 9, 10, 22, 25, 33, 40, 46, 53, 56, 58, 61, 64, 70, 71, 79, 80, 86, 87}
    x = np.arange(100) / 100
    model = goodgame.Model(data=(x[:, None], np.array(targets(x), np.float32).T))
    trained = {round(100 * value) for value in model.data.test.inputs[:, 0].tolist()} - held_out_by_version_1
    model = goodgame.Model.of(replace(model.learner, trained_on=TrainingData(model.data.name)), model.data)
    assert model.test().trained_samples == len(trained) > 0
    model.train(1)
    assert model.test().trained_samples == len(trained)


def test_pixels_up_to_16_are_stretched_for_a_network_of_version_1_which_has_no_record_of_their_range(mnist, tmp_path):
    small = mnist.train.inputs[:300].reshape(-1, 28, 28)[:, 6:22:2, 6:22:2].reshape(-1, 64)
    rows = np.column_stack([np.rint(small / 255 * 16), mnist.train.labels[:300]])
    np.savetxt(table := tmp_path / "digits.csv", rows, "%d", ",")
    model = goodgame.Model(data=table)
    model.train(3)
    network = model.learner.network
    unrecorded = replace(network, inputs=replace(network.inputs, white=255))
    goodgame.Model.of(replace(model.learner, network=unrecorded), model.data).save(path := tmp_path / "old.safetensors")
    assert goodgame.load(path, data=table).test().loss == model.test().loss


def test_no_setting_of_version_1_has_been_dropped_or_renamed():
    (path,) = HOME_1.glob("*/autosave-*")
    settings = native.read(path).settings
    with safe_open(path, "numpy") as file:
        stored = json.loads(file.metadata()["goodgame"])["settings"]
    for name, value in stored.items():
        assert getattr(settings, name) == (tuple(value) if isinstance(value, list) else value)


@pytest.mark.parametrize("damaged", ["", "autosave-*", "networks/2*", "data/*"])
def test_the_files_of_version_1_are_never_changed_even_if_they_cannot_be_read(tmp_path, damaged):
    shutil.copytree(HOME_1 / "window-1", folder := tmp_path / "window-1")
    for path in folder.glob(damaged or "nothing"):
        path.write_bytes(path.read_bytes()[:-9])
    before = {path: path.read_bytes() for path in folder.rglob("*.safetensors")}
    workspace = Workspace(folder)
    session = Session(workspace.load())
    for _ in range(3):
        playing.step(session)
        workspace.save(session.state())
    assert {path: path.read_bytes() for path in before} == before
    assert ["left untouched" in notice for notice in workspace.notices] == [True] * bool(damaged)
    assert len(session.game.shelf) == {"autosave-*": 0, "networks/2*": 1}.get(damaged, 2)


@pytest.mark.parametrize("name", ["window-1", "game.goodgame", "exercise.goodgame", "hand-in.goodgame"])
def test_the_games_of_version_2_open_whole(tmp_path, own_home, name):
    if name == "window-1":
        workspace = Workspace(shutil.copytree(HOME_2 / name, tmp_path / name))
        session = Session(workspace.load())
        assert (workspace.notices, [kept.figure for kept in session.records]) == ([], [0.1557])
        window = WindowMemory((1, 2, 1200, 700), False, {"side": (200, 900)}, "Compare", "", 7, Scheme.LIGHT, 125)
        assert (session.preferences.window, session.preferences.only_class) == (window, "flat")
        assert len(session.log.notes) == 28
    else:
        files.open_any(session := Session(), HOME_2 / name)
    run_until_idle(session)
    game, work = session.game, session.game.work
    assert_is_the_live_network_of_version_2(session.learner, session.dataset)
    assert (game.drawing.ink.shape, game.slots[1].ink.any(), game.slots[2].held_out) == ((32, 32), True, True)
    assert (session.own.classes, session.shown.title, session.preferences.pace) == (("斜",), "Test sample 2", 70)

    if name != "game.goodgame":
        small, reading = (step.goal for step in work.exercise.steps)
        assert (small.count, reading.label, reading.inputs.shape) == (500, "flat", (64,))
        assert [each.result for each in work.attempts] == ["100.00% with 203 parameters", ""]
        written = ("", "", 0) if name == "exercise.goodgame" else ("Student", "Filters share\ntheir weights.", 1)
        assert (work.student, work.attempts[0].answer, work.place) == written

    figures = {"digits": 0.1557, "rents": 0.94282, "bars": 1}
    names = {"exercise.goodgame": [], "hand-in.goodgame": ["bars"]}.get(name, list(figures))
    assert [kept.name for kept in game.shelf] == [*names, *["Step 1 of Bars"] * bool(work)]
    for kept in game.shelf[: len(names)]:
        shelf.switch_to(session, kept.key)
        assert kept.figure == pytest.approx(figures[kept.name], abs=3e-4)
        assert_gives_the_outputs_of_version_2(kept.name, session.network, session.dataset)
        if kept.name == "rents":
            assert (session.network.task, session.network.activations) == (NUMBERS, ("tanh", "gelu"))
            assert session.network.inputs.columns == (Column("area", fill=84.0), Column("age", ("new", "old")))
        playing.step(session)


def test_the_network_file_of_version_2_opens_whole():
    (dataset,) = game_file.read(HOME_2 / "exercise.goodgame").datasets.values()
    model = goodgame.load(HOME_2 / "network.safetensors", data=dataset)
    assert_is_the_live_network_of_version_2(model.learner, dataset)
    assert len(model.mine) == 1


def test_no_key_or_tensor_of_a_network_of_version_2_is_lost_in_reading(tmp_path):
    def content(path):
        with safe_open(path, "numpy") as file:
            stored = json.loads(file.metadata()["goodgame"])
        return set(leaves(stored)) | {(name, array.tobytes()) for name, array in load_file(path).items()}

    def leaves(value, place=()):
        if not isinstance(value, dict | list):
            return [(place, value)]
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return [leaf for key, each in items for leaf in leaves(each, (*place, key))]

    for path in (HOME_2 / "network.safetensors", *HOME_2.glob("*/*/networks/*")):
        (copy := tmp_path / "copy.safetensors").write_bytes(native.to_bytes(native.read(path)))
        assert content(path) <= content(copy)


def test_the_hand_in_of_version_2_is_marked():
    (row,) = goodgame.mark([HOME_2 / "hand-in.goodgame", HOME_2 / "exercise.goodgame"]).rows
    assert (row.student, [each.passed for each in row.goals], row.answered) == ("Student", [True, False], 1)


def assert_is_the_live_network_of_version_2(learner, dataset):
    network, settings = learner.network, learner.settings
    assert (str(network.layout), network.activations) == ("64-2c3same-p2-5-3", ("relu", "leaky_relu:0.2"))
    assert (network.classes, network.muted, network.frozen) == (("flat", "upright", "斜"), {6}, {0})
    assert (settings.optimizer, settings.validation, settings.patience, learner.moments.any()) == (
        "adam",
        0.2,
        50,
        True,
    )
    assert learner.progress == Progress(824, 108, 21, run_epoch=1, position=24, grown_at=760)
    assert (len(learner.curves.marks), len(learner.trained_on.fingerprints), len(learner.trained_on.taught)) == (
        5,
        48,
        1,
    )
    assert learner.curves.best and len(learner.curves.validation)
    assert_gives_the_outputs_of_version_2("live", network, dataset)


def assert_gives_the_outputs_of_version_2(name, network, dataset):
    recorded = json.loads((HOME_2 / "outputs.json").read_text())[name]
    assert predict(network, dataset.test.inputs[:1])[0] == pytest.approx(recorded, rel=1e-5, abs=2e-6)


def assert_gives_the_outputs_of_version_1(name, network):
    recorded = json.loads((HOME_1_TABLES / "outputs.json").read_text())[name]
    inputs = np.array([recorded["inputs"]], np.uint8 if name == "bars" else np.float32)
    assert predict(network, inputs)[0] == pytest.approx(recorded["outputs"], abs=1e-6)
