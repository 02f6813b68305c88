"""The same samples give the same outputs, by whichever route they reach a network."""

import io
import json
from contextlib import redirect_stdout

import numpy as np
import pandas
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from PIL import Image

import goodgame
from goodgame import GoodgameError, Model
from goodgame.cli import main
from goodgame.engine.learner import Learner
from goodgame.engine.scoring import predict, score
from goodgame.session.commands import files, stage
from goodgame.session.session import Session
from goodgame.session.state import State


def printed(*words):
    with redirect_stdout(out := io.StringIO()):
        assert main([*map(str, words), "--json"]) == 0
    return json.loads(out.getvalue())


def outputs_of(*words):
    return [each["probabilities"] for each in printed("predict", *words)["predictions"]]


def saved(model, folder):
    model.train(epochs=2)
    model.save(path := folder / "network.safetensors")
    return goodgame.load(path), path


@pytest.fixture(scope="module")
def table_network(tmp_path_factory):
    random = np.random.default_rng(0)
    table = pandas.DataFrame({"Age": random.uniform(1, 80, 90), "Port": random.choice(["C", "Q", "S"], 90)})
    table["Fare"], table["Kind"] = random.uniform(5, 99, 90), random.choice(["yes", "no"], 90)
    return saved(Model(data=table, target="kind"), tmp_path_factory.mktemp("table"))


@settings(max_examples=15)
@given(
    rows=st.lists(
        st.tuples(st.none() | st.integers(0, 99), st.sampled_from("CQS"), st.integers(0, 999).map(lambda n: n / 4)),
        min_size=1,
        max_size=5,
    ),
    order=st.permutations(["Age", "Port", "Fare"]),
)
def test_rows_of_a_table(table_network, tmp_path_factory, rows, order):
    model, file = table_network
    frame = pandas.DataFrame(rows, columns=["Age", "Port", "Fare"])
    shuffled = frame[order].rename(columns=str.upper)
    shuffled.to_csv(table := tmp_path_factory.mktemp("rows") / "new.csv", index=False)
    typed = [f"--values={'' if age is None else age},{port},{fare}" for age, port, fare in rows]
    expected = model.probabilities(frame)
    for outputs in (
        model.predict(shuffled).probabilities,
        model.predict(rows).probabilities,
        model.predict(table).probabilities,
        model.predict(shuffled.to_dict("records")).probabilities,
        [model.predict(row).probabilities for row in rows],
        [model.predict(row).probabilities for _, row in shuffled.iterrows()],
        outputs_of(file, "--data", table),
        outputs_of(file, *typed),
    ):
        np.testing.assert_allclose(outputs, expected, atol=1e-6)


@pytest.fixture(scope="module", params=["digits", "photos"])
def picture_network(request, mnist, tmp_path_factory):
    pixels = mnist.train.inputs[:300]
    if request.param == "photos":
        pixels = np.maximum(pixels, np.random.default_rng(0).integers(40, 120, pixels.shape, np.uint8))
    model = Model(data=(pixels, mnist.train.labels[:300]))
    return *saved(model, tmp_path_factory.mktemp("pictures")), pixels


@settings(max_examples=6, phases=[Phase.generate])
@given(rows=st.lists(st.integers(0, 299), min_size=2, max_size=4, unique=True))
def test_pictures(picture_network, tmp_path_factory, rows):
    model, file, pixels = picture_network
    pixels, folder = pixels[rows], tmp_path_factory.mktemp("new")
    images = [Image.fromarray(row.reshape(28, 28)) for row in pixels]
    (pictures := folder / "pictures").mkdir()
    for number, image in enumerate(images):
        image.save(pictures / f"{number}.png")
    np.savez(folder / "set.npz", images=pixels / 255)
    np.savetxt(folder / "set.csv", pixels, "%d", ",")
    session, on_stage = Session(State.of(model.learner, model.data)), []
    for each in sorted(pictures.iterdir()):
        stage.open_picture(session, each)
        on_stage.append(session.shown.inputs)
    expected = predict(model.learner.network, pixels)
    for route, outputs in enumerate(
        (
            model.predict(pixels).probabilities,
            model.predict(pixels.reshape(-1, 1, 28, 28) / 255).probabilities,
            model.predict(pandas.DataFrame(pixels)).probabilities,
            model.predict(images).probabilities,
            model.predict(folder / "set.csv").probabilities,
            model.predict(pandas.DataFrame(pixels).add_prefix("pixel").assign(label=1)).probabilities,
            model.predict(pictures).probabilities,
            [model.predict(row.tolist()).probabilities for row in pixels],
            outputs_of(file, pictures),
            outputs_of(file, *(f"--values={','.join(map(str, row))}" for row in pixels)),
            *(outputs_of(file, "--data", folder / name) for name in ("pictures", "set.npz", "set.csv")),
            predict(model.learner.network, np.array(on_stage)),
        )
    ):
        np.testing.assert_allclose(outputs, expected, atol=1e-5, err_msg=f"route {route}")


@pytest.mark.parametrize(
    "scaled", [lambda x: x // 15 - x // 255, lambda x: (x > 127).astype(int), lambda x: (x - 33.0) / 78]
)
def test_arrays_keep_the_range_that_was_trained_on(mnist, scaled):
    inputs, labels = scaled(mnist.train.inputs[:900].astype(int)), mnist.train.labels[:900]
    (model := Model(data=(inputs[:600], labels[:600]), biases=True)).train(epochs=10)
    as_data = model.test(goodgame.load_data((inputs[600:], labels[600:])))
    assert model.test(inputs[600:], labels[600:]).hits == as_data.hits > 180


def test_a_stray_pixel_does_not_change_the_range_and_a_wild_one_is_refused(trained, mnist):
    model, inputs, labels = Model.of(trained, mnist), mnist.test.inputs[:200] / 255, mnist.test.labels[:200]
    expected, inputs[0, 400] = model.test(inputs, labels).hits, 1.001
    assert model.test(inputs, labels).hits == expected
    assert model.test((inputs.clip(0, 1) - 0.1307) / 0.3081, labels).hits == expected
    inputs[0, 400] = 3
    with pytest.raises(GoodgameError, match="Pixels must run"):
        model.test(inputs, labels)


def test_a_batch_gives_a_batch_and_rows_with_labels_are_no_picture(trained, mnist):
    model, batch = Model.of(trained, mnist), mnist.test.inputs[:32]
    assert model.predict(batch).labels == [model.predict(row).label for row in batch]
    assert len(model.predict(batch[:1])) == 1
    assert len(model.predict(batch.reshape(-1, 28, 28).repeat(2, 1).repeat(2, 2))) == 32
    with pytest.raises(GoodgameError, match="does not fit"):
        model.predict(np.pad(mnist.test.inputs[:200], [(0, 0), (1, 0)]))


@pytest.mark.parametrize("paper", [255, 120])
def test_rows_on_paper_are_read_like_the_same_pictures(trained, mnist, tmp_path, paper):
    model, labels = Model.of(trained, mnist), mnist.train.labels[:30]
    moved = np.roll(mnist.train.inputs[:30].reshape(-1, 28, 28), 2, axis=2)
    pictures = np.rint(paper * (1 - moved / 255)).astype(np.uint8)
    np.savetxt(file := tmp_path / "rows.csv", np.c_[labels, pictures.reshape(30, -1)], "%d", ",")
    expected = model.predict([Image.fromarray(each) for each in pictures]).labels
    assert model.predict(pictures).labels == expected
    assert model.test(file).hits == sum(np.array(expected) == labels.astype(str)) > 24


def test_a_grainy_folder_is_read_the_same_by_test_and_predict(trained, mnist, tmp_path):
    random = np.random.default_rng(0)
    for number, (row, label) in enumerate(zip(mnist.train.inputs[:30], mnist.train.labels, strict=False)):
        (folder := tmp_path / "grainy" / str(label)).mkdir(parents=True, exist_ok=True)
        grey = 150 - 0.4 * row.reshape(28, 28) + random.normal(0, 5, (28, 28))
        Image.fromarray(grey.astype(np.uint8)).resize((32, 32)).save(folder / f"{number}.png")
    for name in ("network.safetensors", "network.json"):  # the second does not describe its inputs
        model = Model.of(trained, mnist) if name.endswith("s") else Model(activation="sigmoid", output="sigmoid")
        model.train(epochs=1)
        model.save(file := tmp_path / name)
        answers = printed("predict", file, folder.parent)["predictions"]
        hits = sum(each["input"].replace("\\", "/").split("/")[-2] == each["label"] for each in answers)
        assert printed("test", file, "--data", folder.parent)["test_accuracy"] == hits / 30 > 0.6
        assert model.test(goodgame.load_data(folder.parent)).hits == hits
    files.open_data(session := Session(), folder.parent)
    files.open_network(session, tmp_path / "network.safetensors")
    in_window = sum(score(session.network, part).hits for part in session.dataset.parts)
    assert in_window == goodgame.load(tmp_path / "network.safetensors", folder.parent).test().hits


@pytest.mark.parametrize("values", [np.arange(64) % 17, np.linspace(-300, 300, 64)])
def test_a_network_without_a_description_gets_numbers_that_are_not_bytes_unchanged(mnist, values):
    model = Model.of(Learner.fresh((64, 10), Model().settings), mnist)
    np.testing.assert_allclose(model.inputs_of(values), values, rtol=1e-6)
