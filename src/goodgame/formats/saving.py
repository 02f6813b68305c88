"""Saving a network in the format that a file's suffix names, or saying why that format cannot hold it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner
from goodgame.files.atomic import check_writable, write_atomically
from goodgame.formats import native, neuron_json, onnx, pytorch_code, text2020
from goodgame.formats.inference.records import Topic
from goodgame.formats.native import NATIVE_SUFFIX

CODE_SUFFIX = ".py"


@dataclass(frozen=True)
class _Format:
    label: str
    to_bytes: Callable[[Learner], bytes]
    obstacles: Callable[[Learner], list[str]] = lambda _: []
    """What the network has and the format cannot hold."""
    implies_activations: bool = False
    """Whether the format stands for one activation, and cannot mark it as assumed."""


_FORMATS = {
    NATIVE_SUFFIX: _Format("goodgame network", native.to_bytes),
    ".onnx": _Format("ONNX", onnx.to_bytes),
    CODE_SUFFIX: _Format("PyTorch code", pytorch_code.to_bytes),
    ".txt": _Format("goodgame 2020 text", text2020.to_bytes, text2020.obstacles, True),
    ".json": _Format("Neuron JSON", neuron_json.to_bytes, neuron_json.obstacles, True),
}
WRITABLE = {suffix: each.label for suffix, each in _FORMATS.items()}


def check_output(path: Path, learner: Learner | None = None) -> None:
    """Raise now what `write_network` would raise after a long run."""
    if learner:  # biases start at 0, which any format can hold, but will not stay there
        network = learner.network
        learner = replace(learner, network=replace(network, parameters=np.ones_like(network.parameters)))
    _format_for(path, learner)
    check_writable(path)


def write_network(learner: Learner, path: Path) -> tuple[str, ...]:
    """Save atomically. Returns sentences on whatever the file does not keep."""
    chosen = _format_for(path, learner)
    if not np.isfinite(learner.network.parameters).all():
        raise GoodgameError("The network has weights that are NaN or infinite, so it was not saved. Undo or reset it.")
    weights = path.with_suffix(pytorch_code.WEIGHTS_SUFFIX)
    if is_code := path.suffix.lower() == CODE_SUFFIX:
        check_writable(path)  # or old code would be left beside new weights
        write_atomically(weights, pytorch_code.weights_to_bytes(learner))
    write_atomically(path, chosen.to_bytes(learner))
    if path.suffix.lower() == NATIVE_SUFFIX:
        return ()
    network = learner.network
    notes = {
        f"Its weights are in {weights.name}. Keep the two files together, and call load().": is_code,
        f"{chosen.label} keeps the network, but not its optimiser state, curves or all its settings.": (
            learner.progress.samples_seen or not learner.imported
        ),
        "It does not keep the examples of added classes, so training from this file forgets them.": learner.examples,
        "Muted neurons are written with outgoing weights of 0.": network.muted,
        "Frozen layers are written as ordinary ones.": network.frozen,
        "The scaling of the inputs is folded into the first layer.": network.scaling is not None,
    }
    return tuple(note for note, applies in notes.items() if applies)


def _format_for(path: Path, learner: Learner | None) -> _Format:
    if (chosen := _FORMATS.get(path.suffix.lower())) is None:
        raise GoodgameError(f"Cannot tell a format from the name {path.name}. End it in one of {', '.join(_FORMATS)}.")
    if path.suffix.lower() == CODE_SUFFIX:
        pytorch_code.refuse_to_replace_other_code(path)
    if (
        learner
        and chosen.implies_activations
        and Topic.ACTIVATIONS in learner.assumed
        and not learner.progress.samples_seen
    ):
        raise GoodgameError(
            f"This network's activations are only assumed, and {chosen.label} would state them as certain. "
            "Open it with its data first, or save it as .safetensors or .onnx."
        )
    if learner and (obstacles := chosen.obstacles(learner)):
        raise GoodgameError(
            f"{chosen.label} cannot hold {' or '.join(obstacles)}, which this network has. "
            "Save it as .safetensors or .onnx."
        )
    return chosen
