"""Neuron JSON: a record for each neuron and each synapse, joined by identities. Every neuron is a sigmoid."""

import json
import uuid
from dataclasses import replace
from itertools import count, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from goodgame.engine.errors import GoodgameError
from goodgame.engine.layers.dense import Dense
from goodgame.engine.layout import Layout
from goodgame.engine.learner import Learner
from goodgame.engine.presets import PRESETS
from goodgame.engine.settings import SPECS
from goodgame.engine.tasks import TASKS
from goodgame.formats.inference.records import Topic
from goodgame.formats.partial import (
    Arrangement,
    PartialNetwork,
    finite_floats,
    imported_network,
    numbered,
    with_class_names,
)

MAX_SYNAPSES = 2_000_000
"""At 200 bytes each, a larger network would be written to a file too large to read back."""


def read(path: Path, content: dict[str, Any]) -> PartialNetwork:
    layers = [content["inputlayer"], *(content.get("hiddenlayers") or []), content["outputlayer"]]
    sizes = Layout.of(tuple(map(len, layers)), has_biases=True).sizes
    places = {
        str(neuron["id"]).lower(): (layer, index)
        for layer, neurons in enumerate(layers)
        for index, neuron in enumerate(neurons)
    }
    if len(places) < sum(sizes):
        raise ValueError("two neurons have the same Id")
    weights = [np.zeros(shape) for shape in pairwise(sizes)]
    joined = [np.zeros(shape, np.bool_) for shape in pairwise(sizes)]
    for synapse in content["synapses"]:
        ends = [str(synapse[key]).lower() for key in ("inputneuronid", "outputneuronid")]
        if not all(end in places for end in ends):
            raise ValueError("a synapse names a neuron that is not in the file")
        (layer, source), (next_layer, target) = (places[end] for end in ends)
        if next_layer != layer + 1:
            raise GoodgameError(
                f"{path.name} has a synapse that does not lead to the next layer, as goodgame's all do."
            )
        if joined[layer][source, target]:
            raise ValueError("two synapses join the same neurons")
        weights[layer][source, target], joined[layer][source, target] = float(synapse["weight"]), True
    biases = [np.array([float(neuron["bias"]) for neuron in neurons]) for neurons in layers[1:]]

    notes = []
    if absent := sum(np.count_nonzero(~each) for each in joined):
        notes.append(f"{absent:,} pairs of neurons have no synapse in the file, and get a weight of 0.")
    settings = PRESETS["table"].settings
    for name, key in [("learning_rate", "learnrate"), ("momentum", "momentum")]:
        given, spec = float(content.get(key, getattr(settings, name))), SPECS[name]
        settings = settings.changed(**{name: max(spec.low, min(given, spec.high))})
        if getattr(settings, name) != given:
            notes.append(f"{spec.label} {given:g} is out of range, and became {getattr(settings, name):g}.")
    matrices, rows = ([finite_floats(path.name, each) for each in arrays] for arrays in (weights, biases))
    network = imported_network(matrices, rows, "sigmoid", "sigmoid")
    network = replace(network, task=TASKS.get(content.get("task", ""), network.task))
    partial = PartialNetwork([Arrangement(network)], frozenset({Topic.CLASSES}), tuple(notes), settings)
    return with_class_names(partial, content.get("classes"))


def obstacles(learner: Learner) -> list[str]:
    network = learner.network
    found = {
        "layers that are not dense": not all(isinstance(layer, Dense) for layer in network.layout.layers),
        "activations other than the sigmoid": set(network.activations) - {"sigmoid"},
        f"{network.output} outputs": network.output != "sigmoid",
        f"more than {MAX_SYNAPSES:,} weights": network.layout.count > MAX_SYNAPSES,
    }
    return [what for what, present in found.items() if present]


def to_bytes(learner: Learner) -> bytes:
    network = learner.network.plain()
    identities = (str(uuid.UUID(int=number, version=4)) for number in count(1))
    biases = [np.zeros(network.sizes[0]), *(network.biases or map(np.zeros, network.sizes[1:]))]
    layers = [
        [
            {"Id": next(identities), "Bias": bias, "BiasDelta": 0.0, "Gradient": 0.0, "Value": 0.0}
            for bias in row.tolist()
        ]
        for row in biases
    ]
    synapses = [
        {
            "Id": next(identities),
            "OutputNeuronId": target["Id"],
            "InputNeuronId": source["Id"],
            "Weight": weight,
            "WeightDelta": 0.0,
        }
        for matrix, (sources, targets) in zip(network.weights, pairwise(layers), strict=True)
        for target, column in zip(targets, matrix.T.tolist(), strict=True)
        for source, weight in zip(sources, column, strict=True)
    ]
    content = {
        "LearnRate": learner.settings.learning_rate,
        "Momentum": learner.settings.momentum,
        "InputLayer": layers[0],
        "HiddenLayers": layers[1:-1],
        "OutputLayer": layers[-1],
        "Synapses": synapses,
    }
    # The format has no place for names, and its readers pass over keys that they do not know.
    names = (
        {} if network.classes == numbered(network.sizes[-1]) else {"Classes": network.classes, "Task": network.task.key}
    )
    return json.dumps(content | names, indent=2 if len(synapses) < 10_000 else None).encode()
