"""Whatever a file holds, each reader gives usable samples or a clear error, and stays within its memory."""

import io
import itertools
import json
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from pages import handwritten, saved
from PIL import Image, ImageDraw

from goodgame.data.idx import KINDS
from goodgame.data.pages.page import page_of_drawing, read_page
from goodgame.data.pictures.files import read_sample
from goodgame.data.reading import dataset_from, read_dataset
from goodgame.data.request import Request
from goodgame.data.tables.rows import table_inputs
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import PictureInputs, Style, TableInputs

pytestmark = pytest.mark.usefixtures("memory_cap")
LIKE_MNIST = PictureInputs((28, 28))
FOLDER_NUMBERS = itertools.count()


def attempt(work, *arguments):
    try:
        return work(*arguments)
    except GoodgameError as error:
        assert str(error).strip()
        return None


def check(dataset):
    """The data set is consistent, and no sample is lost when it is split."""
    if dataset is None:
        return
    split = attempt(dataset.split) or dataset
    assert sum(map(len, split.parts)) == sum(map(len, dataset.parts))
    for part in split.parts:
        assert np.isfinite(part.inputs).all() and part.inputs.shape[1:] == (part.description.count,)
        assert len(part.labels) == len(part) and part.labels.max(initial=-1) < max(1, len(part.classes))
        assert part.task.has_classes or np.isfinite(part.values).all()


def empty_folder(tmp_path):
    (folder := tmp_path / str(next(FOLDER_NUMBERS))).mkdir()
    return folder


@st.composite
def mangled(draw, content):
    content = bytearray(content)
    places = st.integers(0, min(200, len(content))) | st.integers(0, len(content))
    for start, length, piece in draw(
        st.lists(
            st.tuples(places, st.sampled_from([1, 1, 1, 0, 4, 9999]), st.binary(min_size=1, max_size=2)), max_size=2
        )
    ):
        content[start : start + length] = piece
    return bytes(content)


TITLES = st.sampled_from(
    ["a", "b", "A", "", "id", "time", "price", "label", "y", "y1", "y2", "c (input)", "d (output)"]
)
ODD_CELLS = st.sampled_from(
    [
        "",
        "NA",
        "?",
        "yes",
        "x",
        "007",
        "1e39",
        "-1e38",
        "1,234",
        "(2.5)",
        "3 kg",
        "2024-01-02",
        "9" * 30,
        '"',
        "# a",
        "٣",
    ]
)
COLUMNS = st.sampled_from(
    [
        lambda row: row,
        lambda row: row % 2,
        lambda row: row // 20,
        lambda row: row * 7919 % 101 / 8,
        lambda row: 1_700_000_000 + 60.5 * row,
        lambda row: ("red", "green", "Red")[row % 3],
        lambda row: ("early", "late")[row > 14],
        lambda row: f"name {row}",
        lambda row: "",
        lambda row: 5,
    ]
)


@st.composite
def tables(draw):
    """Titles, and rows that are long enough for the rules about row numbers, copies and splits to apply."""
    columns, count = draw(st.lists(COLUMNS, min_size=1, max_size=5)), draw(st.sampled_from([1, 4, 30, 60]))
    rows = [[column(row) for column in columns] for row in range(count)]
    for row, column, cell in draw(st.lists(st.tuples(st.integers(0, 59), st.integers(0, 4), ODD_CELLS), max_size=3)):
        rows[row % count][column % len(columns)] = cell
    return [draw(TITLES) for _ in columns], rows


@given(tables(), st.sampled_from([",", ";", "\t", "json", "columns"]), st.booleans(), st.none() | st.integers(1, 3))
def test_tables(tmp_path, table, form, has_titles, target):
    (titles, rows), request, source = table, Request.of(target), tmp_path / "table"
    if form == "columns":
        source = dict(zip(titles, zip(*rows, strict=True), strict=True))
    elif form == "json":
        source.write_text(json.dumps([dict(zip(titles, row, strict=True)) for row in rows]))
    else:
        source.write_text("\n".join(form.join(map(str, row)) for row in [titles] * has_titles + rows), "utf-8")
    check(dataset := attempt(dataset_from if form == "columns" else read_dataset, source, request))
    if dataset and isinstance(about := dataset.train.description, TableInputs):
        again = attempt(table_inputs, source, about, Request(learnt_target=dataset.target))
        assert again is None or np.isfinite(again[0]).all()


def some_array(shapes, kinds):
    return arrays.arrays(st.sampled_from(kinds), st.sampled_from(shapes))


@st.composite
def samples_and_labels(draw, kinds):
    count = draw(st.sampled_from([1, 3, 60]))
    shapes = [(), (1,), (3,), (64,), (8, 8), (28, 28), (1, 5), (4, 4, 3), (1, 4, 4), (0,)]
    inputs = draw(some_array([(count, *shape) for shape in shapes], kinds))
    odd_labels = some_array([(count,), (count, 1), (count, 2), (2, count), (count + 1,)], kinds)
    return inputs, draw(st.just(np.arange(count, dtype="u1") % 3) | odd_labels)


@given(st.lists(samples_and_labels(["u1", "i8", "f2", "f4", "f8", "?", "U2"]), min_size=1, max_size=2), st.data())
def test_arrays(tmp_path, parts, data):
    names = ["x_train", "y_train", "x_test", "y_test"]
    np.savez(file := io.BytesIO(), **dict(zip(names, itertools.chain(*parts), strict=False)))
    (path := tmp_path / "data.npz").write_bytes(data.draw(st.just(file.getvalue()) | mangled(file.getvalue())))
    check(attempt(read_dataset, path))
    check(attempt(dataset_from, parts[0]))


@given(samples_and_labels(list(KINDS.values())), st.data())
def test_idx(tmp_path, pair, data):
    for name, array in zip(("train-images.idx", "train-labels.idx"), pair, strict=True):
        code = next(code for code, kind in KINDS.items() if array.dtype == kind)
        content = struct.pack(f">HBB{array.ndim}I", 0, code, array.ndim, *array.shape) + array.tobytes()
        (tmp_path / name).write_bytes(data.draw(st.just(content) | mangled(content)))
    check(attempt(read_dataset, tmp_path))


FORMATS = [
    *(("PNG", mode) for mode in ("1", "L", "P", "LA", "RGBA", "I;16")),
    *(("TIFF", mode) for mode in ("F", "I", "CMYK")),
    *((kind, "RGB") for kind in ("JPEG", "BMP", "GIF", "PPM", "WEBP", "JPEG2000", "ICO", "PCX", "TGA")),
]


@given(st.sampled_from(FORMATS), st.sampled_from(Style), st.data())
def test_picture_files(form, style, data):
    content = saved(handwritten("7").reduce(5).convert(form[1]), form[0])
    row = attempt(read_sample, data.draw(mangled(content)), PictureInputs((28, 28), style))
    assert row is None or (row.shape, row.dtype) == ((784,), np.uint8)


NAMES = st.sampled_from(["train", "test", "val", "raw", "0", "1", "01", "cat", "ann", ".hidden", "é"])
FILES = {
    "1.png": saved(handwritten("1").reduce(8)),
    "blank.png": saved(Image.new("L", (9, 9))),
    "broken.jpg": b"\xff\xd8\xff",
    "notes.txt": b"Hello",
    "train.csv": b"a,label\n1.5,x\n2.5,y\n",
}
ENTRIES = st.tuples(st.lists(NAMES, max_size=3), st.just("1.png") | st.sampled_from(list(FILES)))


@given(st.lists(ENTRIES, max_size=7), st.none() | st.none() | st.integers(1, 3))
def test_folders(tmp_path, entries, target):
    top = empty_folder(tmp_path)
    for folders, name in entries:
        top.joinpath(*folders).mkdir(parents=True, exist_ok=True)
        top.joinpath(*folders, name).write_bytes(FILES[name])
    check(attempt(read_dataset, top, Request.of(target)))


@st.composite
def scribbles(draw):
    """Strokes, dots, boxes and writing of any shades, on paper of any proportions."""
    size, shades = draw(st.tuples(*[st.sampled_from([1, 2, 9, 45, 120, 260])] * 2)), st.sampled_from([255, 0, 90, 235])
    image = Image.new("L", size, draw(shades))
    pen, point = ImageDraw.Draw(image), st.tuples(*(st.integers(0, side) for side in size))
    for kind, points, shade, width in draw(
        st.lists(
            st.tuples(st.integers(0, 3), st.lists(point, min_size=2, max_size=4), shades, st.integers(1, 9)), max_size=8
        )
    ):
        if kind == 0:
            pen.line(points, shade, width)
        elif kind == 1:
            pen.circle(points[0], width, shade)
        elif kind == 2:
            pen.rectangle(np.sort(points[:2], axis=0).ravel().tolist(), outline=shade, width=width)
        else:
            pen.text(points[0], "-1.20", shade, font_size=8 * width)
    return image


@given(scribbles())
def test_pages(trained, image):
    drawn = page_of_drawing(np.asarray(image), LIKE_MNIST, trained.network)
    for page in filter(None, (drawn, attempt(read_page, image, LIKE_MNIST, trained.network))):
        assert page.text(["#"] * len(page.characters)).count("#") == sum(map(len, page.rows))
        for character in page.characters:
            left, top, right, bottom = character.box
            assert 0 <= left < right <= page.size[0] and 0 <= top < bottom <= page.size[1]
            assert character.inputs.shape == (784,)
