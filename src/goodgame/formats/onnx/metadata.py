"""What goodgame adds to its own ONNX files: class names, the task, and descriptions of the inputs and the data."""

import json
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from goodgame.engine.inputs import TrainingData
from goodgame.engine.learner import Learner
from goodgame.formats.inference.records import topics_named
from goodgame.formats.native.data import INPUTS, NAMES, TASK
from goodgame.formats.native.format1 import migrate_origin
from goodgame.formats.native.schema import FLAG, TEXT, Place, converted, optional, record
from goodgame.formats.partial import Arrangement, PartialNetwork

PRODUCER = "goodgame"
_HEX = converted(
    TEXT, lambda array: array.astype("<u8").tobytes().hex(), lambda text: np.frombuffer(bytes.fromhex(text), "<u8")
)
_KEYS = {
    "classes": NAMES.at("network.classes"),
    "task": TASK.at("network.task"),
    "inputs": optional(INPUTS).at("network.inputs"),
    "trained_on": optional(
        record(TrainingData, name=TEXT, target=NAMES, fingerprints=_HEX, taught=_HEX, has_test_digits=FLAG)
    ),
    "assumed": converted(NAMES, sorted, topics_named),
}


def properties_of(learner: Learner) -> dict[str, str]:
    return {key: json.dumps(value) for key, value in record(dict, **_KEYS).write(learner, Place()).items()}


def with_properties(partial: PartialNetwork, properties: Mapping[str, str]) -> PartialNetwork:
    network = partial.arrangements[0].network
    stored = {key: json.loads(text) for key, text in properties.items() if key in (*_KEYS, "origin")}
    if origin := stored.get("origin"):  # goodgame 1.0 kept the rest under this one key
        stored["task"] = "classes" if origin["has_classes"] else "switches"
        stored["inputs"] = migrate_origin(origin, network.sizes[0])
        stored["trained_on"] = {"name": origin["name"]} if origin["name"] else None
    values = {key: codec.read(stored[key], Place() / key) for key, codec in _KEYS.items() if key in stored}
    trained_on, assumed = values.pop("trained_on", None), values.pop("assumed", frozenset())
    # Another program may have changed the layers and kept the properties.
    if values.get("inputs") and values["inputs"].count != network.sizes[0]:
        return partial
    if len(values.get("classes", ())) != network.sizes[-1]:
        return partial
    return replace(
        partial, arrangements=[Arrangement(replace(network, **values))], unstated=assumed, trained_on=trained_on
    )
