"""Noticing skip connections, which leave no trace among a file's arrays but make the network do far better."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, product

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.layout import Layout
from goodgame.engine.passes import Passes
from goodgame.formats.inference.trials import MARGIN, Candidate, Trial, TrialData

MAX_BLOCKS = 6


@dataclass(frozen=True)
class _Skips:
    """Each layer in `ends` has what the layer `span` before it passed on added to its own neurons."""

    ends: tuple[int, ...]
    span: int
    before_activation: bool


def does_better_with_skips(
    best: Candidate, others: Iterable[Candidate], data: TrialData, screened: int, most: int | None = None
) -> bool:
    """A network with skips misleads the search, so `others` than its `best` are tried too, on `screened` samples."""
    every = ((each, skips) for each in (best, *others) for skips in _possible_skips(each.network.layout))
    if not (options := list(islice(every, most))):
        return False
    screening = data.first(screened)
    trial = _trial(data, *min(options, key=lambda option: _trial(screening, *option).loss))
    return trial.suits and trial.beats(data.run(best), MARGIN)


def _possible_skips(layout: Layout) -> Iterator[_Skips]:
    """Around one or two layers at a time: at one place, or at every place where the sizes allow it."""
    layers = layout.weighted
    for span, before_activation in product((2, 1), (True, False)):
        ends = tuple(
            end for end in range(span + 1, len(layers)) if layers[end - 1].outgoing == layers[end - span].incoming
        )
        choices = [*((end,) for end in ends[:MAX_BLOCKS]), *(ends[start::span] for start in range(span))]
        yield from (_Skips(each, span, before_activation) for each in dict.fromkeys(choices) if each)


def _trial(data: TrialData, candidate: Candidate, skips: _Skips) -> Trial:
    network, signal = candidate.prepared(data.inputs)
    passed_on: list[Floats] = []
    for number, each in enumerate(Passes(network, len(signal)).layers, 1):
        for fixed in each.before:
            signal = fixed.forward(signal)
        passed_on.append(signal)
        sums = each.layer.forward(each.layer.weighed_inputs(signal), each.weights, each.biases)
        carried = passed_on[-skips.span] if number in skips.ends else np.float32(0)
        activate = each.activation.apply
        signal = activate(sums + carried) if skips.before_activation else activate(sums) + carried
    return data.judge(signal)
