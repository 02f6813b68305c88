"""What the game consists of. All of it is immutable, so undo, autosave and the window can share it freely."""

import math
import secrets
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from pathlib import Path
from typing import Any

import numpy as np

from goodgame.data.dataset import Dataset
from goodgame.data.mnist import is_mnist, load_mnist
from goodgame.data.pages.page import Page
from goodgame.data.tables.roles import Candidates, TablePreview
from goodgame.engine.curves import Curves, Mark, MarkKind
from goodgame.engine.learner import Learner, Progress
from goodgame.engine.network import Network
from goodgame.engine.presets import PRESETS
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import Score
from goodgame.engine.settings import Settings
from goodgame.engine.tasks import Task
from goodgame.session.examples import move_examples
from goodgame.session.exercises.records import Work
from goodgame.session.keys import ActionKey
from goodgame.session.opened import OpenedFile
from goodgame.session.sample import Part, Sample

MNIST = "mnist"
SLOTS = 10
FLAT_OUT = 0
DEFAULT_PACE = 10_000
SMALL_DATA_PACE = 500
"""XOR takes a thousand samples or so, and should take a few seconds."""


def new_key() -> str:
    """A name for something that is stored once and never changes."""
    return secrets.token_hex(8)


def marked(learner: Learner, text: str, kind: MarkKind = MarkKind.EDIT, subject: str = "") -> Learner:
    """The learner with this event marked on its curves."""
    return replace(learner, curves=learner.curves.with_mark(Mark(learner.progress.samples_seen, text, kind, subject)))


def is_untouched(learner: Learner) -> bool:
    """Whether a network is still just what its shape and seed give, so that replacing it loses nothing."""
    return not (learner.imported or learner.progress.samples_seen or learner.curves.marks)


def figure_of(score: Score | None) -> float | None:
    """The figure to keep with a network. There is none if no sample is covered, or if a regression has one target."""
    return score.figure if score and math.isfinite(score.figure) else None


def same_network(one: Learner, other: Learner) -> bool:
    """Whether the two give the same outputs because they have the same layers and weights."""
    first, second = one.network, other.network
    same_layers = (first.layout, first.classes, first.muted) == (second.layout, second.classes, second.muted)
    return same_layers and np.array_equal(first.parameters, second.parameters)


@dataclass(frozen=True, eq=False)
class Kept:
    """A network on the shelf or the scoreboard."""

    name: str
    learner: Learner
    data: str
    """The key of the data set that it was kept with."""
    figure: float | None
    """Its `Score.figure` on that data's test set, if there is one. For a regression this is R²."""
    key: str = field(default_factory=new_key)

    def among(self, datasets: Container[str]) -> Kept:
        """This entry, moved to MNIST and without its score if its own data set is not one of these."""
        return self if self.data == MNIST or self.data in datasets else replace(self, data=MNIST, figure=None)


@dataclass(frozen=True)
class Standpoint:
    """Where the network stood at the start of an experiment's step."""

    seen: int
    accuracy: float
    classes: Mapping[str, float]


@dataclass(frozen=True)
class ExperimentProgress:
    key: str
    data: str
    """The key of the data set that the experiment was set up with."""
    standpoints: tuple[Standpoint, ...]
    results: tuple[str, ...] = ()
    """What was measured in each step that has been passed."""
    notes: Mapping[str, Any] = field(default_factory=dict)
    """Values that a step has noted for later. JSON can hold them."""
    awaited: str = ""
    """What the present step is waiting for. This is measured again after a restart, so it is not saved."""
    work: Work | None = None
    """For an exercise, which takes the place of a built-in experiment's `key`."""

    @classmethod
    def of_work(cls, data: str, work: Work) -> ExperimentProgress:
        return cls("", data, (), work=work)


@dataclass(frozen=True, eq=False)
class Game:
    """Everything that undo covers."""

    learner: Learner
    data: str = MNIST
    file: str = ""
    """Where Save writes."""
    file_digest: str = ""
    """Of that file's content when it was last opened or saved, to notice if another program has changed it."""
    name: str = ""
    """What the network is called if it goes on the shelf: after its file, its preset or its experiment."""
    drawing: Sample | None = None
    slots: tuple[Sample | None, ...] = (None,) * SLOTS
    mine: tuple[Sample, ...] = ()
    shelf: tuple[Kept, ...] = ()
    left_with: str = ""
    """The key on the shelf of the network with which MNIST was left for other data."""
    experiment: ExperimentProgress | None = None

    @property
    def work(self) -> Work | None:
        """The exercise that is open, with the student's answers."""
        return self.experiment.work if self.experiment else None


def data_keys(parts: Mapping[str, Any]) -> set[str]:
    """The keys of the data sets to which some fields of a `Game` refer."""
    exercises = [progress for progress in [parts.get("experiment")] if progress and progress.work]
    return {parts.get("data", MNIST), *(each.data for each in (*parts.get("shelf", ()), *exercises))}


class StateFilter(StrEnum):
    ALL = auto()
    CORRECT = auto()
    INCORRECT = auto()


class Scheme(StrEnum):
    """Which theme the window has."""

    SYSTEM = auto()
    DARK = auto()
    LIGHT = auto()


@dataclass(frozen=True)
class WindowMemory:
    """What the window wants back after a restart. The session only keeps it. Empty values stand for the defaults."""

    geometry: tuple[int, ...] = ()
    maximised: bool = False
    splitters: Mapping[str, Sequence[int]] = field(default_factory=dict)
    tab: str = ""
    palette: str = ""
    pen: int = 0
    scheme: Scheme = Scheme.SYSTEM
    text_size: int = 100
    """In per cent."""


@dataclass(frozen=True)
class Preferences:
    pace: float = DEFAULT_PACE
    """Samples a second, or FLAT_OUT."""
    stage_hidden: bool = False
    part: Part = Part.TRAIN
    state: StateFilter = StateFilter.ALL
    """Together with `part` and `only_class`, this chooses the samples that are shown."""
    only_class: str = ""
    normalise: bool = True
    recent: tuple[str, ...] = ()
    export_key: str = ""
    """Tells the pictures that this workspace has exported from anyone else's."""
    window: WindowMemory = field(default_factory=WindowMemory)


class NoteKind(StrEnum):
    INFO = auto()
    REFUSAL = auto()
    ALERT = auto()


@dataclass(frozen=True)
class Note:
    """A line of the log."""

    serial: int
    time: float
    text: str
    kind: NoteKind = NoteKind.INFO
    cure: ActionKey | None = None
    """An action that puts the trouble right."""
    outdated: bool = False
    """Whether the problem that it warns of has since gone."""


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a command did, in words, and the network before and after it."""

    text: str
    before: Network
    after: Network


@dataclass(frozen=True, eq=False)
class State:
    """Everything that is back after a restart."""

    game: Game
    shown: Sample
    datasets: Mapping[str, Dataset] = field(default_factory=dict)
    """The user's data sets that the game or the shelf refers to, by key."""
    records: tuple[Kept, ...] = ()
    preferences: Preferences = field(default_factory=Preferences)
    log: tuple[Note, ...] = ()
    at_risk: tuple[Kept, ...] = ()
    """Earlier states of the live network that changes may have ruined. See `rescue.py`."""

    @classmethod
    def first(cls) -> State:
        train, preset = load_mnist().train, PRESETS["default"]
        return cls.of(Learner.fresh_for(train, preset.sizes_for(train), preset.settings), load_mnist())

    @classmethod
    def of(cls, learner: Learner, dataset: Dataset) -> State:
        key = MNIST if is_mnist(dataset) else new_key()
        learner, mine = move_examples(learner, (), dataset)
        return cls(Game(learner, key, mine=mine), Sample.of(dataset.train, Part.TRAIN, 0), {key: dataset})


@dataclass(frozen=True)
class Activity:
    """How far some long work is."""

    label: str
    done: int
    total: int
    """0 if it has no end."""


@dataclass(frozen=True, eq=False)
class ColumnQuestion:
    """A table for whose columns the user is to choose roles."""

    path: Path
    preview: TablePreview
    candidates: Candidates = field(default_factory=dict)
    task: Task | None = None


class SaveStatus(StrEnum):
    SAVED = auto()
    SAVING = auto()
    FAILED = auto()


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The game at one moment, as readers see it. A field that has not changed stays the very same object."""

    network: Network
    settings: Settings
    progress: Progress
    curves: Curves
    imported: bool
    data: str
    dataset: Dataset
    file: str
    shown: Sample
    following: bool
    """Whether a run puts its samples on the stage as they pass."""
    drawing: Sample | None
    slots: tuple[Sample | None, ...]
    mine: tuple[Sample, ...]
    own: Samples
    """Those of `mine` that belong to this data set, stacked."""
    shelf: tuple[Kept, ...]
    records: tuple[Kept, ...]
    preferences: Preferences
    experiment: ExperimentProgress | None
    score: Score | None
    """On the test set. None until the first is ready, and for data without labels."""
    score_is_current: bool
    trained_samples: int
    """How many of the samples behind `score` the network has been trained on."""
    has_learnt_test_digits: bool
    training: bool
    run: Activity | None
    """The training run under way, also while it is paused."""
    testing: Activity | None
    background: Activity | None
    history: tuple[str, ...]
    history_position: int
    """How many of `history` are done; the rest can be redone."""
    log: tuple[Note, ...]
    question: ColumnQuestion | None = None
    opened: OpenedFile | None = None
    """The latest one. The window shows each once."""
    batch_filled: int = 0
    """How many samples of a slow run have gone by since its last update."""
    page: Page | None = None
    """The latest picture or drawing of several characters."""
    saved: SaveStatus = SaveStatus.SAVED
    handled: int = 0
    """How many of the window's commands this includes."""
    idle: bool = False
    """Whether the worker has finished all that follows from those commands, such as scores and advice."""
