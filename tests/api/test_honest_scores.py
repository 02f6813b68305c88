"""A score says when it includes training samples, test samples are never taught, and a dead network is named."""

from dataclasses import replace

import numpy as np
import pandas
import pytest

import goodgame
from goodgame import GoodgameError, Model
from goodgame.engine.inputs import TrainingData


def noise(path, rows):
    random = np.random.default_rng(0)
    table = pandas.DataFrame(random.normal(size=(rows, 5)).round(3), columns=list("abcde"))
    table.loc[::7, "b"] = np.nan
    table["label"] = random.choice(["x", "y"], rows)
    table.to_csv(path, index=False)
    return table


@pytest.mark.parametrize("rows", [100, 4000])
@pytest.mark.parametrize("suffix", [".safetensors", ".onnx"])
def test_its_own_table_is_scored_on_the_part_that_was_held_out(tmp_path, rows, suffix):
    table = noise(path := tmp_path / "noise.csv", rows)
    model = Model(data=path)
    held_out = model.train(epochs=2).score
    model.save(file := tmp_path / f"network{suffix}")
    table[::-1][[*"edcba", "label"]].to_csv(copy := tmp_path / "copy.csv", index=False)
    for score in (
        model.test(path),
        model.test(table),
        goodgame.load(file, path).test(),
        goodgame.load(file).test(copy),
        goodgame.compare(file, model, data=path)[0].score,
    ):
        assert (score.samples, score.hits, score.trained_samples) == (held_out.samples, held_out.hits, 0)
        assert score.target == ("label",)
    assert model.test(model.data.train).trained_samples == len(model.data.train)
    mixed = np.vstack([model.data.train.inputs[:3], model.data.test.inputs])
    assert goodgame.load(file).test(mixed, ["x"] * len(mixed)).trained_samples == 3


def test_held_out_rows_that_repeat_a_training_rows_inputs_are_still_a_fair_test():
    table = {"a": [0, 1] * 50, "b": [0, 0, 1, 1] * 25, "y": [0, 1, 1, 0] * 25}
    assert (model := Model(data=table)).train(2).score.trained_samples == model.test(table).trained_samples == 0


def test_some_of_its_rows_are_scored_with_a_warning(tmp_path):
    table = noise(path := tmp_path / "noise.csv", 100)
    (model := Model(data=path)).train(epochs=2)
    first, second = model.test(table[:40]), model.test(table[40:].drop(columns="label"), table["label"][40:])
    assert first.trained_samples + second.trained_samples == len(model.data.train)
    as_data = model.test(goodgame.load_data(table[:40]))  # whose own fills differ from the network's
    assert (as_data.loss, as_data.trained_samples) == (first.loss, first.trained_samples)
    assert f"trained on {first.trained_samples} of these 40" in str(first)
    assert "trained on" in repr(goodgame.compare(model, data=table[:40]))


def test_mnist_is_known_by_name_and_single_steps_are_remembered(mnist):
    (model := Model()).train(epochs=1)
    inputs, labels = mnist.train.inputs[-9:], mnist.train.labels[-9:]
    assert not len(model.learner.trained_on.fingerprints)
    assert (model.test().trained_samples, model.test(inputs / 255, labels).trained_samples) == (0, 9)
    (model := Model()).train_batch(inputs[:4], labels[:4])
    assert model.test(inputs, labels).trained_samples == 4


def test_what_is_made_from_a_test_digit_is_not_taught(trained, mnist):
    model, test_digit, other = Model.of(trained, mnist), mnist.test.inputs[0], mnist.train.inputs[0]
    steps = model.inspect.morph(other, test_digit).inputs
    for sample in (model.inspect.nudge(test_digit, 3), steps[len(steps) // 2], test_digit / 255 * 0.99 + 0.01):
        with pytest.raises(GoodgameError, match="Test samples"):
            model.teach(sample, 3)
    model.teach(steps[0], 5)
    model.teach(model.inspect.nudge(other, 3), 5)


def test_a_dead_network_is_named_with_the_cure():
    model = Model(learning_rate=3)
    training = model.train(epochs=1)
    assert "learning rate" in training.problem
    assert training.problem in repr(training) and training.problem in model.notes
    model.reset()
    assert not model.train(learning_rate=0.005).problem and not model.notes


@pytest.mark.parametrize("change", [{"seed": 5}, {"init": "uniform"}])
def test_a_start_that_is_given_to_train_is_used(change):
    one, other = Model(data="xor"), Model(data="xor", **change)
    one.train(3, **change)
    other.train(3)
    assert np.array_equal(one.weights[0], other.weights[0])


def test_a_network_that_knows_only_its_datas_name_still_warns(tmp_path):
    noise(path := tmp_path / "noise.csv", 100)
    model = Model(data=path)
    old = Model.of(replace(model.learner, trained_on=TrainingData("noise.csv")), model.data)
    assert old.test(path).trained_samples == 80


def test_networks_with_different_held_out_rows_are_not_paired(tmp_path):
    noise(path := tmp_path / "noise.csv", 100)
    models = [Model(data=path), Model(data=path, ignore="a")]
    hits = [model.train(2).score.hits for model in models]
    standings = goodgame.compare(models, data=path)
    assert [(each.score.hits, each.score.trained_samples) for each in standings] == [(each, 0) for each in hits]
    with pytest.raises(GoodgameError, match="same samples"):
        standings.pair()


@pytest.mark.parametrize("data", [None, "own"])
@pytest.mark.parametrize("way", ["teach", "add_class", "mine"])
def test_samples_that_were_taught_count_as_trained_on(tmp_path, data, way):
    train = goodgame.load_mnist().train
    model = Model(data=data and (train.inputs[:200], train.labels[:200]), epochs=1, last_sample=100)
    own = np.roll(train.inputs[:3], 2, axis=1)
    if way == "teach":
        model.teach(own[0], 3, max_steps=1)
        model.teach(own[1], 3, max_steps=1)
    elif way == "add_class":
        model.add_class(3, own[:2])
    else:
        model.collect(own[:2], 3)
        assert model.test(own, [3] * 3).trained_samples == 0
    model.train(mine_share=0.1)
    model.save(file := tmp_path / "network.safetensors")
    assert goodgame.load(file).test(own, [3] * 3).trained_samples == 2
    assert goodgame.load(file).test((own, [3, 4, 5])).trained_samples == 2
    assert model.test().trained_samples == 0
