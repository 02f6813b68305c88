"""Writing a network as an ONNX model: a node for each layer, and for each activation."""

import math
from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from goodgame.engine.arrays import Floats
from goodgame.engine.inputs import TableInputs
from goodgame.engine.layers.activations import leak_of
from goodgame.engine.layers.layer import FixedLayer
from goodgame.engine.layers.pooling import MaxPooling, Pooling
from goodgame.engine.layers.rescaling import Rescaling
from goodgame.engine.layers.resizing import Resizing
from goodgame.engine.layers.sliding import Sliding
from goodgame.engine.layers.unit_length import UnitLength
from goodgame.engine.learner import Learner
from goodgame.engine.network import Network
from goodgame.formats.onnx.activations import OPERATORS
from goodgame.formats.onnx.metadata import PRODUCER, properties_of

OPSET, IR_VERSION = 13, 7
"""Old enough for any runtime in use. This set has no operator for GELU or SiLU, so they are written as formulas."""
RESIZING_OPSET, RESIZING_IR_VERSION = 18, 8
"""The first in which resizing can average as it shrinks."""


class _Graph:
    """Collects nodes and constants. Each method returns the name of the tensor that it adds."""

    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, name: str, values: Floats | float) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(values, np.float32), name))
        return name

    def integers(self, *values: int) -> str:
        self.constants.append(numpy_helper.from_array(np.array(values, np.int64), f"sizes{len(self.constants)}"))
        return self.constants[-1].name

    def node(self, operator: str, *inputs: str | float, **attributes: Any) -> str:
        names = [
            each if isinstance(each, str) else self.constant(f"number{len(self.constants)}", each) for each in inputs
        ]
        output = f"{operator.lower()}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def fixed_layer(self, layer: FixedLayer, signal: str) -> str:
        if isinstance(layer, Rescaling):  # a batch normalisation with a mean of 0 and a variance of 1
            rows = (layer.scale, layer.shift, [0] * len(layer.scale), [1] * len(layer.scale))
            operands = [self.constant(f"rescaling{len(self.constants)}", np.array(row)) for row in rows]
            return self.node("BatchNormalization", signal, *operands, epsilon=0.0)
        if isinstance(layer, Resizing) and layer.padded:
            return self.node("Pad", signal, self.integers(*np.transpose([(0, 0), (0, 0), *layer.margins]).ravel()))
        if isinstance(layer, Resizing):
            sizes = self.node("Concat", self.node("Shape", signal, end=2), self.integers(*layer.size), axis=0)
            return self.node("Resize", signal, "", "", sizes, mode="linear", antialias=1, exclude_outside=1)
        if isinstance(layer, UnitLength):
            columns = self.node("Reshape", signal, self.integers(0, layer.run, -1))
            scaled = self.node("LpNormalization", columns, axis=1)
            return self.node("Reshape", scaled, self.integers(-1, *layer.outgoing))
        assert isinstance(layer, Pooling)
        return self.node("MaxPool" if isinstance(layer, MaxPooling) else "AveragePool", signal, **_window(layer))

    def weighted_layer(self, network: Network, before: int, signal: str) -> str:
        layer, weights = network.layout.weighted[before], network.weights[before]
        weights = weights.T.reshape(layer.tensor_shape) if isinstance(layer, Sliding) else weights
        operands = [self.constant(f"weights{before}", weights)]
        operands += [self.constant(f"biases{before}", row) for row in network.biases[before : before + 1]]
        if isinstance(layer, Sliding):
            return self.node("Conv", signal, *operands, **_window(layer))
        return self.node("Gemm", self.node("Flatten", signal) if len(layer.incoming) > 1 else signal, *operands)

    def activation(self, name: str, sums: str) -> str:
        match name.partition(":")[0]:
            case "linear":
                return sums
            case "leaky_relu":
                return self.node("LeakyRelu", sums, alpha=leak_of(name))
            case "silu":
                return self.node("Mul", sums, self.node("Sigmoid", sums))
            case "gelu":
                twice_the_share = self.node("Add", self.node("Erf", self.node("Div", sums, math.sqrt(2))), 1.0)
                return self.node("Mul", self.node("Mul", sums, twice_the_share), 0.5)
        return self.node(OPERATORS[name], sums)


def _window(layer: Sliding) -> dict[str, Any]:
    attributes = {"kernel_shape": layer.window, "strides": [layer.stride] * 2}
    if layer.padding == "same" and layer.stride <= min(layer.window):  # runtimes disagree about wider strides
        return {**attributes, "auto_pad": "SAME_UPPER"}
    return {**attributes, "pads": np.transpose(layer.margins).ravel().tolist()}


def model_of(learner: Learner) -> ModelProto:
    network, graph, signal = learner.network.plain(), _Graph(), "input"
    if len(network.layout.incoming) > 1:
        signal = graph.node("Reshape", signal, graph.integers(-1, *network.layout.incoming))
    for before, layer in enumerate(network.layout.weighted):
        for fixed in network.layout.fixed_after(before):
            signal = graph.fixed_layer(fixed, signal)
        signal = graph.activation(layer.activation, graph.weighted_layer(network, before, signal))
    graph.nodes[-1].output[0] = "output"
    inputs, outputs = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["samples", size])]
        for name, size in [("input", network.sizes[0]), ("output", network.sizes[-1])]
    )
    is_table = isinstance(network.inputs, TableInputs)
    meaning = (
        "Numbers are in the table's units." if is_table else "Pixels run from 0 (background) to 1 (ink), row by row."
    )
    resizes = any(node.op_type == "Resize" for node in graph.nodes)
    model = helper.make_model(
        helper.make_graph(graph.nodes, str(network.layout), inputs, outputs, graph.constants),
        producer_name=PRODUCER,
        ir_version=RESIZING_IR_VERSION if resizes else IR_VERSION,
        opset_imports=[helper.make_opsetid("", RESIZING_OPSET if resizes else OPSET)],
        doc_string=f"Takes one sample a row. {meaning if network.inputs else ''}".strip(),
    )
    helper.set_model_props(model, properties_of(learner))
    return model
