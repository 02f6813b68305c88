"""What each of Keras's layers does once training is over, as steps for the chain builder."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from goodgame.engine.layers.activations import ACTIVATIONS, spelt_activation
from goodgame.engine.layers.pooling import AveragePooling, MaxPooling
from goodgame.formats.chain import NO_MARGINS, ChainBuilder, Padding
from goodgame.formats.inference.records import listed
from goodgame.formats.keras.config import KerasLayer, parse_layer
from goodgame.formats.pending import Array

_ONLY_IN_TRAINING = {
    *("InputLayer", "Identity", "ActivityRegularization", "GaussianNoise"),
    *("Dropout", "SpatialDropout1D", "SpatialDropout2D", "GaussianDropout", "AlphaDropout"),
    *("RandomRotation", "RandomZoom", "RandomTranslation", "RandomFlip", "RandomShear", "RandomHeight", "RandomWidth"),
    *("RandomContrast", "RandomBrightness", "RandomErasing", "RandomElasticTransform", "RandomGaussianBlur"),
    *("RandomPerspective", "RandomSharpness", "RandomInvert", "RandAugment", "AugMix", "MixUp", "CutMix"),
}
_KEEPING_ASPECT = ("crop_to_aspect_ratio", "pad_to_aspect_ratio")
_ACTIVATIONS = {
    **{name: name for name in (*ACTIVATIONS, "softmax")},
    "leaky_relu": "leaky_relu:0.2",
    "swish": "silu",
    **dict.fromkeys(["softmax_v2", "log_softmax", "log_softmax_v2"], "softmax"),
}


def weight_counts(layer: KerasLayer) -> tuple[int, int]:
    """How many of its arrays training changes by their gradients, and how many others it has."""
    options = layer.options
    match layer.kind:
        case "Dense" | "Conv2D" | "DepthwiseConv2D" | "SeparableConv2D":
            return 1 + (layer.kind == "SeparableConv2D") + bool(options.get("use_bias", True)), 0
        case "BatchNormalization":
            return bool(options.get("scale", True)) + bool(options.get("center", True)), 2
        case "Normalization" if options.get("mean") is None:
            return 0, 3
    return 0, 0


def add_layer(chain: ChainBuilder, layer: KerasLayer) -> None:
    options = layer.options
    match layer.kind:
        case kind if kind in _ONLY_IN_TRAINING:
            pass
        case "Resizing" | "CenterCrop" | "RandomCrop" if chain.shape[1:3] == (options["height"], options["width"]):
            pass
        case "Resizing" if options.get("interpolation") == "bilinear" and not any(map(options.get, _KEEPING_ASPECT)):
            with _channels_first(chain, layer):
                chain.resize((options["height"], options["width"]), averages=bool(options.get("antialias")))
        case "UnitNormalization" if np.size(options["axis"]) == 1:
            chain.scale_to_unit_length(np.ravel(options["axis"])[0])
        case "Dense":
            chain.multiply(*_weights(chain, layer))
        case "Conv2D" | "DepthwiseConv2D" | "SeparableConv2D":
            with _channels_first(chain, layer):
                _convolve(chain, layer)
        case "MaxPooling2D" | "AveragePooling2D" | "GlobalMaxPooling2D" | "GlobalAveragePooling2D":
            _pool(chain, layer)
        case "ZeroPadding2D":
            with _channels_first(chain, layer):
                chain.pad(np.broadcast_to(np.reshape(options["padding"], (2, -1)), (2, 2)).tolist())
        case "Flatten":
            if options.get("data_format") == "channels_first":
                chain.rearrange(lambda values: np.moveaxis(values, 1, -1))
            chain.reshape(1, -1)
        case "Reshape":
            chain.reshape(1, *options["target_shape"])
        case "Permute":
            chain.transpose(0, *options["dims"])
        case "Rescaling":
            chain.scale_and_shift(_numbers(options["scale"]), _numbers(options.get("offset", 0)))
        case "BatchNormalization" | "Normalization":
            _normalise(chain, layer)
        case "Activation":
            pass
        case "Softmax":
            chain.activate("softmax")
        case "ELU" if options.get("negative_slope", 1) == 1:
            chain.activate("elu")
        case "ReLU" | "LeakyReLU" if options.get("max_value") is None and not options.get("threshold"):
            leak = float(_numbers(options.get("negative_slope", 0)))
            chain.activate(spelt_activation(f"leaky_relu:{leak}") if leak else "relu")
        case "ELU" | "ReLU":
            raise chain.refusal(f"{layer.kind} with a ceiling, a threshold or another alpha")
        case _:
            raise chain.refusal(f"a layer of the kind “{listed([layer.kind])}”")
    _activate(chain, options.get("activation") or "linear")


def _weights(chain: ChainBuilder, layer: KerasLayer) -> list[Any]:
    if any(each.dtype.kind != "f" for each in layer.weights[:2]):
        raise chain.refusal("whole-number (quantised) weights")
    if len(layer.weights) != sum(weight_counts(layer)):
        raise ValueError(f"the weights of its layer “{layer.name}” are not those that its configuration describes")
    return [each.astype(np.float32) for each in layer.weights]


def _activate(chain: ChainBuilder, activation: Any) -> None:
    if isinstance(activation, dict) and isinstance(activation["config"], dict):  # a layer in place of a function
        add_layer(chain, parse_layer(chain.name, activation))
        return
    name = str(activation["config"] if isinstance(activation, dict) else activation)
    if name not in _ACTIVATIONS:
        raise chain.refusal(f"the activation “{listed([name])}”")
    chain.activate(_ACTIVATIONS[name])


@contextmanager
def _channels_first(chain: ChainBuilder, layer: KerasLayer) -> Iterator[None]:
    """The builder takes maps with their channels first, and Keras usually has them last."""
    if len(chain.shape) != 4:
        raise ValueError(f"its layer “{layer.name}” does not receive a picture")
    are_last = layer.options.get("data_format") not in ("channels_first", "th")
    if are_last:
        chain.transpose(0, 3, 1, 2)
    yield
    if are_last:
        chain.transpose(0, 2, 3, 1)


def _padding(chain: ChainBuilder, layer: KerasLayer) -> Padding:
    if (padding := str(layer.options.get("padding", "valid")).lower()) not in ("valid", "same"):
        raise chain.refusal(f"the padding “{listed([padding])}”")
    return "same" if padding == "same" else NO_MARGINS


def _convolve(chain: ChainBuilder, layer: KerasLayer) -> None:
    """Kernels are (height, width, maps, filters). In a depthwise one, each map has that many filters of its own."""
    options, weights = layer.options, _weights(chain, layer)
    biases = weights.pop() if options.get("use_bias", True) else None
    kernel = weights[0] if layer.kind == "Conv2D" else weights[0].reshape(*weights[0].shape[:2], 1, -1)
    kernel = kernel if options.get("data_format") == "th" else kernel.transpose(3, 2, 0, 1)
    kernel = kernel[:, :, ::-1, ::-1] if options.get("flips_kernels") else kernel
    strides, dilations = (_pair(options.get(key, 1)) for key in ("strides", "dilation_rate"))
    chain.convolve(kernel, biases if len(weights) == 1 else None, strides, _padding(chain, layer), dilations)
    for pointwise in weights[1:]:
        chain.convolve(pointwise.transpose(3, 2, 0, 1), biases)


def _pool(chain: ChainBuilder, layer: KerasLayer) -> None:
    options, kind = layer.options, MaxPooling if "Max" in layer.kind else AveragePooling
    with _channels_first(chain, layer):
        if is_global := layer.kind.startswith("Global"):
            chain.pool_whole_maps(kind)
        else:
            window = _pair(options["pool_size"])
            chain.pool(kind, window, _pair(options.get("strides") or window), _padding(chain, layer))
    if is_global and not options.get("keepdims"):
        chain.reshape(1, -1)


def _normalise(chain: ChainBuilder, layer: KerasLayer) -> None:
    options, weights = layer.options, _weights(chain, layer)
    axes = np.ravel(options.get("axis", -1) or 0) % len(chain.shape)  # none is as good as the batch's
    shape = [size if axis in axes else 1 for axis, size in enumerate(chain.shape)]
    if layer.kind == "Normalization":
        given = weights[:2] or [_numbers(options[key]) for key in ("mean", "variance")]
        mean, variance = (each.reshape(shape if each.size > 1 else ()) for each in given)
        if options.get("invert"):
            chain.scale_and_shift(np.sqrt(variance), mean)
        else:
            chain.normalise(1.0, 0.0, mean, np.maximum(variance, 1e-14))
        return
    if options.get("mode"):
        raise chain.refusal("normalisation by each batch's own statistics")
    *learnt, mean, variance = (each.reshape(shape) for each in weights)
    gain = learnt.pop(0) if options.get("scale", True) else 1.0
    chain.normalise(gain, learnt[0] if learnt else 0.0, mean, variance + options.get("epsilon", 1e-3))


def _pair(value: Any) -> list[int]:
    return [int(each) for each in np.broadcast_to(value, 2)]


def _numbers(stored: Any) -> Array:
    """Keras 3 wraps an array in a record."""
    return np.array(stored["config"]["value"] if isinstance(stored, dict) else stored, float)
