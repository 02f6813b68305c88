"""Reading the autosaves of format 1, which goodgame 1.0 wrote. Nothing here changes a file."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from goodgame.data.dataset import Dataset
from goodgame.data.mnist import load_mnist
from goodgame.data.pictures.style import describe_pictures
from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner
from goodgame.engine.scoring import score
from goodgame.engine.tasks import CLASSES, task_for_values
from goodgame.formats.native.container import Migration, unpack
from goodgame.formats.native.format1 import migrate_columns, migrate_network
from goodgame.formats.native.network import LEARNER
from goodgame.formats.native.schema import Codec, Place, Tensors
from goodgame.session.rules import about_to_learn
from goodgame.session.state import MNIST, Kept, State
from goodgame.session.storage.game_schema import DATASET, LargeParts, game_schema


def read_autosave(path: Path, unreadable: set[Path]) -> State:
    """A network or data set that cannot be read is left out, and its file is added to `unreadable`."""

    def from_file(subfolder: str, schema: Codec, migrate: Migration) -> Codec:
        def read(stored: str | dict[str, Any], place: Place) -> Any:
            if isinstance(stored, dict):  # the live network, which is in the autosave itself
                return schema.read(stored, place)
            file = path.parent / subfolder / f"{Path(stored).name}.safetensors"
            try:
                return unpack(schema, file, migrate)
            except GoodgameError, OSError:
                unreadable.add(file)
                return None

        return replace(schema, read=read)

    networks, datasets = from_file("networks", LEARNER, migrate_network), from_file("data", DATASET, _migrate_dataset)
    schema = game_schema(LargeParts(networks, datasets))
    described = replace(schema, read=lambda stored, place: _described(schema.read(stored, place)))
    state: State = unpack(described, path, _migrate_game)
    return state


def _migrate_game(old: dict[str, Any], tensors: Tensors) -> dict[str, Any]:
    game, network, top = old["game"], migrate_network(old, tensors), Place(tensors)
    for name, tensor in list(tensors.items()):
        tensors[f"goodgame.game.network.{name.removeprefix('goodgame.')}"] = tensor

    def array(kind: str, start: int, shape: list[int]) -> Any:
        """All samples' arrays lay end to end in one tensor of each type."""
        return tensors[f"goodgame.samples.{kind}"][start : start + math.prod(shape)].reshape(shape)

    def sample(entry: dict[str, Any] | None, place: Place) -> dict[str, Any] | None:
        if entry is None:
            return None
        tensors.update({(place / key).name: array(*entry[key]) for key in ("inputs", "targets", "ink") if entry[key]})
        return entry | {"picture_file": entry["file"]}

    def group(entry: dict[str, Any], place: Place) -> dict[str, Any]:
        tensors[(place / "inputs").name] = array(*entry["inputs"])[None]
        return {"inputs": [], "labels": [entry["label"]], "collected_for": {"name": entry["data_name"]}}

    shelf, records = (
        [kept | {"network": kept["key"], "figure": kept["accuracy"]} for kept in game[key]]
        for key in ("shelf", "records")
    )
    return {
        "game": game
        | {
            "network": network,
            "drawing": sample(game["drawing"], top / "game.drawing"),
            "slots": [sample(each, top / "game.slots" / at) for at, each in enumerate(game["slots"])],
            "mine": [group(each, top / "game.mine" / at) for at, each in enumerate(game["mine"])],
            "shelf": shelf,
            "experiment": game["preferences"]["view"].get("experiment"),
        },
        "shown": sample(game["shown"], top / "shown"),
        "datasets": {key: key for key in {game["data"], *(kept["data"] for kept in shelf)} - {MNIST}},
        "records": records,
        "preferences": game["preferences"] | {"window": game["preferences"]["view"]},
        "log": game["log"],
    }


def _migrate_dataset(old: dict[str, Any], tensors: Tensors) -> dict[str, Any]:
    inputs, picture = tensors["train.inputs"], old["parts"]["train"]["picture"]
    targets = [tensor for name, tensor in tensors.items() if name.endswith(".targets")]
    task = task_for_values(np.concatenate(targets)) if targets else CLASSES
    tensors.update({f"goodgame.{name}": tensor for name, tensor in tensors.items()})
    table = {"kind": "table", "columns": migrate_columns(old["input_names"], abs(inputs).mean(axis=0))}
    common: dict[str, Any] = {"inputs": [], "labels": [], "targets": [] if targets else None, "task": task.key}
    common["description"] = table if old["input_names"] and not picture else None
    parts = {name: part | common | {"held_out": name == "test"} for name, part in old["parts"].items()}
    return old | parts | {"was_split": any("a seeded split" in note for note in old["notes"])}


def _described(state: State) -> State:
    """Format 1 did not store the task, inputs and training samples of these networks, so they come from the data."""
    datasets = {key: _with_picture_style(dataset) for key, dataset in state.datasets.items()}
    everything = {MNIST: load_mnist(), **datasets}

    def described(learner: Learner, data: str) -> Learner:
        train, network = everything[data].train, learner.network
        if train.inputs.shape[1] != network.sizes[0] or not everything[data].labelled:
            return learner
        learner = replace(learner, network=replace(network, task=train.task, inputs=train.description))
        return about_to_learn(learner, everything[data]) if learner.progress.samples_seen else learner

    def rescored(kept: Kept) -> Kept:
        """Fractional targets had an accuracy, and now have R²."""
        learner, test_set = described(kept.learner, kept.data), everything[kept.data].scored_part
        is_outdated = kept.figure is not None and not test_set.task.has_right_answers
        figure = score(learner.network, test_set).figure if is_outdated else kept.figure
        return replace(kept, learner=learner, figure=figure if figure is None or math.isfinite(figure) else None)

    game = state.game
    game = replace(game, learner=described(game.learner, game.data), shelf=tuple(map(rescored, game.shelf)))
    return replace(state, game=game, datasets=datasets, records=tuple(map(rescored, state.records)))


def _with_picture_style(dataset: Dataset) -> Dataset:
    if dataset.train.picture is None:
        return dataset
    description = describe_pictures(np.asarray(dataset.train.inputs, np.uint8), dataset.train.picture)
    return dataset.changed(lambda part: replace(part, description=description))
