"""Noticing pictures that are unlike what a network has learnt from."""

import json

import numpy as np
import pytest
from PIL import Image

import goodgame
from benchmarks.non_digits import LETTERS, non_digits
from goodgame.cli import main
from goodgame.data.mnist import load_mnist
from goodgame.session.sample import samples_of
from scripts.generate_digits import scanned, written

BRIEFLY = {"epochs": 1, "last_sample": 20_000}


@pytest.fixture(scope="module")
def reader():
    (model := goodgame.Model(preset="reader", **BRIEFLY)).train()
    return model


@pytest.fixture
def letter(tmp_path):
    written(LETTERS["W"], np.random.default_rng(0)).save(path := tmp_path / "w.png")
    return path


def flagged(model, inputs):
    return np.mean([each.unfamiliar for each in model.predict(inputs)])


def test_even_a_brief_run_flags_many_letters_and_scribbles_and_few_unseen_digits(reader):
    assert 0.01 < flagged(reader, load_mnist().train.inputs[-1000:]) < 0.05
    assert flagged(reader, np.concatenate([*non_digits(each=2).values()])) > 0.3


def test_the_nearest_are_real_training_samples_and_mostly_of_the_right_class(reader):
    unseen = load_mnist().train.select(slice(-100, None))
    answers = reader.predict(unseen.inputs)
    assert np.mean([int(each.nearest[0].label) for each in answers] == unseen.labels) > 0.9
    nearest = [sample for each in answers for sample in each.nearest]
    assert {sample.part for sample in nearest} == {"train", "generated"}
    for sample in nearest:
        assert sample.row < BRIEFLY["last_sample"]
        assert np.array_equal(sample.inputs, samples_of(sample.part, reader.data, reader.mine).inputs[sample.row])


def test_a_class_that_was_left_out_is_not_among_the_evidence():
    (model := goodgame.Model(left_out=[7], **BRIEFLY)).train()
    train = load_mnist().train
    answers = model.predict(train.inputs[train.labels == 7][:50])
    assert len(labels := {sample.label for each in answers for sample in each.nearest}) and "7" not in labels


def test_an_answer_is_judged_by_the_weights_and_pixels_that_gave_it():
    (model := goodgame.Model(last_sample=2000)).train()
    rows = load_mnist().train.inputs[-3:].copy()
    wanted, answers = [each.novelty for each in model.predict(rows)], model.predict(rows)
    model.train()
    rows[:] = 0
    assert [each.novelty for each in answers] == wanted


def test_there_is_no_verdict_without_the_pictures_that_it_has_learnt_from(tmp_path):
    train, digit = load_mnist().train, load_mnist().train.inputs[-1]
    assert goodgame.Model().predict(digit).unfamiliar is None
    np.savez(data := tmp_path / "flipped.npz", x=train.inputs[:400].reshape(-1, 28, 28)[:, ::-1], y=train.labels[:400])
    (model := goodgame.Model(data=data, epochs=2)).train()
    model.save(file := tmp_path / "flipped.safetensors")
    assert goodgame.load(file).predict(digit).nearest == ()
    assert len(goodgame.load(file, data).predict(digit).nearest) == 3


def test_predict_says_so_beside_the_unchanged_answer(reader, letter, tmp_path, capsys):
    reader.save(file := tmp_path / "reader.safetensors")
    Image.fromarray(load_mnist().train.inputs[-1].reshape(28, 28)).save(digit := tmp_path / "8.png")
    main(["predict", str(file), str(letter), str(digit), "--json"])
    strange, usual = json.loads(capsys.readouterr().out)["predictions"]
    answer = reader.predict(letter)
    assert (strange["unfamiliar"], usual["unfamiliar"]) == (True, False)
    assert strange["probabilities"] == pytest.approx(reader.probabilities([letter])[0], abs=1e-5)
    assert strange["novelty"] == pytest.approx(answer.novelty, rel=1e-3)
    assert strange["nearest"] == [
        {"set": each.part, "sample": each.row + 1, "label": each.label} for each in answer.nearest
    ]
    main(["predict", str(file), str(letter), str(digit)])
    assert ["unlike what it has learnt" in line for line in capsys.readouterr().out.splitlines()] == [True, False]


def test_a_class_that_the_user_adds_becomes_familiar(reader, tmp_path):
    reader.save(file := tmp_path / "reader.safetensors")
    model, random = goodgame.load(file), np.random.default_rng(1)
    examples, others = np.array([scanned(written(LETTERS["W"], random), random) for _ in range(40)]).reshape(2, 20, -1)
    before = flagged(model, others)
    model.add_class("W", examples)
    assert flagged(model, others) < 0.3 < before
    assert model.predict(others[0]).nearest[0].part == "mine"
