import csv
import math
from pathlib import PureWindowsPath

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from goodgame.files.content import as_text
from goodgame.files.names import name_from_file, natural_order, safe_file_name
from goodgame.files.numbers import number_text, parse_number, typed_number
from goodgame.files.spreadsheet import unguarded, write_csv


@given(st.text(max_size=15))
@example("../x")
@example("<b>x</b>")
@example("CON")
@example("lpt1.txt")
@example("..")
@example("x. ")
@example("%41")
@example("__init__")
def test_a_safe_name_stays_in_its_folder_and_gives_its_text_back(text):
    name = safe_file_name(text)
    assert PureWindowsPath(name).parts == (name,)
    assert not set(name) & set('<>:"/\\|?*\0\n')
    assert name == name.strip(". ")
    assert name.split(".")[0].upper() not in ("CON", "LPT1")
    assert name_from_file(name) == text


@pytest.mark.parametrize("text", ["Alpha", "my net", "数字", "=1+1"])
def test_a_harmless_name_is_unchanged(text):
    assert safe_file_name(text) == text


def test_names_stay_apart_where_case_is_ignored_or_they_are_shortened():
    texts = ["A", "a", "字" * 100 + "1", "字" * 100 + "2"]
    names = [safe_file_name(text, texts) for text in texts]
    assert len({name.lower() for name in names}) == 4
    assert max(len(name.encode()) for name in names) <= 200
    assert [name_from_file(name) for name in names[:2]] == ["A", "a"]


def test_other_peoples_folder_names_are_not_decoded():
    assert name_from_file("50%41") == "50%41"


def test_natural_order():
    assert sorted(["fc10", "FC2", "fc1"], key=natural_order) == ["fc1", "FC2", "fc10"]


@pytest.mark.parametrize(
    ("text", "mark", "value"),
    [
        ("0,5", "", 0.5),
        (" −1e3 ", "", -1000),
        ("1 234,5", "", 1234.5),
        ("1.234,5", "", 1234.5),
        ("1,234.5", "", 1234.5),
        ("1,234,567", "", 1234567),
        ("0,123", ".", 0.123),
        ("1,234", ",", 1.234),
        ("1,234", ".", 1234),
        ("1.234", ",", 1234),
        ("50 %", "", 0.5),
    ],
)
def test_numbers_as_people_write_them(text, mark, value):
    assert parse_number(text, mark) == value


@pytest.mark.parametrize("text", ["", "nan", "inf", "1e99", "1_0", "1,2,3", "1.2.3", "about 1"])
def test_what_is_not_a_number(text):
    assert math.isnan(parse_number(text))


@given(st.floats(-(2.0**127), 2.0**127, width=32))
def test_number_text_reads_back(value):
    assert np.float32(parse_number(number_text(value))) == value


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_in_the_usual_encodings(encoding):
    assert as_text("größe;café\n1;2\n".encode(encoding)) == "größe;café\n1;2\n"


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    cells = ["=1+1", "@A1", "-2+3", "'=1", "数字", "a,\nb", "-0.5"]
    write_csv(path := tmp_path / "out.csv", ["+x"], [cells, [-1, 0.5]])
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        header, texts, numbers = csv.reader(file)
    assert (header, numbers) == (["'+x"], ["-1", "0.5"])
    assert texts == ["'=1+1", "'@A1", "'-2+3", "''=1", "数字", "a,\nb", "-0.5"]
    assert list(map(unguarded, texts)) == cells


def test_plain_ascii_has_no_byte_order_mark(tmp_path):
    write_csv(path := tmp_path / "out.csv", ["a"], [[1]])
    assert path.read_bytes() == b"a\r\n1\r\n"


@pytest.mark.parametrize(
    ("text", "value"),
    [("1/100", 0.01), ("3*10^-3", 0.003), ("2,5 × 10^2", 250), ("10**-2", 0.01), ("1e3", 1000), ("-$1,200", -1200)],
)
def test_typed_numbers(text, value):
    assert typed_number(text) == value


@pytest.mark.parametrize("text", ["1/0", "1/2/3", "3*4", "x*10^2", "10^999", "2^3", "$"])
def test_what_is_no_typed_number(text):
    assert math.isnan(typed_number(text))
