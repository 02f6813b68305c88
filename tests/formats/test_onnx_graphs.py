"""Graphs in the manner of the usual exporters, each checked against onnxruntime."""

import sys

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import helper, numpy_helper

from goodgame.engine.errors import GoodgameError
from goodgame.engine.scoring import predict
from goodgame.engine.tasks import NUMBERS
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
            ("K", -1, (4, 1, 3, 3)),
            ("even", -1, (4, 1, 2, 2)),
            ("grouped", -1, (4, 2, 2, 2)),
            ("by_map", -1, (4, 1, 1)),
            ("U", -1, (36, 3)),
        ]
    },
    "one": np.float32(1),
    **{
        name: np.float32(value)
        for name, value in {"half": 0.5, "root": 2**0.5, "six": 6, "nought": 0, "slope": 0.25}.items()
    },
    "rest": np.array([-1]),
    "zero": np.array([0]),
    "rows": np.array([-1, 6]),
    "border": np.array([0, 0, 1, 0, 0, 0, 1, 2]),
    "sides": np.array([1, 2]),
    "picture": np.array([1, 8, 8]),
    "minus": np.float32(-1),
    "two_names": np.array([3, 5]),
    "names": np.array([3, 5, 8]),
}


ML_OPERATORS = ("Scaler", "ArrayFeatureExtractor", "LinearClassifier", "LinearRegressor", "Normalizer")


def node(text, **attributes):
    """From `output = Operator input input`."""
    output, _, operator, *inputs = text.split()
    domain = "ai.onnx.ml" if operator in ML_OPERATORS else ""
    return helper.make_node(operator, inputs, output.split(","), domain=domain, **attributes)


def save(path, shape, nodes, producer="", inputs="x", outputs="y", opset=20, **options):
    nodes = [node(each) if isinstance(each, str) else each for each in nodes]
    used = {name for each in nodes for name in each.input}
    graph = helper.make_graph(
        nodes,
        "graph",
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape) for name in inputs.split()],
        [helper.make_empty_tensor_value_info(name) for name in outputs.split()],
        [numpy_helper.from_array(np.asarray(value), name) for name, value in CONSTANTS.items() if name in used],
    )
    opsets = [helper.make_opsetid("", opset), helper.make_opsetid("ai.onnx.ml", 1)]
    onnx.save(helper.make_model(graph, ir_version=9, producer_name=producer, opset_imports=opsets), path, **options)
    return path


def runtime_outputs(path):
    return onnxruntime.InferenceSession(path).run(None, {"x": ROWS})[0]


ROWS = _random.normal(size=(20, 6)).astype(np.float32)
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
    "an activation before the softmax": ([1, 6], ["h = MatMul x W", "z = MatMul h V", "r = Relu z", "y = Softmax r"]),
    "logistic regression": (
        ["batch", 6],
        [
            node(
                "label,p = LinearClassifier x",
                coefficients=np.linspace(-1, 1, 18).tolist(),
                intercepts=[0.5, 0.0, -1.0],
                classlabels_ints=[0, 1, 2],
                post_transform="SOFTMAX",
            ),
            node("y = Normalizer p", norm="L1"),
        ],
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


def pool(text, side, stride, **attributes):
    return node(text, kernel_shape=[side, side], strides=[stride, stride], **attributes)


FROM_MAPS = ["f = Flatten p", "z = MatMul f U", "y = Softmax z"]
FROM_SPOTS = ["h = Flatten p", *END]
SLIDING_GRAPHS = {
    "activation after pooling": (20, ["c = Conv x K b", pool("m = MaxPool c", 2, 2), "p = Relu m", *FROM_MAPS]),
    "as in the model zoo": (8, [
        node("c = Conv x K", auto_pad="SAME_UPPER"), "s = Add c by_map", "r = Relu s", pool("p = MaxPool r", 3, 2),
        *FROM_MAPS,
    ]),
    "a shift before padding": (20, [
        "a = Sub x k", node("c = Conv a even", auto_pad="SAME_LOWER"), "t = Tanh c",
        "n = BatchNormalization t b b b positive", pool("p = MaxPool n", 3, 3, pads=[1] * 4), *FROM_MAPS,
    ]),
    "padding before a shift": (20, [
        "a = Pad x border", "s = Sub a k", node("c = Conv s K", strides=[2, 2]), "r = Relu c",
        node("p = Conv r grouped b", group=2), *FROM_MAPS,
    ]),
    "ceil_mode": (20, ["c = Conv x K", pool("p = MaxPool c", 3, 2, ceil_mode=1), *FROM_MAPS]),
    "padding that counts": (20, [
        "c = Conv x K", "r = Elu c", pool("p = AveragePool r", 3, 2, pads=[1] * 4, count_include_pad=1), *FROM_MAPS,
    ]),
    "padding that does not": (20, ["c = Conv x K", pool("p = AveragePool c", 3, 2, pads=[1] * 4), *FROM_MAPS]),
    "dilation": (20, [node("c = Conv x K", dilations=[2, 3]), "p = GlobalMaxPool c", *FROM_SPOTS]),
    "channels last": (20, [
        node("c = Conv x K", strides=[2, 2]), node("t = Transpose c", perm=[0, 2, 3, 1]), "a = Mul t b", "p = Relu a",
        *FROM_MAPS,
    ]),
    "a mean, channels last": (20, [
        "c = Conv x K", "r = Relu c", node("t = Transpose r", perm=[0, 2, 3, 1]), "p = ReduceMean t sides", *FROM_SPOTS,
    ]),
    "a computed shape": (20, [
        "g = Flatten x", "n = Shape g", "m = Gather n zero", node("to = Concat m picture", axis=0), "a = Reshape g to",
        "c = Conv a K", "p = GlobalAveragePool c", *FROM_SPOTS,
    ]),
}  # fmt: skip


@pytest.mark.parametrize(("opset", "nodes"), SLIDING_GRAPHS.values(), ids=SLIDING_GRAPHS)
def test_onnxruntime_agrees_on_filters_and_pooling(tmp_path, opset, nodes):
    path = save(tmp_path / "net.onnx", ["batch", 1, 8, 8], nodes, opset=opset)
    pictures = _random.random((5, 1, 8, 8), np.float32)
    (theirs,) = onnxruntime.InferenceSession(path).run(None, {"x": pictures})
    assert np.allclose(predict(read_network(path).learner.network, pictures.reshape(5, -1)), theirs, atol=1e-5)


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (node("p = Pad c border", mode="reflect"), "padding that is not zero"),
        (pool("p = MaxPool c", 4, 4, pads=[0, 0, 2, 2]), "uneven padding"),
        (node("p = Transpose c", perm=[0, 1, 3, 2]), "turned"),
    ],
)
def test_maps_that_cannot_be_run_are_named(tmp_path, step, cause):
    nodes = ["c = Conv x K", step, "y = GlobalMaxPool p"]
    with pytest.raises(GoodgameError, match=cause):
        read_network(save(tmp_path / "net.onnx", [1, 1, 8, 8], nodes))


@pytest.mark.parametrize(
    ("inputs", "outputs", "more", "note"),
    [
        ("unused x", "features y", ["features = Tanh h"], ""),
        ("x", "y other", ["other = MatMul h v"], "other outputs are left out"),
        ("labels x", "loss", ["logs = Log y", "loss = Mul logs labels"], "“labels”"),
    ],
)
def test_spare_inputs_and_outputs(tmp_path, inputs, outputs, more, note):
    nodes = ["h = MatMul x W", *END]
    loaded = read_network(save(tmp_path / "net.onnx", ["batch", 6], nodes + more, inputs=inputs, outputs=outputs))
    theirs = runtime_outputs(save(tmp_path / "plain.onnx", ["batch", 6], nodes))
    assert np.allclose(predict(loaded.learner.network, ROWS), theirs, atol=1e-5)
    assert note in loaded.notes[0] if note else "left out" not in loaded.notes[0]


def test_scikit_learns_two_classes_from_one_score(tmp_path):
    nodes = ["h = MatMul x W", "s = MatMul h v", "n = Mul s minus", node("y = Concat n s", axis=1)]
    nodes += [node("i = ArgMax y", axis=1), "label = ArrayFeatureExtractor two_names i"]
    path = save(tmp_path / "net.onnx", ["batch", 6], nodes)
    ours = predict(read_network(path).learner.network, ROWS)
    assert np.array_equal(ours.argmax(axis=1), runtime_outputs(path).argmax(axis=1))


def test_scikit_learns_class_names_are_kept(tmp_path):
    path = save(tmp_path / "net.onnx", *GRAPHS["scikit-learn"])
    assert read_network(path).learner.network.classes == ("3", "5", "8")


def test_scikit_learns_two_classes_are_one_sigmoid(tmp_path):
    nodes = ["h = MatMul x W", "z = MatMul h v", "p = Sigmoid z", "q = Sub one p", node("y = Concat q p", axis=1)]
    path, inputs = save(tmp_path / "net.onnx", ["batch", 6], nodes), _random.random((5, 6), np.float32)
    (theirs,) = onnxruntime.InferenceSession(path).run(None, {"x": inputs})
    assert np.allclose(predict(read_network(path).learner.network, inputs), theirs[:, 1:], atol=1e-5)


FORMULAS = [
    ("elu", ["h = Elu s"]),
    ("gelu", ["h = Gelu s"]),
    ("gelu", [node("h = Gelu s", approximate="tanh")]),
    ("gelu", ["a = Div s root", "e = Erf a", "c = Add e one", "d = Mul s c", "h = Mul d half"]),
    ("gelu", ["d = Mul half s", "a = Div s root", "e = Erf a", "c = Add one e", "h = Mul d c"]),
    ("selu", ["h = Selu s"]),
    ("silu", ["a = Sigmoid s", node("c = Cast a", to=1), "h = Mul s c"]),
    ("leaky_relu:0.3", [node("h = LeakyRelu s", alpha=0.3)]),
    ("leaky_relu:0.25", ["h = PRelu s slope"]),
    ("leaky_relu:0.25", ["a = Mul s slope", "h = Max a s"]),
    ("sigmoid", ["n = Neg s", "e = Exp n", "a = Add e one", "h = Reciprocal a"]),
    ("relu", ["h = Clip s nought"]),
    ("tanh", ["a = Mul s k", "t = Tanh a", "h = Mul t six"]),
]


@pytest.mark.parametrize(("activation", "nodes"), FORMULAS)
def test_activations_however_they_are_spelt(tmp_path, activation, nodes):
    path = save(tmp_path / "net.onnx", ["batch", 6], ["s = MatMul x W", *nodes, *END])
    network = read_network(path).learner.network
    assert network.activations == (activation,)
    assert np.allclose(predict(network, ROWS), runtime_outputs(path), atol=1e-3)


@pytest.mark.parametrize(
    ("producer", "nodes"),
    [
        ("pytorch", ["s = MatMul x W", "h = Relu s", "y = MatMul h v"]),
        ("pytorch", ["h = MatMul x W", "z = MatMul h v", "y = Tanh z"]),
        ("pytorch", ["h = MatMul x W", "z = MatMul h v", "p = Sigmoid z", "y = Mul p six"]),
        ("skl2onnx", ["s = MatMul x W", "h = Relu s", "y = MatMul h V"]),
        (
            "skl2onnx",
            [
                node(
                    "y = LinearRegressor x",
                    coefficients=np.linspace(-1, 1, 12).tolist(),
                    intercepts=[1.0, 2.0],
                    targets=2,
                )
            ],
        ),
    ],
)
def test_a_regressor_gives_its_numbers(tmp_path, producer, nodes):
    path = save(tmp_path / "net.onnx", ["batch", 6], nodes, producer)
    network = read_network(path).learner.network
    assert network.task is NUMBERS
    assert np.allclose(predict(network, ROWS), runtime_outputs(path), atol=1e-5)


def test_weights_in_bfloat16(tmp_path):
    model = onnx.load(path := save(tmp_path / "net.onnx", [1, 6], ["y = MatMul x W"]))
    upper_halves = (CONSTANTS["W"].view(np.uint32) >> 16).astype("<u2")
    model.graph.initializer[0].CopyFrom(
        onnx.TensorProto(name="W", dims=(6, 4), data_type=onnx.TensorProto.BFLOAT16, raw_data=upper_halves.tobytes())
    )
    onnx.save(model, path)
    assert np.allclose(read_network(path).learner.network.weights[0], CONSTANTS["W"], atol=0.01)


@pytest.fixture
def in_two_files(tmp_path):
    options = {"save_as_external_data": True, "location": "net.onnx.data", "size_threshold": 0}
    return save(tmp_path / "net.onnx", [1, 6], ["h = MatMul x W", "y = MatMul h V"], **options)


def test_weights_in_a_second_file(in_two_files):
    assert np.array_equal(read_network(in_two_files).learner.network.weights[1], CONSTANTS["V"])


@pytest.mark.skipif(sys.platform == "win32", reason="links need special rights")
def test_the_second_file_may_be_a_link(tmp_path, in_two_files):
    (tmp_path / "blobs").mkdir()
    for name in ("net.onnx", "net.onnx.data"):
        (tmp_path / name).symlink_to((tmp_path / name).rename(tmp_path / "blobs" / str(len(name))))
    assert np.array_equal(read_network(in_two_files).learner.network.weights[1], CONSTANTS["V"])


def test_a_missing_or_short_second_file_is_named(tmp_path, in_two_files):
    (data := tmp_path / "net.onnx.data").write_bytes(b"short")
    with pytest.raises(GoodgameError, match=r"net\.onnx\.data is damaged or cut short"):
        read_network(in_two_files)
    data.rename(tmp_path / "other.onnx.data")
    with pytest.raises(GoodgameError, match=r"“net\.onnx\.data”"):
        read_network(in_two_files.rename(tmp_path / "other.onnx"))


def test_a_model_cannot_name_a_file_outside_its_folder(tmp_path, in_two_files):
    model = onnx.load(in_two_files, load_external_data=False)
    (tmp_path / "inner").mkdir()
    for location in ("../net.onnx.data", str(tmp_path / "net.onnx.data")):
        model.graph.initializer[0].external_data[0].value = location
        (path := tmp_path / "inner/net.onnx").write_bytes(model.SerializeToString())
        with pytest.raises(GoodgameError, match="outside its folder"):
            read_network(path)


@pytest.mark.parametrize(
    ("nodes", "cause"),
    [
        (["y = Conv x W"], "not two-dimensional"),
        (["s = MatMul x W", "y = Softplus s"], "the operator Softplus"),
        (["s = MatMul x W", node("y = Elu s", alpha=0.3)], "Elu with these parameters"),
        (["s = MatMul x W", "h = Tanh s", "y = Add h s"], "skip connection"),
        (["s = MatMul x W", "h = Softmax s", *END], "softmax between layers"),
        (["s = MatMul x W", "y = Clip s nought six"], "the operator Clip"),
        (["s = MatMul x W", "y = PRelu s positive"], "the operator PRelu"),
        (["s = MatMul x W", "y = LayerNormalization s positive"], "layer normalisation"),
        (["s = MatMul x W", "h = Relu s", "z = MatMul h V", "t = MatMul z Vt", "y = Add t h"], "skip connection"),
        (["s = MatMul x W", "p = Softmax s", "y = Mul p k"], "arithmetic after it"),
        (["y = Identity x"], "no dense layer"),
    ],
)
def test_what_cannot_be_run_is_named(tmp_path, nodes, cause):
    with pytest.raises(GoodgameError, match=cause):
        read_network(save(tmp_path / "net.onnx", [1, 6], nodes))


def test_a_tensorflow_saved_model_is_named(tmp_path):
    (path := tmp_path / "saved_model.pb").write_bytes(b"\x08\x01\x12\x02\x0a\x00")
    with pytest.raises(GoodgameError, match="SavedModel"):
        read_network(path)


def test_a_truncated_file(tmp_path):
    path = save(tmp_path / "net.onnx", [1, 6], ["y = MatMul x W"])
    path.write_bytes(path.read_bytes()[:90])
    with pytest.raises(GoodgameError, match="cut short"):
        read_network(path)
