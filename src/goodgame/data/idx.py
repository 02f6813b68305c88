"""IDX, the format of MNIST and its relatives: a file of pictures and a file of labels for each part."""

import math
import re
import struct
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goodgame.data.arrays import array_part
from goodgame.data.assembly import RawSamples, assemble, role_of, train_and_test, upright
from goodgame.data.dataset import Dataset
from goodgame.data.limits import check_amount
from goodgame.engine.errors import GoodgameError
from goodgame.files.content import damaged, read_bytes, read_head

KINDS = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
_NAMED_IDX = re.compile(r"idx[1-4]|ubyte|\.idx(\.gz)?\Z", re.I)
_LABELS = re.compile(r"label|idx1|(?<![a-z])y(?![a-z])", re.I)
_COMMON_WORDS = re.compile(r"images?|labels?|idx[1-4]?|ubyte|int|gz|train(ing)?|test(ing)?|t10k|val(id(ation)?)?|[xy]")


def is_idx(head: bytes) -> bool:
    return len(head) >= 4 and head[:2] == b"\0\0" and head[2] in KINDS and 1 <= head[3] <= 4


def idx_files(folder: Path) -> list[Path]:
    """The IDX files in a folder or one level down. They are found by name, so that a broken one is reported."""
    entries = [each for each in sorted(folder.iterdir()) if _NAMED_IDX.search(each.name) and each.name[0] != "."]
    files = [file for entry in entries for file in (sorted(entry.iterdir()) if entry.is_dir() else [entry])]
    return [file for file in files if file.is_file() and _NAMED_IDX.search(file.name) and file.name[0] != "."]


def read_idx_folder(folder: Path, files: list[Path]) -> Dataset:
    families = sorted({_family(file) for file in files if not _LABELS.search(file.name)})
    if len(families) > 1:
        raise GoodgameError(
            f"{folder.name} holds several data sets ({', '.join(each or 'unnamed' for each in families[:6])}). "
            "Open one file of the set you want."
        )
    return _read_family(folder.name, [file for file in files if _family(file) in families] or files)


def read_idx_file(path: Path) -> Dataset:
    """The data set to which this file belongs."""
    folder = path.parent.parent if _NAMED_IDX.search(path.parent.name) else path.parent
    family = [file for file in idx_files(folder) if _family(file) == _family(path)]
    return _read_family(_family(path) or folder.name or path.name, list(dict.fromkeys([path, *family])))


def read_array(path: Path) -> NDArray[Any]:
    head = read_head(path)
    if not is_idx(head):
        raise GoodgameError(f"{path.name} is not an IDX file, whatever its name says. Get a fresh copy.")
    start, kind = 4 + 4 * head[3], np.dtype(KINDS[head[2]])
    if len(head) < start:
        raise damaged(path, "it ends inside its header")
    shape = struct.unpack(f">{head[3]}I", head[4:start])
    check_amount(f"The header of {path.name}", shape[0], math.prod(shape[1:]))
    content = read_bytes(path)
    claimed, held = math.prod(shape) * kind.itemsize, len(content) - start
    if claimed != held:
        raise damaged(path, f"its header claims {claimed:,} bytes, but it holds {held:,}")
    return np.frombuffer(content, kind, offset=start).reshape(shape)


def _family(path: Path) -> str:
    """What is left of a name without the words that tell a set's files apart: `emnist-letters`."""
    words = re.findall(r"[^\W_]+", re.sub(r" ?\([0-9]+\)", "", path.name.lower()))
    return "-".join(word for word in words if not _COMMON_WORDS.fullmatch(word))


def _read_family(name: str, files: list[Path]) -> Dataset:
    pictures, labels = defaultdict[str, list[Path]](list), defaultdict[str, list[Path]](list)
    for file in files:
        (labels if _LABELS.search(file.name) else pictures)[role_of(file.name)].append(file)
    if not pictures:
        read_head(files[0])
        raise GoodgameError(f"{files[0].name} holds only labels. Put the file of images that goes with it beside it.")
    roles = train_and_test(list(pictures))
    return assemble(name, *(_read_part(pictures[role][0], labels[role]) for role in roles))


def _read_part(pictures: Path, labels: list[Path]) -> RawSamples:
    inputs = read_array(pictures)
    answers = read_array(labels[0]) if labels else None
    if answers is not None and answers.ndim == 2 and "qmnist" in pictures.name.lower():
        answers = answers[:, 0]  # the other columns say who wrote the digit
    part = upright(array_part(pictures.name, inputs, answers), pictures)
    return part if labels else replace(part, why_unlabelled=f"There is no file of labels beside {pictures.name}.")
