"""The experiment on a single step of backpropagation."""

import math

import numpy as np

from goodgame.engine.curves import MarkKind
from goodgame.engine.scoring import score
from goodgame.session.experiments.definitions import Experiment, Observation, Setup, Step, StepResult, waiting
from goodgame.session.keys import ActionKey, TabKey
from goodgame.session.sample import Part, Sample
from goodgame.session.session import Session

SEARCHED = 2000


def _show_near_miss(session: Session) -> None:
    """Of some training samples that the network misreads, one about which it is only fairly sure."""
    train = session.dataset.train
    found = score(session.network, train.select(np.arange(SEARCHED)))
    is_near = ~found.correct & (found.confidence > 0.6)
    session.show(Sample.of(train, Part.TRAIN, int(np.where(is_near, found.confidence, np.inf).argmin())))


def _misread(now: Observation) -> StepResult:
    shown = now.game.shown
    answer, sure = now.answer(shown)
    if shown.part is not Part.TRAIN or shown.label == answer:
        return waiting("Waiting for a training sample that it gets wrong.")
    share = now.outputs(shown).get(str(shown.label), 0)
    text = f"It takes this {shown.label} for {answer} ({sure:.0%}), and gives the right answer {share:.0%}."
    return StepResult(text, notes={"row": shown.row, "share": share, "lessons": _lessons(now)})


def _lessons(now: Observation) -> int:
    return sum(mark.kind is MarkKind.LESSON for mark in now.game.curves.marks)


def _kept(now: Observation) -> StepResult:
    if _lessons(now) <= now.notes.get("lessons", math.inf):
        return waiting("Waiting for you to keep the step.")
    sample = Sample.of(now.game.dataset.train, Part.TRAIN, now.notes["row"])
    return StepResult(
        f"The share of the right answer, {sample.label}, went from {now.notes['share']:.0%} to "
        f"{now.outputs(sample).get(str(sample.label), 0):.0%}. The test score went from "
        f"{now.standpoints[-1].accuracy:.2%} to {now.score.accuracy:.2%}."
    )


ONE_STEP = Experiment(
    "one_step",
    "One step of learning",
    "How does a network know which of its thousands of weights to change after a mistake, and by how much?",
    Setup(TabKey.CURVES, trained=True),
    (
        Step(
            "It learns most from its mistakes, so start with one.", _misread, "Show a mistake", command=_show_near_miss
        ),
        Step(
            "Follow the sample forward and its error backward, with Next. At the end, press Keep.",
            _kept,
            "One step, slowly",
            ActionKey.WALK,
        ),
    ),
    "That was backpropagation. A step that helps one sample can harm others, so Train averages the gradients of many "
    "samples, and takes thousands of steps.",
)
