"""Whatever a player does, in whatever order, the game stays whole.

`GOODGAME_LONG=1` plays 2,000 games of up to 100 moves. pytest's `--hypothesis-seed` repeats them.
"""

import math
import os
import tempfile
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from goodgame.data.mnist import load_mnist
from goodgame.data.pictures.recognition import is_test_digit
from goodgame.data.reading import dataset_from
from goodgame.data.request import Request
from goodgame.engine.analysis.breaking.stress import Stress
from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner
from goodgame.engine.passes import Passes
from goodgame.engine.settings import Settings
from goodgame.engine.training import teaching
from goodgame.engine.training.trainer import Trainer
from goodgame.formats import native
from goodgame.session import history
from goodgame.session.commands import (
    cures,
    exercises,
    experiments,
    files,
    games,
    lessons,
    one_step,
    paper,
    playing,
    shelf,
    stage,
    surgery,
    sweeps,
)
from goodgame.session.exercises.marking import mark
from goodgame.session.exercises.records import Exercise, ExerciseStep, Goal, GoalKind
from goodgame.session.running import scheduler, scorer
from goodgame.session.running.scheduler import do_slice, show_passing_sample
from goodgame.session.sample import Sample, samples_of
from goodgame.session.session import Session
from goodgame.session.state import State
from goodgame.session.storage.workspace import Workspace
from goodgame.session.sweeps import Trial
from playing import few_digits, fingerprint, game_print, ink

picks = st.integers(0, 99)
FRONTS = st.sampled_from(["", "", "", "3c5s2 p2", "a2 2c3same 3c2by3 p2", "p4", "2c7s3 1c9"])
SETTINGS = [
    *({"optimizer": name} for name in ("sgd", "adam", "classic")),
    *({"activation": name} for name in ("relu", "tanh", "linear")),
    *({name: value} for name in ("biases", "shuffle", "rehearse") for value in (True, False)),
    *({"learning_rate": 10.0}, {"learning_rate": 0.01}, {"dropout": 0.3}, {"batch_size": 7}, {"output": "sigmoid"}),
    *(
        {"epochs": 0},
        {"epochs": 2},
        {"last_sample": 50},
        {"first_sample": 40},
        {"mine_share": 0.3},
        {"warp": 1.0},
        {"seed": 5},
        {"validation": 0.2},
        {"validation": 0.3, "patience": 1, "epochs": 4},
        {"smoothing": 0.1},
    ),
]
EXERCISE = Exercise(
    "Any", (ExerciseStep("Go", Goal(GoalKind.SCORE, 0.05), "Why?"), ExerciseStep("", Goal(GoalKind.NEURONS, 0, 9)))
)
SIZES = np.random.default_rng(0).random((60, 2)) * 100
TABLES = [dataset_from((SIZES, answers), Request()) for answers in (SIZES.sum(axis=1), (SIZES[:, 0] // 34).astype(int))]


def pick(items, number):
    return items[number % len(items)] if items else 0


class Playing(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        dataset = few_digits(load_mnist(), 200, 50)
        self.session = Session(State.of(Learner.fresh_for(dataset.train, (784, 10), Settings()), dataset))
        playing.prefer(self.session, pace=2000)
        self.now = 0.0
        self.folder = tempfile.TemporaryDirectory()
        self.workspace = Workspace(Path(self.folder.name))
        backward = Passes.backward

        def watched(passes, *arguments, **keywords):
            assert not is_test_digit(passes.layers[0].arrivals[0]).any(), "a test sample was trained on"
            return backward(passes, *arguments, **keywords)

        def one_lesson(*given):
            return teaching.teach(*given[:4]).learner

        self.patches = ExitStack()
        self.patches.enter_context(mock.patch.object(Passes, "backward", watched))
        # One lesson stands in for the second of training that a new class gets.
        self.patches.enter_context(mock.patch.object(teaching, "learn_class", one_lesson))
        self.patches.enter_context(mock.patch.object(games, "home_folder", lambda: Path(self.folder.name)))
        # Slices end by the clock. At their shortest, a game does the same each time that it is played.
        for module in (scheduler, scorer):
            self.patches.enter_context(mock.patch.object(module, "SLICE_SECONDS", -1))
        self.patches.enter_context(mock.patch.object(scheduler, "_pause_after_score", lambda *_: 0.12))
        self.patches.enter_context(mock.patch.object(history, "GESTURE_SECONDS", math.inf))

    @initialize(front=FRONTS)
    def start_with(self, front):
        self.session.execute(surgery.reshape, f"784 {front} 6 5 10")

    def teardown(self):
        self.patches.close()
        self.folder.cleanup()

    @property
    def network(self):
        return self.session.learner.network

    def do(self, command, *arguments, **keywords):
        """A refusal changes nothing, and whatever else happens is undone and redone bit for bit."""
        session = self.session
        game, position, at_risk = session.game, session.history.position, session.state().at_risk
        before = game_print(game)
        try:
            outcome = command(session, *arguments, **keywords)
        except GoodgameError:
            assert game_print(session.game) == before
            return
        outcome = outcome[0] if command is paper.learn_page else outcome
        assert outcome is None or outcome.after is session.network
        if session.history.position > position:
            after, end, run, shown = (
                game_print(session.game),
                session.history.position,
                session.activities.run,
                session.shown,
            )
            playing.go_to(session, position)
            # Undo leaves a recovered network on the shelf.
            recovered = [kept for kept in session.game.shelf if kept.key in {each.key for each in at_risk}]
            before = game_print(replace(game, shelf=(*game.shelf, *recovered)))
            assert game_print(session.game) in (before, self.with_drawing(before, game_print(session.game), command))
            playing.go_to(session, end)
            assert game_print(session.game) == after
            session.activities.run = run
            session.show(shown)

    @staticmethod
    def with_drawing(before, now, command):
        """Undoing a stroke on a sample returns to that sample."""
        return (*before[:-1], [now[-1][0], *before[-1][1:]]) if command is stage.draw else before

    @rule(command=st.sampled_from([playing.train, playing.train, playing.pause, playing.test, playing.end_run]))
    def transport(self, command):
        self.session.execute(command)

    @rule(ticks=st.integers(1, 12))
    def time_passes(self, ticks):
        for _ in range(ticks):
            self.now += 0.03
            do_slice(self.session, self.now)
        show_passing_sample(self.session)

    @rule(
        command=st.sampled_from(
            [playing.step, playing.reset, surgery.revive, surgery.remove_least_useful, stage.clear, shelf.keep]
        )
    )
    def plain(self, command):
        self.do(command)

    @rule(changes=st.sampled_from(SETTINGS))
    def configure(self, changes):
        self.do(playing.configure, **changes)

    @rule(
        command=st.sampled_from([surgery.grow_beside, surgery.remove, surgery.toggle_mute, surgery.reinitialise]),
        at=picks,
    )
    def neuron(self, command, at):
        self.do(command, pick([neuron for ids in self.network.ids for neuron in ids], at))

    @rule(
        how=st.sampled_from(
            [
                (surgery.insert_layer,),
                (surgery.insert_convolution, 2),
                *((surgery.set_pooling, kind) for kind in surgery.PoolingKind),
                (surgery.remove_layer,),
                (surgery.set_frozen, True),
                (surgery.grow_layer, 3),
                (surgery.set_activation, "gelu"),
                (surgery.set_activation, "leaky_relu:0.2"),
            ]
        ),
        at=picks,
    )
    def layer(self, how, at):
        self.do(how[0], surgery.layer_handle(self.network, at % len(self.network.sizes)), *how[1:])

    @rule(front=FRONTS, hidden=st.lists(st.integers(0, 9), max_size=3))
    def reshape(self, front, hidden):
        self.do(surgery.reshape, " ".join(map(str, [self.network.sizes[0], front, *hidden, self.network.sizes[-1]])))

    @rule(part=st.sampled_from(["train", "test", "mine"]), row=picks)
    def browse(self, part, row):
        if len(samples := samples_of(part, self.session.dataset, self.session.own)):
            self.do(stage.show, Sample.of(samples, part, row % len(samples)))

    @rule(seed=picks)
    def draw(self, seed):
        if shape := self.session.dataset.train.picture:
            on = self.session.shown
            self.do(stage.draw, Sample.drawn(ink(seed), shape, True, on.held_out), "Stroke", on)

    @rule(slot=st.integers(0, 2), stores=st.booleans())
    def slot(self, slot, stores):
        self.do(*(stage.store, slot, self.session.shown) if stores else (stage.load, slot))

    @rule(what=st.sampled_from(["teach", "collect", "remove", "out", "boost", "only", "relabel", "delete"]), at=picks)
    def with_class(self, what, at):
        name, shown = pick(self.network.classes, at), self.session.shown
        commands = {
            "teach": (lessons.teach, shown, name, 3),
            "collect": (lessons.add_to_mine, [shown], name),
            "remove": (surgery.remove_class, name),
            "relabel": (lessons.relabel, [0], name),
            "delete": (lessons.delete_from_mine, [0]),
        }
        self.do(*commands.get(what, (playing.set_class_training, name, what)))

    @rule(name=st.sampled_from(["α", "3", ""]))
    def new_class(self, name):
        self.do(lessons.learn_class, name, [self.session.shown])

    @rule(command=st.sampled_from([paper.add_page, paper.learn_page]), labels=st.text("37β", max_size=4), seed=picks)
    def page(self, command, labels, seed):
        page = [replace(Sample.drawn(ink(seed + at), (28, 28), True), label=each) for at, each in enumerate(labels)]
        self.do(command, page)

    @rule(rate=st.sampled_from([0.1, 1e30]))
    def keep_one_step(self, rate):
        one_step.hold_still(self.session)
        self.do(one_step.keep_step, self.session.shown, rate)

    @rule(stress=st.sampled_from([Stress(weight_noise=0.5), Stress(prune=0.5)]))
    def damage(self, stress):
        self.do(surgery.damage, stress)

    @rule(source=picks, into=picks, spot=st.integers(0, 2))
    def set_weight(self, source, into, spot):
        neurons = [neuron for ids in self.network.ids for neuron in ids]
        self.do(surgery.set_weight, pick(neurons, source), pick([*neurons, *self.network.classes], into), -2.0, spot)

    @rule(
        command=st.sampled_from(
            [
                cures.lower_rate,
                cures.raise_rate,
                cures.stop_at_best,
                cures.add_dropout,
                cures.use_all_samples,
                cures.enlarge,
            ]
        )
    )
    def cure(self, command):
        self.do(command)

    @rule(cancels=st.booleans())
    def sweep(self, cancels):
        trial = Trial("Trial", ((self.network.sizes[0], 3, self.network.sizes[-1]),), Settings(batch_size=100))
        self.do(*(playing.cancel_background_work,) if cancels else (sweeps.start, [trial]))

    @rule(table=st.sampled_from(TABLES), command=st.sampled_from([files.use_data, files.edit_table]))
    def other_data(self, table, command):
        self.do(command, table)

    @rule(name=st.sampled_from(["a.goodgame", "b.safetensors"]), opens=st.booleans())
    def file(self, name, opens):
        path = Path(self.folder.name) / name
        if not (opens and path.exists()):
            files.save(self.session, path)
            assert fingerprint(native.read(path)) == fingerprint(self.session.learner)
        if opens:
            self.do(files.open_any, path)

    @rule(what=st.sampled_from(["make", "make", "answer", "turn", "hand in"]))
    def exercise(self, what):
        session, path = self.session, Path(self.folder.name) / "exercise.goodgame"
        if what == "make" or not session.game.work:
            exercises.save_exercise(session, EXERCISE, True, path)
            self.do(files.open_any, path)
        if what == "answer":
            exercises.answer(session, 0, "Because.")
        elif what == "turn":
            exercises.turn_to(session, (session.game.work.place + 1) % 3)
        elif what == "hand in" and session.game.data == session.game.experiment.data:
            exercises.sign(session, "A")
            exercises.hand_in(session, path)
            ((row,), attempts) = mark([path]).rows, session.game.work.attempts
            on_shelf = {kept.key for kept in session.game.shelf}
            for result, attempt in zip(row.goals, attempts, strict=True):
                assert not (attempt.result and attempt.network in on_shelf) or (result.passed, result.text) == (
                    True,
                    attempt.result,
                )

    @rule(how=st.sampled_from(["xor", "new", "switch", "delete"]), at=picks)
    def other_network(self, how, at):
        key = pick([kept.key for kept in self.session.game.shelf], at)
        commands = {"xor": (files.open_built_in, "xor"), "new": (files.new,), "switch": (shelf.switch_to, key)}
        self.do(*commands.get(how, (shelf.delete, [key])))

    @rule(how=st.sampled_from([(experiments.start, "xor"), (experiments.leave,)]))
    def experiment(self, how):
        self.do(*how)

    @rule(by=st.integers(-4, 3))
    def travel(self, by):
        playing.go_to(self.session, self.session.history.position + by)

    @rule()
    def restart(self):
        state = self.session.state()
        self.workspace.save(state)
        loaded = self.workspace.load()
        assert game_print(loaded.game) == game_print(state.game)
        assert not self.workspace.notices
        self.session = Session(loaded)

    @rule()
    def a_resumed_run_equals_an_unbroken_one(self):
        session = self.session
        path = Path(self.folder.name) / "network.safetensors"
        path.write_bytes(native.to_bytes(session.learner))
        assert fingerprint(native.read(path)) == fingerprint(session.learner)
        if (unbroken := session.loop) and not unbroken.finished:
            resumed = Trainer(native.read(path), session.dataset.train, session.own)
            if unbroken.advance(500, 3) and unbroken.network and not unbroken.rolled_back:
                resumed.advance(500, 3)
                assert fingerprint(resumed.learner()) == fingerprint(unbroken.learner)

    @invariant()
    def everything_matches_the_shape(self):
        snapshot, learner = self.session.snapshot(), self.session.learner
        network = snapshot.network
        assert network.parameters.shape == learner.moments.shape[1:] == (network.layout.count,)
        assert not network.parameters.flags.writeable
        assert np.isfinite(network.parameters).all()
        assert np.isfinite(learner.moments).all()
        assert snapshot.shown.inputs.shape == network.sizes[:1]
        assert snapshot.settings.biases == network.layout.has_biases
        assert snapshot.score is None or snapshot.score.classes == network.classes
        assert not snapshot.own.held_out


TestPlaying = Playing.TestCase
TestPlaying.settings = settings(stateful_step_count=100 if os.environ.get("GOODGAME_LONG") else 40)
