"""The layers in a Keras model's stored configuration, as one chain."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from goodgame.engine.errors import GoodgameError
from goodgame.formats.inference.records import listed
from goodgame.formats.pending import Array

MODELS = ("Sequential", "Functional", "Model")
_OLD_NAMES = {
    "Convolution2D": "Conv2D",
    "border_mode": "padding",
    "subsample": "strides",
    "bias": "use_bias",
    "dim_ordering": "data_format",
    "batch_input_shape": "batch_shape",
    "alpha": "negative_slope",
}
"""What earlier versions of Keras called things, and what version 3 does."""


@dataclass(eq=False)
class KerasLayer:
    """A layer, or a model with layers of its own."""

    kind: str
    name: str
    options: dict[str, Any]
    layers: list[KerasLayer] = field(default_factory=list)
    weights: list[Array] = field(default_factory=list)
    """In Keras's order: those that learn, and then the others."""
    is_trainable: bool = True

    def leaves(self) -> Iterator[KerasLayer]:
        if self.kind not in MODELS:
            yield self
        for layer in self.layers:
            yield from layer.leaves()


def parse_layer(file_name: str, entry: dict[str, Any], is_trainable: bool = True) -> KerasLayer:
    kind, config = str(entry["class_name"]), entry["config"]
    config = {"layers": config} if isinstance(config, list) else config  # as a Sequential was stored before 2.2.3
    is_custom = not str(entry.get("module", "keras")).startswith(("keras", "tf_keras", "tensorflow"))
    if is_custom or kind in ("Lambda", "TFOpLambda", "SlicingOpLambda", "TensorFlowOpLayer"):
        what, name = ("custom class", kind) if is_custom else ("Lambda layer", config["name"])
        raise GoodgameError(
            f"{file_name} has a {what}, “{listed([name])}”. "
            "That is Python code, which goodgame never runs. Export the model to ONNX, or use Keras's own layers."
        )
    options = {_OLD_NAMES.get(key, key): value for key, value in config.items()}
    built_for = (entry.get("build_config") or {}).get("input_shape") or options.get("build_input_shape")
    options["batch_shape"] = options.get("batch_shape") or built_for
    is_trainable = is_trainable and options.get("trainable", True)
    layer = KerasLayer(_OLD_NAMES.get(kind, kind), config.get("name", ""), options, is_trainable=is_trainable)
    if kind in MODELS:
        layer.layers = [parse_layer(file_name, each, is_trainable) for each in config["layers"]]
        if kind != "Sequential":
            _check_chain(file_name, config["layers"])
    return layer


def _check_chain(file_name: str, entries: list[dict[str, Any]]) -> None:
    """A Functional model lists its layers in the order in which they run. Each must take just the one before."""
    names = [entry["name"] for entry in entries]
    for place, entry in enumerate(entries):
        if list(_sources(entry["inbound_nodes"])) != names[max(0, place - 1) : place]:
            raise GoodgameError(
                f"{file_name} has a branch, a skip connection or a second input (at “{listed([entry['name']])}”). "
                "goodgame runs only a plain chain of layers."
            )


def _sources(nodes: object) -> Iterator[str]:
    """The layers that these inbound nodes name. Every version of Keras writes `[name, node, tensor, …]` for each."""
    if isinstance(nodes, list) and len(nodes) >= 3 and isinstance(nodes[0], str):
        yield nodes[0]
    elif isinstance(nodes, list | dict):
        for each in nodes.values() if isinstance(nodes, dict) else nodes:
            yield from _sources(each)
