"""The table of a class. Each goal is measured from the networks that were handed in."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from goodgame.data.dataset import Dataset
from goodgame.data.mnist import is_mnist, load_mnist
from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner
from goodgame.files.names import folded, natural_order
from goodgame.files.sources import refuse_to_overwrite
from goodgame.files.spreadsheet import write_csv
from goodgame.formats.native import GAME_SUFFIX
from goodgame.session.exercises import goals
from goodgame.session.exercises.records import Exercise, Goal
from goodgame.session.experiments.definitions import Observation, StepResult
from goodgame.session.running.scorer import FILE_BUDGET, pass_cost
from goodgame.session.storage import game_file

MAX_FILES = 1_000


@dataclass(frozen=True)
class Paper:
    """What marking needs to know of an exercise. Two are equal only if all their steps and their data are."""

    title: str
    goals: tuple[tuple[int, str], ...]
    """The number of each step that has a goal, and that goal in words."""
    questions: tuple[tuple[int, str], ...]
    digest: str


@dataclass(frozen=True, eq=False)
class HandIn:
    """One row of the table. A file that could not be marked has only a `remark`."""

    path: Path
    student: str = ""
    goals: tuple[StepResult, ...] = ()
    """For each goal, whether it is `passed`, and a `text` on what was measured."""
    answers: tuple[str, ...] = ()
    remark: str = ""
    paper: Paper | None = None
    is_blank: bool = False
    """Whether it is an exercise as the teacher saved it."""

    @property
    def goals_met(self) -> int:
        return sum(each.passed for each in self.goals)

    @property
    def answered(self) -> int:
        return sum(bool(each.strip()) for each in self.answers)


@dataclass(frozen=True)
class ClassTable:
    paper: Paper
    rows: tuple[HandIn, ...]
    basis: str
    """A sentence on which file the goals were taken from."""

    def cells(self) -> tuple[list[str], list[list[object]]]:
        header = ["Student", "File", "Goals met"]
        for number, goal in self.paper.goals:
            header += [f"Step {number}: {goal}", f"Step {number} measured"]
        header += [f"Step {number}: {question}" for number, question in self.paper.questions]
        rows = []
        for row in self.rows:
            results = [cell for each in row.goals for cell in ("met" if each.passed else "not met", each.text)]
            cells: list[object] = [row.student, row.path.name, row.goals_met if row.paper else "", *results]
            cells += row.answers
            rows.append([*cells, *[""] * (len(header) - len(cells)), row.remark])
        return [*header, "Remark"], rows

    def to_csv(self, path: Path | str) -> None:
        refuse_to_overwrite(path := Path(path).expanduser(), [row.path for row in self.rows if row.paper])
        if game_file.is_game_file(path):
            raise GoodgameError(f"{path.name} is the name of a game. End the table's name in .csv.")
        write_csv(path, *self.cells())


def are_hand_ins(paths: Sequence[Path]) -> bool:
    """Whether these are several files with a game among them, or a folder with games in it or in its subfolders."""
    within = (each for path in paths for depth in ("*", "*/*") for each in path.glob(depth + GAME_SUFFIX))
    return (len(paths) > 1 and any(map(game_file.is_game_file, paths))) or any(within)


def mark(paths: Sequence[Path]) -> ClassTable:
    """The goals are those of the teacher's own file if it is among these, and otherwise those that most files have."""
    rows = [_hand_in(path) for path in _files(paths)]
    votes = Counter(row.paper for row in rows if row.paper)
    if not votes:
        cause = rows[0].remark if rows else "There are no files."
        raise GoodgameError(f"Found no exercise to mark. {cause}")
    # A student may hand in a blank exercise too, even another one, or one with easier goals.
    titles = {row.paper.title for row in rows if row.paper and not row.is_blank}
    titles = titles or {paper.title for paper in votes}
    blanks = {row: row.paper for row in rows if row.paper and row.is_blank and row.paper.title in titles}
    original = max(blanks, key=lambda row: (row.path in paths, votes[blanks[row]]), default=None)
    (paper, count), *others = votes.most_common()
    if original:
        paper, basis = blanks[original], f"The goals are those of {original.path.name}."
    elif others and others[0][1] == count:
        raise GoodgameError(
            f"These files are of different exercises, or versions of one: “{paper.title}” and “{others[0][0].title}”. "
            "Add the exercise's own file, to say which is to be marked."
        )
    else:
        basis = f"The goals are those in {count} of the {len(rows)} files. Add the exercise's own file to be sure."
    rows = [_against(row, paper) for row in rows if row is not original]
    names = Counter(folded(row.student) for row in rows if row.student and row.paper)
    twice = "Another file has the same name in it."
    rows = [replace(row, remark=twice) if row.paper and names[folded(row.student)] > 1 else row for row in rows]
    rows.sort(key=lambda row: (not row.paper, natural_order(row.student or row.path.name)))
    return ClassTable(paper, tuple(rows), basis)


def _files(paths: Iterable[Path]) -> list[Path]:
    """A folder stands for all files in it, except hidden ones and the CSV tables of earlier markings."""
    found: list[Path] = []
    for path in paths:
        inside = (each for each in path.rglob("[!.]*") if each.is_file() and each.suffix.lower() != ".csv")
        found += sorted(islice(inside, MAX_FILES + 1)) if path.is_dir() else [path]
        if len(found) > MAX_FILES:
            raise GoodgameError(f"That is more than {MAX_FILES:,} files, which is the limit. Mark a class at a time.")
    return list({path.resolve(): path for path in found}.values())


def _against(row: HandIn, paper: Paper) -> HandIn:
    if row.paper and row.paper.title != paper.title:
        return HandIn(row.path, row.student, remark=f"It is another exercise: “{row.paper.title}”.")
    if row.paper and row.paper != paper:
        return HandIn(row.path, row.student, remark="Its steps, goals or data are not those of the exercise.")
    return replace(row, remark="It is the exercise as it was handed out.") if row.is_blank else row


def _hand_in(path: Path) -> HandIn:
    try:
        state = game_file.read(path)
        game, progress = state.game, state.game.experiment
        if progress is None or (work := progress.work) is None:
            return HandIn(path, remark="It is a game without an exercise.")
        dataset, shelf = state.datasets.get(progress.data, load_mnist()), {kept.key: kept for kept in game.shelf}
        steps = list(zip(work.exercise.steps, work.attempts, strict=True))
        # A goal is measured from the network that was kept for it, or else from the live one.
        entries = [(step.goal, shelf.get(each.network, game).learner) for step, each in steps if step.goal]
        with np.errstate(all="ignore"):  # weights that overflow simply meet no goal
            results = _measured(entries, dataset)
    except GoodgameError as error:
        return HandIn(path, remark=str(error))
    answers = tuple(attempt.answer for step, attempt in steps if step.question)
    paper = _paper(work.exercise, dataset)
    return HandIn(path, work.student.strip(), tuple(results), answers, paper=paper, is_blank=not work.has_begun)


def _measured(entries: Sequence[tuple[Goal, Learner]], dataset: Dataset) -> list[StepResult]:
    """Each network is scored once, however many goals it is entered for."""
    fitting = {learner for _, learner in entries if dataset.scored_part.fits(learner.network)}
    if sum(pass_cost(each.network) for each in fitting) * len(dataset.scored_part) > FILE_BUDGET:
        raise GoodgameError("Its networks would take too long to score. Open it to look at them one by one.")
    observed = {learner: Observation.of(learner, dataset) for learner in fitting}
    misfit = StepResult("The network is for other data", passed=False)
    return [goals.measure(goal, observed[learner]) if learner in observed else misfit for goal, learner in entries]


def _paper(exercise: Exercise, dataset: Dataset) -> Paper:
    digest, numbered = hashlib.sha256(), list(enumerate(exercise.steps, start=1))
    arrays = [step.goal.inputs for step in exercise.steps if step.goal]
    for part in () if is_mnist(dataset) else dataset.parts:
        arrays += [part.inputs, part.labels.astype(np.float32), part.targets]
        digest.update(ascii(part.classes).encode())
    for array in arrays:
        digest.update(b"" if array is None else array.tobytes())
    digest.update(ascii([(step.text, step.goal and step.goal.figure) for step in exercise.steps]).encode())
    return Paper(
        exercise.title,
        tuple((number, goals.wording(step.goal, dataset.train.task)) for number, step in numbered if step.goal),
        tuple((number, step.question) for number, step in numbered if step.question),
        digest.hexdigest(),
    )
