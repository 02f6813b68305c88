import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from goodgame.data.mnist import DIGITS
from goodgame.data.reading import read_dataset
from goodgame.data.tables import delimited
from goodgame.engine.errors import GoodgameError
from goodgame.engine.samples import NO_CLASS


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_dataset(tmp_path / name)

    return read


def lines(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def names(samples):
    return [samples.classes[label] for label in samples.labels]


CLEAN = "a,b,out\n0.5,1200,0\n-1.25,3,1\n2,0.75,1\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "semicolons and decimal commas": GERMAN,
    "thousands": GERMAN.replace("1200", "1.200"),
    "quoted decimal commas": 'a,b,out\n"0,5",1200,0\n"-1,25",3,1\n2,"0,75",1\n',
    "Excel's Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "BOM and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "aligned": CLEAN.replace(",", "   "),
    "title and empty rows": "My table, 2024\n,,\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "separator hint": "sep=;\n" + GERMAN,
    "away from the corner": ",,,,\n" + "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "NumPy's header": "# " + CLEAN,
    "comment and footnote": "# a, b, c\n" + CLEAN + "Source: us\n",
    "a line of totals": CLEAN + "Total,1203.75,2\n",
    "dashes for units": CLEAN.replace("out\n", "out\n-,-,\n"),
    "remarks": CLEAN.replace("out\n", "out,Remarks\n").replace(",0\n", ",0,odd\n"),
    "units": CLEAN.replace("out\n", "out\ncm,kg,-\n"),
    "pandas' index": ",a,b,out\n0,0.5,1200,0\n1,-1.25,3,1\n2,2,0.75,1\n",
    "R's row names": '"a" "b" "out"\n"1" 0.5 1200 0\n"2" -1.25 3 1\n"3" 2 0.75 1\n',
    "answer first": "out,a,b\n0,0.5,1200\n1,-1.25,3\n1,2,0.75\n",
    "truth values": CLEAN.replace(",0\n", ",FALSE\n").replace(",1\n", ",TRUE\n"),
    "header repeated": CLEAN.replace("2,0.75", "a,b,out\n2,0.75"),
    "gzipped": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_table_as_people_save_it(read, content):
    dataset = read(content)
    assert dataset.train.inputs.tolist() == [[0.5, 1200], [-1.25, 3], [2, 0.75]]
    assert dataset.train.inputs.dtype == np.float32
    assert dataset.train.targets.tolist() == [[0], [1], [1]]
    assert (dataset.input_names, dataset.train.classes) == (("a", "b"), ("out",))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b,y\n0,1,1\n1,o,0\n1,1,0\n", "line 3, column “b” holds “o”"),
        ("#DIV/0!,0,1\n0,1,1\n1,0,0\n1,1,0\n", "line 1, column 1 holds “#DIV/0!”"),
        ("a,b,y\n0,1,1\n\n1,x,0\n1,1,0\n", "line 4, column “b” holds “x”"),
        ("a,b,y\n0,1,1\n1,0,1\n0,5,1,0\n", "line 4 has 4 cells"),
        ("a\ty\n1,234\t0\n2\t1\n", "could mean 1234 or 1.234"),
        ("a,target\n1,12.5\n2,0.5\n3,l.5\n", "line 4, column “target” holds “l.5”"),
        ("a,b,y\n", "no rows"),
        ("1\n2\n", "only one column"),
        (lines([["label", *(f"p{n}" for n in range(783))], [7, *[0] * 783]]), "need 784"),
        (lines([[0] * 785] * 3 + [[0] * 400]), "line 4 has 400 cells.*cut short"),
    ],
    ids=range(10),
)
def test_what_is_wrong_is_named(read, content, cause):
    with pytest.raises(GoodgameError, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("content", "inputs", "classes", "by_class"),
    [
        ("0,0,0\n0,1,1\n1,0,1\n1,1,0\n", 2, ("y",), False),
        ("0,1,2\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n", 2, ("2",), False),
        ("x,y,xor\n0,0,0\n0,1,1\n", 2, ("xor",), False),
        ("a,b,sum,carry\n0,0,0,0\n0,1,1,0\n1,1,0,1\n", 2, ("sum", "carry"), False),
        ("class_size,hours,passed\n20,1.5,0\n25,3,1\n22,1,0\n", 2, ("passed",), False),
        ("t1,t2,fault\n20,30,0\n25,31,1\n21,30,0\n", 2, ("fault",), False),
        ("PassengerId,Survived,Age\n1,0,22\n2,1,38\n", 1, ("Survived",), False),
        ("a,y1,y2\n0,1,0\n1,0,1\n", 1, ("y1", "y2"), True),
        ("1.5,10\n2.5,-1\n3.5,2\n" * 2, 1, ("-1", "2", "10"), True),
        ("1.5,cat\n2.5,Cat\n3.5,cat\n4,dog\n", 1, ("cat", "dog"), True),
        ("sky,wind,label\nsun,weak,go\nrain,weak,stay\nsun,strong,go\n", 4, ("go", "stay"), True),
        ("0.5,1,0,0\n0.7,0,1,0\n0.9,0,0,1\n" * 4, 1, ("0", "1", "2"), True),
    ],
)
def test_which_columns_are_the_answer(read, content, inputs, classes, by_class):
    samples = read(content).train
    assert (samples.inputs.shape[1], samples.classes, samples.task.has_classes) == (inputs, classes, by_class)


PIXELS = [f"pixel{index}" for index in range(784)]
LAYOUTS = {
    "label first": lambda labels, pixels: lines(np.c_[labels, pixels]),
    "label last": lambda labels, pixels: lines(np.c_[pixels, labels], ";"),
    "header": lambda labels, pixels: lines([["Label", *PIXELS], *np.c_[labels, pixels]], "\t"),
    "numbered header": lambda labels, pixels: lines([range(785), *np.c_[pixels, labels]]),
    "numbered pixels": lambda labels, pixels: lines([["label", *range(784)], *np.c_[labels, pixels]]),
    "index": lambda labels, pixels: lines([["", *PIXELS, "class"], *np.c_[np.arange(20) + 300, pixels, labels]]),
    "extra column": lambda labels, pixels: lines([["label", *PIXELS, "seen"], *np.c_[labels, pixels, labels]]),
    "fractions": lambda labels, pixels: lines(np.c_[labels, pixels / 255]),
    "decimal commas": lambda labels, pixels: lines(np.c_[labels, pixels / 255], ";").replace(".", ","),
    "from −1 to 1": lambda labels, pixels: lines(np.c_[labels, pixels / 127.5 - 1]),
    "one-hot": lambda labels, pixels: lines(np.c_[pixels, np.eye(10, dtype=int)[labels]]),
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_pictures_in_any_layout(read, mnist, layout):
    some = mnist.train.select(slice(20))
    samples = read(layout(some.labels, some.inputs)).train
    assert (samples.picture, samples.classes, samples.inputs.dtype) == ((28, 28), DIGITS, np.uint8)
    assert np.array_equal(samples.inputs, some.inputs)
    assert np.array_equal(samples.labels, some.labels)


def test_pictures_without_labels(read, mnist):
    dataset = read(lines([["id", *PIXELS], *np.c_[np.arange(5), mnist.train.inputs[:5]]]))
    assert np.array_equal(dataset.train.inputs, mnist.train.inputs[:5])
    assert not dataset.labelled


def test_a_missing_label_is_no_class(read, mnist):
    dataset = read(lines([label, *row] for label, row in zip([5, "n/a", 4], mnist.train.inputs, strict=False)))
    assert dataset.train.labels.tolist() == [5, NO_CLASS, 4]
    assert "without a label" in dataset.notes[-1]


def test_test_digits_are_announced(read, mnist):
    assert "MNIST test digits (3)" in read(lines([*mnist.test.inputs[:3], *mnist.train.inputs[:2]])).notes[-1]


def test_a_folder_with_a_training_and_a_test_file(tmp_path):
    (tmp_path / "pets_train.csv").write_text("a,b,label\n1,2,cat\n3,4,dog\n")
    (tmp_path / "pets_test.csv").write_text("b;a;label\n6;5;dog\n8;7;ant\n")
    (tmp_path / "sample_submission.csv").write_text("id,label\n1,cat\n")
    dataset = read_dataset(tmp_path)
    assert (names(dataset.train), names(dataset.test)) == (["cat", "dog"], ["dog", "ant"])
    assert dataset.test.inputs.tolist() == [[5, 6], [7, 8]]
    assert (dataset.train.held_out, dataset.test.held_out) == (False, True)


CELLS = st.sampled_from(
    ["0", "7", "255", "300", "-1", "0.5", "1,5", "1.234", "1e3", "1e99", "007", " 2", "", "x", '"3"', "null"]
)


@given(st.lists(st.lists(CELLS, min_size=4, max_size=4), min_size=1, max_size=3), st.sampled_from(",;\t"), CELLS)
def test_the_quick_way_reads_what_the_careful_way_reads(tmp_path, rows, separator, usual):
    def outcome():
        try:
            cells = delimited.read_cells(path)
        except GoodgameError as error:
            return str(error)
        return np.nan_to_num(cells.numbers).tolist(), cells.spellings, cells.places.tolist()

    (path := tmp_path / "data.csv").write_text(lines(["abcd", *[[1, 2, usual, 4]] * 4, *rows], separator))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "BATCH_CELLS", 8)
        quick = outcome()
        patch.setattr(delimited, "_read_in_bulk", lambda *_: None)
        assert quick == outcome()


def test_real_files(corpus, trained):
    from goodgame.engine.scoring import score

    for path in corpus.glob("csv/*/*"):
        dataset = read_dataset(path)
        assert dataset.train.picture == (28, 28)
        assert not dataset.labelled or score(trained.network, dataset.train).accuracy >= 0.8
