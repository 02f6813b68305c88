"""The text file of goodgame|one 2020. It has the layer sizes on its first line, and then one weight on each line."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from goodgame.engine.errors import GoodgameError
from goodgame.engine.layers.dense import Dense
from goodgame.engine.layout import Layout
from goodgame.engine.learner import Learner
from goodgame.files.content import as_text, damaged, read_bytes
from goodgame.files.numbers import LARGEST, parse_number
from goodgame.formats.inference.records import Topic
from goodgame.formats.partial import Arrangement, PartialNetwork, imported_network, numbered

_PADDING = " \t\xa0,;\"'\x1a"
"""What a spreadsheet or an editor leaves around a line's content."""
_SIZES = re.compile(r"[1-9][0-9]{0,17}([-,;x\s\"]+[1-9][0-9]{0,17})+")
_WEIGHT = re.compile(r"[-+]?([0-9]+([.,][0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_TITLE_LINES = 10


def recognises(start: str) -> bool:
    """Whether text starts with layer sizes, perhaps under a title, and goes on with one number a line."""
    lines = [line for _, line in islice(_filled_lines(start), 60)]
    if (first := _sizes_line(lines)) is None:
        return False
    weights = lines[first + 1 : first + 50]
    if 2 * sum(bool(_WEIGHT.fullmatch(line)) for line in weights) < len(weights):
        return False
    # Two columns of whole numbers look much like weights with decimal commas.
    pairs = all(re.fullmatch(r"-?[0-9]+,[0-9]{1,3}", line) for line in weights)
    return not pairs or len(re.findall("[0-9]+", lines[first])) > 2


def read(path: Path) -> PartialNetwork:
    text = as_text(read_bytes(path))
    lines = _filled_lines(text)
    sizes = next((line for _, line in islice(lines, _TITLE_LINES) if _SIZES.fullmatch(line)), None)
    if sizes is None:
        raise damaged(path, "it does not start with the layer sizes")
    layout = Layout.of(tuple(map(int, re.findall("[0-9]+", sizes))))
    weights = np.fromiter((_weight(path, *line) for line in islice(lines, layout.count + 1)), np.float32)
    if len(weights) != layout.count:
        held = "more" if len(weights) > layout.count else f"{len(weights):,}"
        raise damaged(path, f"{layout} has {layout.count:,} weights, but the file holds {held}")
    network = imported_network(layout.weights(weights), (), "relu", "softmax")
    return PartialNetwork([Arrangement(network)], frozenset({Topic.CLASSES}))


def obstacles(learner: Learner) -> list[str]:
    network = learner.network.plain()
    found = {
        "layers that are not dense": not all(isinstance(layer, Dense) for layer in network.layout.layers),
        "biases": any(row.any() for row in network.biases),
        "activations other than ReLU": set(network.activations) - {"relu"},
        f"{network.output} outputs": network.output != "softmax",
        "class names": network.classes != numbered(network.sizes[-1]),
    }
    return [what for what, present in found.items() if present]


def to_bytes(learner: Learner) -> bytes:
    network = learner.network.plain()
    rows = ("\r\n".join(map(str, row)) for matrix in network.weights for row in matrix)
    return "\r\n".join([",".join(map(str, network.sizes)), *rows, ""]).encode()


def _sizes_line(lines: list[str]) -> int | None:
    for index, line in enumerate(lines[:_TITLE_LINES]):
        if _SIZES.fullmatch(line):
            return index
        if not re.search(r"[^\W\deE_]|^#", line):
            break
    return None


def _filled_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each line with its number. A list of ten million lines would take far more memory than the text."""
    for number, match in enumerate(re.finditer(r"([^\r\n]*)(\r\n?|\n|\Z)", text), start=1):
        if line := match[1].strip(_PADDING):
            yield number, line


def _weight(path: Path, number: int, text: str) -> float:
    weight = parse_number(text.replace(",", "."))
    if not abs(weight) <= LARGEST:
        raise GoodgameError(f"{path.name}, line {number:,}: “{text[:40]}” is not a finite number.")
    return weight
