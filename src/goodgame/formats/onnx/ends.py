"""Where the network in an ONNX graph begins and ends. A graph may also give features, or take labels for a loss."""

import math

from onnx import GraphProto, NodeProto, ValueInfoProto

from goodgame.data.mnist import PICTURE
from goodgame.engine.errors import GoodgameError
from goodgame.formats.pending import Array

LAYERS = {"Gemm", "MatMul", "Conv", "LinearClassifier", "LinearRegressor"}
MAX_OUTPUTS = 200


def layers_among(nodes: list[NodeProto]) -> set[str]:
    return {node.output[0] for node in nodes if node.op_type in LAYERS}


def main_nodes(graph: GraphProto, nodes: list[NodeProto]) -> tuple[list[NodeProto], str]:
    """The nodes that lead to the main output, and its name. That is the first, or one that goes on from the first."""
    main, name = list[NodeProto](), ""
    for output in graph.output[:MAX_OUTPUTS]:
        leading, needed = _leading_to({output.name}, nodes)
        ours, theirs = layers_among(main), layers_among(leading)
        if ours < theirs or (ours == theirs and all(node.output[0] in needed for node in main)):
            main, name = leading, output.name
    return main, name


def without_spare_inputs(
    name: str, graph: GraphProto, nodes: list[NodeProto], constants: dict[str, Array]
) -> tuple[list[NodeProto], ValueInfoProto, list[str]]:
    """The nodes that need only the input of the layers, that input, and the names of the others that were used."""
    _, needed = _leading_to(layers_among(nodes), nodes)
    inputs = [each for each in graph.input if each.name not in constants]
    main = [each for each in inputs if each.name in needed] or inputs[:1]
    if len(main) != 1:
        raise GoodgameError(f"{name} has {len(main)} inputs, but a goodgame network has one.")
    used = {each for node in nodes for each in node.input} - {main[0].name}
    spare = [each.name for each in inputs if each.name in used]
    from_spare, kept = set(spare), []
    for node in nodes:
        if from_spare.isdisjoint(node.input):
            kept.append(node)
        else:
            from_spare.update(node.output)
    return kept, main[0], spare


def sample_shape(given: ValueInfoProto, nodes: list[NodeProto], constants: dict[str, Array]) -> list[int]:
    """The input's shape for one sample. A picture of any size is taken at MNIST's."""
    stated = [each.dim_value for each in given.type.tensor_type.shape.dim]
    shape = [size if size > 0 else PICTURE[0] if axis and len(stated) == 4 else 1 for axis, size in enumerate(stated)]
    operands = (constants[each] for node in nodes for each in node.input if each in constants)
    widths = next((each.shape for each in operands if each.ndim in (2, 4) and each.dtype.kind not in "iu"), ())
    unbatched = tuple(shape) == PICTURE if len(widths) == 4 else math.prod(shape) in widths
    if len(shape) > 1 and (not unbatched or (len(widths) == 2 and math.prod(shape[1:]) in widths)):
        shape[0] = 1  # it was the batch that the model was exported with
    return shape


def _leading_to(tensors: set[str], nodes: list[NodeProto]) -> tuple[list[NodeProto], set[str]]:
    """The nodes that these tensors depend on, in order, and the tensors on the way."""
    needed, leading = set(tensors), []
    for node in reversed(nodes):
        if not needed.isdisjoint(node.output):
            needed.update(node.input)
            leading.append(node)
    return leading[::-1], needed
