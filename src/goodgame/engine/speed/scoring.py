"""Forward passes of which only the outputs are wanted."""

from dataclasses import dataclass, fields
from itertools import pairwise

from goodgame.engine.arrays import Floats
from goodgame.engine.layers.pooling import MaxPooling
from goodgame.engine.network import Network
from goodgame.engine.passes import Passes
from goodgame.engine.speed.strips import StripConvolution


@dataclass(frozen=True, kw_only=True)
class _PooledConvolution(StripConvolution):
    pooling: MaxPooling

    def forward(self, inputs: Floats, weights: Floats, biases: Floats | None) -> Floats:
        pooled = self.pooling.forward(super().forward(inputs, weights, None))
        if biases is not None:
            pooled.T.reshape(self.units, -1)[...] += biases[:, None]
        return pooled


def forward_only(network: Network, rows: int) -> Passes:
    """The highest sum gives the highest output, so pooling can come first and leave less to be biased and activated."""
    passes = Passes(network, rows)
    for each, following in pairwise(passes.layers):
        first, never_falls = next(iter(following.before), None), not each.activation.slope_needs_sums
        if isinstance(each.layer, StripConvolution) and isinstance(first, MaxPooling) and never_falls:
            described = {field.name: getattr(each.layer, field.name) for field in fields(each.layer)}
            each.layer, following.before = _PooledConvolution(**described, pooling=first), following.before[1:]
    return passes
