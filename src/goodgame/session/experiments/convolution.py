"""Experiments on convolutional networks."""

import numpy as np

from goodgame.engine.analysis.breaking.robustness import robustness
from goodgame.engine.analysis.maps import maps_at
from goodgame.engine.network import Network
from goodgame.engine.passes import forward_pass
from goodgame.engine.presets import PRESETS
from goodgame.engine.samples import as_floats
from goodgame.engine.shapes import parse_shape
from goodgame.session.experiments.definitions import (
    WATCHING_PACE,
    Experiment,
    Observation,
    Setup,
    Step,
    StepResult,
    run_step,
    sweep_step,
    waiting,
)
from goodgame.session.keys import ActionKey, BreakPage, TabKey
from goodgame.session.state import Kept
from goodgame.session.sweeps import Trial

SLENDER = 2.5
"""A stroke is upright if it is this many times as high as it is wide."""
RIVAL = "784-8c5-p2-16c5-p2-36-10"
"""It has as many parameters as the default network, to within one per cent."""
SHIFTS = (0, 2, 4)


def _learnt(now: Observation) -> str:
    layout = now.game.network.layout
    return f"With {layout.count:,} parameters, {layout} scores {now.score.accuracy:.2%}."


def _favourite(now: Observation, upright: bool) -> StepResult:
    """The filter whose map gains most from this stroke, compared with the same stroke turned by a quarter."""
    network, shown = now.game.network, now.game.shown
    if not network.layout.convolutions or not network.picture:
        return waiting("This network has no filters. Undo, or restart the experiment.")
    picture = as_floats(shown.inputs).reshape(network.picture)
    height, width = (np.count_nonzero((picture if upright else picture.T).any(axis=axis)) for axis in (1, 0))
    if shown.ink is None or height <= SLENDER * width:
        return waiting(f"Waiting for one straight stroke that {'stands upright' if upright else 'lies flat'}.")
    own, turned = (
        maps_at(forward_pass(network, each.reshape(1, -1)), 1).max(axis=(1, 2)) for each in (picture, np.rot90(picture))
    )
    best = int((own - turned).argmax())
    return StepResult(
        f"Filter {best + 1} has the clearest taste for {'upright' if upright else 'flat'} strokes. Its map peaks at "
        f"{own[best]:.1f} for yours, and at {turned[best]:.1f} for the same stroke turned by a quarter."
    )


FILTER = Experiment(
    "filter",
    "What a filter sees",
    "A filter is one small neuron that looks at every part of the picture in turn. What does it learn to look for?",
    Setup(TabKey.WEIGHTS, preset="conv", pace=WATCHING_PACE),
    (
        run_step("Press Train, and watch the eight filters in the tab below turn from noise into patterns.", _learnt),
        Step(
            "Clear the input, and draw one upright stroke. Which maps light up? Point at one to see why.",
            lambda now: _favourite(now, upright=True),
            "Clear",
            ActionKey.CLEAR,
        ),
        Step(
            "Clear it again, and draw a flat stroke.",
            lambda now: _favourite(now, upright=False),
            "Clear",
            ActionKey.CLEAR,
        ),
    ),
    "A filter lights up wherever the picture looks like its weights. Nobody asked for edges in different directions: "
    "they are just what helps most to tell digits apart.",
)


def _when_shifted(now: Observation, network: Network) -> str:
    accuracies = robustness(network, now.game.dataset.scored_part, "shift", SHIFTS).accuracies
    return ", ".join(f"{each:.1%}" for each in accuracies)


def _misread(now: Observation) -> StepResult:
    shown, answer = now.game.shown, now.answer(now.game.shown)[0]
    if shown.part or shown.label in (None, answer):
        return waiting("Waiting for a changed digit that it gets wrong.")
    return StepResult(
        f"It takes that {shown.label} for {answer}. On test digits that are shifted by 0, 2 and 4 pixels, it scores "
        f"{_when_shifted(now, now.game.network)}."
    )


def _dense_or_filters(now: Observation, networks: list[Kept]) -> str:
    both = {"Yours": now.game.network, "With filters": networks[0].learner.network}
    lines = [f"{name} ({each.layout.count:,} parameters): {_when_shifted(now, each)}" for name, each in both.items()]
    return "\n".join(["Shifted by 0, 2 and 4 pixels:", *lines])


SHIFTED = Experiment(
    "shifted",
    "A step to the side",
    "A digit is the same digit a few pixels to the right. Does a network know that?",
    Setup(BreakPage.DISTORT, trained=True),
    (
        Step("Drag the knob of Shift, below, until the network gets the digit wrong.", _misread),
        sweep_step(
            "Now a rival of the same size, with filters and pooling. It sees no shifted digits in training either.",
            "Train the rival",
            [Trial("With filters", (parse_shape(RIVAL),), PRESETS["conv"].settings)],
            _dense_or_filters,
        ),
    ),
    "A neuron has a weight for each pixel, so it learns each place anew. A filter finds its pattern anywhere, and "
    "pooling forgets exactly where. To see both curves, choose Compare with… in Break it.",
)
