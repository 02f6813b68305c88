"""The JSON that `network2.py` saves in Michael Nielsen's “Neural Networks and Deep Learning”."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from goodgame.engine.layout import Layout
from goodgame.formats.partial import UNSTATED_IN_ARRAYS, Arrangement, PartialNetwork, finite_floats, imported_network


def read(path: Path, content: dict[str, Any]) -> PartialNetwork:
    sizes = Layout.of(tuple(map(int, content["sizes"])), has_biases=True).sizes
    weights = [finite_floats(path.name, np.array(matrix, np.float64)).T for matrix in content["weights"]]
    biases = [finite_floats(path.name, np.array(column, np.float64)).ravel() for column in content["biases"]]
    if [matrix.shape for matrix in weights] != list(pairwise(sizes)) or tuple(map(len, biases)) != sizes[1:]:
        raise ValueError("its weights and biases do not match its sizes")
    # The book's networks are all sigmoid, but its exercises have readers change that and keep the file.
    return PartialNetwork([Arrangement(imported_network(weights, biases, "sigmoid", "sigmoid"))], UNSTATED_IN_ARRAYS)
