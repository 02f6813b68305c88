"""Thousands separators and percent signs give the right value or a message, and never a wrong value."""

import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from goodgame.data.reading import read_dataset
from goodgame.data.request import Request
from goodgame.data.tables.encoding import numbered_inputs
from goodgame.data.tables.rows import table_inputs
from goodgame.engine.errors import GoodgameError

GERMAN = str.maketrans(",.", ".,")


def read(path, rows, separator=","):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([("width", "length", "price"), *rows])
    return read_dataset(path, Request(target=("price",)))


@given(
    st.lists(st.tuples(st.integers(0, 3_000_000), st.integers(1, 999), st.integers(1, 3_000_000)), min_size=3),
    st.booleans(),
    st.sampled_from([0, 1, 2]),
    st.booleans(),
)
def test_grouped_numbers_are_read_right_or_refused(tmp_path_factory, rows, is_german, decimals, has_currency):
    def written(value, places=0):
        return f"{value:,.{places}f}".translate(GERMAN if is_german else {})

    price = ("{} €" if is_german else "${}") if has_currency else "{}"
    cells = [
        (written(a), written(b, decimals), price.format(written(c + 0.25, 2 * bool(decimals)))) for a, b, c in rows
    ]
    try:
        dataset = read(tmp_path_factory.mktemp("table") / "houses.csv", cells, ";" if is_german else ",")
    except GoodgameError as error:
        assert not decimals and "could mean" in str(error)
    else:
        assert dataset.train.inputs.tolist() == [[a, b] for a, b, _ in rows]


def test_a_price_with_a_thousands_point_follows_the_decimal_comma_of_other_columns(tmp_path):
    rows = [("138,3", "4", "584.015 €"), ("75,9", "6", "251.173 €"), ("37,0", "4", "123.949 €")]
    assert read(tmp_path / "houses.csv", rows, ";").train.targets.ravel().tolist() == [584_015, 251_173, 123_949]


def test_two_thousands_points_show_what_a_single_one_means(tmp_path):
    rows = [("1.200.000", "4", "10"), ("850.000", "6", "25"), ("900", "4", "31")]
    assert read(tmp_path / "houses.tsv", rows, "\t").train.inputs[:, 0].tolist() == [1_200_000, 850_000, 900]


@pytest.mark.parametrize("source", ["x1=100,000,x2=5", "100,000; 5", {"x1": "100,000", "x2": 5}, ["100,000", "5"]])
def test_a_typed_thousands_comma_is_not_taken_for_a_decimal_mark(source):
    with pytest.raises(GoodgameError, match=r"could mean 100000 or 100\.000"):
        table_inputs(source, numbered_inputs(2))


@pytest.mark.parametrize(("text", "values"), [("1,250; 0,5", [1.25, 0.5]), ("1,250; 0.5", [1250, 0.5])])
def test_other_typed_values_can_show_the_decimal_mark(text, values):
    assert table_inputs(text, numbered_inputs(2))[0].tolist() == [values]


def test_a_percent_sign_may_be_neither_left_off_nor_added(tmp_path):
    dataset = read(tmp_path / "marks.csv", [("45%", "20", "1.5"), ("130%", "40", "2.5"), ("70 %", "60", "3.5")])
    learnt = dataset.train.description
    assert any("45% is 0.45" in note for note in dataset.notes)
    for text, value in [("45%; 45", 0.45), ("0.45; 45", 0.45), ("1.3; 45", 1.3)]:
        assert table_inputs(text, learnt)[0][0] == pytest.approx(np.array([value, 45]))
    with pytest.raises(GoodgameError, match=r"“45”\. It needs a percent sign"):
        table_inputs("45; 45", learnt)
    with pytest.raises(GoodgameError, match=r"“45%”\. It needs a number without"):
        table_inputs("45%; 45%", learnt)


def test_a_note_says_which_word_an_answer_of_1_stands_for(tmp_path):
    dataset = read(tmp_path / "marks.csv", [("1.5", "2", "Yes"), ("2.5", "7", "No"), ("3.5", "4", "Yes")])
    assert "In the answers, 1 stands for “Yes”, and 0 stands for “No”." in dataset.notes
