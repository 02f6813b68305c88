"""The arrays and the texts in an HDF5 file. Nothing outside the file is read, and no plug-in is loaded."""

import io
import math
from dataclasses import dataclass, field
from pathlib import Path

import h5py
import numpy as np

from goodgame.engine.errors import GoodgameError
from goodgame.engine.layout import MAX_PARAMETERS
from goodgame.files.content import check_size, damaged
from goodgame.formats.chain import Array

MAX_ENTRIES = 20_000
_TEXTS = ("model_config", "backend", "layer_names", "weight_names")
_BUILT_IN_FILTERS = {h5py.h5z.FILTER_DEFLATE, h5py.h5z.FILTER_SHUFFLE, h5py.h5z.FILTER_FLETCHER32, h5py.h5z.FILTER_LZF}


@dataclass
class Hdf5Content:
    """Both are keyed by path, as in `model_weights/dense/weight_names`."""

    arrays: dict[str, Array] = field(default_factory=dict)
    texts: dict[str, list[str]] = field(default_factory=dict)


def read_hdf5(path: Path, content: bytes) -> Hdf5Content:
    """`path` is the file that the content comes from. The optimiser's state is left out."""
    try:
        with h5py.File(io.BytesIO(content), "r") as file:
            return _read(path, file, len(content))
    except (OSError, RuntimeError, KeyError, SystemError) as error:
        raise damaged(path, "its HDF5 structure cannot be read") from error


def _read(path: Path, file: h5py.File, size: int) -> Hdf5Content:
    links: list[tuple[bytes, int]] = []

    def collect(name: bytes, link: h5py.h5l.LinkInfo) -> bool:
        links.append((name, link.type))
        return len(links) > MAX_ENTRIES

    file.id.links.visit(collect, info=True)  # it follows only ordinary links, and enters each group once
    if len(links) > MAX_ENTRIES:
        raise GoodgameError(f"{path.name} has more than {MAX_ENTRIES:,} entries, which is the limit.")
    if any(kind != h5py.h5l.TYPE_HARD for _, kind in links):
        raise _leads_elsewhere(path)
    # Some versions of Keras join names with backslashes on Windows.
    entries = {name.decode().replace("\\", "/"): file[name] for name, _ in links if not name.startswith(b"optimizer")}
    datasets = {name: entry for name, entry in entries.items() if isinstance(entry, h5py.Dataset)}
    for dataset in datasets.values():
        _check_storage(path, dataset)
    numbers = {name: each for name, each in datasets.items() if each.dtype.kind in "fiu" and each.shape is not None}
    if (
        count := sum(max(math.prod(each.shape), math.prod(each.chunks or ())) for each in numbers.values())
    ) > 2 * MAX_PARAMETERS:
        raise GoodgameError(f"{path.name} claims {count:,} parameters; the limit is {MAX_PARAMETERS:,}.")
    check_size(path, size, sum(each.nbytes for each in numbers.values()))
    content = Hdf5Content({name: np.asarray(each[()]) for name, each in numbers.items()})
    for name, entry in {"": file, **entries}.items():
        for key in filter(entry.attrs.__contains__, _TEXTS):
            values = np.array(entry.attrs[key], object).ravel()
            texts = [each.decode() if isinstance(each, bytes) else str(each) for each in values]
            content.texts[f"{name}/{key}".lstrip("/")] = texts
    return content


def _check_storage(path: Path, dataset: h5py.Dataset) -> None:
    storage = dataset.id.get_create_plist()
    if storage.get_layout() == h5py.h5d.VIRTUAL or storage.get_external_count():
        raise _leads_elsewhere(path)
    if any(storage.get_filter(index)[0] not in _BUILT_IN_FILTERS for index in range(storage.get_nfilters())):
        raise GoodgameError(f"{path.name} is compressed by an HDF5 plug-in, which goodgame does not load.")


def _leads_elsewhere(path: Path) -> GoodgameError:
    return GoodgameError(
        f"{path.name} has links or arrays in other files, which goodgame does not follow. Save it from Keras again."
    )
