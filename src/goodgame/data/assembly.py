"""Turning the samples that a reader has found, in one part or two, into a data set."""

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

from goodgame.data.classes import checked_classes, class_indices, class_order
from goodgame.data.dataset import Dataset, filled, with_fills
from goodgame.data.limits import check_amount
from goodgame.data.mnist import DIGITS, PICTURE
from goodgame.data.pixels import as_pixels
from goodgame.engine.arrays import Bools, Floats, Pixels
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import Inputs, PictureInputs, TableInputs
from goodgame.engine.samples import Samples
from goodgame.engine.tasks import CLASSES, Task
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
class RawSamples:
    """The samples of one file, folder or pair of arrays, in the file's own units."""

    inputs: NDArray[Any]
    """(samples, inputs). In a table, NaN marks a missing value."""
    picture: tuple[int, int] | None = None
    labels: Sequence[str] | None = None
    """Each sample's class name, empty where it has none."""
    targets: Floats | None = None
    """(samples, outputs), for a task without classes. A row with NaN has no answer."""
    classes: tuple[str, ...] = ()
    """The outputs' names, where the file gives them an order."""
    description: TableInputs | None = None
    notes: tuple[str, ...] = ()
    why_unlabelled: str = ""
    sample_names: tuple[str, ...] = ()
    task: Task = CLASSES
    target: tuple[str, ...] = ()
    """The titles of the answer columns."""

    @property
    def labelled(self) -> bool:
        return not self.task.has_classes or any(self.labels or ())


def role_of(name: str) -> str:
    """`train`, `test` or `validation` for a name such as `mnist_test.csv` or `Xtrain`; else empty."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    pattern = r"(?<![a-z])[xy]?({})(ing|set|data|images?|labels?|[xy])?(?![a-z])"
    return next((role for role, spelt in _ROLES.items() if re.search(pattern.format(spelt), words)), "")


def train_and_test(roles: Sequence[str]) -> list[str]:
    """The role of the part to train on, followed by that of the part to test on if there is one."""
    present = [role for role in ("train", "", "test", "validation") if role in roles]
    return [present[0], *[role for role in present[1:] if role][:1]]


def assemble(name: str, train: RawSamples, test: RawSamples | None = None, *, known: Inputs | None = None) -> Dataset:
    """One data set, with the same classes, brightness and fills in both parts. `known` are a network's inputs."""
    if test and train.labelled and not test.labelled:
        rest = assemble(name, train, known=known)
        note = "Its test part has no labels, so it can only be predicted."
        unlabelled = assemble(f"the test part of {name}", test, known=rest.train.description)
        return replace(rest, notes=(*rest.notes, note), to_predict=unlabelled)
    parts = [train, test] if test else [train]
    notes = [note for part in parts for note in part.notes]
    for part in parts:
        _check_values(name, part)
    if test and _form(test) != _form(train):
        raise GoodgameError(f"{name} has {_form(train)} in its training part, but {_form(test)} in its test part.")

    inputs, description = _inputs(parts, known, notes)
    parts = _with_one_spelling(parts, notes)
    classes = _classes(name, parts)
    samples, answered = [], list(map(_answered, parts))
    for part, values in zip(parts, inputs, strict=True):
        labels = class_indices(_names(part), classes) if part.task.has_classes else np.zeros(len(values), np.int32)
        held_out = part is not parts[0]
        samples.append(Samples(values, labels, classes, train.picture, part.targets, held_out, train.task, description))
    if train.labelled and (unanswered := sum(np.count_nonzero(~each) for each in answered)):
        notes.append(f"Samples without a label are neither trained on nor scored: {unanswered:,}.")
    gaps = np.isnan(train.inputs) if train.description and not test else None

    to_predict = None
    if not train.task.has_classes and not all(each.all() for each in answered):
        # Target values have no way to say "unknown", so such rows are only kept for predicting.
        bare = RawSamples(parts[-1].inputs, description=train.description, notes=parts[-1].notes)
        to_predict = assemble(name, bare, known=description)
        samples = [part.select(np.flatnonzero(rows)) for part, rows in zip(samples, answered, strict=True)]
        gaps = None if gaps is None else gaps[answered[0]]
    return Dataset(
        name,
        samples[0],
        samples[1] if test else None,
        input_names=description.names if isinstance(description, TableInputs) else (),
        notes=tuple(dict.fromkeys(notes)),
        why_unlabelled=train.why_unlabelled,
        scored_names=parts[-1].sample_names,
        to_predict=to_predict,
        target=train.target,
        gaps=gaps if gaps is not None and gaps.any() else None,
    )


def _check_values(name: str, part: RawSamples) -> None:
    check_amount(name, *part.inputs.shape)
    values = part.inputs if part.picture else np.where(np.isnan(part.inputs), 0, part.inputs)
    if not -LARGEST <= float(values.min()) <= float(values.max()) <= LARGEST:
        raise GoodgameError(f"{name} holds values that are NaN or infinite. Remove those samples.")


def _inputs(
    parts: list[RawSamples], known: Inputs | None, notes: list[str]
) -> tuple[Sequence[Pixels | Floats], Inputs]:
    """Each part's inputs as a network takes them, and their description."""
    first, arrays = parts[0], [part.inputs for part in parts]
    if first.picture:
        pixels, pictures, more = as_pixels(arrays, first.picture, known if isinstance(known, PictureInputs) else None)
        notes += more
        return pixels, pictures
    assert first.description is not None
    floats = [array.astype(np.float32, copy=False) for array in arrays]
    table = known if isinstance(known, TableInputs) and known.count == floats[0].shape[1] else None
    complete = with_fills(table or first.description, floats[0])
    return [filled(array, complete) for array in floats], table or complete


def _answered(part: RawSamples) -> Bools:
    if part.task.has_classes:
        return np.fromiter(map(bool, _names(part)), np.bool_, len(part.inputs))
    return np.asarray(~np.isnan(np.asarray(part.targets)).any(axis=1))


def upright(part: RawSamples, path: Path) -> RawSamples:
    """EMNIST is stored column by column, with numbers for letters. Only the file's name says that it is EMNIST."""
    if part.picture != PICTURE or not re.search(r"(?<![a-z])emnist", path.name.lower()):
        return part
    pixels = part.inputs.reshape(-1, *PICTURE).transpose(0, 2, 1).reshape(len(part.inputs), -1)
    part = replace(part, inputs=pixels, notes=(*part.notes, "EMNIST is stored on its side, so it was turned upright."))
    return renamed(part, next((names for split, names in EMNIST_CLASSES.items() if split in path.name.lower()), ()))


def renamed(part: RawSamples, by_number: Sequence[str]) -> RawSamples:
    """The samples with their numbered labels replaced by these names, provided that every label has a name."""
    names = {str(number): name for number, name in enumerate(by_number) if name}
    if part.labels is None or not names.keys() >= set(part.labels):
        return part
    return replace(part, labels=[names[label] for label in part.labels], classes=tuple(names.values()))


def _with_one_spelling(parts: list[RawSamples], notes: list[str]) -> list[RawSamples]:
    """`Setosa`, `setosa` and `setosa.` are one class, under its commonest spelling. `A` and `a` stay two."""
    counts = Counter(chain.from_iterable(part.labels or () for part in parts if not part.classes))
    usual: dict[str, str] = {}
    are_initials = set(map(folded, counts)) - {""} in ({"y", "n"}, {"m", "f"}) and not parts[0].picture
    words = (label for label, _ in counts.most_common() if len(label) > 2 or are_initials)
    spellings = {label: usual.setdefault(folded(label).rstrip("."), label) for label in words}
    if not (merged := {label: spelling for label, spelling in spellings.items() if label != spelling}):
        return parts
    notes.append(
        "Labels that differ only in spelling are one class, such as “{}” and “{}”.".format(*min(merged.items()))
    )
    return [replace(part, labels=[merged.get(label, label) for label in _names(part)]) for part in parts]


def _names(part: RawSamples) -> Sequence[str]:
    return [""] * len(part.inputs) if part.labels is None else part.labels


def _form(part: RawSamples) -> str:
    inputs = "{}×{} pictures".format(*part.picture) if part.picture else f"{part.inputs.shape[1]:,} inputs"
    return inputs if part.task.has_classes else f"{inputs} and {len(part.classes):,} outputs"


def _classes(name: str, parts: list[RawSamples]) -> tuple[str, ...]:
    counts = Counter(chain.from_iterable(part.labels or () for part in parts))
    del counts[""]
    present = checked_classes(name, counts)
    if stated := parts[0].classes:
        return stated + class_order(set(present) - set(stated))
    # In a handful of digits, some are absent by chance.
    if parts[0].picture == PICTURE and present and set(present) < set(DIGITS) and min(counts.values()) < FEW_OF_A_CLASS:
        return DIGITS
    return present
