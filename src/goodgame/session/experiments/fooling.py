"""An experiment on adversarial examples."""

import numpy as np

from goodgame.engine.samples import as_floats
from goodgame.engine.scoring import predict
from goodgame.session.experiments.definitions import Experiment, Observation, Setup, Step, StepResult, waiting
from goodgame.session.keys import ActionKey, BreakPage

SURE = 0.9
TRIES = 100


def _fooled(now: Observation) -> StepResult:
    shown, (answer, sure) = now.game.shown, now.answer(now.game.shown)
    text = "Waiting for a changed digit on the stage that it is sure of, and wrong about."
    if shown.part:
        return waiting(text, original=shown.inputs.tobytes().hex(), label=shown.label)
    if shown.label in (None, answer) or shown.label != now.notes.get("label") or sure < SURE:
        return waiting(text)
    original = as_floats(np.frombuffer(bytes.fromhex(now.notes["original"]), np.uint8))
    change = as_floats(shown.inputs) - original
    shuffled = np.random.default_rng(0).permuted(np.tile(change, (TRIES, 1)), axis=1)
    answers = predict(now.game.network, np.clip(original + shuffled, 0, 1)).argmax(axis=1)
    fooled = np.count_nonzero(answers == now.game.network.class_index(answer))
    return StepResult(
        f"It is {sure:.1%} sure that this {shown.label} is {answer}, after a change of {np.abs(change).mean():.1%} a "
        f"pixel. With the same changes in random places, it says {answer} in {fooled} of {TRIES} tries."
    )


def _from_nothing(now: Observation) -> StepResult:
    shown, (answer, sure) = now.game.shown, now.answer(now.game.shown)
    if shown.label is not None or shown.ink is not None or shown.is_blank or sure < SURE:
        return waiting("Waiting for a picture that was made from the blank input.")
    ink = shown.inputs.mean() / now.game.dataset.train.spread(1000).inputs.mean()
    return StepResult(f"It is {sure:.1%} sure that this is {answer}. It has {ink:.0%} of an average digit's ink.")


FOOLING = Experiment(
    "fooling",
    "Fool the network",
    "How little must a digit change for the network to be sure that it is another one?",
    Setup(BreakPage.FOOL, trained=True),
    (
        Step("Below, choose what to make it say. Would the result fool you? Press Show it on the stage.", _fooled),
        Step(
            "Now start from nothing. Clear the input, choose a class, and show that result on the stage.",
            _from_nothing,
            "Clear",
            ActionKey.CLEAR,
        ),
    ),
    "The change is found as training is done, by following the gradient, but for the pixels and not the weights. "
    "Hundreds of tiny pushes in just the right direction add up. Being sure is not the same as being right.",
)
