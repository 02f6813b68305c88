import csv
import io
import json
import math
from pathlib import Path

import numpy as np
import pytest
from pages import handwritten
from PIL import Image

from benchmarks.composed import Scene, compose
from goodgame import GoodgameError, Model
from goodgame.cli import main


@pytest.fixture
def model(trained, mnist):
    return Model.of(trained, mnist)


@pytest.fixture(scope="module")
def sheet(mnist):
    photo, text, _ = compose(Scene(4, 9, 40, thin=False), mnist.train, np.random.default_rng(2))
    return Image.open(io.BytesIO(photo)), text


def test_a_page_gives_its_text_and_each_character(model, sheet):
    image, text = sheet
    answer = model.predict(image)
    assert list(map(len, answer.label.split("\n"))) == [9] * 4
    assert np.mean([one == other for one, other in zip(answer.label, text, strict=True)]) > 0.85
    assert "".join(each.label for each in answer.characters) == answer.label.replace("\n", "")
    assert np.isnan(answer.probabilities).all()

    first = answer.characters[0]
    cut = image.crop(np.add(first.box, [-6, -6, 6, 6]).tolist())
    alone, again = model.predict([cut, np.asarray(image)])
    assert (alone.label, alone.characters, again.label) == (first.label, (alone,), answer.label)
    assert np.allclose(alone.probabilities, model.probabilities(cut)[0], atol=1e-6)


def test_signs_are_in_the_text_and_are_never_taught(model, tmp_path, capsys):
    network, picture = str(tmp_path / "n.safetensors"), str(tmp_path / "minus.png")
    model.save(network)
    handwritten("-2").save(picture)
    main(["predict", network, picture, "--json"])
    (entry,) = json.loads(capsys.readouterr().out)["predictions"]
    assert (entry["label"], [each["label"] for each in entry["characters"]]) == ("-2", ["2"])
    model.collect_page(handwritten("-2.14"), "-2.14")
    assert [model.mine.classes[label] for label in model.mine.labels] == ["2", "1", "4"]


def test_the_command_line_gives_the_same_characters(model, sheet, tmp_path, capsys):
    network, picture, table = (str(tmp_path / name) for name in ("n.safetensors", "page.png", "out.csv"))
    model.save(network)
    sheet[0].save(picture)
    answer = model.predict(picture)
    main(["predict", network, picture, "--json", "--out", table])
    (entry,) = json.loads(capsys.readouterr().out)["predictions"]
    wanted = [(each.label, list(each.box)) for each in answer.characters]
    assert (entry["label"], entry["probabilities"]) == (answer.label, None)
    assert [(each["label"], each["box"]) for each in entry["characters"]] == wanted
    with Path(table).open(encoding="utf-8-sig", newline="") as file:
        whole, *rows = csv.DictReader(file)
    assert (whole["label"], whole["character"]) == (answer.label, "")
    assert [(row["label"], [int(row[side]) for side in ("left", "top", "right", "bottom")]) for row in rows] == wanted
    main(["predict", network, picture])
    assert answer.label in capsys.readouterr().out


def test_a_lesson_is_measured_on_samples_that_it_never_saw(model, sheet):
    """The rows are random digits, so their made-up labels can be memorised but not learnt."""
    lesson = model.teach_page(sheet[0], rows=list("abcd"))
    labels = np.array([each.label for each in model.predict(sheet[0]).characters]).reshape(4, 9)
    is_right, is_held_out = labels == np.array(list("abcd"))[:, None], np.arange(9) % 3 == 2
    assert (lesson.held_out, lesson.own_before, len(model.mine)) == (12, 0, 36)
    assert lesson.own_after == is_right[:, is_held_out].mean() < is_right[:, ~is_held_out].mean() / 2
    model.undo()
    assert (len(model.classes), len(model.mine)) == (10, 0)


def test_a_mirrored_hand_is_learnt_without_forgetting(model, mnist):
    image = Image.new("L", (600, 200))
    for row, digit in enumerate((3, 7, 4)):
        for column, sample in enumerate(mnist.train.inputs[mnist.train.labels == digit][:12]):
            image.paste(Image.fromarray(sample.reshape(28, 28)[:, ::-1]).resize((42, 42)), (50 * column, 60 * row + 9))
    lesson = model.teach_page(image, rows=[3, 7, 4])
    assert lesson.own_before < 0.5 < lesson.own_after
    assert lesson.after > lesson.before - 0.03


def test_a_page_that_is_added_again_replaces_its_copy_and_measures_nothing(model, sheet):
    image, text = sheet
    model.collect_page(image, rows=5)
    lesson = model.teach_page(image, text, corrections={0: None})
    assert (lesson.held_out, len(model.mine)) == (0, 36)
    assert math.isnan(lesson.own_after)
    assert sorted(model.mine.classes[label] for label in model.mine.labels) == sorted("5" + text[1:].replace("\n", ""))


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ({"text": "123"}, "36 characters"),
        ({"rows": [1, 2]}, "4 rows"),
        ({"text": "1", "rows": 1}, "not both"),
        ({"corrections": {36: 1}}, "0 to 35"),
        ({"corrections": dict.fromkeys(range(36))}, "left out"),
    ],
)
def test_labels_that_do_not_fit_the_page_are_refused(model, sheet, labels, cause):
    with pytest.raises(GoodgameError, match=cause):
        model.teach_page(sheet[0], **labels)
    assert not model.history
