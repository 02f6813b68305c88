"""Writing a network as a short PyTorch class, with its weights in a second file."""

import io
from collections import Counter
from pathlib import Path
from pprint import pformat

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import TableInputs
from goodgame.engine.layers.activations import leak_of
from goodgame.engine.layers.layer import FixedLayer, WeightedLayer
from goodgame.engine.layers.pooling import MaxPooling, Pooling
from goodgame.engine.layers.rescaling import Rescaling
from goodgame.engine.layers.resizing import Resizing
from goodgame.engine.layers.sliding import Sliding
from goodgame.engine.layers.unit_length import UnitLength
from goodgame.engine.learner import Learner
from goodgame.engine.network import Network
from goodgame.files.content import reading

WEIGHTS_SUFFIX = ".weights.npz"
_OPENING = '"""Written by goodgame:'
_TEMPLATE = '''{opening} a {shape} network. Its weights are in the {suffix} file beside this one."""

from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

{names}


class Net(nn.Module):
    """Takes a batch of samples with {count} values each.{meaning}"""

    def __init__(self):
        super().__init__()
        {members}

    def logits(self, x):
        """The last layer's sums, which losses such as nn.CrossEntropyLoss expect."""
        {steps}
        return x

    def forward(self, x):
        return {outputs}


def load():
    """The network with its weights."""
    model = Net()
    with np.load(Path(__file__).with_suffix("{suffix}")) as weights:
        model.load_state_dict({{name: torch.from_numpy(weights[name]) for name in weights}})
    return model.eval()
'''


class _Class:
    """Collects the lines of `__init__` and of the forward pass, and the arrays that they use."""

    def __init__(self, network: Network) -> None:
        self.members: list[str] = []
        self.steps = [f"x = x.reshape(-1, {', '.join(map(str, network.layout.incoming))})"]
        self.arrays: dict[str, Floats] = {}
        self._counts = Counter[str]()
        for before, layer in enumerate(network.layout.weighted):
            self.steps += [f"x = {self._fixed(fixed)}" for fixed in network.layout.fixed_after(before)]
            sums = self._weighted(layer, network.weights[before], network.biases[before : before + 1])
            is_last = before == len(network.activations)
            self.steps.append(f"x = {sums if is_last else _activated(layer.activation, sums)}")

    def _weighted(self, layer: WeightedLayer, weights: Floats, biases: list[Floats]) -> str:
        options, inputs = "" if biases else ", bias=False", "x.flatten(1)" if len(layer.incoming) > 1 else "x"
        if isinstance(layer, Sliding):
            name, (inputs, padding) = self._named("conv"), _padded(layer, "x")
            options = f"{_pair(layer.window)}{f', stride={layer.stride}' * (layer.stride > 1)}{padding}{options}"
            self.members.append(f"self.{name} = nn.Conv2d({layer.incoming[0]}, {layer.units}, {options})")
        else:
            name = self._named("fc")
            self.members.append(f"self.{name} = nn.Linear({layer.fan_in}, {layer.units}{options})")
        self.arrays[f"{name}.weight"] = weights.T.reshape(layer.tensor_shape)
        self.arrays.update((f"{name}.bias", row) for row in biases)
        return f"self.{name}({inputs})"

    def _fixed(self, layer: FixedLayer) -> str:
        match layer:
            case Rescaling():
                shape = (len(layer.scale), *[1] * (len(layer.incoming) - 1))
                scale, shift = self._named("scale"), self._named("shift")
                for name, values in [(scale, layer.scale), (shift, layer.shift)]:
                    self.members.append(
                        f'self.register_buffer("{name}", torch.{"ones" if name == scale else "zeros"}({shape}))'
                    )
                    self.arrays[name] = np.array(values, np.float32).reshape(shape)
                return f"x * self.{scale} + self.{shift}"
            case Resizing(padded=True):
                (top, bottom), (left, right) = layer.margins
                return f"F.pad(x, {(left, right, top, bottom)})"
            case Resizing():
                return f'F.interpolate(x, {layer.size}, mode="bilinear", antialias=True)'
            case UnitLength():
                return f"F.normalize(x.reshape(len(x), {layer.run}, -1), dim=1).reshape(x.shape)"
        assert isinstance(layer, Pooling)
        return _pooled(layer)

    def _named(self, kind: str) -> str:
        self._counts[kind] += 1
        return f"{kind}{self._counts[kind]}"


def to_bytes(learner: Learner) -> bytes:
    """Names are the only text of the user's in the code, and they are written as string literals."""
    network = learner.network.plain()
    code, names = _Class(network), {"OUTPUTS": network.classes}
    meaning = " Pixels run from 0 (background) to 1 (ink)." if network.picture else ""
    if isinstance(network.inputs, TableInputs):
        names, meaning = {"INPUTS": network.inputs.names, **names}, " They are the INPUTS, in the table's units."
    return _TEMPLATE.format(
        opening=_OPENING,
        shape=network.layout,
        suffix=WEIGHTS_SUFFIX,
        names="\n".join(f"{key} = {pformat(list(texts), width=100, compact=True)}" for key, texts in names.items()),
        count=network.sizes[0],
        meaning=meaning,
        members="\n        ".join(code.members),
        steps="\n        ".join(code.steps),
        outputs=_activated(network.output, "self.logits(x)"),
    ).encode()


def weights_to_bytes(learner: Learner) -> bytes:
    np.savez(content := io.BytesIO(), allow_pickle=False, **_Class(learner.network.plain()).arrays)
    return content.getvalue()


def refuse_to_replace_other_code(path: Path) -> None:
    """Projects often have a `model.py` of their own."""
    with reading(path):
        if path.is_file() and path.stat().st_size and not path.read_bytes().startswith(_OPENING.encode()):
            raise GoodgameError(f"{path.name} holds code that goodgame did not write. Choose another name.")


def _activated(activation: str, sums: str) -> str:
    match activation.partition(":")[0]:
        case "linear":
            return sums
        case "softmax":
            return f"F.softmax({sums}, dim=1)"
        case "leaky_relu":
            return f"F.leaky_relu({sums}, {leak_of(activation)})"
    return f"F.{activation}({sums})"


def _pooled(layer: Pooling) -> str:
    """Padding takes no part in goodgame's pooling."""
    window = f"{_pair(layer.window)}{f', {layer.stride}' * (layer.window != (layer.stride, layer.stride))}"
    if isinstance(layer, MaxPooling):
        inputs, padding = _padded(layer, "x", ", value=-torch.inf")
        return f"F.max_pool2d({inputs}, {window}{padding})"
    (inputs, padding), (ones, _) = _padded(layer, "x"), _padded(layer, "torch.ones_like(x)")
    if inputs == "x":
        return f"F.avg_pool2d(x, {window}{padding}{', count_include_pad=False' * bool(padding)})"
    return f"F.avg_pool2d({inputs}, {window}) / F.avg_pool2d({ones}, {window})"


def _padded(layer: Sliding, inputs: str, fill: str = "") -> tuple[str, str]:
    """The layer's inputs and its padding option. That option pads both sides alike, and by at most half a window."""
    (top, bottom), (left, right) = layer.margins
    if top != bottom or left != right or 2 * top > layer.window[0] or 2 * left > layer.window[1]:
        return f"F.pad({inputs}, {(left, right, top, bottom)}{fill})", ""
    return inputs, f", padding={_pair((top, left))}" * bool(top or left)


def _pair(sides: tuple[int, int]) -> str:
    return str(sides[0] if sides[0] == sides[1] else sides)
