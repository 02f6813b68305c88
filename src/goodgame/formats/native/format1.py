"""Turning a network of format 1, which goodgame 1.0 wrote, into format 2."""

import math
import re
from dataclasses import replace
from itertools import groupby
from typing import Any

from goodgame.engine.arrays import Floats
from goodgame.engine.learner import Learner
from goodgame.engine.samples import Samples
from goodgame.engine.tasks import NUMBERS, SWITCHES
from goodgame.formats.native.schema import Tensors


def migrate_network(old: dict[str, Any], tensors: Tensors) -> dict[str, Any]:
    origin, scaling = old.get("origin"), tensors.get("goodgame.scaling")
    layers = zip(old["layers"][1:], [*old["activations"], old["output"]], strict=True)
    # Outputs that were not classes were called y1, y2… unless the table gave them titles.
    has_classes = origin["has_classes"] if origin else old["output"] == "softmax" or old["classes"][0] != "y1"
    # Reading ignores the keys that format 2 no longer has. An empty list stands for the shape of a tensor.
    return old | {
        "input_shape": old["layers"][:1],
        "architecture": [{"kind": "dense", "units": units, "activation": name} for units, name in layers],
        "task": "classes" if has_classes else "switches",
        "inputs": migrate_origin(origin, old["layers"][0], None if scaling is None else scaling[0]),
        "scaling": None if scaling is None else [],
        "moments": [],
        "curves": {"train": [], "test": [], "marks": [_mark(seen, text) for seen, text in old["marks"]]},
        "trained_on": {"name": origin["name"]} if origin and origin["name"] else None,
    }


def with_task_of(samples: Samples | None, learner: Learner) -> Learner:
    """Format 1 did not say whether outputs are switches or fractions, so the targets of the data decide."""
    network, record = learner.network, learner.trained_on
    is_unknown = network.task is SWITCHES and record is not None and not len(record.fingerprints)
    if is_unknown and samples is not None and samples.task is NUMBERS:
        return replace(learner, network=replace(network, task=NUMBERS))
    return learner


def migrate_origin(origin: dict[str, Any] | None, inputs: int, means: Floats | None = None) -> dict[str, Any] | None:
    """Format 2's `inputs` from format 1's `origin`, if there is one and it suits a network with this many inputs."""
    if not origin or (math.prod(origin["picture"]) if origin["picture"] else len(origin["input_names"])) != inputs:
        return None
    if origin["picture"]:
        return {"kind": "picture", "size": origin["picture"], "style": origin["manner"], "box": origin["box"]}
    return {"kind": "table", "columns": migrate_columns(origin["input_names"], means)}


def migrate_columns(names: list[str], means: Floats | None) -> list[dict[str, Any]]:
    """Format 1 named only the inputs. A column of words gave several in a row, each called `title: word`."""
    columns: list[dict[str, Any]] = []
    for title, group in groupby(range(len(names)), lambda at: names[at].rpartition(": ")[0]):
        places = list(group)
        run = [names[at] for at in places]
        # Columns of numbers can have such titles too, but only the means of one-hot inputs add up to 1 or less.
        if title and (means is None or abs(means[places]).sum() < 1.001):
            columns.append({"title": title, "words": [name.removeprefix(f"{title}: ") for name in run]})
        else:
            columns += [{"title": name} for name in run]
    return columns


def _mark(seen: int, text: str) -> dict[str, Any]:
    """Format 1 stored only the words of a mark, so its kind is read from them, once."""
    for kind, words in {"lesson": "Taught as (.+)", "sweep_reshape": "Reshaped from (.+) midway"}.items():
        if found := re.fullmatch(words, text):
            return {"seen": seen, "text": text, "kind": kind, "subject": found[1]}
    return {"seen": seen, "text": text}
