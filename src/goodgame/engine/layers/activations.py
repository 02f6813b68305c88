"""What a neuron does with its sum: each function beside its slope."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.errors import GoodgameError
from goodgame.engine.speed.buffers import above_zero, constant, zeros_for

HALF, ONE = constant(0.5), constant(1)
LEAK = 0.01
"""The slope of `leaky_relu` below zero. Any other is written after a colon, as in `leaky_relu:0.2`."""
STEEPEST_LEAK = 10
SELU_SCALE, SELU_DEPTH = constant(1.0507009873554805), constant(1.7580993408473766)
"""SELU's slope above zero, and how far below zero it can fall."""


@dataclass(frozen=True)
class Activation:
    label: str
    apply: Callable[[Floats], Floats]
    """Turns sums into outputs."""
    slope: Callable[[Floats], Floats] | None
    """The slope, worked out from the outputs. None means that it is 1 everywhere."""
    slope_needs_sums: bool = False
    """Whether `slope` takes the sums instead, because one output can come from two different sums."""


def relu(sums: Floats) -> Floats:
    outputs: Floats = np.maximum(sums, zeros_for(sums))
    return outputs


def relu_slope(outputs: Floats) -> Floats:
    return above_zero(outputs)


def leaky_relu(leak: np.float32, sums: Floats) -> Floats:
    return np.asarray((np.maximum if leak <= 1 else np.minimum)(sums, leak * sums))


def leaky_relu_slope(leak: np.float32, sums: Floats) -> Floats:
    return np.where(sums > 0, ONE, leak)


def sigmoid(sums: Floats) -> Floats:
    """1 / (1 + exp(−x)), written with tanh, which cannot overflow."""
    outputs: Floats = np.tanh(sums * HALF)
    outputs *= HALF
    outputs += HALF
    return outputs


def sigmoid_slope(outputs: Floats) -> Floats:
    return outputs * (ONE - outputs)


def tanh_slope(outputs: Floats) -> Floats:
    return ONE - outputs * outputs


def elu(sums: Floats) -> Floats:
    outputs: Floats = np.maximum(sums, _bent(sums))
    return outputs


def elu_slope(outputs: Floats) -> Floats:
    return np.asarray(np.minimum(outputs + ONE, ONE))


def selu(sums: Floats) -> Floats:
    straight: Floats = np.maximum(sums, 0)
    return np.asarray(SELU_SCALE * straight + SELU_DEPTH * _bent(sums))


def _bent(sums: Floats) -> Floats:
    """The part of ELU and SELU below zero: exp(sum) − 1."""
    negative: Floats = np.minimum(sums, 0)
    return np.expm1(negative)


def selu_slope(outputs: Floats) -> Floats:
    return np.where(outputs > 0, SELU_SCALE, outputs + SELU_DEPTH)


def silu(sums: Floats) -> Floats:
    return sums * sigmoid(sums)


def silu_slope(sums: Floats) -> Floats:
    share = sigmoid(sums)
    return share + sums * sigmoid_slope(share)


def gelu(sums: Floats) -> Floats:
    return sums * _normal_share(sums)


def gelu_slope(sums: Floats) -> Floats:
    return _normal_share(sums) + sums * _normal_density(sums)


def _normal_density(values: Floats) -> Floats:
    return np.asarray(np.exp(-0.5 * np.square(np.clip(values, -12, 12))) / math.sqrt(2 * math.pi))


def _normal_share(values: Floats) -> Floats:
    """The share of a normal distribution below each value. NumPy has no erf; this is Abramowitz and Stegun 26.2.17."""
    t = 1 / (1 + 0.2316419 * np.abs(values))
    series = t * (0.319381530 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))))
    return np.asarray(HALF + np.copysign(HALF - _normal_density(values) * series, values))


def linear(sums: Floats) -> Floats:
    return sums


def _leaky(label: str, leak: float) -> Activation:
    return Activation(label, partial(leaky_relu, np.float32(leak)), partial(leaky_relu_slope, np.float32(leak)), True)


ACTIVATIONS = {
    "relu": Activation("ReLU", relu, relu_slope),
    "leaky_relu": _leaky("Leaky ReLU", LEAK),
    "sigmoid": Activation("Sigmoid", sigmoid, sigmoid_slope),
    "tanh": Activation("Tanh", np.tanh, tanh_slope),
    "gelu": Activation("GELU", gelu, gelu_slope, slope_needs_sums=True),
    "silu": Activation("SiLU", silu, silu_slope, slope_needs_sums=True),
    "elu": Activation("ELU", elu, elu_slope),
    "selu": Activation("SELU", selu, selu_slope),
    "linear": Activation("None", linear, None),
}


@lru_cache(maxsize=64)
def activation_named(name: str) -> Activation:
    name = spelt_activation(name)
    return ACTIVATIONS.get(name) or _leaky(f"Leaky ReLU ({leak_of(name):g})", leak_of(name))


def leak_of(name: str) -> float:
    """The slope below zero of a leaky ReLU with this name."""
    return float(name.partition(":")[2] or LEAK)


def spelt_activation(text: str) -> str:
    """The one spelling of an activation's name: `Leaky-ReLU:0.20` becomes `leaky_relu:0.2`."""
    kind, colon, _ = text.lower().partition(":")
    kind = "_".join(kind.replace("-", " ").split())
    if kind not in ACTIVATIONS or (colon and kind != "leaky_relu"):
        raise GoodgameError(f"Activation must be one of {', '.join(ACTIVATIONS)} or leaky_relu:SLOPE, not “{text}”.")
    try:
        leak = leak_of(text)
    except ValueError:
        leak = math.nan
    if not abs(leak) <= STEEPEST_LEAK:
        raise GoodgameError(f"“{text}” needs a slope from −{STEEPEST_LEAK} to {STEEPEST_LEAK}, as in leaky_relu:0.2.")
    return kind if f"{leak:.6g}" == f"{LEAK:.6g}" else f"{kind}:{leak:.6g}"
