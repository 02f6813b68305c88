"""The one writer of the game. Commands (see `commands/`) change it between slices of work; readers take snapshots."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Concatenate, ParamSpec

import numpy as np

from goodgame.data.dataset import Dataset
from goodgame.data.inputs import PHOTOS, Origin
from goodgame.data.mnist import load_mnist
from goodgame.engine.arrays import Floats
from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner
from goodgame.engine.network import Network
from goodgame.engine.presets import suggested_preset
from goodgame.engine.samples import NO_CLASS, Samples, as_floats
from goodgame.engine.scoring import Score, score
from goodgame.engine.training.feed import Feed
from goodgame.session import scoreboard
from goodgame.session.history import Entry, History
from goodgame.session.log import Log
from goodgame.session.running.live import Live
from goodgame.session.running.pacer import Pacer
from goodgame.session.running.scorer import Examiner
from goodgame.session.sample import Sample, belonging, stack
from goodgame.session.state import (
    DEFAULT_PACE,
    FLAT_OUT,
    MNIST,
    SMALL_DATA_PACE,
    Activity,
    Game,
    Kept,
    Snapshot,
    State,
    marked,
)

Arguments = ParamSpec("Arguments")


@dataclass
class Run:
    """Training, from a press of Train to the next pause."""

    pacer: Pacer | None = None
    seconds: float = 0.0
    samples: int = 0
    next_score: float = 0.0
    next_point: float = 0.0
    warned_of_death: bool = False
    edited: Learner | None = None
    """As the latest change in the middle of this run left it."""


@dataclass
class TestSweep:
    pacer: Pacer | None = None
    done: int = 0


@dataclass
class Effect:
    """A note that waits for the test accuracy before and after what it tells of."""

    note: int
    before: Network | Score | None


@dataclass
class Task:
    """Background work. Each `next` does a short slice of it and says how far it is."""

    steps: Iterator[Activity]
    activity: Activity


class Session:
    def __init__(self, state: State | None = None) -> None:
        state = state or State.first()
        self.datasets = {MNIST: load_mnist(), **state.datasets}
        self.live = Live(state.game.learner)
        self.history = History()
        self.examiner = Examiner()
        self.log = Log(state.log)
        self.preferences = state.preferences
        self.records = state.records
        self.shown = state.shown
        self.following = False
        self.run: Run | None = None
        self.test_sweep: TestSweep | None = None
        self.effect: Effect | None = None
        self.task: Task | None = None
        self._game = state.game
        self.own = self._stack_own()

    @property
    def game(self) -> Game:
        if self._game.learner is not (learner := self.live.learner):
            self._game = replace(self._game, learner=learner)
        return self._game

    @property
    def learner(self) -> Learner:
        return self.live.learner

    @property
    def dataset(self) -> Dataset:
        return self.datasets[self._game.data]

    @property
    def pace(self) -> float:
        return FLAT_OUT if self.preferences.stage_hidden else self.preferences.pace

    def execute(
        self,
        command: Callable[Concatenate["Session", Arguments], object],
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> None:
        """Carry out a command. One that cannot be done changes nothing, and says why in the log."""
        try:
            command(self, *arguments, **keywords)
        except GoodgameError as error:
            self.log.add(str(error), "refusal")

    def change(self, name: str, /, gesture: str = "", **values: Any) -> None:
        """Replace parts of the game, as one named entry in the history."""
        game = self.game
        self.history.record(Entry(name, {part: getattr(game, part) for part in values}, gesture))
        self.adopt(replace(game, **values))
        if self.run and "learner" in values:
            self.run.edited = self.learner

    def stop_run(self) -> None:
        """Training since an edit becomes an entry of its own, so that Undo says what it takes back."""
        edited, self.run = self.run and self.run.edited, None
        if edited and edited.progress != self.learner.progress:
            self.history.record(Entry("Rest of the run", {"learner": edited}, is_run=True))

    def edit(self, name: str, learner: Learner, told: str = "", **values: Any) -> None:
        """Replace the network as one entry, mark it on the curves, and report what it does to the score."""
        before = self.live.network
        self.change(name, learner=marked(learner, name), **values)
        self.report(told or name, before)

    def report(self, text: str, before: Network | None = None) -> None:
        """Log what happened now, and the test accuracy when it is ready."""
        note = self.log.add(text)
        if self.dataset.labelled:
            known = before and self.examiner.known(before, self.dataset.exam)
            self.effect = Effect(note, known or before)

    def adopt(self, game: Game) -> None:
        """Make this the game, outside the history."""
        old, self._game = self.game, game
        if game.data != old.data:
            self.run = self.test_sweep = self.effect = None
            self.shown = Sample.of(self.dataset.train, "train", 0)
            self.preferences = replace(self.preferences, part="train", state="all", only_class="")
        if self.dataset.name != self.datasets[old.data].name:
            pace = SMALL_DATA_PACE if suggested_preset(self.dataset.train).settings.until_error else DEFAULT_PACE
            self.preferences = replace(self.preferences, pace=pace, normalise=Origin.of(self.dataset).manner != PHOTOS)
        if game.mine is not old.mine or game.data != old.data:
            self.own = self._stack_own()
            self._find_shown_in_mine()
        if game.learner is not old.learner or game.mine is not old.mine or game.data != old.data:
            self.live.set(game.learner)
        if game.learner.network is not old.learner.network:
            self.effect = None
        if game.drawing is not old.drawing:
            self.show(game.drawing or Sample.blank(self.dataset))
        if self.preferences.only_class not in ("", *game.learner.network.classes):
            self.preferences = replace(self.preferences, only_class="")

    def show(self, sample: Sample) -> None:
        """Put a sample on the stage, where it stays also during a run."""
        sample = sample.prepared(self.dataset, self.preferences.normalise)
        if sample.fits(self.dataset):
            self.shown, self.following = sample, False

    def known_training_samples(self, count: int) -> Samples:
        """A spread of the training samples whose classes the network has: what edits are judged on."""
        spread = self.dataset.train.spread(count)
        known = spread.labels_for(self.live.at_rest.network.classes) != NO_CLASS
        return spread.select(known.nonzero()[0]) if known.any() else spread

    def probe(self) -> Floats:
        return as_floats(self.dataset.train.spread(128).inputs)

    def kept(self, name: str, learner: Learner, known: Score | None = None) -> Kept:
        """A learner on the present data, ready for the shelf."""
        if self.dataset.labelled:
            known = known or self.examiner.known(learner.network, self.dataset.exam)
            known = known or score(learner.network, self.dataset.exam)
        return Kept(name, learner, self._game.data, known.accuracy if known and known.samples else None)

    def enter_for_records(self, kept: Kept) -> None:
        self.records = scoreboard.entered(self.records, kept)

    def forget_unused_data(self) -> None:
        if self.task is None:  # which may yet put a network of any of them on the shelf
            games = [vars(self._game), *(entry.values for entry in self.history.entries)]
            used = {MNIST, *(game.get("data") for game in games)}
            used |= {kept.data for game in games for kept in game.get("shelf", ())}
            self.datasets = {key: dataset for key, dataset in self.datasets.items() if key in used}

    def state(self) -> State:
        game = self.game
        used = {game.data, *(kept.data for kept in game.shelf)} - {MNIST}
        datasets = {key: self.datasets[key] for key in used}
        return State(game, self.shown, datasets, self.records, self.preferences, self.log.notes)

    def snapshot(self) -> Snapshot:
        network = self.live.network
        trainer, resting, game, exam = self.live.trainer, self.live.at_rest, self._game, self.dataset.exam
        return Snapshot(
            network=network,
            settings=resting.settings,
            progress=(trainer or resting).progress,
            curves=(trainer or resting).curves,
            imported=resting.imported,
            data=game.data,
            dataset=self.dataset,
            file=game.file,
            shown=self.shown,
            following=self.following,
            drawing=game.drawing,
            slots=game.slots,
            mine=game.mine,
            own=self.own,
            shelf=game.shelf,
            records=self.records,
            preferences=self.preferences,
            score=self.examiner.latest(network, exam),
            score_is_current=self.examiner.known(network, exam) is not None,
            training=self.run is not None,
            run=self._run_under_way(),
            testing=Activity("Testing", self.test_sweep.done, len(exam)) if self.test_sweep else None,
            task=self.task.activity if self.task else None,
            history=self.history.names,
            history_position=self.history.position,
            log=self.log.notes,
        )

    def _run_under_way(self) -> Activity | None:
        trainer, resting = self.live.trainer, self.live.at_rest
        if not (self.run or (trainer or resting).progress.mid_run):
            return None
        if trainer:
            return Activity("Training", trainer.done, trainer.total)
        try:  # after an edit or a restart, there is no trainer until the next step
            epoch = len(Feed(resting.network, resting.settings, self.dataset.train, self.own))
        except GoodgameError:
            return None
        done = resting.progress.run_epoch * epoch + resting.progress.position
        return Activity("Training", done, resting.settings.epochs * epoch)

    def _find_shown_in_mine(self) -> None:
        """Its place and label may have changed, or it may be gone."""
        if self.shown.part == "mine":
            rows = np.flatnonzero((self.own.inputs == self.shown.inputs).all(axis=1)).tolist()
            row = self.shown.row if self.shown.row in rows else next(iter(rows), None)
            self.shown = Sample(self.shown.inputs) if row is None else Sample.of(self.own, "mine", row)

    def _stack_own(self) -> Samples:
        return stack(belonging(self._game.mine, self.dataset), self.dataset)
