"""Other programs' networks for tables: the order of their classes, their scaling, and regression."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

import goodgame
from goodgame.data.classes import class_order
from goodgame.engine.inputs import Column, TableInputs
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import predict, score
from goodgame.engine.tasks import NUMBERS, SWITCHES
from goodgame.formats import read_network

STANDARD = np.random.default_rng(0).normal(size=(600, 3)).astype(np.float32)
RAW = STANDARD * np.float32([1, 30, 0.1]) + np.float32([5, 900, -2])
TABLE = TableInputs(tuple(map(Column, "abc")))


@pytest.fixture
def load(tmp_path):
    def load(weights, samples, **more):
        np.savez(path := tmp_path / "net.npz", W=np.array(weights, float), b=np.zeros(len(weights[0])), **more)
        return read_network(path, samples).learner.network

    return load


def labelled(inputs, names):
    classes = class_order(names)
    return Samples(inputs, np.array([classes.index(name) for name in names]), classes, description=TABLE)


def valued(inputs, values, task=NUMBERS):
    return Samples(inputs, np.zeros(len(inputs), int), ("y",), targets=values.astype(np.float32), task=task)


@pytest.mark.parametrize("order", [*permutations(["DDoS", "benign", "scan"]), ("10", "2", "3")])
def test_classes_in_any_order(load, order):
    network = load(4 * np.eye(3), labelled(STANDARD, [order[each] for each in STANDARD.argmax(axis=1)]))
    assert (network.classes, network.inputs) == (order, TABLE)


def test_without_training_samples_classes_are_in_the_order_of_sorted(load):
    samples = replace(labelled(STANDARD, ["DDoS", "benign", "scan"] * 200), held_out=True)
    assert load(np.eye(3), samples).classes == ("DDoS", "benign", "scan") != samples.classes


def test_stated_classes_and_labels_that_number_the_outputs_are_never_reordered(load):
    winners = STANDARD.argmax(axis=1)
    assert load(4 * np.eye(3), labelled(STANDARD, ["120"[each] for each in winners])).classes == tuple("012")
    samples = labelled(STANDARD, ["bca"[each] for each in winners])
    assert load(4 * np.eye(3), samples, classes=np.array(list("abc"))).classes == tuple("abc")


def test_standardised_inputs_become_a_step_of_the_network(load):
    samples = labelled(RAW, ["abc"[each] for each in STANDARD.argmax(axis=1)])
    network = load(4 * np.eye(3), samples)
    assert score(network, samples).accuracy > 0.95
    assert np.array_equal(network.weights[0], 4 * np.eye(3))


def test_unrelated_data_changes_nothing(load):
    network = load(4 * np.eye(3), labelled(RAW, list("abc") * 200))
    assert (network.scaling, network.inputs, network.classes) == (None, None, tuple("abc"))


@pytest.mark.parametrize("names", [("no", "yes"), ("well", "ill")])
def test_one_output_for_two_named_classes(load, names):
    samples = labelled(STANDARD, [names[int(each > 0)] for each in STANDARD[:, 0]])
    assert score(load([[4], [0], [0]], samples), samples).accuracy == 1


def test_one_output_for_zeros_and_ones_is_a_sigmoid(load):
    network = load([[4], [0], [0]], samples := valued(STANDARD, STANDARD[:, :1] > 0, SWITCHES))
    assert (network.output, score(network, samples).accuracy) == ("sigmoid", 1)


def test_a_regressor_that_learnt_standardised_answers_gives_them_in_their_own_units(load):
    samples = valued(RAW, 2e5 + 5e4 * STANDARD @ [[0.6], [0.8], [0]])
    assert score(load([[0.6], [0.8], [0]], samples), samples).r2 > 0.99


@pytest.mark.parametrize(
    ("answer", "figure"),
    [(lambda x: int(x > 0), "accuracy"), (lambda x: "yes" if x > 0 else "no", "accuracy"), (round, "r2")],
)
def test_the_table_tells_whether_a_lone_output_is_a_decision_or_a_number(tmp_path, answer, figure):
    np.savez(path := tmp_path / "net.npz", W=np.array([[1.0], [0], [0]]), b=np.zeros(1))
    rows = [f"{a},{b},{c},{answer(a)}" for a, b, c in STANDARD.tolist()]
    (table := tmp_path / "table.csv").write_text("\n".join(["a,b,c,target", *rows]))
    assert getattr(goodgame.load(path, data=table).test(), figure) > 0.9


def test_without_data_a_lone_output_is_left_as_its_number(load):
    network = load([[1], [2], [3]], None)
    assert (network.task, predict(network, np.float32([[100, 10, 1]])).item()) == (NUMBERS, 123)
