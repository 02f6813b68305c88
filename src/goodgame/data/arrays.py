"""Data sets that come as arrays, from .npz, .npy and IDX files or from a program."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goodgame.data.assembly import RawSamples, assemble, renamed, role_of, train_and_test
from goodgame.data.classes import is_one_hot, is_whole, number_labels
from goodgame.data.clocks import FEWEST_ROWS, is_telling_clock
from goodgame.data.dataset import Dataset
from goodgame.data.limits import check_amount
from goodgame.data.request import Request
from goodgame.data.tables.answers import with_answers
from goodgame.data.tables.encoding import numbered_inputs
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import TableInputs
from goodgame.engine.tasks import Task
from goodgame.files.content import read_head
from goodgame.files.npz import NPY_SIGNATURE, Arrays, read_npy, read_npz
from goodgame.files.numbers import LARGEST, parse_number

SMALLEST_PICTURE = 8 * 8
LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_CLASS_NAMES = re.compile(r"classes|(class|label|target)_?names", re.I)
_LETTER = r"(?<![a-z])(train|test|val)?{}(train|test|val|s)?(?![a-z])"
_INPUTS = re.compile(_LETTER.format("x") + "|im(a?ge?)s?|data|inputs?|features|pixels")
_LABELS = re.compile(_LETTER.format("(y|t(?!10k))") + "|labels?|lbls?|targets?|outputs?")


def picture_shape(values: NDArray[Any]) -> tuple[int, int] | None:
    """The size of the pictures, if each row looks like a square of pixels. A table of 100 measurements does not."""
    side = math.isqrt(values.shape[1])
    if side * side != values.shape[1] or values.shape[1] < SMALLEST_PICTURE:
        return None
    some = np.nan_to_num(values[:500])
    low, high = (some.min(), some.max()) if some.size else (0, 0)
    # Answers to a survey, from 1 to 5 or to 10, are whole numbers too.
    shades = low >= 0 and high <= 255 and is_whole(some) and (low == 0 or high > 10)
    pixels = side == 28 or shades or (side >= 14 and low >= -1 and high <= 1)
    return (side, side) if pixels else None


def array_part(
    name: str,
    inputs: NDArray[Any],
    labels: NDArray[Any] | None,
    request: Request | None = None,
    titles: Sequence[str] = (),
) -> RawSamples:
    """Samples from an array of pictures or rows, and one of labels, one-hot rows or outputs."""
    if inputs.dtype.kind not in "biuf" or not 2 <= inputs.ndim <= 4:
        raise GoodgameError(f"{name} holds an array shaped {inputs.shape}: neither pictures nor rows of numbers.")
    check_amount(name, len(inputs), math.prod(inputs.shape[1:]))
    notes: tuple[str, ...] = ()
    if inputs.ndim == 2 and labels is not None and len(inputs) not in labels.shape and inputs.shape[1] in labels.shape:
        inputs = inputs.T  # a sample a column
    if inputs.ndim == 4:
        inputs, notes = _grey(name, inputs)
    rows = inputs.reshape(len(inputs), -1)
    request = request or Request()
    if inputs.ndim == 3 and 1 not in inputs.shape[1:]:
        picture: tuple[int, int] | None = (inputs.shape[1], inputs.shape[2])
    elif request.inputs and request.inputs.count == rows.shape[1]:
        picture = None if isinstance(request.inputs, TableInputs) else request.inputs.size
    else:
        picture = picture_shape(rows)
    numbers = list(range(1, rows.shape[1] + 1))
    if request.ignore and not picture:
        numbers = _kept_columns(name, numbers, request.ignore)
        rows = rows[:, np.subtract(numbers, 1)]
    part = RawSamples(rows, picture, description=None if picture else numbered_inputs(rows.shape[1]), notes=notes)
    part = part if labels is None else _labelled(name, part, labels, request.task, titles)
    if not picture and request.inputs is None:
        _refuse_giveaways(name, part, numbers)
    return part


def read_array_files(name: str, files: list[Path], request: Request) -> Dataset:
    """One .npz file, or several .npz or .npy files whose names say what each holds."""
    arrays: Arrays = {}
    for file in files:
        found = {"": read_npy(file)} if read_head(file).startswith(NPY_SIGNATURE) else read_npz(file)
        arrays |= {f"{file.stem} {key}" if len(files) > 1 else key: array for key, array in found.items()}
    stated = next((arrays.pop(key) for key in list(arrays) if _CLASS_NAMES.search(key)), np.array([]))
    pairs = _pairs(name, arrays)
    roles = train_and_test(list(pairs))
    parts = [array_part(name, *pairs[roles[0]], request)]
    parts += [array_part(name, *pairs[role], replace(request, task=parts[0].task)) for role in roles[1:]]
    if stated.dtype.kind in "US" and len(set(classes := _texts(stated))) == len(classes):
        parts = [renamed(part, classes) for part in parts]
    if len(pairs) > len(roles):
        parts[0] = replace(parts[0], notes=(*parts[0].notes, "Its validation part is not used."))
    return assemble(name, *parts, known=request.inputs)


def _kept_columns(name: str, numbers: list[int], ignore: Sequence[str | int]) -> list[int]:
    ignored = {part.strip() for each in ignore for part in str(each).split(",")}
    kept = [number for number in numbers if str(number) not in ignored]
    if not kept or len(kept) + len(ignored) != len(numbers):
        raise GoodgameError(f"The columns of {name} are numbered 1 to {len(numbers):,}, and at least one has to stay.")
    return kept


def _refuse_giveaways(name: str, part: RawSamples, numbers: list[int]) -> None:
    """A clock or a copy of the answer is not left out unasked, since new rows have no titles to find the others by."""
    answers = part.labels if part.task.has_classes else part.targets
    if answers is None or len(numbers) < 2 or len(answers) < FEWEST_ROWS:
        return
    distinct, classes = np.unique(answers, axis=0, return_inverse=True)
    if part.task.has_classes:
        distinct = np.array([[parse_number(label)] for label in distinct.tolist()])
    wanted, classes = distinct[classes.ravel()].astype(np.float64), classes.ravel()
    # In a truth table, an output may well equal an input.
    may_be_copied = len(distinct) > 1 and wanted.shape[1] == 1 and not ((part.inputs == 0) | (part.inputs == 1)).all()
    for number, column in zip(numbers, part.inputs.T, strict=True):
        is_copy = may_be_copied and np.allclose(column, wanted[:, 0], rtol=1e-7, atol=0)
        if is_copy or (part.task.has_right_answers and is_telling_clock(column, classes)):
            fault = "is the answer itself" if is_copy else "runs like a clock or a counter, and gives the answer away"
            raise GoodgameError(
                f"{name} has a column that {fault}: column {number}, counting from 1. "
                f"Leave it out with --ignore {number} (in Python, ignore={number}). "
                "If it is a measurement, give the data as a table, and end that column's title with “ (input)”."
            )


def _pairs(name: str, arrays: Arrays) -> dict[str, tuple[NDArray[Any], NDArray[Any] | None]]:
    """The inputs and labels of each role: by their names or, where those say nothing, by their sizes."""
    labels = {key: array for key, array in arrays.items() if _LABELS.search(key.lower())}
    inputs = {key: array for key, array in arrays.items() if key not in labels and _INPUTS.search(key.lower())}
    if not inputs:
        widest = max((math.prod(array.shape[1:]) for array in arrays.values()), default=0)
        inputs = {key: each for key, each in arrays.items() if each.ndim > 1 and math.prod(each.shape[1:]) == widest}
        labels = labels or {key: array for key, array in arrays.items() if key not in inputs and array.ndim}
    roles = [role_of(key) for key in inputs]
    if roles == ["", ""] and len(labels) == 2:  # numpy.savez(file, x_train, y_train, x_test, y_test)
        return dict(zip(("train", "test"), zip(inputs.values(), labels.values(), strict=True), strict=True))
    answers = {role_of(key): array for key, array in reversed(labels.items())}
    if not inputs or len(set(roles)) < len(roles):
        raise GoodgameError(
            f"{name} holds the arrays {', '.join(list(arrays)[:6])[:120]}, and it is not clear which are samples. "
            "Name them x_train, y_train, x_test and y_test."
        )
    return {role: (array, answers.get(role)) for role, array in zip(roles, inputs.values(), strict=True)}


def _grey(name: str, pictures: NDArray[Any]) -> tuple[NDArray[Any], tuple[str, ...]]:
    if pictures.shape[3] not in (1, 3, 4):
        pictures = np.moveaxis(pictures, 1, 3)  # PyTorch has the channels first
    if pictures.shape[3] == 1:
        return pictures[..., 0], ()
    if pictures.shape[3] not in (3, 4):
        raise GoodgameError(f"{name} holds pictures that have neither one channel nor three.")
    with np.errstate(all="ignore"):
        grey = np.concatenate([block[..., :3] @ LUMA for block in np.array_split(pictures, len(pictures) // 256 + 1)])
    return grey.clip(pictures.min(), pictures.max()), ("The colour pictures were turned grey.",)


def _labelled(
    name: str, part: RawSamples, labels: NDArray[Any], task: Task | None, titles: Sequence[str]
) -> RawSamples:
    count = len(part.inputs)
    if labels.ndim == 2 and len(labels) != count == labels.shape[1]:
        labels = labels.T
    if labels.shape[:1] != (count,) or not labels.size:
        raise GoodgameError(f"{name} has {count:,} samples but {len(np.atleast_1d(labels)):,} labels.")
    labels = labels.reshape(count, -1)
    if labels.dtype.kind in "US" and labels.shape[1] == 1:
        return replace(part, labels=_texts(labels), target=() if part.picture else tuple(titles) or ("y",))
    if labels.dtype.kind not in "biuf" or (np.abs(labels.astype(np.float64)) > LARGEST).any():
        raise GoodgameError(f"{name} has labels that are neither finite numbers nor names.")
    if not part.picture or is_one_hot(labels):
        return with_answers(
            part, labels.astype(np.float64), () if part.picture else titles, None if part.picture else task
        )
    if labels.shape[1] > 1 or not is_whole(labels):
        raise GoodgameError(f"{name} does not give each picture one class: a whole number, a name or a one-hot row.")
    return replace(part, labels=number_labels(labels))


def _texts(names: NDArray[Any]) -> tuple[str, ...]:
    return tuple(name.decode(errors="replace") if isinstance(name, bytes) else name for name in names.ravel().tolist())
