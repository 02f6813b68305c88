"""How a whole game is stored. docs/formats.md describes it.

Its large parts (networks, data sets and collections of samples) may each be inside the game's file or in a file of
their own. A workspace keeps them apart, so that an autosave need not write them again.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from operator import attrgetter
from types import SimpleNamespace
from typing import Any

import numpy as np

from goodgame.data.dataset import Dataset
from goodgame.data.mnist import PICTURE, load_mnist
from goodgame.engine.learner import Learner
from goodgame.formats.native.data import NAMES, SAMPLES
from goodgame.formats.native.network import LEARNER
from goodgame.formats.native.schema import (
    COUNT,
    FLAG,
    NUMBER,
    OBJECT,
    TEXT,
    Codec,
    choice,
    converted,
    mapping,
    optional,
    record,
    sequence,
    tensor,
)
from goodgame.session.data_mark import DataMark
from goodgame.session.exercises.records import MAX_LINE, MAX_TEXT, Attempt, Exercise, ExerciseStep, Goal, GoalKind, Work
from goodgame.session.keys import ActionKey
from goodgame.session.sample import Part, Sample
from goodgame.session.state import (
    MNIST,
    SLOTS,
    ExperimentProgress,
    Game,
    Kept,
    Note,
    NoteKind,
    Preferences,
    Scheme,
    Standpoint,
    State,
    StateFilter,
    WindowMemory,
)

GROUP_SIZE = 500
"""Mine is stored in groups of at most this many samples, so that adding one rewrites only the last group."""


def _dataset(**values: Any) -> Dataset:
    dataset = Dataset(**values)
    if not dataset.train.inputs.size or len({part.inputs.shape[1] for part in dataset.parts}) > 1:
        raise ValueError("its data set is empty, or its parts do not match")
    return dataset


DATASET = record(
    _dataset,
    name=TEXT,
    train=SAMPLES,
    test=optional(SAMPLES),
    input_names=NAMES,
    notes=NAMES,
    target=NAMES,
    source=TEXT,
    was_split=FLAG,
)

_PART = choice({"train": Part.TRAIN, "test": Part.TEST, "mine": Part.MINE, "generated": Part.GENERATED, "": None})
SAMPLE = record(
    Sample,
    inputs=tensor(1, "float32", "uint8"),
    label=optional(TEXT),
    targets=optional(tensor(1, "float32")),
    part=_PART,
    row=COUNT,
    held_out=FLAG,
    ink=optional(tensor(2, "uint8", "float32")),
    picture_file=TEXT.at("file"),
)


def _stacked(group: Sequence[Sample]) -> SimpleNamespace:
    inputs, labels = np.array([each.inputs for each in group]), [each.label for each in group]
    return SimpleNamespace(inputs=inputs, labels=labels, collected_for=group[0].collected_for)


def _unstacked(inputs: Any, labels: Sequence[str], collected_for: DataMark) -> tuple[Sample, ...]:
    return tuple(Sample(row, label, collected_for=collected_for) for row, label in zip(inputs, labels, strict=True))


_FINGERPRINT = converted(TEXT, "{:x}".format, lambda text: int(np.uint64(int(text, 16))))
DATA_MARK = record(DataMark, name=TEXT, source=TEXT, rows=sequence(_FINGERPRINT))
GROUP = converted(
    record(dict, inputs=tensor(2, "float32", "uint8"), labels=NAMES, collected_for=DATA_MARK),
    _stacked,
    lambda values: _unstacked(**values),
)


def _groups(mine: Sequence[Sample]) -> list[tuple[Sample, ...]]:
    runs = [tuple(run) for _, run in groupby(mine, attrgetter("collected_for", "inputs.shape", "inputs.dtype"))]
    return [run[start : start + GROUP_SIZE] for run in runs for start in range(0, len(run), GROUP_SIZE)]


_PLACES = sequence(converted(NUMBER, float, int))
_WINDOW = record(
    WindowMemory,
    geometry=_PLACES,
    maximised=FLAG,
    splitters=mapping(_PLACES),
    tab=TEXT,
    palette=TEXT,
    pen=COUNT,
    scheme=choice({"system": Scheme.SYSTEM, "dark": Scheme.DARK, "light": Scheme.LIGHT}),
    text_size=COUNT,
)
_PREFERENCES = record(
    Preferences,
    pace=NUMBER,
    stage_hidden=FLAG,
    part=_PART,
    state=choice({"all": StateFilter.ALL, "correct": StateFilter.CORRECT, "incorrect": StateFilter.INCORRECT}),
    only_class=TEXT,
    normalise=FLAG,
    recent=NAMES,
    export_key=TEXT,
    window=_WINDOW,
)
_NOTE_KIND = choice({"info": NoteKind.INFO, "refusal": NoteKind.REFUSAL, "alert": NoteKind.ALERT})
_CURE = choice(
    {
        "": None,
        "revive": ActionKey.REVIVE,
        "save_as": ActionKey.SAVE_AS,
        "lower_rate": ActionKey.LOWER_RATE,
        "raise_rate": ActionKey.RAISE_RATE,
        "enlarge": ActionKey.ENLARGE,
        "stop_at_best": ActionKey.STOP_AT_BEST,
        "add_dropout": ActionKey.ADD_DROPOUT,
        "use_all_samples": ActionKey.USE_ALL_SAMPLES,
    }
)
_NOTE = record(Note, serial=COUNT, time=NUMBER, text=TEXT, kind=_NOTE_KIND, cure=_CURE)
_STANDPOINT = record(Standpoint, seen=COUNT, accuracy=NUMBER, classes=mapping(NUMBER))


def _readable(text: str) -> str:
    """Without the codes that would steer a terminal or turn the text round, and without halves of characters."""
    return re.sub(r"[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\ud800-\udfff]", "", text)


LINE = converted(TEXT, str, lambda text: re.sub(r"\s", " ", _readable(text))[:MAX_LINE])
_PROSE = converted(TEXT, str, lambda text: _readable(text)[:MAX_TEXT])
_GOAL_KIND = choice(
    {
        "score": GoalKind.SCORE,
        "parameters": GoalKind.PARAMETERS,
        "neurons": GoalKind.NEURONS,
        "layers": GoalKind.LAYERS,
        "every_class": GoalKind.EVERY_CLASS,
        "one_class": GoalKind.ONE_CLASS,
        "reading": GoalKind.READING,
    }
)


def _goal(**values: Any) -> Goal:
    goal = Goal(**values)
    if goal.kind is GoalKind.READING and goal.inputs is None:
        raise ValueError("a goal lacks its drawing")
    return goal


_GOAL = record(
    _goal, kind=_GOAL_KIND, figure=NUMBER, count=COUNT, label=LINE, inputs=optional(tensor(1, "float32", "uint8"))
)
_STEP = record(ExerciseStep, text=_PROSE, goal=optional(_GOAL), question=_PROSE)
WORK = record(
    Work,
    exercise=record(Exercise, title=LINE, steps=sequence(_STEP)),
    attempts=sequence(record(Attempt, answer=_PROSE, network=TEXT)),
    place=COUNT,
    student=LINE,
)
_EXPERIMENT = record(
    ExperimentProgress,
    key=TEXT,
    data=TEXT,
    readings=sequence(_STANDPOINT).at("standpoints"),
    results=NAMES,
    notes=OBJECT,
    work=optional(WORK),
)


@dataclass(frozen=True)
class LargeParts:
    """How each large part is stored: inside the game's file, unless replaced. Reading a lost part gives None."""

    network: Codec = LEARNER
    dataset: Codec = DATASET
    sample: Codec = SAMPLE
    group: Codec = GROUP


def playing_keys(parts: LargeParts) -> dict[str, Codec]:
    """The keys of a `Game` that an autosave and a game file have in common."""
    mine = converted(sequence(parts.group), _groups, lambda read: tuple(one for each in read for one in each or ()))
    return {
        "network": parts.network.at("learner"),
        "data": TEXT,
        "name": TEXT,
        "drawing": optional(parts.sample),
        "slots": sequence(optional(parts.sample), SLOTS),
        "mine": mine,
        "left_with": TEXT,
    }


def game_schema(parts: LargeParts) -> Codec:
    """The schema of a `State`."""
    kept = record(Kept, key=TEXT, name=TEXT, data=TEXT, figure=optional(NUMBER), network=parts.network.at("learner"))
    shelf = converted(sequence(kept), tuple, lambda read: tuple(each for each in read if each.learner))
    game = record(
        Game, **playing_keys(parts), file=TEXT, file_digest=TEXT, shelf=shelf, experiment=optional(_EXPERIMENT)
    )
    return record(
        _without_what_is_lost,
        game=game,
        shown=SAMPLE,
        datasets=mapping(parts.dataset),
        records=shelf,
        at_risk=shelf,
        preferences=_PREFERENCES,
        log=sequence(_NOTE),
    )


def _without_what_is_lost(
    game: Game, shown: Sample, datasets: dict[str, Dataset | None], at_risk: Sequence[Kept] = (), **others: Any
) -> State:
    """A game whose network or data set is lost goes back to MNIST, and keeps everything else."""
    found = {key: dataset for key, dataset in datasets.items() if dataset}
    learner: Learner | None = game.learner
    game = replace(game, shelf=tuple(kept.among(found) for kept in game.shelf))
    if learner is None or game.data not in {MNIST, *found}:
        orphans = [Kept(f"{learner.network.layout} (its data is lost)", learner, MNIST, None)] if learner else []
        game = replace(game, learner=State.first().game.learner, data=MNIST, file="", shelf=(*game.shelf, *orphans))
        shown = Sample.of(load_mnist().train, Part.TRAIN, 0)
    _check_sizes(game, shown, found)
    return State(game, shown, found, at_risk=tuple(kept.among(found) for kept in at_risk), **others)


def _check_sizes(game: Game, shown: Sample, datasets: dict[str, Dataset]) -> None:
    """A game that could not be shown would make every start fail, so it counts as damaged."""

    def width(key: str) -> int:
        return int(datasets[key].train.inputs.shape[1]) if key in datasets else math.prod(PICTURE)

    if not len(shown.inputs) == game.learner.network.sizes[0] == width(game.data):
        raise ValueError("its network, its data and the shown sample do not match")
    progress = game.experiment
    if progress and progress.work and progress.data in {MNIST, *datasets}:
        goals = [step.goal for step in progress.work.exercise.steps if step.goal]
        if any(goal.inputs is not None and len(goal.inputs) != width(progress.data) for goal in goals):
            raise ValueError("a goal's drawing does not match the data")
