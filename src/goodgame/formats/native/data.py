"""How samples, and a network's description of its inputs, are stored."""

from typing import Any

import numpy as np

from goodgame.engine.inputs import Column, PictureInputs, Style, TableInputs, TrainingData
from goodgame.engine.samples import NO_CLASS, Samples
from goodgame.engine.tasks import TASKS
from goodgame.formats.native.schema import (
    COUNT,
    FLAG,
    NUMBER,
    TEXT,
    choice,
    converted,
    one_of,
    optional,
    plain,
    record,
    sequence,
    tensor,
)

NAMES = sequence(TEXT)
TASK = choice(TASKS)

_PICTURE = record(
    PictureInputs,
    size=sequence(COUNT, 2),
    style=choice({"like MNIST": Style.LIKE_MNIST, "strokes": Style.STROKES, "photos": Style.PHOTOS}),
    box=plain(float, "a share from 0.1 to 1", lambda share: 0.1 <= share <= 1),
    black=NUMBER,
    white=NUMBER,
)
_COLUMN = record(Column, title=TEXT, words=NAMES, fill=optional(NUMBER), largest_percentage=optional(NUMBER))
INPUTS = one_of(picture=(PictureInputs, _PICTURE), table=(TableInputs, record(TableInputs, columns=sequence(_COLUMN))))

# They are stored as signed numbers, which every reader of safetensors files can load.
_FINGERPRINTS = converted(tensor(1, "int64"), lambda array: array.view(np.int64), lambda array: array.view(np.uint64))
TRAINING_DATA = record(
    TrainingData, name=TEXT, target=NAMES, fingerprints=_FINGERPRINTS, taught=_FINGERPRINTS, has_test_digits=FLAG
)


def _checked_samples(**values: Any) -> Samples:
    inputs, labels, classes, picture = (values[name] for name in ("inputs", "labels", "classes", "picture"))
    wanted = None if values["task"].has_classes else (len(inputs), len(classes))
    if len(labels) != len(inputs) or getattr(values.get("targets"), "shape", None) != wanted:
        raise ValueError("its samples and their answers do not match")
    if ((labels < NO_CLASS) | (labels >= max(len(classes), 1))).any():
        raise ValueError("a sample's class is not among its classes")
    if picture and picture[0] * picture[1] != inputs.shape[1]:
        raise ValueError("its pictures are not of the size that it states")
    return Samples(**values)


SAMPLES = record(
    _checked_samples,
    inputs=tensor(2, "float32", "uint8"),
    labels=tensor(1, "int32", "int64", "int16", "int8", "uint8"),
    classes=NAMES,
    picture=optional(sequence(COUNT, 2)),
    targets=optional(tensor(2, "float32")),
    held_out=FLAG,
    task=TASK,
    description=optional(INPUTS),
)
