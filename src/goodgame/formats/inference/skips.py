"""Noticing skip connections, which leave no trace among a file's arrays.

Adding one to a plain network seldom helps it. A network that was trained with one does better, though at times only a
little. It also does much worse if the skip is misled, so that it brings each neuron the value of another. To a plain
network that makes no difference.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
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
CLEAR_GAIN = 0.02
"""The share by which a skip must lower the loss. A plain network that is not fully trained may gain up to about 1%."""
MISLEADINGS, MISLED_WEIGHT = (1, 2, 3), 0.25
"""By how many neurons a skip is misled, and how much the harm of that counts towards its gain."""
NEGLIGIBLE_MISFIT = 0.01
MISFIT_CHANGE = 1.3
"""The statistics speak for a skip, or against it, if it changes the misfit by this factor."""


@dataclass(frozen=True)
class _Skips:
    """Each layer in `ends` has what the layer `span` before it passed on added to its own neurons."""

    ends: tuple[int, ...] = ()
    span: int = 1
    before_activation: bool = True
    misled_by: int = 0


def has_skips(candidates: Mapping[Candidate, Reading | None], data: TrialData, affordable: int) -> bool:
    """Skips mislead the search, so the best candidate, which is the first, is not the only one that is tried.

    Each round sends about `affordable` samples through networks.
    """
    best = next(iter(candidates))
    finalists = [_likeliest(each, data, affordable) for each in dict.fromkeys([(best,), tuple(candidates)])]
    data = data.first(max(BATCH, affordable // 2))
    return any(
        _is_convincing(candidate, skips, candidates[candidate], best, data)
        for candidate, skips in dict.fromkeys(filter(None, finalists))
    )


def _likeliest(candidates: Sequence[Candidate], data: TrialData, affordable: int) -> tuple[Candidate, _Skips] | None:
    every = ((each, skips) for each in candidates for skips in _possible_skips(each.network.layout))
    options = list(islice(every, affordable // FEWEST_SAMPLES + 4))
    while len(options) > 1:
        some = data.first(max(FEWEST_SAMPLES, affordable // len(options)))
        options.sort(key=lambda option: _trial(some, *option).refitted.loss)
        del options[-(-len(options) // KEPT_SHARE) :]
    return options[0] if options else None


def _is_convincing(
    candidate: Candidate, skips: _Skips, reading: Reading | None, best: Candidate, data: TrialData
) -> bool:
    if not (trial := _trial(data, candidate, skips)).suits:
        return False
    # The gain must come from the skip, and not from the other ways in which the candidate differs from the best.
    plain = min(map(data.run, dict.fromkeys([best, candidate])), key=lambda each: each.refitted.loss)
    trial, plain = trial.refitted, plain.refitted
    if trial.loss >= plain.loss:
        return False
    misfit_ratio = _misfit_ratio(reading, candidate, skips, data) if reading and reading.has_statistics else 1
    if not 1 / MISFIT_CHANGE < misfit_ratio < MISFIT_CHANGE:
        return misfit_ratio < 1
    if trial.beats(plain, CLEAR_GAIN):
        return True
    misled = [_trial(data, candidate, replace(skips, misled_by=each)).refitted.log_loss for each in MISLEADINGS]
    return trial.beats(plain, CLEAR_GAIN - MISLED_WEIGHT * (float(np.mean(misled)) - trial.log_loss))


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
    return (with_skips + NEGLIGIBLE_MISFIT) / (without + NEGLIGIBLE_MISFIT)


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
            if skips.misled_by:
                carried = np.roll(carried, skips.misled_by * carried.shape[1] // each.layer.units, axis=1)
            signal = activate(each.sums + carried) if skips.before_activation else activate(each.sums) + carried
        each.outputs = signal
    return passes
