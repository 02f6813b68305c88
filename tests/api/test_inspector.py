import csv
from dataclasses import replace

import numpy as np
import pytest

import goodgame
from goodgame import GoodgameError, Model


@pytest.fixture
def model(trained, mnist):
    return Model.of(trained, mnist)


def test_the_numbers_agree_with_the_rest_of_the_api(model):
    inspect, result, seven = model.inspect, model.test(), model.data.test.inputs[0]
    assert len(inspect.mistakes()) == result.samples - result.hits
    assert np.trace(inspect.confusion().counts) == result.hits
    assert inspect.confusion("train").counts.sum() == 60_000
    sums = np.array([inspect.terms(seven, 3, index).total for index in range(10)])
    assert np.exp(sums) / np.exp(sums).sum() == pytest.approx(model.predict(seven).probabilities, abs=1e-5)
    assert np.array_equal(inspect.input_weights(1).reshape(16, 784), model.weights[0].T)
    assert inspect.evidence(seven / 255, 7) == pytest.approx(inspect.evidence(seven.reshape(28, 28), "7"), abs=1e-5)
    assert inspect.evidence(seven, 7).sum() > 0 > inspect.evidence(seven, 4).sum()
    assert inspect.picture(inspect.evidence(seven, 7)).pixels.shape == (28, 28, 3)
    assert inspect.map(2, count=50).points.shape == (50, 2)
    three = inspect.nudge(seven, 3)
    assert model.predict(three).label == inspect.morph(seven, three).leaps[-1].after == "3"
    assert inspect.neuron(1, 4).accuracy_without == model.remove(1, 4).after
    assert inspect.neuron(1, 4).accuracy_with == result.accuracy, "an inspector keeps the weights that it was made for"


def test_results_print_as_short_tables_and_save_whole(model, tmp_path):
    inspect = model.inspect
    wrong = inspect.mistakes()
    lines = repr(wrong).splitlines()
    assert (lines[0].split(), len(lines), lines[-1]) == (["sample", "label", "answer", "confidence"], 14, "…")
    inspect.save(wrong, tmp_path / "wrong.csv")
    rows = list(csv.DictReader((tmp_path / "wrong.csv").read_text().splitlines()))
    assert [int(row["sample"]) for row in rows] == (wrong.rows + 1).tolist()
    assert [row["label"] for row in rows] == [str(label) for label in model.data.test.labels[wrong.rows]]
    inspect.save(inspect.health().histograms(), tmp_path / "bins.csv")
    bins = csv.DictReader((tmp_path / "bins.csv").read_text().splitlines())
    assert sum(int(row["weights"]) for row in bins) == model.parameters


def test_a_table_of_numbers_can_be_inspected_too():
    model = Model(data="xor")
    inspect, rows = model.inspect, model.data.train.inputs
    assert inspect.evidence(rows[1], model.classes[0]).shape == (2,)
    assert inspect.morph(rows[0], rows[3]).outputs[-1] == pytest.approx(model.probabilities(rows[3])[0], abs=1e-6)
    assert inspect.neuron(1, 0).accuracy_with == model.test().accuracy
    assert inspect.health().layers[1].gradient > 0
    with pytest.raises(GoodgameError, match="no classes to mix up"):
        inspect.confusion()
    with pytest.raises(GoodgameError, match="Only pictures"):
        inspect.nudge(rows[0], model.classes[0])


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda inspect, sample: inspect.neuron(0, 0), "layer from 1 to 3"),
        (lambda inspect, sample: inspect.terms(sample, 1, -1), "neurons 0 to 15"),
        (lambda inspect, sample: inspect.map(4), "layer from 0 to 3"),
        (lambda inspect, sample: inspect.map(1, count=0), "no samples"),
        (lambda inspect, sample: inspect.mistakes("validation"), "“train”, “test”"),
        (lambda inspect, sample: inspect.evidence(sample, "cat"), "no class named"),
        (lambda inspect, sample: inspect.evidence([1, 2], 3), "784 inputs"),
        (lambda inspect, sample: inspect.morph(sample), "at least two"),
    ],
)
def test_a_wrong_question_gets_a_plain_answer(model, ask, message):
    with pytest.raises(GoodgameError, match=message):
        ask(model.inspect, model.data.train.inputs[0])


def test_without_labels_there_are_no_mistakes_but_the_layers_can_be_seen(trained, mnist):
    unlabelled = replace(mnist.train.select(slice(200)), labels=np.full(200, -1), classes=())
    inspect = Model.of(trained, replace(goodgame.load_mnist(), train=unlabelled, test=None)).inspect
    assert np.isnan(inspect.health().layers[1].gradient)
    assert 0 < inspect.neuron(1, 0).firing < 1
    with pytest.raises(GoodgameError, match="no labels"):
        inspect.mistakes()


def test_a_filter_can_be_looked_into(mnist):
    inspect, digit = goodgame.Model("784-4c5-p2-6c3-10").inspect, mnist.train.inputs[0]
    maps, weights = inspect.maps(digit, 1), inspect.input_weights(1)
    assert inspect.maps(digit, 1, pooled=True) == pytest.approx(maps.reshape(4, 12, 2, 12, 2).max(axis=(2, 4)))
    top, left, bottom, right = inspect.receptive_field(1, 7, 9)
    found = inspect.terms(digit, 1, 2, spot=(7, 9))
    assert found.inputs == pytest.approx(digit.reshape(28, 28)[top:bottom, left:right].ravel() / 255)
    assert max(0, found.total) == pytest.approx(maps[2, 7, 9], abs=1e-5)
    assert weights.shape == (4, 28, 28)
    assert inspect.neuron(2, 0).patches.shape[1:] == (10, 10)
    with pytest.raises(goodgame.GoodgameError, match="no filters"):
        inspect.maps(digit, 3)
