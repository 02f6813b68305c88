"""ONNX files: writing a network as a chain of Gemm nodes, and opening a file for `onnx_graph` to follow."""

import json
import math
from dataclasses import asdict, replace
from importlib.util import find_spec
from pathlib import Path

from goodgame.data.inputs import Origin
from goodgame.engine.errors import GoodgameError
from goodgame.engine.layers.activations import LEAK
from goodgame.engine.layout import MAX_PARAMETERS
from goodgame.engine.learner import Learner
from goodgame.files.content import damaged, read_bytes
from goodgame.formats.onnx.operators import OPERATORS
from goodgame.formats.partial import PartialNetwork, stated_classes

OPSET, IR_VERSION = 13, 7
"""Old enough for any runtime in use."""
PRODUCER, CLASSES_KEY, ORIGIN_KEY = "goodgame", "classes", "origin"


def is_onnx(head: bytes) -> bool:
    """A model starts with its first field, a small version number, and the tag of a later field."""
    return len(head) > 2 and head[0] == 0x08 and 0 < head[1] < 32 and head[2] in b"\x12\x1a\x22\x28\x32\x3a\x42"


def require_library() -> None:
    if find_spec("onnx") is None:
        raise GoodgameError("ONNX files need the onnx package. Install it with: pip install onnx")


def read(path: Path) -> PartialNetwork:
    require_library()
    import onnx
    from google.protobuf.message import DecodeError  # type: ignore[import-untyped]

    from goodgame.formats.onnx.graph import follow

    try:
        model = onnx.load_model_from_string(read_bytes(path))
    except DecodeError as error:
        raise damaged(path, "it is not a whole ONNX model") from error
    if (count := sum(math.prod(tensor.dims) for tensor in model.graph.initializer)) > 2 * MAX_PARAMETERS:
        raise GoodgameError(f"{path.name} claims {count:,} parameters; the limit is {MAX_PARAMETERS:,}.")
    try:
        onnx.load_external_data_for_model(model, str(path.parent))
    except (onnx.checker.ValidationError, OSError) as error:
        raise GoodgameError(
            f"{path.name} keeps its weights in a second file, usually {path.name}.data. Put that beside it."
        ) from error
    partial = follow(path.name, model.graph)
    if model.producer_name != PRODUCER:
        return partial
    stated = {
        each.key: json.loads(each.value) for each in model.metadata_props if each.key in (CLASSES_KEY, ORIGIN_KEY)
    }
    inputs, outputs = partial.chains[0].ends
    classes, origin = stated_classes(stated.get(CLASSES_KEY), outputs), Origin.stated(stated.get(ORIGIN_KEY), inputs)
    return replace(partial, classes=classes, scaling_stated=True, origin=origin)


def to_bytes(learner: Learner, origin: Origin | None = None) -> bytes:
    from onnx import TensorProto, helper, numpy_helper

    network = learner.network.plain()
    nodes, tensors, signal = [], [], "input"
    for layer, (weights, activation) in enumerate(
        zip(network.weights, (*network.activations, network.output), strict=True)
    ):
        operands = [numpy_helper.from_array(weights, f"weights{layer}")]
        operands += [numpy_helper.from_array(row, f"biases{layer}") for row in network.biases[layer : layer + 1]]
        tensors += operands
        nodes.append(helper.make_node("Gemm", [signal, *(each.name for each in operands)], [signal := f"sums{layer}"]))
        if activation != "linear":
            result = "output" if layer == len(network.activations) else f"neurons{layer + 1}"
            nodes.append(helper.make_node(OPERATORS[activation], [signal], [signal := result]))
        if activation == "leaky_relu":
            nodes[-1].attribute.append(helper.make_attribute("alpha", float(LEAK)))
    inputs, outputs = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["samples", size])]
        for name, size in [("input", network.sizes[0]), ("output", network.sizes[-1])]
    )
    model = helper.make_model(
        helper.make_graph(nodes, str(network.layout), inputs, outputs, tensors),
        producer_name=PRODUCER,
        ir_version=IR_VERSION,
        opset_imports=[helper.make_opsetid("", OPSET)],
        doc_string="Takes one sample a row. Pixels run from 0 (background) to 1 (ink), row by row.",
    )
    helper.set_model_props(
        model, {CLASSES_KEY: json.dumps(network.classes), ORIGIN_KEY: json.dumps(origin and asdict(origin))}
    )
    return bytes(model.SerializeToString())
