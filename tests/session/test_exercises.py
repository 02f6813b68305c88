import csv
import json
from dataclasses import replace

import pytest

import goodgame
from goodgame.cli import main
from goodgame.data.request import Request
from goodgame.engine.errors import GoodgameError
from goodgame.engine.scoring import score
from goodgame.session.commands import exercises, experiments, files, games, lessons, playing, shelf, surgery
from goodgame.session.exercises import examples, goals, marking
from goodgame.session.exercises.records import Exercise, ExerciseStep, Goal, GoalKind
from goodgame.session.experiments.definitions import Observation
from goodgame.session.running.scheduler import run_until_idle
from goodgame.session.session import Session
from goodgame.session.storage.workspace import Workspace
from playing import few_digits, rewrite, small_session, train

pytestmark = pytest.mark.usefixtures("own_home")

STEPS = (
    ExerciseStep("Train it.", Goal(GoalKind.SCORE, 0.5), "Why?"),
    ExerciseStep("Shrink it.", Goal(GoalKind.PARAMETERS, 0.5, 6_000)),
)


@pytest.fixture
def handout(mnist, tmp_path):
    teacher = small_session(mnist, (784, 16, 10), epochs=8)
    shelf.keep(teacher, "The solution")
    exercises.save_exercise(teacher, Exercise("Week 1", STEPS), False, path := tmp_path / "week.goodgame")
    return path


def student(handout, name, answer="", trains=True):
    files.open_any(session := Session(), handout)
    if trains:
        train(session)
    exercises.answer(session, 0, answer)
    exercises.sign(session, name)
    return session


def hand_in(session, folder):
    folder.mkdir(exist_ok=True)
    exercises.hand_in(session, path := folder / f"{len(list(folder.iterdir()))}.goodgame")
    return path


def results(session):
    run_until_idle(session)
    return [bool(each.result) for each in session.game.experiment.work.attempts]


def test_each_goal_keeps_its_network_through_undo_and_a_restart(handout, own_home):
    session = student(handout, "A", "Because.")
    assert results(session) == [True, False] and not session.game.file
    assert [kept.name for kept in session.game.shelf] == ["Step 1 of Week 1"]
    playing.undo(session)
    assert session.learner.progress.samples_seen == 0 and results(session) == [True, False]
    shelf.delete(session, [session.game.shelf[0].key])
    assert results(session) == [False, False]
    playing.undo(session)
    Workspace(own_home / "window-1").save(session.state())
    session = Session(Workspace(own_home / "window-1").load())
    assert results(session) == [True, False] and session.game.experiment.work.attempts[0].answer == "Because."


@pytest.mark.parametrize("leave", [experiments.leave, playing.undo, lambda session: experiments.start(session, "xor")])
def test_leaving_an_exercise_loses_no_answer(handout, leave):
    leave(student(handout, "A", "Because.", trains=False))
    games.open_game(session := Session(), games.earlier_games()[0])
    assert session.game.experiment.work.attempts[0].answer == "Because."


def test_reading_hand_ins_sets_only_the_teachers_game_aside(handout, tmp_path, mnist):
    paths = [hand_in(student(handout, name), tmp_path / "class") for name in "AB"]
    train(teacher := small_session(mnist))
    for path in paths:
        files.open_any(teacher, path)
        assert results(teacher) == [True, False]
    assert len(games.earlier_games()) == 1


def test_a_blank_file_from_a_student_does_not_set_the_goals(handout, tmp_path, mnist):
    hand_in(student(handout, "A"), folder := tmp_path / "class")
    easy = (ExerciseStep("Train it.", Goal(GoalKind.SCORE, 0.01)),)
    exercises.save_exercise(small_session(mnist), Exercise("Other", easy), False, folder / "other.goodgame")
    for name in "xyz":
        exercises.save_exercise(small_session(mnist), Exercise("Week 1", easy), False, folder / f"{name}.goodgame")
    table = goodgame.mark([folder, handout])
    assert table.basis == "The goals are those of week.goodgame."
    assert [(row.student, row.goals_met) for row in table.rows if row.paper] == [("A", 1)] and len(table.rows) == 5


def test_the_table_of_a_class(handout, tmp_path, capsys):
    folder, formula = tmp_path / "class", '=1+1, "quoted"\nα'
    good = student(handout, "=Good", formula)
    first = score(good.network, good.dataset.test).accuracy
    exercises.turn_to(good, 1)
    surgery.reshape(good, "784-7-10")
    train(good)
    hand_in(good, folder)

    def claim(stored, _):
        stored["game"]["experiment"]["work"]["attempts"][0] |= {"network": "none", "result": "99.00%"}

    def lower_the_goal(stored, _):
        stored["game"]["experiment"]["work"]["exercise"]["steps"][0]["goal"]["figure"] = 0.01

    rewrite(hand_in(student(handout, "Claims\x1b[2J", trains=False), folder), claim)
    rewrite(hand_in(student(handout, "Lowers", trains=False), folder), lower_the_goal)
    borrower = student(handout, "Borrows", trains=False)
    shelf.replace_network(borrower, "Open", replace(good.learner, imported=True))
    hand_in(borrower, folder)
    peeker = student(handout, "Peeks", trains=False)
    peeked = goodgame.Model("784-7-10", data=replace(good.dataset, train=replace(good.dataset.test, held_out=False)))
    peeked.train(40)
    shelf.replace_network(peeker, "Open", peeked.learner)
    hand_in(peeker, folder)
    (folder / "cut.goodgame").write_bytes(handout.read_bytes()[:5000])
    (folder / "essay.pdf").write_bytes(b"%PDF-1.4")

    out = folder / "marks.csv"
    assert main(["mark", str(folder), str(handout), "--csv", str(out)]) == 0
    assert "\x1b" not in capsys.readouterr().out
    with out.open(encoding="utf-8-sig", newline="") as file:
        rows = {row["Student"] or row["File"]: row for row in csv.DictReader(file)}
    met = {name: row["Goals met"] for name, row in rows.items()}
    unmarked = dict.fromkeys(["Lowers", "cut.goodgame", "essay.pdf"], "")
    assert met == {"'=Good": "2", "Claims[2J": "0", "Borrows": "2", "Peeks": "0", **unmarked}
    assert (rows["'=Good"]["Step 1: Why?"], rows["'=Good"]["Step 1 measured"]) == (f"'{formula}", f"{first:.2%}")
    assert "imported" in rows["Borrows"]["Step 2 measured"] and "test samples" in rows["Peeks"]["Step 1 measured"]
    assert "not those of" in rows["Lowers"]["Remark"] and "damaged" in rows["cut.goodgame"]["Remark"]

    assert main(["mark", str(folder), "--json"]) == 0
    listed = json.loads(capsys.readouterr().out)["rows"]
    assert len(listed) == 7 and listed[0]["answers"] == [{"step": 1, "question": "Why?", "answer": formula}]
    assert main(["mark", str(folder), "--csv", str(handout)]) == 1
    with pytest.raises(GoodgameError, match="Add the exercise's own file"):
        goodgame.mark([folder / "0.goodgame", folder / "2.goodgame"])


@pytest.mark.parametrize("suffix", [".safetensors", ".onnx"])
def test_a_network_that_learnt_changed_test_digits_meets_no_goal(mnist, tmp_path, suffix):
    digits = mnist.test.select(slice(300))
    changed = replace(digits, inputs=digits.inputs & 0xFE, held_out=False)
    model = goodgame.Model("784-7-10", data=replace(few_digits(mnist), train=changed))
    model.train(3)
    model.save(path := tmp_path / f"peeked{suffix}")
    files.open_any(session := Session(), path)
    playing.step(session)
    result = goals.measure(Goal(GoalKind.SCORE, 0.01), Observation.of(session.learner, mnist))
    assert not result.passed and result.text.endswith("(trained on test samples)")


def test_marking_scores_a_network_once_and_refuses_a_file_that_is_too_slow(handout, tmp_path, monkeypatch):
    hand_in(session := student(handout, "Small", trains=False), folder := tmp_path / "class")
    monkeypatch.setattr(marking, "FILE_BUDGET", marking.pass_cost(session.network) * len(session.dataset.test))
    surgery.reshape(session, "784-17-10")
    hand_in(session, folder)
    small, large = goodgame.mark([folder, handout]).rows
    assert (len(small.goals), large.goals) == (2, ()) and "too long to score" in large.remark


def test_what_each_goal_measures(mnist, trained):
    now, marked = Observation.of(trained, mnist), score(trained.network, mnist.test)
    figure, weakest = marked.hits / 10_000, min(marked.class_accuracy.values())
    count, five = trained.network.layout.count, mnist.train.inputs[0]
    answer = trained.network.classes[score(trained.network, mnist.train.select(slice(1))).predictions[0]]
    for kind, meets, misses in [
        (GoalKind.SCORE, [figure], [figure + 0.0001]),
        (GoalKind.PARAMETERS, [0.9, count], [0.9, count - 1]),
        (GoalKind.NEURONS, [0.9, 32], [0.9, 31]),
        (GoalKind.LAYERS, [0.9, 2], [0.9, 3]),
        (GoalKind.EVERY_CLASS, [weakest], [weakest + 0.001]),
        (GoalKind.ONE_CLASS, [marked.class_accuracy["1"], 0, "1"], [marked.class_accuracy["1"], 0, "8"]),
        (GoalKind.READING, [0.9, 0, answer, five], [0.9, 0, "1", five]),
        (GoalKind.READING, [0.9, 0, answer, five], [0.99, 0, answer, five]),
    ]:
        assert [goals.measure(Goal(kind, *each), now).passed for each in (meets, misses)] == [True, False], kind


def test_a_network_without_most_classes_does_not_reach_a_score(mnist):
    model = goodgame.Model("784-2", data=(data := few_digits(mnist)))
    assert model.train(5).accuracy > 0.9
    assert not goals.measure(Goal(GoalKind.SCORE, 0.3), Observation.of(model.learner, data)).passed


def test_an_exercise_on_a_private_table_of_numbers(tmp_path):
    (folder := tmp_path / "private").mkdir()
    rows = [f"{area * 0.7:.1f},{'old' if area % 3 else 'new'},{area * 1.5 + 0.25}" for area in range(20, 120)]
    (table := folder / "houses.csv").write_text("\n".join(["area,age,price", *rows]))
    files.open_data(teacher := Session(), table, Request.of("price", None))
    step = ExerciseStep(goal=Goal(GoalKind.SCORE, 0.9))
    exercises.save_exercise(teacher, Exercise("Houses", (step,)), False, handout := tmp_path / "a.goodgame")
    assert b"private" not in handout.read_bytes()
    session = student(handout, "A")
    figure = score(session.network, teacher.dataset.test).r2
    hand_in(session, tmp_path / "class")
    marked = goodgame.mark(tmp_path / "class")
    ((result,),) = (row.goals for row in marked.rows)
    assert marked.paper.goals == ((1, "Reach R² 0.9"),) and (result.passed, result.text) == (True, f"R² {figure:.3f}")


def test_a_test_digit_cannot_be_a_goal(mnist, tmp_path):
    step = ExerciseStep(goal=Goal(GoalKind.READING, 0, 0, "7", mnist.test.inputs[0]))
    with pytest.raises(GoodgameError, match=r"Step 1: .* test sample"):
        exercises.save_exercise(Session(), Exercise("T", (step,)), False, tmp_path / "a.goodgame")


def test_the_one_with_a_flag_starts_unmet_and_can_be_met():
    exercises.open_example(session := Session(), examples.FLAG)
    exercises.turn_to(session, 1)
    assert results(session) == [False] * 3
    experiments.do_step(session)
    lessons.teach(session, session.shown, "1", lessons.UNTIL_RIGHT)
    assert results(session) == [False, True, False]


def test_small_but_sharp_can_be_met():
    exercises.open_example(session := Session(), examples.SMALL)
    for place, shape in enumerate(["784-16-16-10", "784-7-16-10", "784-128-10"]):
        exercises.turn_to(session, place)
        surgery.reshape(session, shape)
        assert not results(session)[place]
        playing.configure(session, epochs=place + 1)
        playing.train_to_the_end(session)
        assert results(session)[place], session.game.experiment.awaited
