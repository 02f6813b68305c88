import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import goodgame
from goodgame.data.reading import read_dataset
from goodgame.data.tables.typed import table_from_cells
from goodgame.engine import edits
from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner
from goodgame.engine.scoring import predict, score
from goodgame.engine.settings import Settings
from goodgame.session import history, scoreboard
from goodgame.session.commands import files, games, lessons, playing, shelf, stage, surgery
from goodgame.session.process import delta
from goodgame.session.running.scheduler import run_until_idle
from goodgame.session.sample import Part, Sample
from goodgame.session.session import Session
from goodgame.session.state import MNIST, State
from playing import few_digits, fingerprint, ink, small_session, train, work_for

ODD_NAMES = ["<b>x</b>", "=1+1", "../x", "数字"]


@pytest.fixture
def session(mnist, trained):
    return Session(State.of(trained, mnist))


def drawing(seed=0):
    return Sample.drawn(ink(seed), (28, 28), True)


def test_undoing_a_stroke_leaves_the_run_alone(mnist):
    session = small_session(mnist, epochs=0)
    playing.train(session)
    stage.draw(session, drawing())
    work_for(session, 0.2)
    learnt = fingerprint(session.learner)
    playing.undo(session)
    assert (session.game.drawing, fingerprint(session.learner)) == (None, learnt)
    assert session.activities.run
    playing.undo(session)
    assert (session.activities.run, session.learner.progress.samples_seen) == (None, 0)
    playing.redo(session)
    assert fingerprint(session.learner) == learnt


def test_the_moves_of_one_slider_are_one_entry(session):
    for rate in (0.1, 0.2, 0.3):
        playing.configure(session, learning_rate=rate)
    playing.configure(session, momentum=0.5)
    assert session.history.names == ("Change learning rate", "Change momentum")
    playing.go_to(session, 0)
    assert session.learner.settings == Settings()


def test_the_history_forgets_its_oldest_entries_to_bound_memory(session, monkeypatch):
    monkeypatch.setattr(history, "MAX_BYTES", 1_000_000)
    for _ in range(30):
        surgery.grow_layer(session, session.learner.network.ids[1][0], 1)
    assert 3 < len(session.history.names) < 12
    assert session.history.bytes_held() <= 1_000_000


def test_a_click_on_an_old_picture_names_the_same_neuron(session):
    ids = session.learner.network.ids[0]
    surgery.remove(session, ids[0])
    surgery.remove(session, ids[5])
    assert session.learner.network.ids[0] == (*ids[1:5], *ids[6:])
    session.execute(surgery.remove, ids[5])
    assert "no longer" in session.log.notes[-1].text


def test_a_test_sample_cannot_be_taught_or_collected_by_any_route(session, mnist, tmp_path):
    original = Sample.of(mnist.test, "test", 7)
    stage.store(session, 0, original)
    stage.load(session, 0)
    through_slot = session.shown
    canvas = np.maximum(original.inputs.reshape(28, 28).repeat(4, 0).repeat(4, 1), ink(1))
    touched_up = Sample.drawn(canvas, (28, 28), True, held_out=original.held_out)
    Image.fromarray(original.inputs.reshape(28, 28)).save(tmp_path / "copy.png")
    stage.open_picture(session, tmp_path / "copy.png")
    for sample in (original, through_slot, touched_up, session.shown, Sample(original.inputs)):
        for command, arguments in (
            (lessons.teach, (sample, "3")),
            (lessons.add_to_mine, ([sample], "3")),
            (lessons.learn_class, ("new", [sample])),
        ):
            with pytest.raises(GoodgameError, match="exam"):
                command(session, *arguments)


def test_teaching_until_right(session):
    lessons.teach(session, drawing(), "4", lessons.UNTIL_RIGHT)
    lessons.add_to_mine(session, [drawing()], "4")

    assert score(session.learner.network, session.own).accuracy == 1


def test_mine_is_relabelled_deleted_and_mixed_into_runs(mnist):
    session = small_session(mnist, mine_share=0.25)
    lessons.add_to_mine(session, [drawing(1), drawing(2), drawing(3)], "1")
    lessons.relabel(session, [2], "7")
    lessons.delete_from_mine(session, [0])
    assert [sample.label for sample in session.game.mine] == ["1", "7"]
    train(session)
    assert session.learner.progress.samples_seen == 800


def test_odd_class_names_are_exported_as_they_are_and_overwrite_nothing(mnist, tmp_path):
    session = small_session(mnist)
    for seed, name in enumerate(ODD_NAMES):
        session.change("Add", learner=edits.add_class(session.learner, name))
        lessons.add_to_mine(session, [drawing(seed)], name)
    folder = tmp_path / "out"
    lessons.export_mine(session, folder)
    assert sorted(read_dataset(folder).train.classes) == sorted(ODD_NAMES)
    assert list(tmp_path.iterdir()) == [folder]
    first = next(folder.glob("*/1-*.png"))
    first.write_bytes(b"somebody's own")
    lessons.export_mine(session, folder)
    assert first.read_bytes() == b"somebody's own"
    assert len(list(folder.glob("*/*.png"))) == 5


def test_removing_a_class_keeps_the_others_and_says_what_the_score_covers(session):
    surgery.remove_class(session, "3")
    run_until_idle(session)
    assert session.learner.network.classes == tuple("012456789")
    assert session.snapshot().score.class_accuracy["9"] > 0.85
    assert "on the 8,990 test samples of its classes" in session.log.notes[-1].text


def test_leaving_out_and_boosting_classes(mnist):
    session = small_session(mnist)
    playing.set_class_training(session, "2", "only")
    playing.set_class_training(session, "5", "boost")
    train(session)
    counts = np.bincount(session.dataset.train.labels)
    assert session.learner.progress.samples_seen == counts[2] + 3 * counts[5]
    playing.set_class_training(session, "5", "out")
    with pytest.raises(GoodgameError, match="At least one class"):
        playing.set_class_training(session, "2", "out")


@pytest.mark.parametrize("how", ["new", "open", "data"])
def test_replacing_the_network_shelves_it_once(session, trained, tmp_path, how):
    files.save(small_session(session.dataset), tmp_path / "other.safetensors")
    command = {
        "new": (files.new,),
        "open": (files.open_any, tmp_path / "other.safetensors"),
        "data": (files.open_built_in, "xor"),
    }[how]
    for _ in range(2):
        session.execute(*command)
        (kept,) = session.game.shelf
        shelf.switch_to(session, kept.key)
        assert (fingerprint(session.learner), session.game.data) == (fingerprint(trained), MNIST)


def test_a_file_that_cannot_be_opened_leaves_the_network(session, trained, tmp_path):
    xor = Session()
    files.open_built_in(xor, "xor")
    files.save(xor, tmp_path / "xor.safetensors")
    (tmp_path / "cut.safetensors").write_bytes((tmp_path / "xor.safetensors").read_bytes()[:-9])
    for name, cause in (("xor.safetensors", "does not fit MNIST"), ("cut.safetensors", "cut"), ("no.onnx", "no.onnx")):
        session.execute(files.open_any, tmp_path / name)
        assert cause in session.log.notes[-1].text
        assert session.learner is trained


def test_save_never_points_at_the_file_of_another_network(session, tmp_path):
    files.save(session, tmp_path / "a.safetensors")
    files.save(session, tmp_path / "a.txt")
    assert Path(session.game.file).name == "a.safetensors"
    files.new(session)
    assert session.game.file == ""
    playing.undo(session)
    assert Path(session.game.file).name == "a.safetensors"


def test_editing_a_table_keeps_the_network_while_it_fits():
    session = Session()
    files.open_built_in(session, "xor")
    train(session)
    assert session.snapshot().score.accuracy == 1
    weights = session.learner.network.parameters
    rows = [["0", "0", "0"], ["0", "1", "1"], ["1", "0", "1"], ["1", "1", "1"]]
    files.edit_table(session, table_from_cells("OR", ["a", "b", session.dataset.train.classes[0]], rows, 1))
    run_until_idle(session)
    assert session.learner.network.parameters is weights
    assert session.snapshot().score.accuracy == 0.75


def test_records_keep_the_best_own_and_imported_network_of_each_weight_class(session, trained):
    run_until_idle(session)
    assert [bool(scoreboard.holder(session.records, each, False)) for each in scoreboard.WEIGHT_CLASSES] == [
        0,
        0,
        1,
        1,
        1,
    ]
    (record,) = session.records
    surgery.remove_class(session, "5")
    run_until_idle(session)
    shelf.add(session, session.kept("theirs", Learner.from_elsewhere(trained.network)))
    assert [kept.learner.imported for kept in session.records] == [False, True]
    assert session.records[0] is record


def test_training_on_a_copy_of_the_test_set_sets_no_record_of_ones_own(mnist):

    session = Session()
    files.use_data(session, replace(few_digits(mnist), train=replace(mnist.test.select(slice(300)), held_out=False)))
    train(session)
    assert session.learner.imported
    playing.reset(session)
    assert not session.learner.imported


def test_reset_shelves_only_long_training(session, trained):
    playing.reset(session)
    assert not session.game.shelf
    session.change("Train", learner=replace(trained, progress=replace(trained.progress, samples_seen=10**6)))
    playing.reset(session)
    assert (len(session.game.shelf), session.learner.progress.samples_seen) == (1, 0)


def iris_like(rows):
    random = np.random.default_rng(0)
    cells = [[*(f"{value:.3f}" for value in random.normal(row % 2, 1, 3)), "ab"[row % 2]] for row in range(200)]
    return table_from_cells("Flowers", ["p", "q", "r", "kind"], cells[rows], 1)


def test_undoing_a_switch_of_data_brings_back_its_pace_and_centring(session):
    before = session.preferences
    files.open_built_in(session, "xor")
    assert (session.preferences.pace, session.preferences.normalise) == (500, False)
    playing.undo(session)
    assert (session.preferences.pace, session.preferences.normalise) == (before.pace, before.normalise)


def test_rows_of_mine_that_are_in_the_test_part_now_are_not_trained_on(session):
    files.use_data(session, iris_like(slice(200)))
    lessons.add_to_mine(session, [Sample(row) for row in session.dataset.train.inputs[:60]], "a")
    train, test = session.dataset.train, session.dataset.test
    files.use_data(
        session,
        replace(
            session.dataset, train=replace(test, held_out=False), test=replace(train.select(slice(20)), held_out=True)
        ),
    )
    assert (len(session.game.mine), len(session.own)) == (60, 40)


def test_a_typed_table_is_never_lost_and_unused_ones_are_forgotten(session, monkeypatch):
    monkeypatch.setattr(history, "MAX_ENTRIES", 4)
    for _ in range(12):
        files.edit_table(session, iris_like(slice(10)))
    assert len(session.datasets) <= 7
    files.open_built_in(session, MNIST)
    assert [dataset.name for dataset in session.state().datasets.values()] == ["Flowers"]


def test_a_network_that_arrives_by_itself_costs_no_redo_and_is_not_undone(session):
    shelf.keep(session, "mine")
    playing.undo(session)
    shelf.add(session, session.kept("swept", session.learner), undoable=False)
    playing.redo(session)
    assert [kept.name for kept in session.game.shelf] == ["mine", "swept"]


def test_a_network_whose_data_is_lost_cannot_be_put_on_other_data(session):
    files.open_built_in(session, "xor")
    orphan = session.kept("orphan", session.learner).among([])
    playing.undo(session)
    shelf.add(session, orphan)
    with pytest.raises(GoodgameError, match="2 inputs"):
        shelf.switch_to(session, orphan.key)
    assert orphan.figure is None


def test_the_stage_follows_its_sample_through_changes_to_mine(session):
    lessons.add_to_mine(session, [drawing(1), drawing(2)], "3")
    stage.show(session, Sample.of(session.own, "mine", 1))
    lessons.relabel(session, [1], "5")
    lessons.delete_from_mine(session, [0])
    assert (session.shown.row, session.shown.label) == (0, "5")
    playing.go_to(session, 1)
    assert (session.shown.row, session.shown.label) == (1, "3")
    playing.undo(session)
    assert (session.shown.part, session.shown.label) == (None, None)


def test_changes_far_apart_in_time_are_separate_entries(session, monkeypatch):
    monkeypatch.setattr(history, "GESTURE_SECONDS", 0)
    for rate in (0.1, 0.2):
        playing.configure(session, learning_rate=rate)
    assert len(session.history.names) == 2


def test_a_kept_network_goes_to_the_window_once(session):
    shelf.keep(session)
    first = session.snapshot()
    shelf.rename(session, first.shelf[0].key, "new name")
    changes = delta.difference(first, session.snapshot())
    assert len(pickle.dumps(changes)) < 2000
    assert [(kept.name, kept.learner) for kept in delta.patched(first, changes).shelf] == [
        ("new name", session.learner)
    ]


def test_training_after_an_edit_is_an_entry_of_its_own(mnist):
    session = small_session(mnist, epochs=5)
    playing.train(session)
    work_for(session, 0.1)
    surgery.grow_beside(session, 0)
    grown = fingerprint(session.learner)
    run_until_idle(session)
    assert session.history.names == ("Training run", "Grew neuron 2 of hidden 1", "Rest of the run")
    playing.undo(session)
    assert fingerprint(session.learner) == grown


def test_mnist_comes_back_with_the_network_that_it_was_left_with(session, trained, tmp_path):
    files.save(session, tmp_path / "my best.safetensors")
    files.open_built_in(session, "xor")
    files.open_built_in(session, MNIST)
    assert (session.learner, [kept.name for kept in session.game.shelf]) == (trained, ["my best"])


def test_mnist_comes_back_with_its_network_in_a_game_that_was_set_aside(session, trained, tmp_path):
    files.open_built_in(session, "xor")
    games.play(session, State.first(), "another game")
    files.open_built_in(session, "xor")
    games.open_game(session, games.earlier_games()[0])
    files.open_built_in(session, MNIST)
    assert np.array_equal(session.network.parameters, trained.network.parameters)


def test_a_new_network_on_returning_to_mnist_is_announced(session):
    files.new(session)
    files.open_built_in(session, "xor")
    files.open_built_in(session, MNIST)
    assert session.learner.progress.samples_seen == 0 and "network is new" in session.snapshot().log[-1].text


def test_a_dot_is_not_blown_up_to_a_digit():
    dot = np.zeros((112, 112), np.uint8)
    dot[20:29, 20:29] = 255
    assert np.count_nonzero(Sample.drawn(dot, (28, 28), True).inputs) < 30


def test_a_network_reads_a_table_whose_columns_were_reordered(session, tmp_path):
    files.use_data(session, iris_like(slice(200)))
    train(session)
    files.save(session, tmp_path / "flowers.safetensors")
    accuracy, order = session.snapshot().score.accuracy, [2, 0, 1]
    described = session.dataset.train.description
    described = replace(described, columns=tuple(described.columns[index] for index in order))
    reordered = session.dataset.changed(lambda part: replace(part, inputs=part.inputs[:, order], description=described))
    outputs = predict(session.learner.network, session.dataset.test.inputs)
    files.use_data(session, replace(reordered, input_names=("r", "p", "q")))
    files.open_any(session, tmp_path / "flowers.safetensors")
    assert np.allclose(predict(session.learner.network, session.dataset.test.inputs), outputs, atol=1e-5)
    assert goodgame.compare(tmp_path / "flowers.safetensors", data=session.dataset).ranked()[0].accuracy == accuracy


def test_the_split_survives_reordering_and_a_new_row():
    def held_out(rows):
        return {row.tobytes() for row in iris_like(rows).split().test.inputs}

    assert held_out(slice(200)) == held_out(slice(None, None, -1))
    assert len(held_out(slice(200)) - held_out(slice(199))) <= 1


def test_undoing_an_edit_made_before_the_first_step_leaves_the_run_on(session):
    playing.train(session)
    surgery.grow_beside(session, 0)
    playing.undo(session)
    assert session.activities.run


@pytest.mark.parametrize(
    "table", ["a,b,y\n0,0,0\n0,1,0\n1,0,0\n1,1,1", "a,b,y1,y2\n0,0,0,0\n0,1,1,0\n1,0,1,0\n1,1,1,1"]
)
def test_a_stored_row_of_another_table_brings_its_inputs_but_not_its_answers(session, tmp_path, table):
    files.open_built_in(session, "xor")
    stage.store(session, 0, row := Sample.of(session.dataset.train, Part.TRAIN, 1))
    stage.load(session, 0)
    assert session.shown is row
    (path := tmp_path / "other.csv").write_text(table)
    files.open_data(session, path)
    assert row.fits(session.dataset) == (session.network.sizes[-1] == 1)
    stage.load(session, 0)
    assert (session.shown.inputs.tolist(), session.shown.targets, session.shown.part) == ([0, 1], None, None)
