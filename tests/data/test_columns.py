"""Which column is the answer, what is left out, what kind of answer it is, and how rows are split."""

import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from goodgame.data.reading import dataset_from, read_dataset
from goodgame.data.request import Request
from goodgame.data.tables.roles import AmbiguousAnswerError, Role
from goodgame.data.tables.rows import table_inputs
from goodgame.engine.errors import GoodgameError
from goodgame.engine.samples import NO_CLASS
from goodgame.engine.tasks import CLASSES, NUMBERS, SWITCHES
from goodgame.files.content import as_text

ROWS = 100


def column(kind, seed):
    chance = np.random.default_rng(seed)
    return {
        "real": lambda: chance.normal(size=ROWS).round(3),
        "bit": lambda: chance.integers(0, 2, ROWS),
        "few": lambda: chance.integers(1, 6, ROWS),
        "many": lambda: chance.integers(100, 900, ROWS),
        "word": lambda: chance.choice(["red", "green", "blue"], ROWS),
        "text": lambda: np.array([f"Person {each}" for each in chance.permutation(ROWS)]),
        "count": lambda: np.arange(1, ROWS + 1),
        "shuffled": lambda: chance.permutation(ROWS),
        "serial": lambda: chance.integers(800_000, 9_000_000, ROWS),
    }[kind]().tolist()


def table(layout):
    """`age:real sex:word` as titled columns of such values."""
    pairs = [part.split(":") for part in layout.split()]
    return [(title, column(kind, seed)) for seed, (title, kind) in enumerate(pairs)]


@pytest.fixture
def save(tmp_path):
    def save(columns, name="data.csv"):
        titles, values = zip(*(columns.items() if isinstance(columns, dict) else columns), strict=True)
        rows = [titles] * any(titles) + list(zip(*values, strict=True))
        (tmp_path / name).write_text("".join(",".join(map(str, row)) + "\n" for row in rows), "utf-8")
        return tmp_path / name

    return save


def names(samples):
    return [samples.classes[label] for label in samples.labels]


@pytest.mark.parametrize(
    ("layout", "target", "inputs"),
    [
        ("a:real b:real kind:word", "kind", "a b"),
        (":real :real :few", "column 3", "x1 x2"),
        ("label:word a:real sex:word", "label", "a sex"),
        ("class:few age:real label:word", "label", "class age"),
        ("acid:real sugar:real quality:few", "quality", "acid sugar"),
        ("area:real rooms:few price:many", "price", "area rooms"),
        ("x:count y:real", "y", "x"),
        ("PassengerId:count Survived:bit Name:text Fare:real", "Survived", "Fare"),
        ("Case:count a:real label:word", "label", "a"),
        ("a:real key:shuffled label:word", "label", "a"),
        (":count :real :word", "column 3", "x1"),
        (":serial :real :bit", "column 3", "x1"),
        ("a:real label:word remark:text", "label", "a"),
    ],
)
def test_the_only_reasonable_answer_is_taken(save, layout, target, inputs):
    dataset = read_dataset(save(table(layout)))
    assert (dataset.target, dataset.input_columns) == ((target,), tuple(inputs.split()))
    for title, _ in table(layout):
        assert title in (target, *inputs.split()) or title in dataset.notes[0]


@pytest.mark.parametrize(
    ("layout", "candidates"),
    [
        ("rooms:few area:real price:many", "rooms price"),
        ("price:many area:real rooms:few", "price rooms"),
        ("price:many area:real town:word", "price town"),
        ("survived:bit age:real class:word alone:bit", "survived class alone"),
        ("age:real category:word bought:bit", "category bought"),
        ("label:word x1:real y1:real y2:real", "label y1,y2"),
        ("target:few a:real species:word", "target species"),
        ("species:word length:real weight:real", "species weight"),
        ("a:real b:real c:real", "a c"),
        ("sky:word wind:word play:word", "sky play"),
    ],
)
def test_several_reasonable_answers_are_asked_about(save, layout, candidates):
    with pytest.raises(AmbiguousAnswerError) as caught:
        read_dataset(path := save(table(layout)))
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.candidates == tuple(candidates.split())
    assert Role.ANSWER not in error.preview.roles and error.preview.row_count == ROWS
    for name in error.candidates:
        assert name in str(error)
        assert ",".join(read_dataset(path, Request.of(name)).target) == name


def test_columns_are_chosen_by_title_in_any_case_or_by_number(save):
    path = save(table("Rooms:few Floor_Area:real Age:real Price:many"))
    for target, ignore in [("price", "floor area,1"), (4, [1, "2"]), (["PRICE"], ("Rooms", "Floor_Area"))]:
        dataset = read_dataset(path, Request.of(target, ignore))
        assert (dataset.target, dataset.input_columns) == (("Price",), ("Age",))
    for target, ignore, cause in [("cost", None, "no column “cost”.*Rooms"), (5, None, "no column"), (4, 4, "both")]:
        with pytest.raises(GoodgameError, match=cause):
            read_dataset(path, Request.of(target, ignore))


def test_a_copy_of_the_answer_is_left_out_and_a_telling_column_is_named(save):
    answers = column("few", 9)
    columns = {"code": [f"kind {each}" for each in answers], "a": column("real", 1), "label": answers}
    dataset = read_dataset(path := save(columns))
    assert dataset.input_columns == ("a",) and "“code” (a copy" in dataset.notes[0]
    assert read_dataset(path, Request(keep=("code",))).input_columns == ("code", "a")
    dataset = read_dataset(save(columns | {"label": [each > 2 for each in answers]}))
    assert "follows from column “code”" in dataset.notes[-1]


@pytest.mark.parametrize(
    ("title", "values", "task", "classes"),
    [
        ("target", column("many", 1), NUMBERS, ("target",)),
        ("target", np.random.default_rng(0).random(ROWS).tolist(), NUMBERS, ("target",)),
        ("year", [2019, 2020, 2021, 2022] * 25, NUMBERS, ("year",)),
        ("count", [0, 1, 2, 5] * 25, NUMBERS, ("count",)),
        ("price", ['"$1,200"', "$900.50"] * 50, NUMBERS, ("price",)),
        ("stars", [1, 2, 4, 5] * 25, CLASSES, ("1", "2", "4", "5")),
        ("target", list(range(25)) * 4, CLASSES, tuple(map(str, range(25)))),
        ("label", [20240101, 20240103] * 50, CLASSES, ("20240101", "20240103")),
        ("label", ["007", "07", "7", "10"] * 25, CLASSES, ("007", "07", "7", "10")),
        ("label", ["EU", "NA"] * 50, CLASSES, ("EU", "NA")),
        ("label", ["✓", "✗"] * 50, CLASSES, ("✓", "✗")),
        ("label", ["yes", "no", "NA", "no"] * 25, SWITCHES, ("label",)),
    ],
)
def test_the_kind_of_answer(save, title, values, task, classes):
    samples = read_dataset(save({"a": column("real", 0), title: values}), Request.of(title)).train
    assert (samples.task, set(samples.classes)) == (task, set(classes))


def test_the_kind_of_whole_numbers_can_be_chosen(save):
    path = save(table("a:real stars:few"))
    assert read_dataset(path, Request(("stars",), task=NUMBERS)).train.values.ravel().tolist() == column("few", 1)


CELLS = st.sampled_from(["0", "1", "2", "0.5", "007", "20240101", "", "NA", "-", "yes", "cat", "dog", "Total", "1e38"])
TITLES = st.sampled_from(["", "id", "a", "A", "label", "y", "y1", "class", "price", "notes", "b (output)", "2"])


@given(st.lists(st.tuples(TITLES, st.lists(CELLS, min_size=4, max_size=4)), min_size=1, max_size=4), st.data())
def test_any_table_is_refused_or_gives_finite_inputs_for_every_row(columns, data):
    copies, target = data.draw(st.sampled_from([1, 15])), data.draw(st.sampled_from([None, 1, "1,2"]))
    frame = {title: cells * copies for title, cells in columns}
    try:
        dataset = dataset_from(frame, Request.of(target))
        parts = dataset.split().parts
    except GoodgameError:
        return
    assert len((dataset.to_predict or dataset).train) == 4 * copies
    assert sum(map(len, parts)) == len(dataset.train) and all(np.isfinite(part.inputs).all() for part in parts)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\ufeff")))
def test_valid_utf8_is_utf8(text):
    assert as_text(text.encode()) == text


def test_missing_inputs_are_filled_from_the_training_part_alone(save):
    sizes = [f"{row**2}" if row % 4 else ["", "NA", "?"][row % 3] for row in range(ROWS)]
    columns = {"size": sizes, "a": column("real", 0), "label": ["ok" if row % 4 else "broken" for row in range(ROWS)]}
    whole = read_dataset(path := save(columns))
    dataset = whole.split()
    assert (len(dataset.train), names(dataset.test).count("broken")) == (80, 5)
    broken = np.array(names(dataset.train)) == "broken"
    fill = dataset.train.description.columns[0].fill
    assert fill == np.median(dataset.train.inputs[~broken, 0]) != whole.train.description.columns[0].fill
    assert set(dataset.train.inputs[broken, 0]) == set(dataset.test.inputs[dataset.test.labels == 0, 0]) == {fill}
    again = read_dataset(path, Request(inputs=dataset.train.description, learnt_target=dataset.target)).split()
    assert np.array_equal(again.test.inputs, dataset.test.inputs)


@pytest.mark.parametrize("mark", ["-99", "-999", "-999.9", "-9999.0"])
def test_a_number_that_marks_a_gap_is_read_as_one(save, mark):
    def read(gap, request=None, rows=ROWS):
        columns = {"depth": column("real", 0), "a": column("real", 1), "price": column("real", 2)}
        for name, every in [("depth", 7), ("price", 9)]:
            columns[name] = [value if row % every else gap for row, value in enumerate(columns[name])]
        return read_dataset(save({name: values[:rows] for name, values in columns.items()}), request or Request())

    clean, marked = read(""), read(mark)
    assert np.array_equal(marked.train.inputs, clean.train.inputs)
    assert np.array_equal(marked.train.targets, clean.train.targets)
    assert sum("stand for a missing" in note for note in marked.notes) == 2
    lone_row = read(mark, Request(inputs=clean.train.description, ignore=("price",)), rows=1)
    assert lone_row.train.inputs[0, 0] == clean.train.description.columns[0].fill


def test_such_a_number_among_others_like_it_is_a_value(save):
    balances = [-999, -450, *range(0, 7 * (ROWS - 2), 7)]
    dataset = read_dataset(save({"balance": balances, "a": column("real", 0), "label": ["x", "y"] * (ROWS // 2)}))
    assert dataset.train.inputs[:, 0].tolist() == balances


def test_rows_may_end_in_many_empty_cells(tmp_path):
    (path := tmp_path / "data.csv").write_text("label,a,b,c,d,e\n" + "x,1,2,3,4,5\ny,2,,,,\ny,3,,,,\nx,,,,,\n" * 2)
    assert names(read_dataset(path).train) == list("xyyxxyyx")


def test_rows_without_an_answer_are_kept_for_predicting(save):
    inputs = list(np.arange(ROWS) / 2)
    classes = read_dataset(save({"a": inputs, "label": ["x", "", "y", "x"] * 25}))
    assert len(classes.train) == ROWS and NO_CLASS not in classes.split().test.labels
    numbers = read_dataset(save({"a": inputs, "target": [1.5, "", 2.5, 4] * 25}))
    assert len(numbers.train) == 75 and numbers.to_predict.train.inputs.ravel().tolist() == inputs


@pytest.mark.parametrize(("bits", "copies"), [(2, 25), (3, 7), (4, 4), (5, 2)])
def test_rows_that_must_repeat_are_on_both_sides_of_the_split(bits, copies):
    inputs = np.tile((np.arange(2**bits)[:, None] >> np.arange(bits)) & 1, (copies, 1))
    dataset = dataset_from((inputs, inputs.sum(axis=1) % 2)).split()
    assert len(np.unique(dataset.train.inputs, axis=0)) == 2**bits
    assert dataset.test.values.mean() == 0.5


def test_copies_of_measurements_stay_on_one_side_of_the_split():
    inputs = np.random.default_rng(0).normal(size=(60, 2))
    dataset = dataset_from((np.tile(inputs, (3, 1)), ["a", "b"] * 90)).split()
    assert 24 <= len(dataset.test) <= 36
    assert not set(map(bytes, dataset.train.inputs)) & set(map(bytes, dataset.test.inputs))


def test_a_regression_is_tested_over_its_whole_range_whatever_the_order_of_the_rows():
    inputs, targets = np.random.default_rng(0).normal(size=(ROWS, 2)), np.arange(ROWS) + 0.5
    forward, backward = (dataset_from((inputs[::step], targets[::step])) for step in (1, -1))
    assert np.bincount(forward.split().test.values.ravel().astype(int) // 10).tolist() == [2] * 10
    assert set(forward.split().test.values.ravel()) == set(backward.split().test.values.ravel())


RECORDS = [{"Size": 1.5, "Sex": "m", "label": "a"}, {"Size": None, "Sex": "f", "label": "b"}] * 2
LAYOUTS = {
    "records": json.dumps(RECORDS),
    "lines": "\n".join(map(json.dumps, RECORDS)) + "\n",
    "wrapped": json.dumps({"schema": {}, "data": RECORDS}),
    "lists": json.dumps({key: [row[key] for row in RECORDS] for key in RECORDS[0]}),
    "by column": json.dumps({key: dict(enumerate(row[key] for row in RECORDS)) for key in RECORDS[0]}),
    "by row": json.dumps(dict(enumerate(RECORDS))),
    "split": json.dumps({"columns": list(RECORDS[0]), "data": [list(row.values()) for row in RECORDS]}),
}


@pytest.mark.parametrize("content", LAYOUTS.values(), ids=LAYOUTS)
def test_json_as_programs_write_it(tmp_path, content):
    (path := tmp_path / "data.json").write_text(content)
    dataset = read_dataset(path)
    assert dataset.input_names == ("Size", "Sex: f", "Sex: m") and names(dataset.train) == list("abab")
    assert dataset.train.inputs.tolist() == [[1.5, 0, 1], [1.5, 1, 0]] * 2


def test_new_rows_give_the_same_inputs_by_every_route(save):
    learnt = dataset_from({"id": [1, 2, 3], "Body Size": [1, 2, 9], "sex": list("mfm"), "label": list("aba")})
    description, wanted = learnt.train.description, [[4.5, 1, 0], [2, 0, 1]]
    sources = [
        save({"SEX": "fm", "note": "xy", "body_size": [4.5, ""]}),
        save([("", [4.5, "NA"]), ("", "fm")], "bare.csv"),
        save(dict(zip(description.names, zip(*wanted, strict=True), strict=True)), "exported.csv"),
        {"sex": ["f", "m"], "Body.Size": np.array([4.5, np.nan])},
        [{"sex": "f", "body size": 4.5}, {"sex": "m"}],
        [[4.5, "f"], [None, "m"]],
        np.array(wanted),
    ]
    for source in sources:
        assert table_inputs(source, description)[0].tolist() == wanted
    for source in ["4.5,f", "4,5; F", "4.5 f", "sex=f, body size=4.5", "4.5,1,0", [4.5, "f"]]:
        assert table_inputs(source, description)[0].tolist() == wanted[:1]
    with pytest.raises(GoodgameError, match=r"lacks.*“Body Size”"):
        table_inputs({"sex": "f", "size": 1}, description)
    assert "“x” is new" in table_inputs("1,x", description)[1][0]


def test_a_few_new_rows_keep_the_kind_of_answer_that_was_learnt(save):
    learnt = read_dataset(save(table("a:real label:few")))
    request = Request(task=CLASSES, inputs=learnt.train.description, learnt_target=learnt.target)
    path = save({"label": [1, 1], "a": [0.5, 2.5]})
    assert names(read_dataset(path, request).train) == ["1", "1"]
    assert read_dataset(path, replace(request, task=NUMBERS)).train.task is NUMBERS


@pytest.mark.parametrize(
    "change", [lambda x: 255 - x, lambda x: 1 - x / 255, lambda x: np.where(x == 255, 1.001, x / 255)]
)
def test_pictures_in_other_ranges_give_the_same_bytes(mnist, change):
    some = mnist.train.select(slice(30))
    assert np.array_equal(dataset_from((change(some.inputs), some.labels)).train.inputs, some.inputs)


def test_a_survey_of_64_questions_is_no_picture(save):
    answers = {f"Q{number}": column("few", number) for number in range(64)}
    assert read_dataset(save(answers | {"label": column("word", 0)})).train.picture is None


def test_faint_new_pictures_are_read_in_the_range_that_was_learnt():
    pixels = np.random.default_rng(0).integers(0, 17, (30, 64)) * (np.arange(64) % 3 == 0)
    learnt = dataset_from((pixels, np.arange(30) % 3)).train
    faint = dataset_from((pixels[:3].clip(0, 4), [0, 1, 2]), Request(inputs=learnt.description)).train
    assert (learnt.description.white, learnt.inputs.max(), faint.inputs.max()) == (16, 255, 64)
