"""Whatever a player does, in whatever order, the game stays whole."""

import tempfile
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from goodgame.data.mnist import load_mnist
from goodgame.data.pictures.recognition import is_test_digit
from goodgame.engine.errors import GoodgameError
from goodgame.engine.passes import Passes
from goodgame.engine.training import teaching
from goodgame.engine.training.trainer import Trainer
from goodgame.formats import native
from goodgame.session.commands import experiments, files, lessons, playing, shelf, stage, surgery
from goodgame.session.running.scheduler import do_slice, show_passing_sample
from goodgame.session.sample import Sample, samples_of
from goodgame.session.session import Session
from goodgame.session.storage.workspace import Workspace
from playing import fingerprint, game_print, ink, small_session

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
    ),
]


def pick(items, number):
    return items[number % len(items)] if items else 0


class Playing(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.session = small_session(load_mnist())
        playing.prefer(self.session, pace=2000)
        self.now = 0.0
        self.folder = tempfile.TemporaryDirectory()
        self.workspace = Workspace(Path(self.folder.name))
        backward = Passes.backward

        def watched(passes, *arguments, **keywords):
            assert not is_test_digit(passes.layers[0].arrivals[0]).any(), "a test sample was trained on"
            return backward(passes, *arguments, **keywords)

        self.watch = mock.patch.object(Passes, "backward", watched)
        self.watch.start()

    @initialize(front=FRONTS)
    def start_with(self, front):
        self.session.execute(surgery.reshape, f"784 {front} 6 5 10")

    def teardown(self):
        self.watch.stop()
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
        # Undo leaves a recovered network on the shelf.
        recovered = [kept for kept in session.game.shelf if kept.key in {each.key for each in at_risk}]
        before = game_print(replace(game, shelf=(*game.shelf, *recovered)))
        assert outcome is None or outcome.after is session.network
        if session.history.position > position:
            after, end, run, shown = (
                game_print(session.game),
                session.history.position,
                session.activities.run,
                session.shown,
            )
            playing.go_to(session, position)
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
        # One lesson stands in for the second of training that a new class gets.
        with mock.patch.object(teaching, "learn_class", lambda *given: teaching.teach(*given[:4]).learner):
            self.do(lessons.learn_class, name, [self.session.shown])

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
TestPlaying.settings = settings(stateful_step_count=40)
