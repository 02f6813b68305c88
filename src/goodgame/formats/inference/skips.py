"""Noticing skip connections, which leave no trace among a file's arrays.

Adding one to a plain network seldom helps it. A network that was trained with one does better, though at times only a
little, so the names of its layers and the statistics of its batch normalisation are consulted too.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice, product

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.layout import Layout
from goodgame.engine.passes import Passes
from goodgame.formats.inference.trials import Candidate, TrialData, TrialResult
from goodgame.formats.partial import Reading

MAX_BLOCKS = 6
BATCH, FEWEST_SAMPLES = 64, 16
KEPT_SHARE = 4
"""A quarter of the possible skips go on to the next round, which can then afford four times the samples."""
SLIGHT_GAIN, SUPPORTED_GAIN, CLEAR_GAIN = 0.03, 0.05, 0.1
"""Shares by which a skip lowers the loss. A plain network that is not fully trained may gain up to about 3%."""
MISFIT_CHANGE = 1.3
"""The statistics speak for a skip, or against it, if it changes the misfit by this factor."""


class SkipEvidence(Enum):
    NONE = auto()
    SOME = auto()
    CLEAR = auto()


@dataclass(frozen=True)
class _Skips:
    """Each layer in `ends` has what the layer `span` before it passed on added to its own neurons."""

    ends: tuple[int, ...] = ()
    span: int = 1
    before_activation: bool = True


def skip_evidence(candidates: Mapping[Candidate, Reading | None], data: TrialData, affordable: int) -> SkipEvidence:
    """Skips mislead the search, so the best candidate, which is the first, is not the only one that is tried.

    Each round sends about `affordable` samples through networks.
    """
    every = ((each, skips) for each in candidates for skips in _possible_skips(each.network.layout))
    if not (options := list(islice(every, affordable // FEWEST_SAMPLES + 4))):
        return SkipEvidence.NONE
    while len(options) > 1:
        some = data.first(max(FEWEST_SAMPLES, affordable // len(options)))
        options = sorted(options, key=lambda option: _trial(some, *option).loss)[: -(-len(options) // KEPT_SHARE)]
    (candidate, skips), data = options[0], data.first(max(BATCH, affordable // 2))
    if not (trial := _trial(data, candidate, skips)).suits:
        return SkipEvidence.NONE
    # The gain must come from the skip, and not from the other ways in which the candidate differs from the best.
    plain = min(map(data.run, dict.fromkeys([next(iter(candidates)), candidate])), key=lambda each: each.loss)
    reading = candidates[candidate]
    statistics = _misfit_ratio(reading, candidate, skips, data) if reading and reading.has_statistics else 1
    is_supported = statistics < 1 / MISFIT_CHANGE or bool(reading and reading.hints_at_skips)
    if statistics > MISFIT_CHANGE:
        return SkipEvidence.SOME if trial.beats(plain, CLEAR_GAIN) else SkipEvidence.NONE
    if trial.beats(plain, SUPPORTED_GAIN if is_supported else CLEAR_GAIN):
        return SkipEvidence.CLEAR
    has_gained = plain.log_loss - trial.log_loss > max(SLIGHT_GAIN, trial.luck(plain))
    return SkipEvidence.SOME if has_gained else SkipEvidence.NONE


def _possible_skips(layout: Layout) -> Iterator[_Skips]:
    """Around one or two layers at a time: at one place, or at every place where the sizes allow it."""
    layers = layout.weighted
    for span, before_activation in product((2, 1), (True, False)):
        ends = tuple(
            end for end in range(span + 1, len(layers)) if layers[end - 1].outgoing == layers[end - span].incoming
        )
        choices = [*((end,) for end in ends[:MAX_BLOCKS]), *(ends[start::span] for start in range(span))]
        yield from (_Skips(each, span, before_activation) for each in dict.fromkeys(choices) if each)


def _misfit_ratio(reading: Reading, candidate: Candidate, skips: _Skips, data: TrialData) -> float:
    """Below 1 if the skips bring the maps closer to the statistics that the file records."""
    with_skips, without = (reading.misfit(_passes(candidate, each, data.inputs[:BATCH])) for each in (skips, _Skips()))
    return with_skips / max(without, 1e-6)


def _trial(data: TrialData, candidate: Candidate, skips: _Skips) -> TrialResult:
    batches = np.array_split(data.inputs, -(-len(data.inputs) // BATCH))
    return data.judge(np.vstack([_passes(candidate, skips, batch).layers[-1].outputs for batch in batches]))


def _passes(candidate: Candidate, skips: _Skips, inputs: Floats) -> Passes:
    """A forward pass with the skips. The layers' `sums` are without what is carried to them."""
    network, signal = candidate.prepared(inputs)
    passes = Passes(network, len(signal))
    for number, each in enumerate(passes.layers, 1):
        each.arrivals = [signal]
        for fixed in each.before:
            each.arrivals.append(fixed.forward(each.arrivals[-1]))
        each.inputs = each.arrivals[-1]
        each.sums = each.layer.forward(each.layer.weighed_inputs(each.inputs), each.weights, each.biases)
        activate = each.activation.apply
        if number not in skips.ends:
            signal = activate(each.sums)
        else:
            carried = passes.layers[number - skips.span].inputs
            signal = activate(each.sums + carried) if skips.before_activation else activate(each.sums) + carried
        each.outputs = signal
    return passes
