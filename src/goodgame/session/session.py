"""The session owns the game. Commands (see `commands/`) change it through these methods, and readers take snapshots."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Concatenate, Final

from goodgame.data.dataset import Dataset
from goodgame.data.mnist import is_mnist, load_mnist
from goodgame.engine.curves import MarkKind
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import PictureInputs, Style
from goodgame.engine.learner import Learner
from goodgame.engine.network import Network
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import Score, score
from goodgame.engine.training.trainer import Trainer
from goodgame.session import scoreboard
from goodgame.session.history import Entry, History
from goodgame.session.keys import ActionKey
from goodgame.session.log import Log
from goodgame.session.rescue import Rescue, is_ruined
from goodgame.session.rules import trained_test_samples
from goodgame.session.running.activities import Activities, PendingEffect
from goodgame.session.running.diagnosis import Problem, ProblemKind
from goodgame.session.running.loop import TrainingLoop, place_in_run
from goodgame.session.running.pacer import usual_pace
from goodgame.session.running.scorer import Scorer
from goodgame.session.running.warnings import Warnings
from goodgame.session.sample import Part, Sample, belonging, found_in_mine, joined, stack
from goodgame.session.state import (
    FLAT_OUT,
    MNIST,
    Activity,
    Game,
    Kept,
    NoteKind,
    Outcome,
    Preferences,
    Snapshot,
    State,
    StateFilter,
    data_keys,
    figure_of,
    marked,
    new_key,
)


class Session:
    def __init__(self, state: State | None = None, with_mnist: bool = True) -> None:
        """A stored state does not list MNIST among its data sets. `with_mnist=False` saves loading it for nothing."""
        state = state or State.first()
        self.history: Final = History()
        self.log: Final = Log(state.log)
        self.warnings: Final = Warnings(self.log)
        self.scorer: Final = Scorer()
        self.activities: Final = Activities()
        self.rescue: Final = Rescue(state.game)
        self._game, self._datasets = state.game, {**({MNIST: load_mnist()} if with_mnist else {}), **state.datasets}
        self._preferences, self._records = state.preferences, state.records
        self._shown, self._following = state.shown, False
        self._loop: TrainingLoop | None = None
        self._own = self._stack_own()
        for kept in self.ruined(state.at_risk):
            self._game = replace(self._game, shelf=(*self._game.shelf, kept))
            self.log.add(f"Changes had ruined your network last time, so the good one is on the shelf: “{kept.name}”")

    @property
    def game(self) -> Game:
        if self._loop and self._game.learner is not (learner := self._loop.learner):
            self._game = replace(self._game, learner=learner)
        return self._game

    @property
    def learner(self) -> Learner:
        return self.game.learner

    @property
    def network(self) -> Network:
        """The same as `learner.network`, but during a run it does not have to copy the optimiser's state."""
        return (self._loop or self._game.learner).network

    @property
    def loop(self) -> TrainingLoop | None:
        """The loop that is training the network. It lasts through pauses, until the run ends or the game changes."""
        return self._loop

    @property
    def datasets(self) -> Mapping[str, Dataset]:
        return self._datasets

    @property
    def dataset(self) -> Dataset:
        return self._datasets[self._game.data]

    @property
    def own(self) -> Samples:
        return self._own

    @property
    def shown(self) -> Sample:
        return self._shown

    @property
    def following(self) -> bool:
        return self._following

    @property
    def preferences(self) -> Preferences:
        return self._preferences

    @property
    def records(self) -> tuple[Kept, ...]:
        return self._records

    @property
    def pace(self) -> float:
        return FLAT_OUT if self.preferences.stage_hidden else self.preferences.pace

    def execute[**Arguments](
        self,
        command: Callable[Concatenate[Session, Arguments], object],
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> None:
        """Carry out a command. One that cannot be done changes nothing, and says why in the log."""
        try:
            command(self, *arguments, **keywords)
        except GoodgameError as error:
            self.tell(str(error), NoteKind.REFUSAL)

    def change(self, name: str, /, gesture: Hashable = None, **values: Any) -> None:
        """Replace parts of the game, as one named entry in the history."""
        game = self.game
        self.history.record(Entry(name, {part: getattr(game, part) for part in values}, gesture))
        self.adopt(replace(game, **values))
        if self.activities.run and "learner" in values:
            self.activities.run.edited = self.learner

    def edit(self, name: str, learner: Learner, told: str = "", taught: str = "", **values: Any) -> Outcome:
        """Replace the network, mark that on the curves, and report its effect. `taught` is the class of a lesson."""
        before, kind = self.network, MarkKind.LESSON if taught else MarkKind.EDIT
        self.change(name, learner=marked(learner, name, kind, taught), **values)
        return self.report(told or name, before)

    def tell(self, text: str, kind: NoteKind = NoteKind.INFO, cure: ActionKey | None = None) -> Outcome:
        self.log.add(text, kind, cure)
        return Outcome(text, self.network, self.network)

    def warn(self, problem: Problem, lead: str = "") -> None:
        self.warnings.add(problem, self.network, self.dataset.train, lead)

    def report(self, text: str, before: Network | None = None) -> Outcome:
        """Log what happened now, and add the test score to that note when it is ready."""
        note = self.log.add(text)
        if self.dataset.labelled:
            known = before and self.scorer.known(before, self.dataset.scored_part)
            self.activities.effect = PendingEffect(note, known or before)
        return Outcome(text, before or self.network, self.network)

    def unchanged(self) -> Outcome:
        return Outcome("Nothing changed", self.network, self.network)

    def adopt(self, game: Game) -> None:
        """Make this the game, without an entry in the history."""
        old = self.game
        if game.learner is not old.learner:
            self.rescue.hold_latest()
        if game.learner is not old.learner or game.mine is not old.mine or game.data != old.data:
            self.leave_loop()
        self._game = game
        if game.data != old.data:
            self.activities.halt()
            self.rescue.clear()
            self._shown = Sample.of(self.dataset.train, Part.TRAIN, 0)
            self.prefer(part=Part.TRAIN, state=StateFilter.ALL, only_class="")
        if self.dataset.name != self._datasets[old.data].name:
            inputs = self.dataset.train.description
            self.prefer(normalise=isinstance(inputs, PictureInputs) and inputs.style is not Style.PHOTOS)
        if game.learner.network.layout is not old.learner.network.layout or game.data != old.data:
            self._suit_pace(old)
        if game.mine is not old.mine or game.data != old.data:
            self._own = self._stack_own(old)
            if self.shown.part == Part.MINE:
                self._shown = found_in_mine(self.shown, self.own)
        if game.learner.network is not old.learner.network or game.data != old.data:
            self.activities.effect = None
            if self.activities.run:
                self.activities.run.scored = None
        if game.drawing is not old.drawing:
            self.show(game.drawing or Sample.blank(self.dataset))
        if self.preferences.only_class not in ("", *game.learner.network.classes):
            self.prefer(only_class="")

    def prefer(self, **changes: Any) -> None:
        """Change preferences. They are outside the history."""
        self._preferences = replace(self._preferences, **changes)
        if "normalise" in changes:
            self._shown = self._shown.prepared(self.dataset, self._preferences.normalise)

    def show(self, sample: Sample, following: bool = False) -> None:
        """Put a sample on the stage. It stays there during a run, unless the stage is `following` the run."""
        sample = sample.prepared(self.dataset, self.preferences.normalise)
        if sample.fits(self.dataset):
            self._shown, self._following = sample, following

    def follow(self) -> None:
        """Let the samples of a run or a test pass over the stage."""
        self._following = True

    def start_loop(self) -> TrainingLoop:
        """The training loop, which is set up first if there is none."""
        if self._loop and self._loop.finished:
            self.leave_loop()
        self._loop = self._loop or TrainingLoop(self.learner, self.dataset, self.own)
        return self._loop

    def leave_loop(self) -> None:
        """Take the learner out of the training loop, and warn of any problem that the loop has found."""
        self._game, loop, self._loop, run = self.game, self._loop, None, self.activities.run
        if loop and loop.problem and loop.rolled_back:
            self.activities.run = None
            self.warn(loop.problem, "Training stopped and went back to the last good weights. ")
        elif loop and loop.problem and not (run and run.has_warned):
            if loop.problem.kind is ProblemKind.ONE_ANSWER and (progress := self._game.experiment) and progress.awaited:
                return  # the experiment's step is about to explain this itself
            self.warn(loop.problem)

    def stop_run(self) -> None:
        """Stop training. The training since an edit becomes an entry of its own, so that Undo names what it undoes."""
        run, self.activities.run = self.activities.run, None
        if run and run.edited and run.edited.progress != self.learner.progress:
            self.history.record(Entry("Rest of the run", {"learner": run.edited}, is_run=True))

    def record(self, score: Score, earlier: Game | None = None) -> None:
        """Add a score of the present weights, or of earlier ones in this run, to the curves if they have begun."""
        if earlier:
            if self._loop:
                self._loop.record_earlier(score, earlier.learner)
        elif self._loop:
            self._loop.record(score)
        elif len((learner := self.learner).curves.test):
            curves = learner.curves.with_test(learner.progress.samples_seen, score.loss, score.figure)
            self._game = replace(self._game, learner=replace(learner, curves=curves))
        self.rescue.observe(earlier or self.game, figure_of(score), in_run=self.activities.run is not None)

    def ruined(self, at_risk: Sequence[Kept]) -> list[Kept]:
        """Of these earlier states of the live network, the ones that were clearly better than it is now."""
        live = self.kept("", self.learner) if at_risk else None
        return [kept for kept in at_risk if live and is_ruined(kept, live)]

    def kept(self, name: str, learner: Learner, known: Score | None = None) -> Kept:
        """A learner on the present data, ready for the shelf."""
        if self.dataset.labelled:
            known = known or self.scorer.known(learner.network, self.dataset.scored_part)
            known = known or score(learner.network, self.dataset.scored_part)
        return Kept(name, learner, self._game.data, figure_of(known))

    def enter_for_records(self, kept: Kept) -> None:
        self._records = scoreboard.entered(self.records, kept)

    def register(self, dataset: Dataset, key: str = "") -> str:
        """Add a data set, and drop those that nothing uses any more. Returns the key by which the game refers to it."""
        if is_mnist(dataset):
            self._datasets[MNIST] = dataset
            return MNIST
        if self.activities.background is None:  # a sweep may yet put a network of any of them on the shelf
            games = [vars(self._game), *(entry.values for entry in self.history.entries)]
            used = {MNIST}.union(*map(data_keys, games))
            self._datasets = {each: known for each, known in self._datasets.items() if each in used}
        self._datasets.setdefault(key := key or new_key(), dataset)
        return key

    def register_all(self, datasets: Mapping[str, Dataset]) -> None:
        """Add the data sets of a game that is about to be opened, under the keys that it knows them by."""
        self._datasets |= datasets

    def state(self) -> State:
        game = self.game
        used = data_keys(vars(game)) - {MNIST}
        datasets, at_risk = {key: self.datasets[key] for key in used & self.datasets.keys()}, self.rescue.at_risk(game)
        return State(game, self.shown, datasets, self.records, self.preferences, self.log.notes, at_risk)

    def snapshot(self) -> Snapshot:
        network = self.network  # asking for it makes the loop check its weights
        if self._loop and self._loop.rolled_back:
            self.leave_loop()
        trainer, game, doing = self._loop.trainer if self._loop else None, self._game, self.activities
        resting, test_set = game.learner, self.dataset.scored_part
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
            experiment=game.experiment,
            score=self.scorer.latest(network, test_set),
            trained_samples=trained_test_samples(resting, self.dataset),
            has_learnt_test_digits=bool(resting.trained_on and resting.trained_on.has_test_digits),
            score_is_current=self.scorer.known(network, test_set) is not None,
            training=doing.run is not None,
            run=self._run_under_way(trainer),
            testing=Activity("Testing", doing.testing.done, len(test_set)) if doing.testing else None,
            background=doing.lesson or (doing.background.activity if doing.background else None),
            history=self.history.names,
            history_position=self.history.position,
            log=self.log.notes,
            question=doing.question,
            opened=doing.opened,
            page=doing.page,
            batch_filled=doing.run.waiting(resting.settings.batch_size) if doing.run else 0,
        )

    def _run_under_way(self, trainer: Trainer | None) -> Activity | None:
        if not (self.activities.run or (trainer or self._game.learner).progress.mid_run):
            return None
        if trainer:
            return Activity("Training", trainer.done, trainer.total)
        return place_in_run(self._game.learner, self.dataset, self.own)

    def _suit_pace(self, old: Game) -> None:
        """Give new data or a new shape its usual pace. A pace that the user chose stays until the data changes."""
        before = self._datasets[old.data]
        if before.name != self.dataset.name or self.preferences.pace == usual_pace(old.learner.network, before.train):
            self.prefer(pace=usual_pace(self.network, self.dataset.train))

    def _stack_own(self, old: Game | None = None) -> Samples:
        """If samples were only added since the `old` game, the earlier ones are not gone through again."""
        mine, dataset = self._game.mine, self.dataset
        if old and old.data == self._game.data and mine[: len(old.mine)] == old.mine:
            return joined(self._own, stack(belonging(mine[len(old.mine) :], dataset), dataset))
        return stack(belonging(mine, dataset), dataset)
