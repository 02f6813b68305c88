"""Samples and data in the forms that a notebook has them in."""

import numpy as np
import pandas
import pytest
from PIL import Image

import goodgame
from goodgame import GoodgameError, Model


@pytest.fixture
def model(trained, mnist):
    return Model.of(trained, mnist)


@pytest.mark.parametrize("mode", ["L", "RGBA", "P"])
def test_an_image_reads_as_its_file_does(model, mnist, tmp_path, mode):
    image = Image.fromarray(255 - mnist.train.inputs[1].reshape(28, 28)).resize((90, 90)).convert(mode)
    image.save(path := tmp_path / "zero.png")
    assert np.array_equal(model.inputs_of(image), model.inputs_of(path))
    assert model.predict(np.array(image.convert("RGBA"))).label == "0"


def test_labels_may_be_floats_or_a_column_and_data_a_pair(model, mnist):
    inputs, labels = mnist.train.inputs[:100], mnist.train.labels[:100]
    expected = model.test(inputs, labels).hits
    assert model.test(inputs, labels.astype(float)).hits == model.test(inputs, labels[:, None]).hits == expected
    assert model.test(goodgame.load_data((inputs / 255, labels))).hits == expected


def test_a_pandas_table_is_read_by_its_titles(tmp_path):
    table = pandas.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [0, 0, 1, 0]})
    table.to_csv(path := tmp_path / "table.csv", index=False)
    (model := Model(data=path)).train()
    assert [each.label for each in model.predict(table[["y", "b", "a"]])] == list("0010")
    assert model.predict(table[["b", "a"]][2:3]).label == "1"


def test_a_lone_path_is_one_picture_or_a_folder_of_them(model, mnist, tmp_path):
    for index in (1, 21):
        goodgame.picture(mnist.train.inputs[index]).save(tmp_path / f"{index}.png")
    model.collect(tmp_path, 0)
    assert len(model.mine) == 2


def test_what_is_no_sample_or_data_gets_a_plain_error(model):
    with pytest.raises(GoodgameError, match="equally many"):
        model.predict([[1, 2], [3]])
    with pytest.raises(GoodgameError, match="inputs, labels"):
        Model(data=[1, 2, 3])
