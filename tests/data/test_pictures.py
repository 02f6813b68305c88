import io
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pages import BLUE_LINES, SCENES, bound, cropped, likeness, page, saved, strokes
from PIL import Image, ImageDraw, ImageOps

from goodgame.data.pictures.files import PICTURE_SUFFIXES, png_bytes, read_sample
from goodgame.data.pictures.handwriting import normalise
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import PictureInputs, Style
from goodgame.engine.scoring import predict

PICTURE = (28, 28)


@pytest.fixture(scope="module")
def five(mnist):
    """White on black, and off centre."""
    return Image.fromarray(np.pad(strokes(mnist.train.inputs[0], 112, 7) * 255, [(0, 9), (30, 0)]).astype(np.uint8))


def assert_reads_as(file, ink):
    assert likeness(read_sample(file, PictureInputs(PICTURE)), normalise(np.asarray(ink))) > 0.97


def see_through(ink, colour):
    image = Image.new("RGBA", ink.size, colour)
    image.putalpha(ink)
    return image


def with_clear_corners(ink):
    image = ImageOps.invert(ink).convert("RGBA")
    image.paste((0, 0, 0, 0), (0, 0, 20, 20))
    return image


def turned(ink, kind):
    exif = Image.Exif()
    exif[0x0112] = 6  # shown after a quarter turn clockwise
    return saved(ink.rotate(90, expand=True), kind, exif=exif)


FILES = {
    "light on dark": saved,
    "dark on light": lambda ink: saved(ImageOps.invert(ink)),
    "one bit": lambda ink: saved(ink.convert("1", dither=Image.Dither.NONE)),
    "palette": lambda ink: saved(ImageOps.colorize(ink, "pink", "navy").quantize(8)),
    "transparent palette": lambda ink: saved(see_through(ink, "black").quantize(8)),
    "black on nothing": lambda ink: saved(see_through(ink, "black")),
    "white on nothing": lambda ink: saved(see_through(ink, "white")),
    "grey on nothing": lambda ink: saved(see_through(ink, "grey").convert("LA")),
    "clear corners": lambda ink: saved(with_clear_corners(ink)),
    "16-bit": lambda ink: saved(Image.fromarray(60_000 - np.asarray(ink, np.uint16) * 200)),
    "floats": lambda ink: saved(Image.fromarray(np.asarray(ink, np.float32) / 255), "TIFF"),
    "CMYK": lambda ink: saved(ImageOps.invert(ink).convert("CMYK"), "JPEG"),
    "turned JPEG": lambda ink: turned(ink, "JPEG"),
    "turned PNG": lambda ink: turned(ink, "PNG"),
    "turned TIFF": lambda ink: turned(ink, "TIFF"),
    "12 megapixels": lambda ink: saved(ink.resize((4260, 3630), Image.Resampling.NEAREST), "JPEG"),
    **{
        kind: lambda ink, kind=kind: saved(ink.convert("RGB"), kind)
        for kind in ("BMP", "GIF", "PPM", "WEBP", "JPEG2000", "TGA", "PCX", "QOI")
    },
}


@pytest.mark.parametrize("kind", FILES)
def test_every_way_of_saving_a_digit_gives_the_same_sample(five, kind):
    assert_reads_as(FILES[kind](five), five)


@pytest.mark.parametrize("scene", SCENES)
def test_the_digit_is_found_in_a_photo(mnist, scene):
    for seed, sample in enumerate(mnist.train.inputs[[0, 2]]):
        photo = saved(SCENES[scene](sample, np.random.default_rng(seed)), "JPEG")
        found, digit = (
            read_sample(photo, PictureInputs(PICTURE)),
            Image.fromarray(sample.reshape(PICTURE)).resize((112, 112)),
        )
        assert max(likeness(found, normalise(np.asarray(digit.rotate(tilt)))) for tilt in (-4, 0, 4)) > 0.85


def test_a_loose_stroke_is_kept_and_a_neighbour_is_not():
    ink = np.zeros((200, 300), np.uint8)
    ink[70:150, 130:138] = ink[142:150, 130:180] = ink[50:58, 130:180] = 255
    alone = ink.copy()
    ink[60:120, 280:288] = 255
    assert np.array_equal(
        read_sample(png_bytes(ink), PictureInputs(PICTURE)), read_sample(png_bytes(alone), PictureInputs(PICTURE))
    )
    assert_reads_as(png_bytes(ink), alone)


@pytest.mark.parametrize("side", [28, 60, 200])
def test_straight_strokes_from_border_to_border_are_not_taken_for_ruling(side):
    seven, pen = np.zeros((side, side), np.uint8), 1 + side // 40
    seven[2 : 2 + pen] = seven[2:, -2 - pen : -2] = 255
    assert likeness(read_sample(png_bytes(~seven), PictureInputs(PICTURE)), normalise(seven)) > 0.97


@pytest.mark.parametrize("normalised", [True, False])
def test_mnist_samples_come_back_untouched_either_way_round(mnist, normalised):
    for row in mnist.train.inputs[:50]:
        for picture in (row.reshape(PICTURE), ~row.reshape(PICTURE)):
            assert np.array_equal(read_sample(png_bytes(picture), PictureInputs(PICTURE), normalised), row)


def test_the_raw_path_leaves_the_ink_where_it_is(five):
    square = five.crop((0, 0, 140, 140))
    raw = read_sample(saved(ImageOps.invert(square)), PictureInputs(PICTURE), normalised=False)
    assert likeness(raw, np.asarray(square.reduce(5))) > 0.99


@pytest.mark.parametrize(
    "details",
    [
        {},
        {"noise": 20},
        {"shadow": "slope", "noise": 4},
        {"specks": 4},
        {"lines": BLUE_LINES},
        {"table": 0.2},
        {"lines": BLUE_LINES, "squared": True},
    ],
    ids=str,
)
def test_an_empty_page_is_called_blank(details):
    with pytest.raises(GoodgameError, match="blank"):
        read_sample(
            saved(page(np.zeros((200, 200)), np.random.default_rng(0), **details), "JPEG"), PictureInputs(PICTURE)
        )


@pytest.mark.parametrize("size", [(1, 1), (28, 28), (3000, 1)])
@pytest.mark.parametrize("colour", ["white", "black", (9, 9, 9, 0)])
def test_one_colour_is_called_blank(size, colour):
    with pytest.raises(GoodgameError, match="blank"):
        read_sample(saved(Image.new("RGBA", size, colour)), PictureInputs(PICTURE))


def test_errors_name_the_file_and_the_cause(five, tmp_path):
    for name, content, cause in [
        ("notes.png", b"Not a picture", "not a picture"),
        ("empty.png", b"", "not a picture"),
        ("script.png", saved(five, "EPS"), "not a picture"),
        ("half.png", saved(five)[:300], "cut short"),
        ("half.jpg", saved(five, "JPEG")[:900], "cut short"),
    ]:
        (tmp_path / name).write_bytes(content)
        with pytest.raises(GoodgameError, match=f"{name} .*{cause}"):
            read_sample(tmp_path / name, PictureInputs(PICTURE))
    with pytest.raises(GoodgameError, match=r"gone\.png cannot be opened"):
        read_sample(tmp_path / "gone.png", PictureInputs(PICTURE))


@pytest.mark.parametrize("side", [11_000, 100_000])
def test_a_huge_picture_is_refused_from_its_header(five, side):
    file = saved(five)
    header = b"IHDR" + struct.pack(">II", side, side) + file[24:29]
    with pytest.raises(GoodgameError, match="120 megapixels"):
        read_sample(file[:12] + header + struct.pack(">I", zlib.crc32(header)) + file[33:], PictureInputs(PICTURE))


@given(st.sampled_from(["PNG", "JPEG", "BMP", "GIF"]), st.integers(0, 10**6))
def test_a_damaged_file_gives_a_sample_or_a_plain_error(five, kind, seed):
    random = np.random.default_rng(seed)
    file = np.frombuffer(saved(five.reduce(3), kind), np.uint8).copy()
    file[random.integers(len(file), size=3)] = random.integers(256, size=3)
    assert_sample_or_plain_error(file.tobytes())


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=12)), st.integers(1, 30), st.booleans())
def test_any_pixels_give_a_sample_or_a_plain_error(pixels, zoom, coloured):
    pixels = np.kron(pixels, np.ones((zoom, zoom), np.uint8))
    assert_sample_or_plain_error(png_bytes(np.dstack([pixels, ~pixels, pixels[::-1]]) if coloured else pixels))


def assert_sample_or_plain_error(file):
    try:
        assert read_sample(file, PictureInputs(PICTURE)).max() >= 250
    except GoodgameError as error:
        assert str(error).startswith("The picture is")


def test_grey_pictures_are_neither_inverted_nor_cleaned():
    pixels = np.random.default_rng(0).integers(150, 256, (6, 9), np.uint8)
    assert np.array_equal(read_sample(png_bytes(pixels), PictureInputs((6, 9), Style.PHOTOS)), pixels.ravel())
    assert (
        read_sample(saved(Image.new("RGB", (50, 20), (200,) * 3)), PictureInputs((2, 3), Style.PHOTOS)).tolist()
        == [200] * 6
    )


@pytest.mark.parametrize("shape", [(5, 7), (5, 7, 3)])
def test_pngs_hold_their_pixels(shape):
    pixels = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)[:, ::-1]
    assert np.array_equal(Image.open(io.BytesIO(png_bytes(pixels)), formats=["PNG"]), pixels)


def test_pillow_knows_every_suffix():
    assert {".png", ".jpg"} < PICTURE_SUFFIXES <= Image.registered_extensions().keys()


def test_reading_a_png_does_not_load_every_plugin(five):
    script = (
        "import sys; from goodgame.data.pictures.files import *\n"
        "read_sample(sys.stdin.buffer.read(), PictureInputs((28, 28)))\n"
        "sys.exit('PIL.WebPImagePlugin' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], input=saved(five)).returncode == 0


def test_real_handwriting_is_read_far_better_normalised(corpus, trained):
    files = sorted((corpus / "digits").glob("*/*/*"))
    labels = [int(file.parent.name) for file in files]
    raw, normalised = (
        (
            predict(trained.network, np.array([read_sample(f, PictureInputs(PICTURE), way) for f in files])).argmax(1)
            == labels
        ).mean()
        for way in (False, True)
    )
    assert normalised > max(0.75, raw + 0.2)


@pytest.mark.parametrize(
    ("size", "tilt", "form"), [((300, 300), 0, "PNG"), ((600, 800), 0, "PNG"), ((500, 300), 4, "JPEG")]
)
def test_an_empty_box_is_blank_but_a_zero_is_not(size, tilt, form):
    box, zero = Image.new("L", size, 255), Image.new("L", size, 255)
    place = (40, 40, size[0] - 40, size[1] - 40)
    ImageDraw.Draw(box).rectangle(place, outline=0, width=3)
    ImageDraw.Draw(zero).ellipse(place, outline=0, width=3)
    with pytest.raises(GoodgameError, match="blank"):
        read_sample(saved(box.rotate(tilt, Image.Resampling.BILINEAR, fillcolor=255), form), PictureInputs(PICTURE))
    assert read_sample(saved(zero, form), PictureInputs(PICTURE)).any()


@pytest.mark.parametrize("side", [28, 112])
def test_a_tight_crop_gives_the_same_sample_as_a_loose_one(mnist, side):
    for index, sample in enumerate(mnist.train.inputs[:60]):
        ink = (cropped(strokes(sample, side, side // 14)) * 255).astype(np.uint8)
        if mnist.train.labels[index] != 1:  # a tight crop of a straight 1 is all ink
            found = read_sample(png_bytes(~ink if index % 2 else ink), PictureInputs(PICTURE))
            assert likeness(found, normalise(ink)) > 0.9, index


def test_a_grainy_thumbnail_is_read_and_grain_alone_is_blank(mnist):
    random = np.random.default_rng(0)
    for sample in mnist.train.inputs[:20].reshape(-1, *PICTURE):
        grain = random.normal(150, 8, PICTURE)
        found = read_sample(png_bytes((grain - sample / 6).astype(np.uint8)), PictureInputs(PICTURE))
        assert likeness(found, normalise(sample)) > 0.8
        with pytest.raises(GoodgameError, match="blank"):
            read_sample(png_bytes(grain.astype(np.uint8)), PictureInputs(PICTURE))


@pytest.mark.parametrize("binding", ["holes", "rings", "spiral"])
@pytest.mark.parametrize("turn", [0, 90])
def test_holes_and_spirals_are_not_characters(mnist, binding, turn):
    ink, random = strokes(mnist.train.inputs[0], 200, 5), np.random.default_rng(0)
    empty, written = (bound(page(each, random, (600, 600), noise=3), binding) for each in (0 * ink, ink))
    with pytest.raises(GoodgameError, match="blank"):
        read_sample(saved(empty.rotate(turn)), PictureInputs(PICTURE))
    assert_reads_as(saved(written), (ink * 255).astype(np.uint8))
