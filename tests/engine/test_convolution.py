"""Convolution, pooling and rescaling: against plain loops, against finite differences, and under surgery."""

from dataclasses import replace

import numpy as np
import pytest
from formulas import FORMULAS
from hypothesis import assume, given
from hypothesis import strategies as st

from goodgame.engine import edits
from goodgame.engine.errors import GoodgameError
from goodgame.engine.layers.convolution import Convolution
from goodgame.engine.layers.dense import Dense
from goodgame.engine.layers.pooling import AveragePooling, MaxPooling
from goodgame.engine.layers.rescaling import Rescaling
from goodgame.engine.layout import Layout
from goodgame.engine.learner import Learner, no_moments
from goodgame.engine.network import Network
from goodgame.engine.passes import Passes
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import predict, score
from goodgame.engine.settings import Settings
from goodgame.engine.shapes import parse_shape
from goodgame.engine.speed.steps import fastest_step
from goodgame.engine.speed.threads import helpers
from goodgame.engine.tasks import one_hot
from goodgame.engine.training.step import TrainingStep
from goodgame.engine.training.teaching import teach
from goodgame.engine.training.trainer import Trainer
from goodgame.formats import read_network, write_network

PICTURE = (7, 6)
INPUTS = np.random.default_rng(0).random((5, 42), np.float32)
TARGETS = one_hot(np.arange(5) % 3, 3)
SLIDES = {
    "window": st.tuples(st.integers(1, 3), st.integers(1, 3)),
    "stride": st.integers(1, 3),
    "padding": st.sampled_from([0, 1, "same"]),
}
FRONTS = st.lists(
    st.builds(Convolution, st.integers(1, 3), **SLIDES)
    | st.builds(MaxPooling, **SLIDES)
    | st.builds(AveragePooling, **SLIDES),
    min_size=1,
    max_size=3,
)


def fitting(front, *dense, biases=True):
    try:
        return Layout.of((42, *front, *dense, 3), biases, "tanh", picture=PICTURE)
    except GoodgameError:
        assume(False)


@st.composite
def networks(draw):
    layout = fitting(draw(FRONTS), *draw(st.sampled_from([(), (4,)])), biases=draw(st.booleans()))
    random = np.random.default_rng(draw(st.integers(0, 100)))
    if len(layout.sizes) > 2 and draw(st.booleans()):
        scale, shift = random.uniform(-1, 1, (2, layout.sizes[1])).tolist()
        layout = layout.spliced(layout.places[1], layout.places[1], Rescaling(tuple(scale), tuple(shift)))
    return Network.from_buffer(layout, random.uniform(-0.6, 0.6, layout.count).astype(np.float32))


def as_learner(network):
    return Learner(network, Settings(), no_moments(network, Settings()))


def slid(layer, maps, of_window):
    """Each window by itself, with NaN for padding."""
    spots, margins = [], []
    for size, side in zip(maps.shape[2:], layer.window, strict=True):
        is_same = layer.padding == "same"
        total = max(0, (-(-size // layer.stride) - 1) * layer.stride + side - size) if is_same else 2 * layer.padding
        margins.append((total // 2, total - total // 2))
        spots.append(range(0, size + total - side + 1, layer.stride))
    padded, (height, width) = np.pad(maps, [(0, 0), (0, 0), *margins], constant_values=np.nan), layer.window
    found = [[of_window(padded[:, :, y : y + height, x : x + width]) for x in spots[1]] for y in spots[0]]
    return np.transpose(found, (2, 3, 0, 1))


def reference_outputs(network, parameters, inputs):
    signal, blocks = inputs.astype(float).reshape(-1, 1, *PICTURE), network.layout.blocks(parameters)
    for layer in network.layout.layers:
        if isinstance(layer, MaxPooling | AveragePooling):
            pool = np.nanmax if isinstance(layer, MaxPooling) else np.nanmean
            signal = slid(layer, signal, lambda window, pool=pool: pool(window, axis=(2, 3)))
        elif isinstance(layer, Rescaling):
            scale, shift = np.reshape([layer.scale, layer.shift], (2, -1, *[1] * (signal.ndim - 2)))
            signal = signal * scale + shift
        else:

            def sums(values, block=blocks.pop(0)):  # noqa: B008
                rows = np.nan_to_num(values).reshape(len(values), -1)
                return rows @ block[: rows.shape[1]] + block[rows.shape[1] :].sum(axis=0)

            signal = FORMULAS[layer.activation](sums(signal) if isinstance(layer, Dense) else slid(layer, signal, sums))
    return signal


@pytest.mark.parametrize("rows", [1, 64], ids=["in patches", "in strips"])
@given(networks())
def test_any_network_computes_its_formula_and_its_slopes(rows, network):
    passes, random = Passes(network, rows), np.random.default_rng(1)
    outputs = passes.forward(INPUTS)
    assert outputs == pytest.approx(reference_outputs(network, network.parameters, INPUTS), abs=1e-5)
    assert predict(network, np.tile(INPUTS, (4, 1)))[-5:] == pytest.approx(outputs, abs=1e-5)
    errors = passes.backward(outputs - TARGETS)
    gradient, at_inputs = passes.gradient(errors), passes.input_errors(errors)

    def slope(of_parameters, of_inputs):
        up, down = (
            reference_outputs(network, network.parameters + step * of_parameters, INPUTS + step * of_inputs)
            for step in (1e-6, -1e-6)
        )
        return np.log(down / up)[TARGETS == 1].sum() / 2e-6

    for span in network.layout.spans:
        way = np.zeros(len(gradient))
        way[span] = random.normal(size=len(way[span]))
        assert gradient @ way == pytest.approx(slope(way, np.zeros(1)), abs=1e-3)
    way = random.normal(size=INPUTS.shape)
    assert (at_inputs * way).sum() == pytest.approx(slope(np.zeros(1), way), abs=1e-3)


@given(networks(), st.sampled_from([[3, 1], []]))
def test_skipped_samples_add_nothing_to_the_gradient(network, kept):
    passes, kept = Passes(network, 64), np.array(kept, np.intp)
    expected = passes.gradient(passes.backward((passes.forward(INPUTS) - TARGETS) * np.isin(range(5), kept)[:, None]))
    expected, errors = expected.copy(), (passes.forward(INPUTS) - TARGETS)[kept]
    passes.narrow(kept)
    assert passes.gradient(passes.backward(errors)) == pytest.approx(expected, abs=1e-5)


def test_a_tie_in_max_pooling_shares_out_no_more_than_the_error():
    pooling, flat = MaxPooling(window=(2, 2), stride=2, incoming=(1, 2, 2)), np.ones((1, 4), np.float32)
    assert pooling.backward(np.full((1, 1), 3, np.float32), flat, pooling.forward(flat)).tolist() == [[3, 0, 0, 0]]


@pytest.mark.parametrize("count", [70, 20])
def test_a_batch_in_parts_makes_the_same_step(count):
    network = Learner.fresh(parse_shape("36-3c3-p2-5-3"), settings := Settings(biases=True, centring=0)).network
    inputs, targets = np.random.default_rng(0).random((count, 36), np.float32), one_hot(np.arange(count) % 3, 3)
    whole, in_parts = network.writable(), network.writable()
    TrainingStep(whole, no_moments(network, settings).copy(), settings, 70).make(inputs, targets, 0.1, 1)
    with helpers():
        fastest_step(in_parts, no_moments(network, settings).copy(), settings, 70).make(inputs, targets, 0.1, 1)
    assert in_parts.parameters == pytest.approx(whole.parameters, abs=1e-6)
    assert not np.allclose(whole.parameters, network.parameters)


@given(networks(), st.data())
def test_a_grown_filter_changes_nothing_and_removing_one_is_like_muting_it(network, data):
    assume(network.ids)
    layer = data.draw(st.integers(1, len(network.ids)))
    grown = edits.grow(as_learner(network), layer, 2, at=0, probe=INPUTS)
    assert predict(grown.network, INPUTS) == pytest.approx(predict(network, INPUTS), abs=1e-6)
    unit = network.ids[layer - 1][0]
    muted, removed = edits.mute(grown, unit).network, edits.remove(grown, [unit]).network
    assert predict(removed, INPUTS) == pytest.approx(predict(muted, INPUTS), abs=1e-6)
    assert predict(muted.plain(), INPUTS) == pytest.approx(predict(muted, INPUTS), abs=1e-6)


@given(networks(), st.just([]) | FRONTS, st.sampled_from([(), (2,), (4, 3)]))
def test_any_network_takes_any_shape(network, front, dense):
    wanted = fitting(front, *dense).shape
    reshaped = edits.reshape(as_learner(network), wanted, INPUTS).network
    assert reshaped.layout.shape == parse_shape(str(reshaped.layout)) == wanted
    assert np.isfinite(predict(reshaped, INPUTS)).all()
    assert len({unit for ids in reshaped.ids for unit in ids}) == sum(reshaped.sizes[1:-1])


def test_filters_and_pooling_can_be_put_into_a_trained_network_and_taken_out(trained, mnist):
    some = mnist.train.spread(1000)
    same = edits.insert_convolution(trained, 0, Convolution(4, window=(3, 3), padding="same"))
    assert predict(same.network, some.inputs) == pytest.approx(predict(trained.network, some.inputs), abs=1e-5)
    back = edits.remove_layer(same, 1).network
    assert (back.layout, back.ids) == (trained.network.layout, trained.network.ids)
    assert back.parameters == pytest.approx(trained.network.parameters, abs=1e-9)
    pooled = edits.set_pooling(same, 1, AveragePooling(window=(2, 2), stride=2))
    assert str(pooled.network.layout) == "784-4c3same-a2-16-16-10"
    assert score(pooled.network, some).accuracy > score(trained.network, some).accuracy - 0.02


def test_filters_learn_digits_and_lessons(mnist):
    learner = Learner.fresh_for(mnist.train, parse_shape("784-8c5s2-p2-10"), Settings(last_sample=6000))
    sum((trainer := Trainer(learner, mnist.train)).run())
    unseen = mnist.train.select(slice(50_000, 51_000))
    assert (before := score(trainer.network, unseen).accuracy) > 0.88
    lesson = teach(trainer.learner(), replace(unseen.select(slice(1)), labels=np.array([7])), mnist.train, max_steps=50)
    assert lesson.learnt
    assert score(lesson.learner.network, unseen).accuracy > before - 0.03


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("784-8c5-p2-8c5-p2-8c5-10", "Layer 5 .*“8c5”.* 5×5, but only 4×4"),
        ("784-16-8c5-10", "before every dense layer"),
        ("784-8c5", "ends with the number of outputs"),
        ("784-8c5x5-10", "as c5"),
        ("784-8c0-10", "at least 1"),
        ("784-0c3-10", "at least one"),
        ("780-8c3-10", "need a picture"),
        ("784-900c3-900c3-a24-10", "multiplications for each sample"),
        ("784-40000c1-a28-10", "in memory for each sample"),
    ],
)
def test_a_shape_that_does_not_fit_says_why(text, message):
    with pytest.raises(GoodgameError, match=message):
        Layout.of(parse_shape(text))


def test_a_table_has_no_filters():
    table = Samples(np.zeros((3, 9), np.float32), np.arange(3), ("a", "b", "c"))
    with pytest.raises(GoodgameError, match="a table"):
        Learner.fresh_for(table, parse_shape("9-2c2-3"), Settings())


@given(networks())
def test_any_network_is_saved_and_opened_again(tmp_path_factory, network):
    write_network(as_learner(network), path := tmp_path_factory.mktemp("saved") / "network.safetensors")
    again = read_network(path).learner.network
    assert again.layout == network.layout
    assert np.array_equal(again.parameters, network.parameters)
