"""What every reader hands over, and how a training part and a test part of it become one data set."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goodgame.data.classes import checked_classes, class_indices, class_order, is_whole
from goodgame.data.dataset import Dataset
from goodgame.data.limits import check_amount
from goodgame.data.mnist import DIGITS, PICTURE
from goodgame.engine.arrays import Floats, Pixels
from goodgame.engine.errors import GoodgameError
from goodgame.engine.samples import Samples
from goodgame.engine.tasks import CLASSES, task_for_values
from goodgame.files.names import folded
from goodgame.files.numbers import LARGEST

FEW_OF_A_CLASS = 5
EMNIST_LETTERS = ("", *string.ascii_uppercase)
EMNIST_MERGED = (*string.digits, *string.ascii_uppercase, *"abdefghnqrt")
EMNIST_CLASSES = {
    "letters": EMNIST_LETTERS,
    "balanced": EMNIST_MERGED,
    "bymerge": EMNIST_MERGED,
    "byclass": (*string.digits, *string.ascii_uppercase, *string.ascii_lowercase),
}
_ROLES = {"train": "train(ing)?", "test": "test(ing)?|t10k", "validation": "val(id(ation)?)?|dev|eval"}


@dataclass(frozen=True, eq=False)
class Part:
    """The samples of one file, folder or pair of arrays, in the file's own units."""

    inputs: NDArray[Any]
    """(samples, inputs)."""
    picture: tuple[int, int] | None = None
    labels: Sequence[str] | None = None
    """Each sample's class name, empty where it has none."""
    targets: Floats | None = None
    classes: tuple[str, ...] = ()
    """The outputs' names, where the file gives them an order."""
    input_names: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    why_unlabelled: str = ""
    sample_names: tuple[str, ...] = ()


def role_of(name: str) -> str:
    """`train`, `test` or `validation` for a name such as `mnist_test.csv` or `Xtrain`; else empty."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    pattern = r"(?<![a-z])[xy]?({})(ing|set|data|images?|labels?|[xy])?(?![a-z])"
    return next((role for role, spelt in _ROLES.items() if re.search(pattern.format(spelt), words)), "")


def train_and_test(roles: Sequence[str]) -> list[str]:
    """Which of the roles at hand to train on and, if there is another, to test on."""
    present = [role for role in ("train", "", "test", "validation") if role in roles]
    return [present[0], *[role for role in present[1:] if role][:1]]


def assemble(name: str, train: Part, test: Part | None = None) -> Dataset:
    """One data set, with the same classes and the same brightness scale in both parts."""
    if test and test.targets is None and not any(test.labels or ()) and (train.labels or train.targets is not None):
        rest = assemble(name, train)
        note = "Its test part has no labels, so it can only be predicted."
        return replace(rest, notes=(*rest.notes, note), to_predict=assemble(f"the test part of {name}", test))
    notes = [*train.notes, *(test.notes if test else ())]
    parts = [train, test] if test else [train]
    for part in parts:
        check_amount(name, *part.inputs.shape)
        if not -LARGEST <= float(part.inputs.min()) <= float(part.inputs.max()) <= LARGEST:
            raise GoodgameError(f"{name} holds values that are NaN or infinite. Remove those samples.")
    if test and _form(test) != _form(train):
        raise GoodgameError(f"{name} has {_form(train)} in its training part, but {_form(test)} in its test part.")

    if test and test.input_names != train.input_names:
        parts[1] = test = _in_order(name, test, train.input_names)

    arrays = [part.inputs for part in parts]
    inputs: list[NDArray[Any]] = (
        _as_pixels(arrays, notes) if train.picture else [np.ascontiguousarray(each, np.float32) for each in arrays]
    )
    parts = _with_one_spelling(parts, notes)
    if 0 < (unlabelled := sum(_names(part).count("") for part in parts if part.labels)) < sum(map(len, arrays)):
        notes.append(f"Samples without a label are neither trained on nor scored: {unlabelled:,}.")
    classes = _classes(name, parts)
    samples = [
        Samples(
            values,
            np.zeros(len(values), np.int32) if part.targets is not None else class_indices(_names(part), classes),
            classes,
            train.picture,
            part.targets,
            held_out=part is not parts[0],
            task=CLASSES if train.targets is None else task_for_values(train.targets),
        )
        for part, values in zip(parts, inputs, strict=True)
    ]
    held_out = samples[1] if test else None
    told = tuple(dict.fromkeys(notes))
    return Dataset(name, samples[0], held_out, train.input_names, told, train.why_unlabelled, parts[-1].sample_names)


def upright(part: Part, path: Path) -> Part:
    """EMNIST is stored column by column, with numbers for letters. Only the file's name says that it is EMNIST."""
    if part.picture != PICTURE or not re.search(r"(?<![a-z])emnist", path.name.lower()):
        return part
    pixels = part.inputs.reshape(-1, *PICTURE).transpose(0, 2, 1).reshape(len(part.inputs), -1)
    part = replace(part, inputs=pixels, notes=(*part.notes, "EMNIST is stored on its side, so it was turned upright."))
    return renamed(part, next((names for split, names in EMNIST_CLASSES.items() if split in path.name.lower()), ()))


def renamed(part: Part, by_number: Sequence[str]) -> Part:
    """With names for numbered labels, if each has one."""
    names = {str(number): name for number, name in enumerate(by_number) if name}
    if part.labels is None or not names.keys() >= set(part.labels):
        return part
    return replace(part, labels=[names[label] for label in part.labels], classes=tuple(names.values()))


def _in_order(name: str, test: Part, input_names: tuple[str, ...]) -> Part:
    if sorted(test.input_names) != sorted(input_names):
        raise GoodgameError(f"The training and test parts of {name} title their columns differently. Make them agree.")
    return replace(test, inputs=test.inputs[:, [test.input_names.index(each) for each in input_names]])


def _with_one_spelling(parts: list[Part], notes: list[str]) -> list[Part]:
    """`Setosa`, `setosa` and `setosa.` are one class, under its commonest spelling. `A` and `a` stay two."""
    counts = Counter(chain.from_iterable(part.labels or () for part in parts if not part.classes))
    usual: dict[str, str] = {}
    words = (label for label, _ in counts.most_common() if len(label) > 2)
    spellings = {label: usual.setdefault(folded(label).rstrip("."), label) for label in words}
    if not (merged := {label: spelling for label, spelling in spellings.items() if label != spelling}):
        return parts
    notes.append(
        "Labels that differ only in spelling are one class, such as “{}” and “{}”.".format(*min(merged.items()))
    )
    return [replace(part, labels=[merged.get(label, label) for label in _names(part)]) for part in parts]


def _names(part: Part) -> Sequence[str]:
    return [""] * len(part.inputs) if part.labels is None else part.labels


def _form(part: Part) -> str:
    inputs = "{}×{} pictures".format(*part.picture) if part.picture else f"{part.inputs.shape[1]:,} inputs"
    return inputs if part.targets is None else f"{inputs} and {part.targets.shape[1]:,} outputs"


def _classes(name: str, parts: list[Part]) -> tuple[str, ...]:
    counts = Counter(chain.from_iterable(part.labels or () for part in parts))
    del counts[""]
    present = checked_classes(name, counts)
    if stated := parts[0].classes:
        return stated + class_order(set(present) - set(stated))
    # In a handful of digits, some are absent by chance.
    if parts[0].picture == PICTURE and present and set(present) < set(DIGITS) and min(counts.values()) < FEW_OF_A_CLASS:
        return DIGITS
    return present


def _as_pixels(arrays: list[NDArray[Any]], notes: list[str]) -> list[Pixels]:
    low, high = min(float(array.min()) for array in arrays), max(float(array.max()) for array in arrays)
    if low >= 0 and 0 < high <= 1:
        black, white = 0.0, 1.0
    elif low >= 0 and high == 16 and all(map(is_whole, arrays)):  # as in scikit-learn's digits
        black, white = 0.0, 16.0
    elif (low >= 0 and high <= 255) or low == high:
        black, white = 0.0, 255.0
    else:
        black, white = low, high
    if (black, white) != (0, 255):
        notes.append(f"Pixel values from {black:.4g} to {white:.4g} are taken as black to white.")
    elif all(array.dtype == np.uint8 for array in arrays):
        return [np.ascontiguousarray(array) for array in arrays]
    scale = np.float32(255 / max(white - black, 1e-30))
    converted = [np.empty(array.shape, np.uint8) for array in arrays]
    for array, pixels in zip(arrays, converted, strict=True):
        for start in range(0, len(array), 256):
            block = array[start : start + 256] * scale
            block -= black * scale
            pixels[start : start + 256] = np.rint(block, out=block).clip(0, 255, out=block)
    return converted
