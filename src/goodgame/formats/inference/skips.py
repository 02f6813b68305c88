"""Noticing skip connections, which leave no trace among a file's arrays but make the network do far better."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product, zip_longest

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.layers.activations import activation_named
from goodgame.formats.inference.scalings import Scaling
from goodgame.formats.inference.search import Search
from goodgame.formats.inference.trials import MARGIN, Candidate, Trial, TrialData

MAX_BLOCKS = 6


@dataclass(frozen=True)
class _Skips:
    """Each layer in `ends` has the neurons of the layer `span` before it added to its own."""

    ends: tuple[int, ...]
    span: int
    before_activation: bool


def does_better_with_skips(search: Search, data: TrialData, scalings: Sequence[Scaling]) -> bool:
    # A network with skips misleads the search, so its choices are not the only ones tried.
    activations = dict.fromkeys([search.usual.activations, search.best.activations])
    common_scalings = dict.fromkeys([search.best.scaling, *scalings[:4]])
    candidates = [Candidate(search.usual.arrangement, *each) for each in product(activations, common_scalings)]
    options = list(product(candidates, _possible_skips(search.usual.network.sizes)))
    if not options:
        return False
    trial = _trial(data, *min(options, key=lambda option: _trial(search.screening, *option).loss))
    return trial.suits and trial.beats(search.best_trial, MARGIN)


def _possible_skips(sizes: Sequence[int]) -> Iterator[_Skips]:
    """Around one or two layers at a time: at one place, or at every place where the sizes allow it."""
    for span, before_activation in product((1, 2), (False, True)):
        ends = tuple(end for end in range(span + 1, len(sizes) - 1) if sizes[end] == sizes[end - span])
        choices = [*((end,) for end in ends[:MAX_BLOCKS]), *(ends[start::span] for start in range(span))]
        yield from (_Skips(each, span, before_activation) for each in dict.fromkeys(choices) if each)


def _trial(data: TrialData, candidate: Candidate, skips: _Skips) -> Trial:
    network = candidate.network
    neurons: list[Floats] = [candidate.scaling.apply(data.inputs)]
    for number, (layer, weights, biases) in enumerate(
        zip_longest(network.layout.weighted, network.weights, network.biases), 1
    ):
        sums, activate = layer.forward(neurons[-1], weights, biases), activation_named(layer.activation).apply
        carried = neurons[-skips.span] if number in skips.ends else np.float32(0)
        neurons.append(activate(sums + carried) if skips.before_activation else activate(sums) + carried)
    return data.judge(neurons[-1])
