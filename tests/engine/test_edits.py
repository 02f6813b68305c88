import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from learners import INPUTS, TABLE, after_a_run, hidden_sizes, learners

from goodgame.engine import edits
from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner
from goodgame.engine.passes import neuron_values
from goodgame.engine.samples import as_floats
from goodgame.engine.scoring import predict, score
from goodgame.engine.settings import Settings

probes = st.sampled_from([None, INPUTS])


def connections(learner):
    """Each weight and bias with its optimiser state, as bytes, by the names of the two neurons that it joins."""
    network = learner.network
    names = [[f"input {index}" for index in range(network.sizes[0])], *network.ids, network.classes]
    buffers = [network.layout.blocks(buffer) for buffer in (network.parameters, *learner.moments)]
    return {
        (source, target): b"".join(blocks[layer][row, column].tobytes() for blocks in buffers)
        for layer in range(len(names) - 1)
        for row, source in enumerate([*names[layer], *["bias"] * network.layout.has_biases])
        for column, target in enumerate(names[layer + 1])
    }


def without(named, neurons):
    return {pair: value for pair, value in named.items() if not set(pair) & set(neurons)}


def assert_same_predictions(one, other):
    np.testing.assert_allclose(predict(one.network, INPUTS), predict(other.network, INPUTS), atol=2e-5)


def a_layer(data, learner):
    return data.draw(st.integers(1, len(learner.network.ids)))


def a_neuron(data, learner):
    return data.draw(st.sampled_from(sum(learner.network.ids, ())))


@given(learners(), st.integers(1, 5), probes, st.data())
def test_growing_keeps_predictions_and_every_other_weight(learner, count, probe, data):
    layer = a_layer(data, learner)
    at = data.draw(st.integers(0, learner.network.sizes[layer]))
    grown = edits.grow(learner, layer, count, at, probe)
    new = grown.network.ids[layer - 1][at : at + count]
    assert len(set(new).difference(*learner.network.ids)) == count
    assert without(connections(grown), new) == connections(learner)
    assert_same_predictions(grown, learner)
    assert connections(edits.remove(grown, new)) == connections(learner)


def test_neurons_grown_one_by_one_differ_and_fire_on_half_of_the_probe():
    learner = Learner.fresh((5, 1, 3), Settings())
    for _ in range(12):
        learner = edits.grow(learner, 1, probe=INPUTS)
    assert len(np.unique(learner.network.weights[0], axis=1).T) == 13
    assert (neuron_values(learner.network, INPUTS)[1][:, 1:] > 0).mean(axis=0).min() >= 0.5


@pytest.mark.parametrize("optimizer", ["sgd", "adam", "classic"])
def test_grown_neurons_learn(mnist, optimizer):
    samples, unseen = mnist.train.select(slice(6000)), mnist.train.select(slice(-2000, None))
    small = after_a_run(Learner.fresh((784, 2, 10), Settings().changed(optimizer=optimizer)), samples)
    grown = after_a_run(edits.grow(small, 1, 14, probe=as_floats(samples.inputs[:200])), samples)
    assert np.abs(grown.network.weights[1][2:]).max(axis=1).min() > 1e-3
    assert score(grown.network, unseen).accuracy > 0.8 > score(after_a_run(small, samples).network, unseen).accuracy


@given(learners(), st.data())
def test_removing_is_muting_for_good(learner, data):
    neuron = a_neuron(data, learner)
    muted = edits.mute(learner, neuron)
    if learner.network.sizes[learner.network.locate(neuron)[0]] == 1:
        with pytest.raises(GoodgameError, match="Remove the layer"):
            edits.remove(muted, [neuron])
        return
    removed = edits.remove(muted, [neuron])
    assert connections(removed) == without(connections(learner), [neuron])
    assert not removed.network.muted
    assert_same_predictions(removed, muted)
    assert_same_predictions(edits.mute(muted, neuron, False), learner)


@given(learners(), probes, st.data())
def test_reinitialising_touches_only_the_chosen_neurons(learner, probe, data):
    chosen = {a_neuron(data, learner), a_neuron(data, learner)}
    fresh = edits.reinitialise(learner, chosen, probe)
    before, after = connections(learner), connections(fresh)
    assert fresh.network.ids == learner.network.ids
    assert {pair for pair in before if before[pair] == after[pair]} == without(before, chosen).keys()


@given(learners(["relu"]), st.integers(0, 4), probes, st.data())
def test_a_layer_inserted_after_a_relu_layer_keeps_predictions(learner, extra, probe, data):
    layer = a_layer(data, learner)
    learner = edits.mute(learner, a_neuron(data, learner))
    deeper = edits.insert_layer(learner, layer, learner.network.sizes[layer] + extra, probe)
    before, after = connections(learner), connections(deeper)
    assert all(before[pair] == after[pair] for pair in before.keys() & after.keys())
    assert_same_predictions(deeper, learner)


def test_a_narrow_layer_inserted_after_the_pixels_keeps_the_score(mnist, trained):
    samples = mnist.train.spread(500)
    deeper = edits.insert_layer(trained, 0, 32)
    assert np.array_equal(score(deeper.network, samples).predictions, score(trained.network, samples).predictions)


@given(learners(["linear"]), probes, st.data())
def test_removing_a_linear_layer_keeps_predictions(learner, probe, data):
    learner = edits.mute(learner, a_neuron(data, learner))
    assert_same_predictions(edits.remove_layer(learner, a_layer(data, learner), probe), learner)


def test_a_probe_softens_the_removal_of_a_layer(mnist, trained):
    samples = mnist.train.spread(1000)
    blind, guided = (edits.remove_layer(trained, 2, probe).network for probe in (None, as_floats(samples.inputs)))
    assert score(guided, samples).loss < score(blind, samples).loss


@given(learners(), hidden_sizes | st.just([]), probes)
def test_reshaping_reaches_any_shape_and_keeps_the_weights_that_fit(learner, hidden, probe):
    reshaped = edits.reshape(learner, (5, *hidden, 3), probe)
    assert reshaped.network.sizes == (5, *hidden, 3)
    assert np.isfinite(reshaped.network.parameters).all()
    if len(hidden) == len(learner.network.ids):
        before, after = connections(learner), connections(reshaped)
        gone = set().union(*learner.network.ids).difference(*reshaped.network.ids)
        assert len(gone) == np.maximum(np.subtract(learner.network.sizes, reshaped.network.sizes), 0).sum()
        assert without(before, gone).items() <= after.items()


@given(learners(["relu"]), st.integers(1, 3))
def test_typing_the_last_hidden_size_again_keeps_predictions(learner, times):
    *start, last, outputs = learner.network.sizes
    assert_same_predictions(edits.reshape(learner, (*start, *[last] * (1 + times), outputs)), learner)


def test_frozen_layers_stay_frozen_as_others_come_and_go():
    learner = edits.freeze(Learner.fresh((5, 4, 4, 4, 3), Settings(epochs=3)), 4)
    for edited in (learner, edits.insert_layer(learner, 1), edits.remove_layer(learner, 1)):
        weights = after_a_run(edited, TABLE).network.weights
        assert np.array_equal(weights[-1], learner.network.weights[-1])
        assert not np.array_equal(weights[0], edited.network.weights[0])
    assert not edits.freeze(learner, 4, False).network.frozen


@given(learners())
def test_setting_a_weight_sets_only_that_one(learner):
    edited = edits.set_weight(learner, 1, 2, 0, 7.5)
    assert edited.network.weights[0][2, 0] == 7.5
    assert np.count_nonzero(edited.network.parameters != learner.network.parameters) == 1


@given(learners())
def test_an_added_class_does_not_win_and_comes_out_cleanly(learner):
    added = edits.add_class(learner, " α ")
    outputs = predict(added.network, INPUTS)
    assert added.network.classes == ("0", "1", "2", "α")
    assert (outputs[:, 3] <= outputs[:, :3].max(axis=1)).all()
    assert connections(edits.remove_class(added, "α")) == connections(learner)


@given(learners())
def test_the_other_classes_keep_their_names_and_weights_when_one_is_removed(learner):
    removed = edits.remove_class(edits.configure(learner, left_out=["0", "1"], boosted=["1"]), "1")
    assert connections(removed) == without(connections(learner), ["1"])
    assert (removed.settings.left_out, removed.settings.boosted) == (("0",), ())


@given(learners())
def test_switching_biases_keeps_the_weights(learner):
    switched = edits.configure(learner, biases=not learner.settings.biases)
    assert switched.network.layout.has_biases != learner.network.layout.has_biases
    assert without(connections(switched), ["bias"]) == without(connections(learner), ["bias"])


def test_a_new_optimiser_starts_without_state(trained):
    switched = edits.configure(trained, optimizer="adam")
    assert (len(switched.moments), switched.moments.any(), switched.progress.updates) == (2, False, 0)


@pytest.mark.parametrize(
    ("edit", "arguments", "cause"),
    [
        (edits.grow, (0,), "no hidden layer 0"),
        (edits.grow, (1, 0), "at least 1"),
        (edits.grow, (1, 10**12), "limit"),
        (edits.grow, (1, 1, -1), "from 0 to 4"),
        (edits.grow, (1, 1, 5), "from 0 to 4"),
        (edits.remove, ([99],), "no longer"),
        (edits.freeze, (0,), "No weights"),
        (edits.set_weight, (1, 5, 0, 1.0), "no weight"),
        (edits.set_weight, (1, 0, 0, float("nan")), "must be a number"),
        (edits.insert_layer, (2,), "between"),
        (edits.insert_layer, (1, 0), "at least one"),
        (edits.remove_layer, (2,), "no hidden layer 2"),
        (edits.reshape, ((6, 2),), "start with 5"),
        (edits.reshape, ((5, 3),), "end with 2"),
        (edits.add_class, ("1",), "already"),
        (edits.add_class, ("two\nlines",), "one line"),
        (edits.remove_class, ("0",), "at least two"),
    ],
)
def test_refusals_name_their_cause(edit, arguments, cause):
    with pytest.raises(GoodgameError, match=cause):
        edit(Learner.fresh((5, 4, 2), Settings()), *arguments)


def test_each_layer_keeps_its_own_activation_through_resets_and_edits():
    mixed = Learner.fresh((5, 4, 4, 3), Settings(activation=["Tanh", "leaky-relu:0.20"]))
    assert mixed.network.activations == mixed.reset().network.activations == ("tanh", "leaky_relu:0.2")
    assert edits.configure(mixed, activation="tanh").network.activations == ("tanh", "tanh")
    assert edits.set_activation(mixed, 2, "gelu").settings.activation == "tanh,gelu"
    assert edits.insert_layer(mixed, 1).settings.activation == "tanh,tanh,leaky_relu:0.2"
    assert edits.remove_layer(mixed, 1).settings.activation == "leaky_relu:0.2"
    with pytest.raises(GoodgameError, match="2 hidden layers"):
        edits.configure(mixed, activation="tanh,relu,elu")
