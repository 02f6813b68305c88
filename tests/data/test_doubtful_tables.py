"""Tables that could be misread without any error."""

import numpy as np
import pytest

import goodgame
from goodgame.data.reading import dataset_from, read_dataset
from goodgame.data.request import Request
from goodgame.data.tables.roles import AmbiguousAnswerError
from goodgame.data.tables.rows import table_inputs
from goodgame.engine.errors import GoodgameError
from goodgame.files.numbers import parse_number

ROWS = 60
A, B = np.random.default_rng(0).normal(size=(2, ROWS)).round(2)
SIDE = np.where(A > 0, "up", "down")


def saved(tmp_path, lines):
    (tmp_path / "data.csv").write_text("\n".join(lines), "utf-8")
    return tmp_path / "data.csv"


@pytest.mark.parametrize(
    ("columns", "named"),
    [({"a": A, "b": B, "town": SIDE}, "“a” or “town”"), ({"a": A, "price": B, "sold": SIDE}, "“price” or “sold”")],
)
def test_a_title_that_points_away_from_the_last_column_is_asked_about(columns, named):
    with pytest.raises(AmbiguousAnswerError, match=named):
        dataset_from(columns)


@pytest.mark.parametrize(("text", "value"), [("(2.50)", -2.5), ("($1,200)", -1200), ("1.234,50-", -1234.5)])
def test_debits_are_negative(text, value):
    assert parse_number(text) == value


def test_a_grade_with_a_dash_is_no_debit():
    assert np.isnan(parse_number("2-"))


def test_measurements_with_several_kinds_of_remark_are_not_dropped_as_free_text():
    level = ["<0.1", "ND", "trace", *map(str, A[3:])]
    with pytest.raises(GoodgameError, match=r"row 1, column “level” holds “<0\.1”"):
        dataset_from({"level": level, "b": B, "label": SIDE})


def test_answers_with_units_do_not_become_a_class_each():
    with pytest.raises(GoodgameError, match="units"):
        dataset_from({"a": A, "target": [f"{each} EUR" for each in B]})


@pytest.mark.parametrize("comment", [[], ["#exported today"], ["# a,b,c,d"]])
def test_values_may_start_with_a_hash(tmp_path, comment):
    rows = [f"#{1001 + row},{A[row]},{B[row]},{SIDE[row]}" for row in range(ROWS)]
    data = read_dataset(saved(tmp_path, [*comment, "order,a,b,label", *rows]))
    assert np.allclose(data.train.inputs, np.column_stack([A, B]))


def test_a_code_that_first_appears_late_in_a_long_table_keeps_its_zeros(tmp_path):
    rows = [f"{row % 97}.5,{'007' if row > 69_000 else 7 + row % 2},1.5" for row in range(70_000)]
    data = read_dataset(saved(tmp_path, ["a,label,b", *rows]), Request.of("label", None))
    assert set(data.train.classes) == {"7", "8", "007"}


def test_a_skipped_row_of_empty_cells_is_named(tmp_path):
    data = read_dataset(saved(tmp_path, ["a,label", "1.5,x", ",", "2.5,y", ","]))
    assert "Rows of empty cells were skipped: 1, from line 3." in data.notes


def test_titles_that_are_written_differently_never_go_by_place_in_another_order():
    learnt = dataset_from({"leaf_length": A, "stem_width": B, "label": SIDE}).train.description
    assert table_inputs({"StemWidth": 2, "Leaf-Length": 1}, learnt)[0].tolist() == [[1, 2]]
    assert table_inputs({"leaf length (cm)": 1, "stem width (cm)": 2}, learnt)[0].tolist() == [[1, 2]]
    with pytest.raises(GoodgameError, match="lacks columns"):
        table_inputs({"stem width (cm)": 2, "leaf length (cm)": 1}, learnt)


def test_python_is_told_of_a_new_word_and_refused_a_number_in_its_place(caplog):
    model = goodgame.Model(data={"side": SIDE, "b": B, "y": A})
    model.predict(["left", 1])
    assert "“left” is new" in caplog.text
    with pytest.raises(GoodgameError, match="one of down, up"):
        model.predict([0, 1])


def test_the_numbers_that_pandas_gives_as_titles_choose_those_columns():
    pandas = pytest.importorskip("pandas")
    data = goodgame.load_data(pandas.DataFrame({0: A, 1: B, 2: SIDE}), target=2, ignore=0)
    assert data.train.classes == ("down", "up")
    assert np.allclose(data.train.inputs.ravel(), B)


def test_a_flat_array_is_one_input():
    assert dataset_from((A, B)).train.inputs.shape == (ROWS, 1)


CLOCKS = {
    "steps of 61": np.arange(ROWS) * 61,
    "uneven steps": np.cumsum(1 + 100 * np.abs(B)).round(1),
    "counting down": -0.25 * np.arange(ROWS),
    "Unix seconds": 1_700_000_000 + np.arange(ROWS),
    "Unix time with fractions": 1.7e9 + 7.5 * np.arange(ROWS),
}


@pytest.mark.parametrize("clock", CLOCKS.values(), ids=CLOCKS)
@pytest.mark.parametrize("labels", [np.sort(SIDE), np.arange(ROWS) // 30, np.arange(ROWS) // 20])
def test_a_clock_that_gives_the_answer_away_is_never_an_input_unasked(clock, labels):
    with pytest.raises(GoodgameError, match=r"clock.*ignore=2"):
        dataset_from((np.column_stack([A, clock]), labels))
    assert dataset_from({"a": A, "time_ms": clock, "label": labels}).input_names == ("a",)
    assert dataset_from({"a": A, "dose (input)": clock, "label": labels}).input_names == ("a", "dose")
    assert dataset_from((np.column_stack([A, clock]), SIDE)).train.inputs.shape[1] == 2


def test_a_shuffled_clock_is_found_and_a_measurement_that_settles_the_answer_is_kept():
    order, labels = B.argsort(), np.sort(SIDE)
    for clock in (CLOCKS["steps of 61"], 1_700_000_000 + CLOCKS["uneven steps"]):
        with pytest.raises(GoodgameError, match="clock"):
            dataset_from((np.column_stack([A, clock])[order], labels[order]))
    assert dataset_from((np.column_stack([A, B]), SIDE)).train.inputs.shape[1] == 2
    assert dataset_from({"weight": np.sort(A), "b": B, "label": labels}).input_names == ("weight", "b")


def test_a_clock_under_a_title_that_may_be_a_measurement_is_asked_about():
    table = {"a": A, "dose": CLOCKS["steps of 61"], "label": np.sort(SIDE)}
    with pytest.raises(AmbiguousAnswerError, match="“dose” runs like a clock"):
        dataset_from(table)
    assert dataset_from(table, Request(ignore=("dose",))).input_names == ("a",)
    assert dataset_from(table, Request(keep=("dose",))).input_names == ("a", "dose")


@pytest.mark.parametrize("answers", [B, A > 0, np.digitize(A, [-0.5, 0.5])])
def test_an_array_that_still_holds_its_answers_is_refused(answers):
    with pytest.raises(GoodgameError, match="the answer itself: column 2"):
        dataset_from((np.column_stack([A, answers]), answers))


@pytest.mark.parametrize("form", ["2024-03-{:02}", "3/{}/24", "{}-Mar-2024", "March {}, 2024"])
def test_dates_that_repeat_are_no_categories(form):
    dates = [form.format(row // 6 + 1) for row in range(ROWS)]
    assert dataset_from({"a": A, "seen": dates, "label": np.sort(SIDE)}).input_names == ("a",)


def test_measurements_with_a_unit_are_not_dropped_as_free_text():
    with pytest.raises(GoodgameError, match=r"column “mass” .* without units"):
        dataset_from({"mass": [f"{each} kg" for each in A], "b": B, "label": SIDE})


def test_y_and_n_are_two_classes_in_any_case():
    assert dataset_from({"a": A, "label": list("YYyNNn") * 10}).train.classes == ("N", "Y")


def test_a_regression_says_why_it_cannot_be_taught():
    model = goodgame.Model(data={"a": A, "y": B})
    with pytest.raises(GoodgameError, match="Edit the table"):
        model.teach([1], "7.5")
    with pytest.raises(GoodgameError, match="Edit the table"):
        model.collect([[1]], "7.5")


def test_a_notebook_shows_a_score_as_its_text():
    score = goodgame.Model(data="xor").test()
    assert repr(score) == f"{score.accuracy:.2%}"


def test_a_score_says_how_many_samples_it_leaves_out():
    model = goodgame.Model(data={"a": A, "label": SIDE})
    score = model.test({"a": [0.123, -0.123, 0.456], "label": ["up", "down", "left"]})
    assert "on the 2 samples of its classes" in str(score)


def test_a_large_error_is_written_in_full_with_separators():
    score = goodgame.Model(data={"a": A, "price": 1e6 * B}).test()
    assert str(score).startswith(f"RMSE {score.rmse:,.0f}, R²")


@pytest.mark.parametrize("ending", [["Total,1,2", "Average,3,4"], [f",,{(B + 9).sum():.2f}"]])
def test_sums_under_a_table_are_no_samples(tmp_path, ending):
    rows = [f"house {row},{A[row]},{B[row] + 9:.2f}" for row in range(ROWS)]
    assert len(read_dataset(saved(tmp_path, ["name,a,price", *rows, *ending])).train) == ROWS
    assert len(read_dataset(saved(tmp_path, ["name,a,price", *rows, ",,9.5"])).train) == ROWS + 1


def test_titles_may_be_numbers_beside_a_label(tmp_path):
    data = read_dataset(saved(tmp_path, ["400,410,class", *(f"{A[row]},{B[row]},{SIDE[row]}" for row in range(ROWS))]))
    assert (data.input_names, data.train.classes) == (("400", "410"), ("down", "up"))


def test_stray_quotes_do_not_swallow_the_rows_between_them(tmp_path):
    with pytest.raises(GoodgameError, match="line 3 has a quote that is not closed until line 5"):
        read_dataset(saved(tmp_path, ["a,b,label", "1,2,x", '1,3,"y', "2,2,x", '3,4,y"', "5,5,x"]))


def test_row_numbers_that_give_an_arrays_classes_away_are_refused_until_left_out(tmp_path):
    count, labels = np.arange(ROWS), np.repeat([0, 1, 2], ROWS // 3)
    inputs = np.column_stack([A, count, B])
    np.savez(tmp_path / "data.npz", x=inputs, y=labels)
    for data in ((inputs, labels), (inputs[A.argsort()], labels[A.argsort()]), tmp_path / "data.npz"):
        with pytest.raises(GoodgameError, match=r"column 2.*ignore=2"):
            goodgame.Model(data=data)
        assert goodgame.load_data(data, ignore=2).train.inputs.shape[1] == 2
        assert len(goodgame.Model(data=data, ignore=2).predict(inputs[:5, ::2])) == 5
    assert dataset_from((count, labels)).train.inputs.shape[1] == 1
    assert dataset_from((inputs, count / 7)).train.inputs.shape[1] == 3
