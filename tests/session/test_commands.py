from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from goodgame.data.reading import read_dataset
from goodgame.data.tables import table_from_cells
from goodgame.engine import edits
from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner
from goodgame.engine.scoring import score
from goodgame.engine.settings import Settings
from goodgame.session import history, scoreboard
from goodgame.session.commands import files, lessons, playing, shelf, stage, surgery
from goodgame.session.sample import Sample
from goodgame.session.session import Session
from goodgame.session.state import MNIST, State
from goodgame.session.work import settle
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
    assert session.run
    playing.undo(session)
    assert (session.run, session.learner.progress.samples_seen) == (None, 0)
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
    first = next(folder.glob("*/1.png"))
    first.write_bytes(b"somebody's own")
    lessons.export_mine(session, folder)
    assert first.read_bytes() == b"somebody's own"
    assert len(list(folder.glob("*/*.png"))) == 5


def test_removing_a_class_keeps_the_others_and_says_what_the_score_covers(session):
    surgery.remove_class(session, "3")
    settle(session)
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
    settle(session)
    assert session.learner.network.parameters is weights
    assert session.snapshot().score.accuracy == 0.75


def test_records_keep_the_best_own_and_imported_network_of_each_weight_class(session, trained):
    settle(session)
    assert [bool(scoreboard.holder(session.records, each, False)) for each in scoreboard.WEIGHT_CLASSES] == [
        0,
        0,
        1,
        1,
        1,
    ]
    (record,) = session.records
    surgery.remove_class(session, "5")
    settle(session)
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
