"""Writing a network as an ONNX model: a chain of Gemm nodes, each followed by its activation."""

import math
from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from goodgame.engine.arrays import Floats
from goodgame.engine.inputs import TableInputs
from goodgame.engine.layers.activations import leak_of
from goodgame.engine.learner import Learner
from goodgame.formats.onnx.activations import OPERATORS
from goodgame.formats.onnx.metadata import PRODUCER, properties_of

OPSET, IR_VERSION = 13, 7
"""Old enough for any runtime in use. This set has no operator for GELU or SiLU, so they are written as formulas."""


class _Graph:
    """Collects nodes and constants. Each method returns the name of the tensor that it adds."""

    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, name: str, values: Floats | float) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(values, np.float32), name))
        return name

    def node(self, operator: str, *inputs: str | float, **attributes: Any) -> str:
        names = [
            each if isinstance(each, str) else self.constant(f"number{len(self.constants)}", each) for each in inputs
        ]
        output = f"{operator.lower()}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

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


def model_of(learner: Learner) -> ModelProto:
    network, graph, signal = learner.network.plain(), _Graph(), "input"
    for layer, activation in enumerate((*network.activations, network.output)):
        operands = [graph.constant(f"weights{layer}", network.weights[layer])]
        operands += [graph.constant(f"biases{layer}", row) for row in network.biases[layer : layer + 1]]
        signal = graph.activation(activation, graph.node("Gemm", signal, *operands))
    graph.nodes[-1].output[0] = "output"
    inputs, outputs = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["samples", size])]
        for name, size in [("input", network.sizes[0]), ("output", network.sizes[-1])]
    )
    is_table = isinstance(network.inputs, TableInputs)
    meaning = (
        "Numbers are in the table's units." if is_table else "Pixels run from 0 (background) to 1 (ink), row by row."
    )
    model = helper.make_model(
        helper.make_graph(graph.nodes, str(network.layout), inputs, outputs, graph.constants),
        producer_name=PRODUCER,
        ir_version=IR_VERSION,
        opset_imports=[helper.make_opsetid("", OPSET)],
        doc_string=f"Takes one sample a row. {meaning if network.inputs else ''}".strip(),
    )
    helper.set_model_props(model, properties_of(learner))
    return model
