"""Work survives edits that ruin it, other programs, other data and other machines."""

import numpy as np
import pytest

import goodgame
from goodgame.cli import main
from goodgame.data.reading import read_dataset
from goodgame.engine.scoring import predict
from goodgame.formats import native
from goodgame.session.commands import files, lessons, playing, shelf, surgery
from goodgame.session.data_mark import mark_of
from goodgame.session.keys import ActionKey
from goodgame.session.running.scheduler import run_until_idle
from goodgame.session.sample import Sample
from goodgame.session.session import Session
from goodgame.session.storage import parcel
from goodgame.session.storage.workspace import Workspace
from playing import ink, small_session, train, work_for


@pytest.fixture
def session(mnist):
    session = small_session(mnist, (784, 16, 16, 10), epochs=8)
    train(session)
    return session


def restarted(session, folder):
    Workspace(folder).save(session.state())
    return Session(Workspace(folder).load())


def shelved_weights(session):
    return [kept.learner.network.parameters.tobytes() for kept in session.game.shelf]


def drawing(seed):
    return Sample.drawn(ink(seed), (28, 28), True)


def ruinous_run(session):
    playing.configure(session, learning_rate=1.5, clip=0, epochs=2)
    train(session)


RUINS = {
    "mistyped shape": lambda session: surgery.reshape(session, "784-1-16-10"),
    "removed neurons": lambda session: surgery.remove(session, *session.network.ids[0][2:]),
    "removed class": lambda session: surgery.remove_class(session, "3"),
    "other activation": lambda session: playing.configure(session, activation="sigmoid"),
    "reset": playing.reset,
    "undone run": playing.undo,
    "ruinous run": ruinous_run,
}


@pytest.mark.parametrize("is_scored", [True, False])
@pytest.mark.parametrize("ruin", RUINS)
def test_a_ruined_network_is_on_the_shelf_after_a_restart(session, tmp_path, ruin, is_scored):
    good = session.network.parameters.tobytes()
    RUINS[ruin](session)
    if is_scored:
        run_until_idle(session)
    session = restarted(session, tmp_path)
    assert shelved_weights(session) == [good]
    run_until_idle(session)
    assert shelved_weights(restarted(session, tmp_path)) == [good]


def test_a_network_that_is_ruined_straight_after_a_start_is_recovered_too(session, tmp_path):
    good, session = session.network.parameters.tobytes(), restarted(session, tmp_path)
    surgery.reshape(session, "784-1-10")
    run_until_idle(session)
    assert shelved_weights(restarted(session, tmp_path)) == [good]


def test_a_network_that_is_ruined_in_the_middle_of_its_first_run_is_recovered(mnist, tmp_path):
    session = small_session(mnist, (784, 16, 16, 10), epochs=0)
    playing.train(session)
    now = work_for(session, 1)
    accuracy = session.snapshot().score.accuracy
    surgery.reshape(session, "784-1-16-10")
    work_for(session, 0.5, now)
    assert [kept.figure for kept in restarted(session, tmp_path).game.shelf] == [accuracy]


def test_chance_ups_and_downs_within_a_run_add_nothing_to_the_shelf(session, tmp_path):
    files.open_built_in(session, "xor")
    surgery.reshape(session, "2-1")
    before = shelved_weights(session)
    playing.configure(session, epochs=600)
    playing.train(session)
    work_for(session, 6)
    assert (session.activities.run, shelved_weights(restarted(session, tmp_path))) == (None, before)


def test_replacing_a_ruined_network_shelves_the_good_one_and_undo_leaves_it_there(session):
    good = session.network.parameters.tobytes()
    surgery.reshape(session, "784-1-10")
    run_until_idle(session)
    files.new(session)
    playing.undo(session)
    assert shelved_weights(session) == [good]


def test_harmless_repaired_and_already_kept_networks_add_nothing_to_the_shelf(session, tmp_path):
    for command, *arguments in [(surgery.grow_layer, 0, 2), (surgery.reshape, "784-1-10"), (playing.undo,)]:
        command(session, *arguments)
        run_until_idle(session)
    assert not restarted(session, tmp_path).game.shelf
    shelf.keep(session, "Mine")
    surgery.reshape(session, "784-1-10")
    assert [kept.name for kept in restarted(session, tmp_path).game.shelf] == ["Mine"]


def test_many_ruinous_edits_and_runs_do_not_flood_the_shelf(session, tmp_path):
    accuracy = session.snapshot().score.accuracy
    while session.network.sizes[1] > 1:
        surgery.remove(session, session.network.ids[0][0])
        run_until_idle(session)
    assert len(restarted(session, tmp_path).game.shelf) == 1
    for size in (6, 5, 4, 3, 2, 1):
        surgery.reshape(session, f"784-{size}-10")
        train(session)
    recovered = restarted(session, tmp_path).game.shelf
    assert len(recovered) <= 3
    assert recovered[0].figure >= accuracy - 0.02


def test_save_never_overwrites_what_another_program_wrote(session, tmp_path):
    files.save(session, path := tmp_path / "net.safetensors")
    playing.step(session)
    files.save_again(session)
    assert native.read(path).progress == session.learner.progress

    session = restarted(session, tmp_path / "home")
    path.write_bytes(theirs := native.to_bytes(session.learner.reset()))
    files.save_again(session)
    assert (path.read_bytes(), session.log.notes[-1].cure) == (theirs, ActionKey.SAVE_AS)

    files.open_network(session, path)
    playing.undo(session)
    files.save_again(session)
    assert path.read_bytes() == theirs, "the network that Undo brought back has not seen this file"
    playing.redo(session)
    playing.step(session)
    files.save_again(session)
    assert native.read(path).progress.updates == 1
    path.unlink()
    files.save_again(session)
    assert path.exists()


def test_exporting_again_updates_our_pictures_and_touches_no_others(session, mnist, tmp_path):
    def pictures():
        return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    classmate, folder = small_session(mnist), tmp_path / "export"
    lessons.add_to_mine(classmate, [drawing(9)], "1")
    lessons.export_mine(classmate, folder)
    (folder / "1" / "notes.txt").write_text("my notes")
    theirs = pictures()
    lessons.add_to_mine(session, [drawing(seed) for seed in range(4)], "2")
    lessons.export_mine(session, folder)
    edited = sorted(folder.glob("2/*"))[3]
    edited.write_bytes(theirs.setdefault(edited, b"touched up by hand"))

    session = restarted(session, tmp_path / "home")
    lessons.relabel(session, [0], "7")
    lessons.delete_from_mine(session, [1])
    lessons.export_mine(session, folder)
    assert sorted(path.parent.name for path in pictures().keys() - theirs.keys()) == ["2", "2", "7"]
    lessons.delete_from_mine(session, [0, 1, 2])
    lessons.export_mine(session, folder)
    assert (pictures(), (folder / "7").exists()) == (theirs, False)


def table(path, seed, rows=60):
    values = np.random.default_rng(seed).random((rows, 2))
    path.parent.mkdir(exist_ok=True)
    path.write_text("x,y,label\n" + "".join(f"{x:.4f},{y:.4f},{'high' if x > y else 'low'}\n" for x, y in values))
    return path


def test_samples_stay_with_the_table_that_they_were_collected_for(session, tmp_path):
    def own_samples_with(path):
        files.open_any(session, path)
        return len(session.own)

    files.open_any(session, table(tmp_path / "a" / "train.csv", 1))
    lessons.add_to_mine(session, [Sample(np.array([0.9, 0.1], np.float32))], "high")
    session = restarted(session, tmp_path / "home")
    assert own_samples_with(table(tmp_path / "b" / "train.csv", 2)) == 0
    assert own_samples_with(table(tmp_path / "a" / "train.csv", 1, rows=600)) == 1
    assert own_samples_with(table(tmp_path / "moved and longer.csv", 1, rows=90)) == 1
    assert own_samples_with(table(tmp_path / "a" / "train.csv", 3)) == 0


def test_stored_marks_stay_valid_because_fingerprints_never_change(tmp_path):
    assert mark_of(read_dataset(table(tmp_path / "t.csv", 1))).rows[0] == 56131138395846324


def with_an_added_class(session):
    lessons.learn_class(session, "line", [drawing(seed) for seed in range(8)])
    lessons.add_to_mine(session, [drawing(20)], "1")
    return session


def share_read_as_line(network):
    outputs = predict(network, np.array([drawing(seed).inputs for seed in range(8)]))
    return (outputs.argmax(axis=1) == network.class_index("line")).mean()


def test_an_added_class_survives_training_in_another_home(session, mnist, tmp_path):
    files.save(with_an_added_class(session), path := tmp_path / "net.safetensors")
    elsewhere = small_session(mnist)
    files.open_network(elsewhere, path)
    playing.undo(elsewhere)
    assert not elsewhere.game.mine
    for _ in range(2):
        files.open_network(elsewhere, path)
    assert (elsewhere.own.classes, len(elsewhere.own)) == (("line",), 8)
    train(elsewhere)
    assert share_read_as_line(elsewhere.network) == 1

    lessons.delete_from_mine(elsewhere, [0, 1])
    files.save_again(elsewhere)
    assert len(native.read(path).examples) == 6


def test_an_added_class_travels_through_the_shelf_the_command_line_and_the_api(session, mnist, tmp_path):
    first, second, third = (tmp_path / f"{number}.safetensors" for number in range(3))
    files.save(with_an_added_class(session), first)
    elsewhere = small_session(mnist)
    files.add_to_shelf(elsewhere, first)
    elsewhere = restarted(elsewhere, tmp_path / "home")
    shelf.switch_to(elsewhere, elsewhere.game.shelf[0].key)
    files.save(elsewhere, first)
    assert main(["convert", str(first), str(second)]) == 0
    goodgame.load(second).save(third)
    model = goodgame.load(third)
    model.train(1, last_sample=10_000)
    assert (len(model.mine), share_read_as_line(model.learner.network)) == (8, 1)
    assert "examples" in " ".join(model.save(tmp_path / "net.onnx"))

    (folder := tmp_path / "parcel").mkdir()
    parcel.write(folder, model._session.state())
    files.open_parcel(window := Session(), folder)
    assert len(window.own) == 8


def test_examples_follow_a_table_whose_columns_are_in_another_order(session, tmp_path):
    files.open_any(session, path := table(tmp_path / "train.csv", 1))
    lessons.learn_class(session, "far", [Sample(np.array([5, 0], np.float32))])
    files.save(session, tmp_path / "net.safetensors")
    swapped = [",".join([y, x, label]) for x, y, label in (line.split(",") for line in path.read_text().split())]
    path.write_text("\n".join(swapped))
    files.open_any(elsewhere := Session(), path)
    files.open_any(elsewhere, tmp_path / "net.safetensors")
    assert elsewhere.own.inputs.tolist() == [[0, 5]]
