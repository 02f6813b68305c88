from dataclasses import replace

import numpy as np
import pytest
from formulas import FORMULAS
from hypothesis import given
from hypothesis import strategies as st

from goodgame.engine.analysis import layers
from goodgame.engine.analysis.health import health
from goodgame.engine.analysis.mistakes import confusion, mistakes
from goodgame.engine.analysis.morphing import STEPS, blends, morph, nudge, typical_rows
from goodgame.engine.analysis.neurons import profile, terms
from goodgame.engine.analysis.projection import GOOD_ENOUGH, project
from goodgame.engine.analysis.tracing import evidence, input_weights
from goodgame.engine.edits import add_class, remove_class
from goodgame.engine.errors import GoodgameError
from goodgame.engine.layers.activations import ACTIVATIONS
from goodgame.engine.layout import Layout
from goodgame.engine.learner import Learner
from goodgame.engine.network import Network
from goodgame.engine.passes import forward_pass
from goodgame.engine.samples import NO_CLASS, Samples, as_floats
from goodgame.engine.scoring import predict, score
from goodgame.engine.settings import Settings
from goodgame.engine.training.trainer import Trainer


def all_sums(network, inputs):
    """Each layer's sums in double precision, without the engine's passes."""
    signal, found = inputs.astype(float), []
    if network.scaling is not None:
        signal = (signal - network.scaling[0]) * network.scaling[1]
    for layer, weights in enumerate(network.weights):
        found.append(signal @ weights + (network.biases[layer] if network.biases else 0))
        if layer < len(network.ids):
            heard = [neuron not in network.muted for neuron in network.ids[layer]]
            signal = FORMULAS[network.activations[layer]](found[-1]) * heard
    return found


@st.composite
def cases(draw, activations=tuple(ACTIVATIONS)):
    """A small network of any kind, and samples for it, some without a class."""
    random = np.random.default_rng(draw(st.integers(0, 999)))
    sizes = (*draw(st.lists(st.integers(1, 6), min_size=1, max_size=4)), draw(st.integers(2, 4)))
    layout = Layout.of(sizes, draw(st.booleans()))
    kinds = (draw(st.sampled_from(activations)), draw(st.sampled_from(["softmax", "sigmoid"])))
    network = Network.from_buffer(
        layout.with_activations(*kinds), random.normal(0, 0.7, layout.count).astype(np.float32)
    )
    if draw(st.booleans()):
        network = replace(network, scaling=random.uniform(0.5, 1.5, (2, sizes[0])).astype(np.float32))
    if network.ids and draw(st.booleans()):
        network = replace(network, muted=frozenset({network.ids[-1][0]}))
    labels = np.r_[0, random.integers(NO_CLASS, sizes[-1], 39)]
    return network, Samples(random.normal(size=(40, sizes[0])).astype(np.float32), labels, network.classes)


@given(cases())
def test_a_sum_written_out_is_the_sum_with_its_largest_terms_first(case):
    network, samples = case
    sums, passes = all_sums(network, samples.inputs[:1]), forward_pass(network, samples.inputs[:1])
    for layer in range(1, len(network.sizes)):
        found = terms(passes, layer, 0)
        assert found.total == pytest.approx(sums[layer - 1][0, 0], abs=1e-4)
        assert sum(row[-1] for row in found.table()[1]) == pytest.approx(found.total, abs=1e-4)
        assert (np.diff(np.abs(found.contributions[found.order])) <= 0).all()


@given(cases())
def test_a_profile_agrees_with_muting_the_neuron_whatever_the_chunks(case):
    network, samples = case
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(layers, "CHUNK_VALUES", 150)
        for layer, ids in enumerate(network.ids, start=1):
            found, sums = profile(network, samples, layer, 0), all_sums(network, samples.inputs)[layer - 1][:, 0]
            assert found.firing == (sums > 0).mean()
            assert sums[found.favourites] == pytest.approx(np.sort(sums[sums > 0])[::-1][:10], abs=1e-4)
            assert found.accuracy_with == score(replace(network, muted=network.muted - {ids[0]}), samples).accuracy
            assert found.accuracy_without == score(replace(network, muted=network.muted | {ids[0]}), samples).accuracy


@given(cases(("sigmoid", "tanh", "linear")))
def test_evidence_adds_up_to_the_lead_gained_over_a_blank_input(case):
    network, samples = case
    blank = np.zeros(network.sizes[0]) if network.scaling is None else network.scaling[0]
    sums, at_blank = all_sums(network, np.array([samples.inputs[0], blank]))[-1]
    rivals = np.exp(sums[1:]) / np.exp(sums[1:]).sum()
    gained = (sums - at_blank) @ np.r_[1, -rivals]
    assert evidence(network, samples.inputs[0], 0).sum() == pytest.approx(gained, abs=0.06, rel=0.02)


def test_rubbing_out_the_pixels_that_speak_for_a_digit_changes_the_answer(trained, mnist):
    for pixels, label in zip(mnist.train.inputs[1:9], mnist.train.labels[1:9], strict=True):
        found = evidence(trained.network, pixels, label)
        assert not found[pixels == 0].any()
        whole, without_for = predict(trained.network, np.array([pixels, pixels * (found < 0)]))[:, label]
        assert without_for < 0.2 < whole


@given(cases())
def test_weights_traced_through_one_sample_are_the_slopes_of_the_sums(case):
    network, samples = case
    network, point = replace(network, scaling=None), samples.inputs[:1].astype(float)
    steps = 1e-6 * np.eye(network.sizes[0])
    pairs = zip(all_sums(network, point + steps), all_sums(network, point - steps), strict=True)
    for layer, (above, below) in enumerate(pairs, start=1):
        assert input_weights(network, samples.inputs[:1], layer) == pytest.approx((above - below).T / 2e-6, abs=1e-3)


def test_mistakes_and_the_matrix_leave_out_a_removed_class_and_count_all_the_rest(trained, mnist):
    network, samples = remove_class(trained, "3").network, mnist.test.spread(1500)
    outputs, marked = predict(network, samples.inputs), score(network, samples)
    pairs = [(str(label), network.classes[row.argmax()]) for label, row in zip(samples.labels, outputs, strict=True)]
    wrong = [row for row, (label, answer) in enumerate(pairs) if label not in (answer, "3")]
    assert mistakes(marked).rows.tolist() == sorted(wrong, key=lambda row: -outputs[row].max())
    matrix = confusion(marked)
    expected = [[pairs.count((label, answer)) for answer in network.classes] for label in network.classes]
    assert matrix.counts.tolist() == expected
    assert sorted(matrix.cell(4, "9").rows) == [row for row, pair in enumerate(pairs) if pair == ("4", "9")]
    assert pairs.count(matrix.worst) == max(pairs.count(pairs[row]) for row in wrong)
    with pytest.raises(GoodgameError, match="no class named “3”"):
        matrix.cell(3, 4)
    with pytest.raises(GoodgameError, match="1,000 classes at most"):
        confusion(replace(marked, classes=tuple(map(str, range(100_000)))))


@given(cases(("sigmoid", "tanh")))
def test_a_layers_gradient_is_the_slope_of_the_mean_loss(case):
    network, samples = case
    known = samples.select(np.flatnonzero(samples.labels != NO_CLASS))
    targets = np.eye(network.sizes[-1])[known.labels]

    def loss(change):
        sums = all_sums(replace(network, parameters=network.parameters + change), known.inputs)[-1]
        if network.output == "sigmoid":
            return np.square(FORMULAS["sigmoid"](sums) - targets).sum(axis=1).mean() / 2
        return (np.log(np.exp(sums).sum(axis=1)) - (sums * targets).sum(axis=1)).mean()

    slopes = np.array([(loss(step) - loss(-step)) / 2e-6 for step in 1e-6 * np.eye(network.layout.count)])
    for layer, found in health(network, samples).layers.items():
        assert found.gradient == pytest.approx(np.linalg.norm(slopes[network.layout.spans[layer - 1]]), abs=1e-4)
        assert found.histogram.sum() == network.weights[layer - 1].size
        if layer <= len(network.ids):
            heard = [neuron not in network.muted for neuron in network.ids[layer - 1]]
            firing = (all_sums(network, samples.inputs)[layer - 1] > 0).mean(axis=0) * heard
            assert found.firing == pytest.approx(firing)


def test_a_high_learning_rate_switches_a_layer_off(trained, mnist):
    samples = mnist.train.spread(6000)
    trainer = Trainer(Learner.fresh_for(samples, (784, 16, 16, 10), Settings(learning_rate=5)), samples)
    sum(trainer.run())
    wrecked, sound = (health(each.network, samples.spread(500)).layers for each in (trainer.learner(), trained))
    assert any(layer.is_nearly_off and layer.active < 0.01 and layer.dead.any() for layer in wrecked.values())
    assert not any(layer.is_nearly_off or layer.is_off or layer.dead.any() for layer in sound.values())


@pytest.mark.parametrize("layer", range(4))
def test_a_first_map_is_the_principal_components(trained, mnist, layer):
    rows = np.arange(400)
    inputs = as_floats(mnist.train.inputs[rows])
    values = [inputs, *all_sums(trained.network, inputs)][layer]
    values = np.maximum(values, 0) if layer < 3 else values
    left, lengths, _ = np.linalg.svd(values - values.mean(axis=0), full_matrices=False)
    (found,) = project(trained.network, mnist.train, rows, [layer])
    assert np.abs(found.points) == pytest.approx(np.abs(left[:, :2] * lengths[:2]), abs=0.05)
    assert found.explained == pytest.approx(np.square(lengths[:2]).sum() / np.square(lengths).sum(), abs=1e-3)
    assert found.place(mnist.train.inputs[7]) == pytest.approx(found.points[7], abs=1e-3)


def test_a_map_holds_steady_while_components_swap_ranks_and_still_follows_them():
    cloud = np.random.default_rng(0).normal(size=(500, 3)).astype(np.float32)
    samples, rows = Samples(cloud, np.zeros(500, int), ("0",)), np.arange(500)
    earlier, fresh, moves, fresh_moves = {}, None, [], []
    for third in np.linspace(0.5, 2.5, 200):
        network = Network.from_layers([np.diag([2, 1, third]).astype(np.float32)])
        (steady,), (best,) = project(network, samples, rows, [1], earlier), project(network, samples, rows, [1])
        assert steady.explained >= GOOD_ENOUGH * best.explained - 1e-6
        if earlier:
            moves.append(np.abs(steady.points - earlier[1]).mean())
            fresh_moves.append(np.abs(best.points - fresh).mean())
        earlier, fresh = {1: steady.points}, best.points
    assert max(moves) < max(fresh_moves) / 2
    assert project(network, samples, rows, [1], earlier)[0].points == pytest.approx(earlier[1], abs=1e-3)


@given(cases(), st.sampled_from([1, 2, 40]), st.sampled_from([0, 1, 1e5]))
def test_any_network_maps_to_finite_points_even_dead_or_exploding(case, count, scale):
    network, samples = case
    every, rows = range(len(network.sizes)), np.arange(count)
    earlier = {each.layer: each.points for each in project(network, samples, rows, every)}
    for each in project(
        replace(network, parameters=network.parameters * np.float32(scale)), samples, rows, every, earlier
    ):
        assert each.points.shape == (count, 2)
        assert np.isfinite(each.points).all()
        assert 0 <= each.explained <= 1


def test_a_morph_passes_through_its_stops_and_leaps_where_the_answer_changes(trained, mnist):
    rows = typical_rows(mnist.train, ["8", "6", "no such class", "5"])
    assert mnist.train.labels[rows].tolist() == [8, 6, 5]
    stops = mnist.train.inputs[rows]
    found = morph(trained.network, blends(list(stops)))
    assert np.array_equal(found.inputs[::STEPS], stops)
    assert np.abs(found.inputs[STEPS // 2] - stops[:2].mean(axis=0)).max() <= 0.5
    assert (found.leaps[0].before, found.leaps[-1].after) == ("8", "5")
    for leap in found.leaps:
        around = predict(trained.network, found.inputs[leap.step - 1 : leap.step + 1]).argmax(axis=1)
        assert around.tolist() == [int(leap.before), int(leap.after)]


def test_a_nudge_reaches_every_class_with_far_less_change_than_a_real_sample_of_it(trained, mnist):
    network, train = trained.network, mnist.train
    for pixels in (train.inputs[1], train.inputs[15], np.zeros(784, np.uint8)):
        for target, name in enumerate(network.classes):
            changed = nudge(network, pixels, name)
            assert predict(network, changed[None])[0, target] > 0.5
            real = train.inputs[typical_rows(train, [name])[0]]
            assert np.linalg.norm(changed - pixels.astype(float)) <= 0.7 * np.linalg.norm(real - pixels.astype(float))
    assert np.array_equal(nudge(network, train.inputs[1], "0"), train.inputs[1])
    with pytest.raises(GoodgameError, match="No change was found"):
        nudge(add_class(trained, "untaught").network, train.inputs[0], "untaught")
