import io
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import goodgame
from goodgame import GoodgameError, Model


@pytest.fixture
def model(trained, mnist):
    return Model.of(trained, mnist)


def test_the_api_loads_no_qt():
    program = "import goodgame, sys; goodgame.Model().test(); assert not {'PySide6', 'pyqtgraph'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_model_trains_to_the_same_weights_as_the_engine(trained):
    model = Model()
    training = model.train()
    assert np.array_equal(model.learner.network.parameters, trained.network.parameters)
    assert (training.samples, training.epochs, training.accuracy) == (60_000, 1, model.test().accuracy)
    assert model.learner.curves.test[-1, 2] == training.accuracy


@pytest.mark.parametrize(("layers", "scores"), [("784-16-10", 4), ("784-300-10", 1)])
def test_a_short_run_has_a_curve_but_spends_little_on_scoring(layers, scores):
    model = Model(layers)
    model.train(last_sample=1600)
    assert (len(model.learner.curves.train), len(model.learner.curves.test)) == (25, scores)
    assert model.learner.curves.test[-1, 0] == 1600


def test_every_way_of_giving_pixels_gives_the_same_answer(model, mnist):
    row = mnist.train.inputs[1]
    wanted = model.predict(row).probabilities
    for given in (row.reshape(28, 28), row / 255, row.astype(float), row.tolist(), row.reshape(1, 28, 28)):
        assert np.allclose(model.predict(given).probabilities, wanted, atol=1e-6)
    assert model.predict(np.kron(row.reshape(28, 28), np.ones((5, 5)))).label == "0"


@pytest.mark.parametrize("given", [np.zeros(5), np.full(784, np.nan), np.full(784, -1.0), np.zeros((2, 785)), [["a"]]])
def test_input_that_does_not_fit_is_refused(model, given):
    with pytest.raises(GoodgameError):
        model.predict(given)


def test_batches_lower_the_loss_and_leave_the_settings(mnist):
    model = Model([784, 10])
    settings, (inputs, labels) = model.settings, (mnist.train.inputs[:32], mnist.train.labels[:32])
    before = model.test(inputs, labels).loss
    losses = [model.train_batch(inputs, labels) for _ in range(10)]
    assert losses[0] == pytest.approx(before, rel=1e-5)
    assert losses[-1] < losses[0] / 2
    assert (model.settings, model.learner.progress.samples_seen) == (settings, 320)


def test_test_samples_are_refused_as_plain_arrays_too(model, mnist):
    with pytest.raises(GoodgameError, match="exam"):
        model.train_batch(mnist.test.inputs[:8] / 255, mnist.test.labels[:8])
    with pytest.raises(GoodgameError, match="exam"):
        model.teach(mnist.test.inputs[0], 7)


def test_each_edit_reports_its_effect_and_is_undone(model, trained):
    grown = model.grow(1, 4)
    assert grown.before == grown.after == model.test().accuracy
    assert model.mute(1, 0).after < grown.after
    model.mute(1, 0, muted=False)
    model.insert_layer(after=2)
    model.freeze(3)
    model.set_weight(1, 400, 2, 0.5)
    model.remove(2, 0, 1)
    model.prune(2, layer=1)
    model.reinitialise(1, 3)
    assert (model.layers, model.weights[0][400, 2]) == ((784, 18, 14, 16, 10), 0.5)
    model.remove_layer(3)
    model.reshape("784-20-10")
    assert repr(model.remove_class(9)).startswith("Removed class 9: ")
    while model.history:
        model.undo()
    assert model.learner is trained


def test_a_new_class_survives_further_training(model):
    cross = np.zeros((90, 90), np.uint8)
    cross[40:50, 10:80] = cross[10:80, 40:50] = 255
    model.add_class("+", [cross])
    model.train(last_sample=4000)
    assert (model.predict(cross).label, len(model.mine)) == ("+", 1)


def test_a_loaded_model_holds_out_a_test_part_before_it_trains(model, mnist, tmp_path):
    np.savez(
        tmp_path / "few.npz", x_train=mnist.train.inputs[:100].reshape(-1, 28, 28), y_train=mnist.train.labels[:100]
    )
    model.save(tmp_path / "a.safetensors")
    loaded = goodgame.load(tmp_path / "a.safetensors", data=tmp_path / "few.npz")
    assert loaded.test().samples == 100
    training = loaded.train()
    assert training.samples + training.score.samples == 100


def test_pictures_display_in_a_notebook(model, mnist):
    digit = Image.open(io.BytesIO(goodgame.picture(mnist.train.inputs[0])._repr_png_()))
    assert np.array_equal(np.asarray(digit)[::10, ::10].ravel(), mnist.train.inputs[0])
    tile = model.weights_picture(1).pixels[:28, 29:57].reshape(784, 3).astype(int)
    weights = model.weights[0][:, 1]
    assert tile[weights.argmax(), 1] > tile[weights.argmax(), 0]
    assert tile[weights.argmin(), 1] < tile[weights.argmin(), 0]


def test_each_hidden_layer_has_an_activation_of_its_own():
    model = Model(activation=["tanh", "relu"])
    model.set_activation(2, "elu")
    assert model.settings.activation == "tanh,elu"
    model.undo()
    assert model.learner.network.activations == ("tanh", "relu")


def test_samples_that_are_collected_one_by_one_keep_their_order_and_labels(model, mnist):
    inputs, labels = mnist.train.inputs[:12], mnist.train.labels[:12]
    for pixels, label in zip(inputs, labels, strict=True):
        model.collect([pixels], label)
    model.undo()
    model.redo()
    assert np.array_equal(model.mine.inputs, inputs)
    assert [model.mine.classes[index] for index in model.mine.labels] == list(map(str, labels))


def test_each_sample_of_overlapping_batches_is_recorded_once(mnist):
    model, inputs, labels = Model("784-10"), mnist.train.inputs[:100], mnist.train.labels[:100]
    for start in (40, 0, 20, 0):
        model.train_batch(inputs[start : start + 30], labels[start : start + 30])
    assert model.test(inputs, labels).trained_samples == len(model.learner.trained_on.fingerprints) == 70
