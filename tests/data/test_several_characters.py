import io
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pages import SCENES as SINGLES
from pages import handwritten, likeness, saved, strokes
from PIL import Image, ImageDraw

from benchmarks.composed import SCENES, compose
from goodgame.data.pages.grouping import characters_in
from goodgame.data.pages.order import reading_order
from goodgame.data.pages.page import page_of_drawing, read_page
from goodgame.data.pictures.files import BlankPictureError, png_bytes, read_sample
from goodgame.data.pictures.handwriting import normalise
from goodgame.engine.inputs import PictureInputs, Style

INPUTS = PictureInputs((28, 28))


def written(*lines, size=(300, 160), pen=5):
    """Black strokes on white, each through some (x, y) points."""
    image = Image.new("L", size, 255)
    for line in lines:
        ImageDraw.Draw(image).line(line, 0, pen, "curve")
    return image


def seven(x):
    return [(x, 40), (x + 50, 40), (x + 20, 120)]


@pytest.mark.parametrize("name", [name for name in SCENES if "touching" not in name and name != "phone photo"])
def test_each_character_of_a_page_is_found_in_its_place(mnist, trained, name):
    scene = replace(SCENES[name], rows=min(SCENES[name].rows, 3), tilt=min(SCENES[name].tilt, 6))
    photo, text, chosen = compose(scene, mnist.train, np.random.default_rng(0))
    page = read_page(photo, INPUTS, trained.network)
    assert page.text([str(label) for label in mnist.train.labels[chosen]]) == text
    originals = [normalise(sample.reshape(28, 28)) for sample in mnist.train.inputs[chosen]]
    assert np.median(list(map(likeness, page.inputs, originals, strict=True))) > 0.8


@pytest.mark.parametrize("scene", SINGLES)
def test_a_picture_of_one_character_is_not_split(mnist, trained, scene):
    photo = saved(SINGLES[scene](mnist.train.inputs[0], np.random.default_rng(0)), "JPEG")
    assert np.array_equal(read_page(photo, INPUTS, trained.network).inputs, [read_sample(photo, INPUTS)])


def test_a_loose_bar_stays_with_its_five(trained):
    body, bar = [(110, 45), (105, 75), (140, 80), (140, 110), (105, 120)], [(122, 38), (160, 36)]
    page = read_page(written(seven(20), body, bar, seven(200)), INPUTS, trained.network)
    assert [each.box[0] // 10 for each in page.characters] == [2, 10, 20]
    assert page.characters[1].box[2] >= 160


def test_a_wide_ring_where_the_pen_skipped_twice_is_one_character(trained):
    image = written(seven(20), seven(230))
    ImageDraw.Draw(image).ellipse((110, 40, 188, 120), outline=0, width=5)
    ImageDraw.Draw(image).line([(149, 30), (149, 130)], 255, 3)
    assert len(read_page(image, INPUTS, trained.network).characters) == 3


def test_two_rows_of_two_stay_apart_whatever_the_network_thinks():
    ink = 1 - np.asarray(handwritten("17\n41"), np.float32) / 255
    found, _ = characters_in(ink, lambda marks: np.array([0.03 if mark.height > 100 else 0.9 for mark in marks]))
    assert len(found) == 4


def test_two_rings_that_touch_are_parted_and_one_wide_ring_is_not(trained):
    pair, wide = written(), written()
    for left in (60, 122):
        ImageDraw.Draw(pair).ellipse((left, 40, left + 64, 120), outline=0, width=6)
    ImageDraw.Draw(wide).ellipse((60, 40, 156, 120), outline=0, width=6)
    first, second = read_page(pair, INPUTS, trained.network).characters
    assert abs(first.box[2] - 124) < 14 > abs(second.box[0] - 122)
    assert len(read_page(wide, INPUTS, trained.network).characters) == 1


def test_boxes_are_in_the_pixels_of_the_upright_picture_however_large_it_is(trained):
    photo = Image.new("L", (420, 280), 40)
    photo.paste(written(seven(60), seven(180)), (60, 60))
    exif = Image.Exif()
    exif[0x0112] = 6
    file = saved(photo.resize((4200, 2800)).rotate(90, expand=True), "JPEG", exif=exif)
    page = read_page(file, INPUTS, trained.network)
    assert page.size == (4200, 2800)
    assert np.allclose(
        [each.box for each in page.characters], [(1200, 980, 1720, 1810), (2400, 980, 2920, 1810)], atol=25
    )


def test_raw_reading_and_other_kinds_of_picture_are_not_split(trained):
    two = written(seven(60), seven(180))
    assert len(read_page(two, INPUTS, trained.network, normalised=False).characters) == 1
    assert len(read_page(two, PictureInputs((28, 28), Style.STROKES), trained.network).characters) == 1


def test_drawings_of_one_digit_are_one_character(mnist, trained):
    for sample in mnist.train.inputs[:100]:
        ink = (255 * strokes(sample, 112)).astype(np.uint8)
        assert len(page_of_drawing(ink, INPUTS, trained.network).characters) == 1


@given(st.integers(1, 6), st.integers(4, 9), st.floats(-0.2, 0.2), st.randoms())
def test_a_tilted_grid_is_read_row_by_row(rows, columns, slope, random):
    corners = [(round(200 + 60 * row + 45 * slope * at), 45 * at) for row in range(rows) for at in range(columns)]
    order = random.sample(range(len(corners)), len(corners))
    found = reading_order(np.array([(top, left, top + 40, left + 30) for top, left in corners])[order])
    assert [order[index] for index, _ in found] == list(range(len(corners)))
    assert "".join(gap + "x" for _, gap in found) == "\n".join(["x" * columns] * rows)


@given(pixels=arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=16)), zoom=st.integers(1, 20))
def test_any_pixels_give_characters_within_the_picture_or_are_blank(trained, pixels, zoom):
    file = png_bytes(np.kron(pixels, np.ones((zoom, zoom), np.uint8)))
    try:
        page = read_page(file, INPUTS, trained.network)
    except BlankPictureError:
        return
    width, height = Image.open(io.BytesIO(file)).size
    assert page.characters
    for left, top, right, bottom in (each.box for each in page.characters):
        assert 0 <= left < right <= width
        assert 0 <= top < bottom <= height


def test_the_boxes_of_a_form_are_not_ones(trained):
    sides = [[(x, 25), (x, 135)] for x in (20, 120, 220, 320)]
    form = written(
        [(20, 25), (320, 25)], [(20, 135), (320, 135)], *sides, *map(seven, (45, 145, 245)), size=(400, 160), pen=3
    )
    assert [each.box[0] // 10 for each in read_page(form, INPUTS, trained.network).characters] == [4, 14, 24]


def test_a_speckled_table_and_small_print_are_not_characters(trained):
    speckles = np.random.default_rng(0).integers(80, 160, (120, 150), np.uint8)
    photo, sheet = Image.fromarray(speckles).resize((600, 480)), written(seven(60), seven(180), size=(380, 300))
    ImageDraw.Draw(sheet).text((20, 230), "Printed on recycled paper", 0, font_size=14)
    photo.paste(sheet, (0, 90))
    assert [each.box[0] // 10 for each in read_page(photo, INPUTS, trained.network).characters] in ([5, 17], [6, 18])


@pytest.mark.parametrize("top", [2, 30])
def test_bold_round_digits_along_an_edge_are_not_a_binding(mnist, trained, top):
    image = Image.new("L", (700, 700))
    for place, sample in enumerate(mnist.train.inputs[[1, 2, 3, 4, 5, 7, 1]]):
        image.paste(Image.fromarray((255 * strokes(sample, 70, 11)).astype(np.uint8)), (30 + 90 * place, top))
    assert len(read_page(image, INPUTS, trained.network).characters) == 7
