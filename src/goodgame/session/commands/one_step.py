"""What the walk through one step of learning asks of the game."""

from dataclasses import replace

import numpy as np

from goodgame.engine.analysis.one_step import OneStep
from goodgame.engine.errors import GoodgameError
from goodgame.engine.training.validation import refuse_held_out
from goodgame.session.commands.lessons import trainable
from goodgame.session.rules import about_to_be_taught, about_to_learn
from goodgame.session.sample import Sample
from goodgame.session.session import Session
from goodgame.session.state import Outcome


def hold_still(session: Session) -> None:
    """Pause any run or test, and show the stage, so that its sample and its weights can be studied."""
    session.stop_run()
    session.activities.halt()
    session.prefer(stage_hidden=False)
    session.show(session.shown)


def keep_step(session: Session, sample: Sample, learning_rate: float) -> Outcome:
    """Make one step of plain gradient descent on a sample. The optimiser's state stays as it is."""
    learner, name = about_to_learn(session.learner, session.dataset), sample.label or ""
    refuse_held_out(lesson := trainable([sample], name, session.dataset), session.dataset.train, learner.settings)
    learner = about_to_be_taught(learner, lesson)
    if (targets := sample.targets_for(learner.network)) is None:
        raise GoodgameError("A step needs the right answer, and this sample has none yet.")
    step = OneStep(learner.network, sample.inputs, targets, learning_rate)
    if not np.isfinite([*step.after, step.loss_after, np.abs(step.updated.parameters).max()]).all():
        raise GoodgameError("This step would make the weights overflow. Choose a lower learning rate.")
    told = (
        f"Kept one step: the sample's loss went from {step.loss:.3g} to {step.loss_after:.3g}. "
        f"Test {learner.network.task.figure_name}"
    )
    return session.edit("Kept one step", replace(learner, network=step.updated), told, taught=name)
