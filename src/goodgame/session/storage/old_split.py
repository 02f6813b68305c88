"""Which samples goodgame 1.0 trained on. Its network files name their data, but do not list the samples.

It split a data set in a slightly different way than today, so some of today's test samples were training samples then.
"""

from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goodgame.data.dataset import SMALLEST_SPLIT_TABLE, Dataset

_TEST_SHARE, _SALT = 0.2, b"goodgame"


def old_training_inputs(dataset: Dataset) -> NDArray[Any]:
    """Of each class, it held out the fifth with the lowest hashes. A table without classes counted as one class."""
    train = dataset.train
    is_whole = dataset.test is None and train.picture is None and len(train) < SMALLEST_SPLIT_TABLE
    if is_whole or (dataset.test is not None and not dataset.was_split):
        return train.inputs
    inputs = np.concatenate([part.inputs for part in dataset.parts])
    labels = np.concatenate([part.labels for part in dataset.parts]) * train.task.has_classes
    # Picture files were prepared differently then, so their hashes are lost, and any four fifths give an estimate.
    salt = b"" if train.picture and dataset.source and Path(dataset.source).is_dir() else _SALT
    hashes = np.frombuffer(b"".join(blake2b(row.tobytes(), digest_size=8, salt=salt).digest() for row in inputs), "<u8")
    order = np.lexsort((hashes, labels))
    classes = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
    trained = [rows[max(round(len(rows) * _TEST_SHARE), len(rows) > 1) :] for rows in classes]
    return np.asarray(inputs[np.concatenate(trained)])
