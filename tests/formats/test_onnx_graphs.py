"""Graphs in the manner of the usual exporters, each checked against onnxruntime."""

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import helper, numpy_helper

from goodgame.engine.errors import GoodgameError
from goodgame.engine.scoring import predict
from goodgame.formats import read_network

_random = np.random.default_rng(0)
CONSTANTS = {
    **{
        name: _random.uniform(low, 1, shape).astype(np.float32)
        for name, low, shape in [
            ("W", -1, (6, 4)),
            ("Wt", -1, (4, 6)),
            ("V", -1, (4, 3)),
            ("Vt", -1, (3, 4)),
            ("v", -1, (4, 1)),
            ("b", -1, (4,)),
            ("column", -1, (4, 1)),
            ("positive", 0.5, (4,)),
            ("k", 0.5, ()),
        ]
    },
    "one": np.float32(1),
    "rest": np.array([-1]),
    "zero": np.array([0]),
    "rows": np.array([-1, 6]),
    "names": np.array([3, 5, 8]),
}


def node(text, **attributes):
    """From `output = Operator input input`."""
    output, _, operator, *inputs = text.split()
    domain = "ai.onnx.ml" if operator in ("Scaler", "ArrayFeatureExtractor") else ""
    return helper.make_node(operator, inputs, [output], domain=domain, **attributes)


def save(path, shape, nodes, **options):
    nodes = [node(each) if isinstance(each, str) else each for each in nodes]
    used = {name for each in nodes for name in each.input}
    graph = helper.make_graph(
        nodes,
        "graph",
        [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.asarray(value), name) for name, value in CONSTANTS.items() if name in used],
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 1)]
    onnx.save(helper.make_model(graph, ir_version=8, opset_imports=opsets), path, **options)
    return path


END = ["z = MatMul h V", "y = Softmax z"]
GRAPHS = {
    "PyTorch, normalising": (
        [5, 1, 2, 3],
        [
            "a = Sub x k",
            "c = Div a k",
            "f = Flatten c",
            node("s = Gemm f Wt b", transB=1, alpha=2.0),
            "h = Relu s",
            *END,
        ],
    ),
    "PyTorch, view and transposed weights": (
        ["batch", 2, 3],
        [
            *["n = Shape x", "m = Gather n zero", node("to = Concat m rest", axis=0), "f = Reshape x to"],
            *["T = Transpose Wt", "s = MatMul f T", "h = LeakyRelu s", *END],
        ],
    ),
    "Keras, channels moved": (
        ["batch", 2, 3],
        [
            node("t = Transpose x", perm=[0, 2, 1]),
            "f = Reshape t rows",
            "m = MatMul f W",
            "s = Add b m",
            "h = Tanh s",
            *END,
        ],
    ),
    "batch normalisation on both sides": (
        [1, 6],
        [
            *["m = MatMul x W", "s = BatchNormalization m positive b b positive", "r = Sigmoid s"],
            *["d = Dropout r", "h = BatchNormalization d b b b positive", *END],
        ],
    ),
    "two layers without an activation": ([1, 6], ["h = MatMul x W", *END]),
    "columns": (
        [6, 1],
        ["m = MatMul Wt x", "s = Add m column", "h = Relu s", "z = MatMul Vt h", node("y = Softmax z", axis=0)],
    ),
    "no batch": ([2, 3], ["f = Reshape x rows", "h = MatMul f W", *END]),
    "scikit-learn": (
        ["batch", 6],
        [
            *[
                node("a = Scaler x", offset=[0.5] * 6, scale=[2.0] * 6),
                node("c = Cast a", to=1),
                "h = MatMul c W",
                *END,
            ],
            *[node("i = ArgMax y", axis=1), "label = ArrayFeatureExtractor names i"],
        ],
    ),
}


@pytest.mark.parametrize(("shape", "nodes"), GRAPHS.values(), ids=GRAPHS)
def test_onnxruntime_agrees(tmp_path, shape, nodes):
    path = save(tmp_path / "net.onnx", shape, nodes)
    inputs = _random.random([5 if size == "batch" else size for size in shape], np.float32)
    (theirs,) = onnxruntime.InferenceSession(path).run(None, {"x": inputs})
    ours = predict(read_network(path).learner.network, inputs.reshape(-1, 6))
    assert np.allclose(ours, theirs.reshape(-1, 3), atol=1e-5)


def test_scikit_learns_class_names_are_kept(tmp_path):
    path = save(tmp_path / "net.onnx", *GRAPHS["scikit-learn"])
    assert read_network(path).learner.network.classes == ("3", "5", "8")


def test_scikit_learns_two_classes_are_one_sigmoid(tmp_path):
    nodes = ["h = MatMul x W", "z = MatMul h v", "p = Sigmoid z", "q = Sub one p", node("y = Concat q p", axis=1)]
    path, inputs = save(tmp_path / "net.onnx", ["batch", 6], nodes), _random.random((5, 6), np.float32)
    (theirs,) = onnxruntime.InferenceSession(path).run(None, {"x": inputs})
    assert np.allclose(predict(read_network(path).learner.network, inputs), theirs[:, 1:], atol=1e-5)


def test_weights_in_a_second_file(tmp_path):
    options = {"save_as_external_data": True, "location": "net.onnx.data", "size_threshold": 0}
    path = save(tmp_path / "net.onnx", [1, 6], ["y = MatMul x W"], **options)
    loaded = read_network(path)
    assert np.array_equal(loaded.learner.network.weights[0], CONSTANTS["W"])
    assert "raw scores" in loaded.notes[0]
    (tmp_path / "net.onnx.data").unlink()
    with pytest.raises(GoodgameError, match="second file"):
        read_network(path)


@pytest.mark.parametrize(
    ("nodes", "cause"),
    [
        (["y = Conv x W"], "convolutional"),
        (["s = MatMul x W", "y = Elu s"], "the operator Elu"),
        (["s = MatMul x W", node("y = LeakyRelu s", alpha=0.3)], "slope 0.3"),
        (["s = MatMul x W", "h = Relu s", "y = Add h s"], "skip connection"),
        (["s = MatMul x W", "h = Softmax s", *END], "softmax between layers"),
        (["s = MatMul x W", "p = Sigmoid s", "y = Mul p k"], "after its last activation"),
        (["y = Identity x"], "no dense layer"),
    ],
)
def test_what_cannot_be_run_is_named(tmp_path, nodes, cause):
    with pytest.raises(GoodgameError, match=cause):
        read_network(save(tmp_path / "net.onnx", [1, 6], nodes))


def test_a_truncated_file(tmp_path):
    path = save(tmp_path / "net.onnx", [1, 6], ["y = MatMul x W"])
    path.write_bytes(path.read_bytes()[:90])
    with pytest.raises(GoodgameError, match="cut short"):
        read_network(path)
