import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from goodgame.data.reading import read_dataset
from goodgame.data.tables.rows import parse_values
from goodgame.data.tables.typed import BUILT_IN, table_cells, table_from_cells, write_table
from goodgame.engine.errors import GoodgameError


def content(dataset):
    samples = dataset.train
    targets = None if samples.targets is None else samples.targets.tolist()
    return dataset.input_names, samples.inputs.tolist(), samples.classes, samples.labels.tolist(), targets


def test_built_in_tables():
    assert content(read_dataset(Path("XOR")))[1::3] == ([[0, 0], [0, 1], [1, 0], [1, 1]], [[0], [1], [1], [0]])
    assert BUILT_IN["parity"].train.targets.ravel().tolist() == [0, 1, 1, 0, 1, 0, 0, 1]


def test_typed_cells():
    dataset = table_from_cells("T", ["a", "", "on"], [["0,5", " 1 ", "1"], ["", "", ""], ["−2", "1.5", "0,25"]], 1)
    assert content(dataset) == (("a", "x2"), [[0.5, 1], [-2, 1.5]], ("on",), [0, 0], [[1], [0.25]])


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([["", ""], ["x", "1"]], "row 2, column “a” holds “x”"),
        ([["1", "1"], ["1"]], "row 2, column “y” is empty"),
        ([], "no rows"),
    ],
)
def test_a_wrong_cell_is_named(rows, cause):
    with pytest.raises(GoodgameError, match=cause):
        table_from_cells("T", ["a", "y"], rows, 1)


TABLES = {
    "text stays text": (
        ["<b>x</b>", "=1+1", "class"],
        [["0.1", "1e-08", name] for name in ("=1+1", "数字", "../x")],
        1,
    ),
    "several outputs": (["label", "b", "p", "q"], [["1", "2", "0.5", "1"], ["3", "4", "0", "0"]], 2),
    "a regression": (["a", "price"], [["1", "-2.5"], ["2", "1200"]], 1),
    "an input that counts": (["n", "b", "y"], [[str(n), "1", str(n / 7)] for n in range(30)], 1),
    "one-hot": (["a", "zebra", "ant"], [["1", "1", "0"], ["2", "0", "1"]], 2),
    "classes named 0 and 1": (["a", "0", "1"], [["1", "1", "0"], ["2", "0", "1"]], 2),
    "numbered classes": (["a", "class"], [["1", "3"], ["2", "10"]], 1),
    "an input called id": (["id", "b", "y"], [["1", "1", "0"], ["2", "1", "1"]], 1),
    "titles with separators": (["a; b", "c, d", "#"], [["1", "1", "0"]], 1),
    "xor": table_cells(BUILT_IN["xor"]),
}


@pytest.mark.parametrize("cells", TABLES.values(), ids=TABLES)
@pytest.mark.parametrize("suffix", [".csv", ".JSON"])
def test_tables_round_trip(tmp_path, cells, suffix):
    dataset = table_from_cells("T", *cells)
    write_table(dataset, path := tmp_path / f"table{suffix}")
    assert content(read_dataset(path)) == content(table_from_cells("T", *table_cells(dataset))) == content(dataset)


@given(st.lists(st.text('ab1 ,;"=.#é', min_size=1, max_size=4).map(str.strip).filter(bool), min_size=3, max_size=3))
@example(["0", "1", "2"])
def test_any_titles_round_trip(tmp_path, header):
    dataset = table_from_cells("T", header, [["0", "1", "1"], ["1", "0.5", "0"]], 1)
    write_table(dataset, path := tmp_path / "table.csv")
    assert content(read_dataset(path)) == content(dataset)


def test_plain_json_has_only_the_formats_keys(tmp_path):
    write_table(BUILT_IN["xor"], path := tmp_path / "xor.json")
    assert json.loads(path.read_text())[:2] == [{"Values": [0, 0], "Targets": [0]}, {"Values": [0, 1], "Targets": [1]}]


def test_json_in_any_case_and_under_any_name(tmp_path):
    (path := tmp_path / "set.txt").write_text('[{"values": [1, "0,5"], "TARGETS": 1}]', "utf-8-sig")
    assert content(read_dataset(path))[1::3] == ([[1, 0.5]], [[1]])


def test_ragged_json_names_the_sample(tmp_path):
    (path := tmp_path / "set.json").write_text('[{"Values": [1, 0], "Targets": [1]}, {"Values": [1], "Targets": [1]}]')
    with pytest.raises(GoodgameError, match="sample 2 has 1 Values"):
        read_dataset(path)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1,0", [1, 0]),
        ("1 0", [1, 0]),
        ("[1, 0.5]", [1, 0.5]),
        ("0,5;1", [0.5, 1]),
        ("0,5 -1", [0.5, -1]),
        ("0,5", [0.5]),
    ],
)
def test_values(text, values):
    assert np.array_equal(parse_values(text, len(values)), values)


@pytest.mark.parametrize(
    ("text", "cause"), [("1,0,1", "2 inputs, but 3"), ("1,x", "“x”"), ("1,nan", "no value for “x2”")]
)
def test_wrong_values(text, cause):
    with pytest.raises(GoodgameError, match=cause):
        parse_values(text, 2)
