import numpy as np
import pytest
from pages import handwritten
from PIL import Image, ImageDraw, ImageFont

from goodgame.data.pages.page import read_page
from goodgame.engine.inputs import PictureInputs


def outline(image, trained):
    """The page's text with # for each character."""
    page = read_page(image, PictureInputs((28, 28)), trained.network)
    return page.text(["#"] * len(page.characters))


@pytest.mark.parametrize("spacing", [17, 35])
@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("2.14", "#.##"),
        ("-2", "-#"),
        ("-7,42", "-#,##"),
        ("42;7", "##,#"),
        ("24-17", "##-##"),
        ("1.2.2427", "#.#.####"),
        ("242, 424 -72", "###, ### -##"),
        ("2.4\n-7.2\n4.1", "#.#\n-#.#\n#.#"),
        ("F2F4", "####"),
        ("2X4X", "####"),
        ("X", "#"),
        ("2'4", "##"),
        ("24.", "##"),
        (".4", ".#"),
        (",42", ",##"),
        ("-.42", "-.##"),
        ("242 .42\n.7", "### .##\n.#"),
        ("-2,4 -.7", "-#,# -.#"),
    ],
)
def test_signs_are_written_and_other_small_marks_are_not(trained, text, wanted, spacing):
    assert outline(handwritten(text, spacing), trained) == wanted


@pytest.mark.parametrize("size", [28, 70])
@pytest.mark.parametrize(("text", "wanted"), [("-5", "-#"), (".5", ".#"), ("-.75", "-.##"), ("-1,234.56", "-#,###.##")])
def test_printed_signs(trained, text, wanted, size):
    image = Image.new("L", (6 * size, 2 * size), 255)
    ImageDraw.Draw(image).text((size // 2, size // 3), text, 0, ImageFont.load_default(size))
    assert outline(image, trained) == wanted


@pytest.mark.parametrize("text", ["24:42", "24=42"])
def test_half_of_another_sign_is_not_one(trained, text):
    assert outline(handwritten(text, 35), trained).replace(" ", "") == "####"


def test_a_speck_on_the_baseline_is_not_a_point(trained):
    fine, dirty = handwritten("2424", 30), handwritten("2.424")
    ImageDraw.Draw(fine).rectangle((120, 135, 122, 137), 0)
    for x, y in [(40, 30), (150, 185), (250, 25), (90, 195)]:
        ImageDraw.Draw(dirty).circle((x, y), 3, 0)
    assert outline(fine, trained) == outline(dirty, trained).replace(" ", "") == "####"


def test_a_sign_is_no_part_of_what_the_network_receives(trained):
    signed, plain = (read_page(handwritten(text), PictureInputs((28, 28)), trained.network) for text in ("-2.4", "24"))
    assert np.abs(signed.inputs.astype(int) - plain.inputs).mean() < 3
    assert np.allclose(signed.characters[0].signs[0].box, (57, 98, 96, 107), atol=3)
