import numpy as np
import pytest

import goodgame
from goodgame.engine.settings import PLAIN
from playing import few_digits


@pytest.fixture(scope="module")
def data(mnist):
    return few_digits(mnist, 2000, 500)


def test_a_sweep_is_every_combination_and_each_equals_a_model_trained_alone(data, tmp_path):
    results = goodgame.sweep(["784-10", (784, 8, 10)], data=data, seed=range(2), left_out=[9], out=tmp_path)
    assert [each.name for each in results] == [f"{shape}, seed {n}" for shape in ("784-10", "784-8-10") for n in (0, 1)]
    alone = goodgame.Model("784-8-10", data=data, seed=1, left_out=[9])
    assert alone.train().accuracy == results["784-8-10, seed 1"].accuracy
    saved = goodgame.load(tmp_path / "784-8-10_seed-1.safetensors")
    assert np.array_equal(saved.weights[0], alone.weights[0])
    goodgame.sweep((784, 8, 10), data=data, out=tmp_path)
    goodgame.sweep((784, 8, 10), data=data, out=tmp_path)
    assert len(list(tmp_path.iterdir())) == 6, "no earlier file is overwritten"


def test_each_optimiser_brings_its_own_rate_unless_one_is_given(data):
    def rates(**given):
        results = goodgame.sweep("784-10", data=data, last_sample=64, optimizer=["sgd", "adam"], **given)
        return {each.model.settings.learning_rate for each in results}

    assert len(rates()) == 2 and rates(learning_rate=0.02) == {0.02}


def test_a_run_that_diverges_is_left_out_with_a_note(data):
    wild = {"data": data, "activation": "linear", **PLAIN}
    results = goodgame.sweep(learning_rate=[10, 0.01], **wild)
    assert len(results) == 1 and "learning rate 10 is left out" in results.notes[-1]
    with pytest.raises(goodgame.GoodgameError, match="No network finished"):
        goodgame.sweep(learning_rate=10, **wild)


def test_models_and_files_are_compared_as_they_were(data, tmp_path):
    model, three = goodgame.Model("784-12-10", data=data), goodgame.Model("784-3", data=data)
    model.save(tmp_path / "before.safetensors")
    accuracy = model.train().accuracy
    three.train()
    results = goodgame.compare(model, tmp_path / "before.safetensors", {"three": three}, [model])
    model.reset()
    assert [each.name for each in results] == ["784-12-10", "before.safetensors", "three", "784-12-10 (2)"]
    assert results[0].accuracy == results[0].model.test().accuracy == accuracy
    assert [each.is_best_for_size for each in results] == [True, False, False, True]
    assert results.ranked()[-1].name == "three" and "samples of its classes" in repr(results["three"])
    assert results.pair().p_value < 1e-6 and "3 classes that they share" in repr(results.pair(0, "three"))
    assert results.answers(data.train.inputs[1])["three"].label == "0"


def test_what_cannot_be_compared_is_named(data):
    with pytest.raises(goodgame.GoodgameError, match="2-8-1 does not fit Few digits"):
        goodgame.compare(goodgame.Model(data=data), goodgame.Model(data="xor"))
    with pytest.raises(goodgame.GoodgameError, match="Give the models"):
        goodgame.compare([])
