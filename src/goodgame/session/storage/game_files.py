"""The game's state as safetensors files: an autosave, and one file for each kept network and data set that it names.

docs/formats.md describes them.
"""

from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from goodgame.data.dataset import Dataset
from goodgame.data.mnist import load_mnist
from goodgame.engine.learner import Learner
from goodgame.engine.samples import Samples
from goodgame.engine.tasks import CLASSES, task_for_values
from goodgame.formats import native
from goodgame.session.sample import Sample
from goodgame.session.state import MNIST, Game, Kept, Note, Preferences, State

PARCEL_NETWORK, PARCEL_DATA = "network.safetensors", "data.safetensors"
"""The files in which the Python API hands a model to the window."""


def state_bytes(state: State) -> bytes:
    """A native network file with the rest of the game beside the network, so Open can read an autosave too."""
    game = state.game
    tensors, description = native.encode(game.learner)
    packer = _SamplePacker()
    description["game"] = {
        "data": game.data,
        "file": game.file,
        "name": game.name,
        "shown": packer.add(state.shown),
        "drawing": packer.add(game.drawing),
        "slots": [packer.add(sample) for sample in game.slots],
        "mine": [packer.add(sample) for sample in game.mine],
        "shelf": [_describe(kept) for kept in game.shelf],
        "records": [_describe(kept) for kept in state.records],
        "preferences": asdict(state.preferences),
        "log": [vars(note) for note in state.log],
    }
    return native.pack(tensors | packer.tensors(), description)


def read_state(
    path: Path, learner_at: Callable[[str], Learner | None], dataset_at: Callable[[str], Dataset | None]
) -> State:
    """The two functions read a kept network and a data set by key, and give None for one that is lost."""
    tensors, description = native.unpack(path)
    with native.reporting_damage(path):
        learner, saved = native.decode(tensors, description), description["game"]
        keys = {saved["data"], *(kept["data"] for kept in saved["shelf"])} - {MNIST}
        datasets = {key: dataset for key in keys if (dataset := dataset_at(key))}

        def sample(entry: Mapping[str, Any] | None) -> Sample | None:
            return None if entry is None else _unpack_sample(entry, tensors)

        def kept(entries: list[dict[str, Any]]) -> tuple[Kept, ...]:
            found = [Kept(learner=stored, **entry) for entry in entries if (stored := learner_at(entry["key"]))]
            return tuple(each.among(datasets) for each in found)

        game = Game(
            learner,
            saved["data"],
            saved["file"],
            saved["name"],
            sample(saved["drawing"]),
            tuple(map(sample, saved["slots"])),
            tuple(_unpack_sample(entry, tensors) for entry in saved["mine"]),
            kept(saved["shelf"]),
        )
        shown = _unpack_sample(saved["shown"], tensors)
        if game.data not in {MNIST, *datasets}:
            game, shown = _without_its_data(game)
        preferences = Preferences(**saved["preferences"] | {"recent": tuple(saved["preferences"]["recent"])})
        log = tuple(Note(**note) for note in saved["log"])
        return State(game, shown, datasets, kept(saved["records"]), preferences, log)


def dataset_bytes(dataset: Dataset) -> bytes:
    parts = {part: samples for part, samples in (("train", dataset.train), ("test", dataset.test)) if samples}
    tensors: native.Tensors = {
        f"{part}.{name}": array
        for part, samples in parts.items()
        for name in ("inputs", "labels", "targets")
        if (array := getattr(samples, name)) is not None
    }
    described = {part: {"classes": samples.classes, "picture": samples.picture} for part, samples in parts.items()}
    names = {"name": dataset.name, "input_names": dataset.input_names, "notes": dataset.notes}
    return native.pack(tensors, {**names, "parts": described})


def read_dataset(path: Path) -> Dataset:
    tensors, description = native.unpack(path)
    with native.reporting_damage(path):
        parts = {
            part: Samples(
                tensors[f"{part}.inputs"],
                tensors[f"{part}.labels"],
                tuple(described["classes"]),
                tuple(described["picture"]) if described["picture"] else None,
                tensors.get(f"{part}.targets"),
                held_out=part == "test",
                task=task_for_values(tensors["train.targets"]) if "train.targets" in tensors else CLASSES,
            )
            for part, described in description["parts"].items()
        }
        names, notes = tuple(description["input_names"]), tuple(description["notes"])
        return Dataset(description["name"], parts["train"], parts.get("test"), names, notes)


def discard_parcel(folder: Path) -> None:
    for name in (PARCEL_NETWORK, PARCEL_DATA):
        (folder / name).unlink(missing_ok=True)
    folder.rmdir()


def _without_its_data(game: Game) -> tuple[Game, Sample]:
    """Back on MNIST, with the network whose data set is lost safe on the shelf."""
    shelf = (*game.shelf, Kept(f"{game.learner.network.layout} (its data is lost)", game.learner, MNIST, None))
    game = replace(game, learner=State.first().game.learner, data=MNIST, file="", shelf=shelf)
    return game, Sample.of(load_mnist().train, "train", 0)


def _describe(kept: Kept) -> dict[str, Any]:
    return {"key": kept.key, "name": kept.name, "data": kept.data, "accuracy": kept.accuracy}


_SAMPLE_ARRAYS = ("inputs", "targets", "ink")
_POOLS = ("uint8", "float32")


class _SamplePacker:
    """Samples' arrays lie end to end in two tensors, since thousands of small tensors would be slow to write."""

    def __init__(self) -> None:
        self._pools: dict[str, bytearray] = {kind: bytearray() for kind in _POOLS}

    def add(self, sample: Sample | None) -> dict[str, Any] | None:
        if sample is None:
            return None
        entry = dict(vars(sample))
        for name in _SAMPLE_ARRAYS:
            if (array := entry[name]) is not None:
                pool = self._pools[array.dtype.name]
                entry[name] = [array.dtype.name, len(pool) // array.itemsize, array.shape]
                pool += array.tobytes()
        return entry

    def tensors(self) -> native.Tensors:
        return {f"goodgame.samples.{kind}": np.frombuffer(pool, kind) for kind, pool in self._pools.items()}


def _unpack_sample(entry: Mapping[str, Any], tensors: native.Tensors) -> Sample:
    fields = dict(entry)
    for name in _SAMPLE_ARRAYS:
        if fields[name] is not None:
            kind, start, shape = fields[name]
            fields[name] = tensors[f"goodgame.samples.{kind}"][start : start + np.prod(shape)].reshape(shape)
    return Sample(**fields)
