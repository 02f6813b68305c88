"""Shapes as people type them."""

import re
from functools import partial

from goodgame.engine.errors import GoodgameError
from goodgame.engine.layers.convolution import Convolution
from goodgame.engine.layers.pooling import AveragePooling, MaxPooling
from goodgame.engine.layers.sliding import Sliding
from goodgame.engine.layout import Layout, Shape

_SEPARATOR = re.compile(r"[-–—−,;x×*>→\s]+")
_SLIDING = re.compile(
    r"(?:(?P<filters>\d{1,9})c|(?P<pooling>[pa]))(?P<height>\d{1,4})(?:by(?P<width>\d{1,4}))?"
    r"(?:s(?P<stride>\d{1,4}))?(?:(?P<same>same)|pad(?P<padding>\d{1,4}))?",
    re.ASCII,
)


def parse_shape(text: str) -> Shape:
    """Read a shape such as `784-16-16-10`, `784, 16, 10`, `784x16x10` or `784-8c5-p2-16-10`.

    `8c5` is eight filters of 5×5, `p2` is max pooling and `a2` average pooling. After any of these, `by3` gives the
    window's width, `s2` a stride, and `same` or `pad1` the padding, in this order.
    """
    if doubtful := re.search(r"(?i)([cpa])(\d+)[x×](\d+)-", text):  # elsewhere, x parts one layer from the next
        kind, height, width = doubtful.groups()
        raise GoodgameError(f"Write a {height}×{width} window as {kind}{height}{f'by{width}' * (height != width)}.")
    parts = [part for part in _SEPARATOR.split(text.strip().strip("[]()").lower()) if part]
    layers = [int(part) if re.fullmatch(r"[0-9]{1,18}", part) else _sliding(part) for part in parts]
    if not layers or None in layers:
        raise GoodgameError(
            f"“{text[:60]}” is not a shape. Write layer sizes like 784-16-16-10, or with filters like 784-8c5-p2-16-10."
        )
    if not isinstance(layers[0], int) or not isinstance(layers[-1], int):
        raise GoodgameError("A shape starts with the number of inputs and ends with the number of outputs.")
    # Whether windows fit depends on the picture, which only the data knows.
    return tuple(layers) if any(isinstance(each, Sliding) for each in layers) else Layout.of(layers).shape


def _sliding(text: str) -> Sliding | None:
    if not (found := _SLIDING.fullmatch(text)):
        return None
    window = (int(found["height"]), int(found["width"] or found["height"]))
    stride = int(found["stride"] or (window[0] if found["pooling"] else 1))
    kind = {"p": MaxPooling, "a": AveragePooling}.get(found["pooling"]) or partial(Convolution, int(found["filters"]))
    return kind(window=window, stride=stride, padding="same" if found["same"] else int(found["padding"] or 0))
