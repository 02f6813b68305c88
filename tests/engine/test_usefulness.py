from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from learners import TABLE, after_a_run, learners

from goodgame.engine import edits
from goodgame.engine.analysis import usefulness
from goodgame.engine.analysis.usefulness import dead_layer, dead_neurons, least_useful
from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner
from goodgame.engine.network import Network
from goodgame.engine.samples import Samples, as_floats
from goodgame.engine.scoring import score
from goodgame.engine.settings import PLAIN, Settings


def loss_without(learner, neurons, samples):
    return score(edits.remove(learner, neurons).network, samples).loss


@given(learners())
def test_the_least_useful_neuron_is_the_one_that_trying_all_would_find(learner):
    spare = [neuron for ids in learner.network.ids if len(ids) > 1 for neuron in ids]
    found = least_useful(learner.network, TABLE)
    assert len(found) == bool(spare)
    assert all(loss_without(learner, found, TABLE) <= loss_without(learner, [each], TABLE) + 1e-5 for each in spare)


@given(learners(), st.integers(0, 30), st.booleans())
def test_each_layer_keeps_a_neuron(learner, count, first_only):
    ids = learner.network.ids[:1] if first_only else learner.network.ids
    found = least_useful(learner.network, TABLE, 1 if first_only else None, count)
    assert len(set(found)) == len(found) == min(count, sum(len(each) - 1 for each in ids))
    assert set(found) <= set().union(*ids)
    assert all(set(each).difference(found) for each in ids)


def test_of_two_twins_only_one_is_spare():
    weights = [np.array([[1, 1, 0], [0, 0, 1]], np.float32), np.array([[20, 0], [20, 0], [0, 0.5]], np.float32)]
    samples = Samples(np.eye(2, dtype=np.float32), np.arange(2), ("0", "1"))
    assert least_useful(Network.from_layers(weights), samples, count=2) == [0, 2]


def test_the_estimate_alone_beats_chance(mnist, trained, monkeypatch):
    monkeypatch.setattr(usefulness, "TRIAL_WORK", 0)
    samples, random = mnist.train.spread(1000), np.random.default_rng(0)
    by_chance = [loss_without(trained, random.choice(32, 5, replace=False), samples) for _ in range(10)]
    assert loss_without(trained, least_useful(trained.network, samples, count=5), samples) < min(by_chance)


@pytest.mark.parametrize("activation", ["relu", "sigmoid", "tanh"])
def test_dead_neurons_and_layers_are_found(activation):
    first = np.tile(np.array([0.2, -1000, 0.1], np.float32), (5, 1))
    network = Network.from_layers([first, np.ones((3, 2), np.float32), np.ones((2, 3), np.float32)], (), activation)
    assert (dead_neurons(network, TABLE), dead_layer(network, TABLE)) == ([1], None)
    muted = replace(network, muted=frozenset({0, 2}))
    assert (dead_neurons(muted, TABLE), dead_layer(muted, TABLE)) == ([1], 1)


@pytest.mark.parametrize(("optimizer", "rate"), [("sgd", 10), ("adam", 1)])
def test_reviving_cures_a_network_killed_by_a_high_learning_rate(mnist, optimizer, rate):
    samples, probe = mnist.train.select(slice(8000)), mnist.train.spread(1000)
    usual = Settings().changed(optimizer=optimizer)
    killed = after_a_run(Learner.fresh((784, 16, 16, 10), usual.changed(learning_rate=rate, **PLAIN)), samples)
    assert len(dead_neurons(killed.network, probe)) > 16
    killed = replace(killed, settings=usual)
    revived = edits.reinitialise(killed, dead_neurons(killed.network, probe), as_floats(probe.inputs))
    assert dead_neurons(revived.network, probe) == []
    before, after = (score(after_a_run(each, samples).network, probe).accuracy for each in (killed, revived))
    assert before < 0.3 < 0.8 < after


@pytest.mark.parametrize("judge", [least_useful, dead_neurons, dead_layer])
def test_neurons_are_judged_only_on_training_samples(mnist, trained, judge):
    with pytest.raises(GoodgameError, match="Test samples"):
        judge(trained.network, mnist.test)
    with pytest.raises(GoodgameError, match="there are none"):
        judge(trained.network, mnist.train.select(slice(0)))
