"""Shapes as people type them."""

import re

from goodgame.engine.errors import GoodgameError
from goodgame.engine.layout import Layout, Shape


def parse_shape(text: str) -> Shape:
    """Read layer sizes such as `784-16-16-10`, `784, 16, 10` or `784x16x10`."""
    parts = [part for part in re.split(r"[-–—−,;xX×*>→\s]+", text.strip().strip("[]()")) if part]
    if not parts or not all(re.fullmatch(r"[0-9]{1,18}", part) for part in parts):
        raise GoodgameError(f"“{text[:60]}” is not a shape. Write layer sizes like 784-16-16-10.")
    return Layout.of(tuple(map(int, parts))).shape
