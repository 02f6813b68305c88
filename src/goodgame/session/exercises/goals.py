"""The goals that a teacher can choose from: their words, and how they are measured.

A goal becomes the measure of an ordinary experiment's step. The student's card and the table of the class both call it.
"""

from functools import partial

import numpy as np

from goodgame.engine.tasks import Task
from goodgame.session.commands import stage
from goodgame.session.exercises.records import ExerciseStep, Goal, GoalKind
from goodgame.session.experiments.definitions import Observation, Step, StepResult, waiting
from goodgame.session.log import counted
from goodgame.session.sample import Sample

CHOICES = {
    GoalKind.SCORE: "Reach a score",
    GoalKind.PARAMETERS: "Reach a score with few parameters",
    GoalKind.NEURONS: "Reach a score with few hidden neurons",
    GoalKind.LAYERS: "Reach a score with many hidden layers",
    GoalKind.EVERY_CLASS: "Reach a score on every class",
    GoalKind.ONE_CLASS: "Reach a score on one class",
    GoalKind.READING: "Make it read a drawing as a class",
}
UNITS = {GoalKind.PARAMETERS: "parameter", GoalKind.NEURONS: "hidden neuron", GoalKind.LAYERS: "hidden layer"}
ROUNDING = 1e-9
"""A score that equals its goal meets it, whatever the last bit of either is."""


def wording(goal: Goal, task: Task) -> str:
    figure = f"{100 * goal.figure:g}%" if task.has_right_answers else f"R² {goal.figure:g}"
    match goal.kind:
        case GoalKind.SCORE:
            return f"Reach {figure}"
        case GoalKind.PARAMETERS | GoalKind.NEURONS:
            return f"Reach {figure} with at most {counted(goal.count, UNITS[goal.kind])}"
        case GoalKind.LAYERS:
            return f"Reach {figure} with at least {counted(goal.count, UNITS[goal.kind])}"
        case GoalKind.EVERY_CLASS:
            return f"Reach {figure} on every class"
        case GoalKind.ONE_CLASS:
            return f"Reach {figure} on the class {goal.label}"
        case GoalKind.READING:
            return f"Make it read the drawing as {goal.label}" + f", and keep {figure}" * (goal.figure > 0)


def step_of(step: ExerciseStep) -> Step:
    if (goal := step.goal) is None:
        return Step(step.text, lambda _: waiting(""))
    if goal.inputs is None:
        return Step(step.text, partial(measure, goal))
    show = partial(stage.draw, sample=Sample(goal.inputs, file="The goal's drawing"), name="Show the goal's drawing")
    return Step(step.text, partial(measure, goal), "Show the drawing", command=show)


def measure(goal: Goal, now: Observation) -> StepResult:
    """A network that has learnt from the test set meets no goal. An imported one may, and is called so."""
    figure, rest, holds = _findings(goal, now)
    text = now.score.task.figure_text(figure) + rest
    if now.has_seen_tests:
        return StepResult(f"{text} (trained on test samples)", passed=False)
    if now.game.imported:
        text += " (imported)"
    return StepResult(text, holds and figure >= goal.figure - ROUNDING)


def _findings(goal: Goal, now: Observation) -> tuple[float, str, bool]:
    """The figure that the goal is about, what else was found, and whether that is as the goal asks."""
    network, test_set = now.game.network, now.game.dataset.scored_part
    # Samples of a class that the network lacks count as wrong. Otherwise removing classes would raise the score.
    overall = float(now.score.credit.sum(dtype=np.float64)) / len(test_set)
    hidden = network.sizes[1:-1]
    match goal.kind:
        case GoalKind.SCORE:
            return overall, "", True
        case GoalKind.PARAMETERS | GoalKind.NEURONS:
            count = network.layout.count if goal.kind is GoalKind.PARAMETERS else sum(hidden)
            return overall, f" with {counted(count, UNITS[goal.kind])}", count <= goal.count
        case GoalKind.LAYERS:
            return overall, f" with {counted(len(hidden), UNITS[goal.kind])}", len(hidden) >= goal.count
        case GoalKind.EVERY_CLASS | GoalKind.ONE_CLASS:
            tested = [test_set.classes[label] for label in np.unique(test_set.labels) if label >= 0]
            names, accuracies = [goal.label] if goal.kind is GoalKind.ONE_CLASS else tested, now.score.class_accuracy
            weakest = min(names, key=lambda name: accuracies.get(name, 0), default="")
            return accuracies.get(weakest, 0), f" on the class {weakest}", True
        case GoalKind.READING:
            assert goal.inputs is not None
            answer, _ = now.answer(Sample(goal.inputs))
            return overall, f", and reads it as {answer}", answer == goal.label
