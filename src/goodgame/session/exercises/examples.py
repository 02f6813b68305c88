"""Two exercises that come with goodgame. Each is made when it is opened."""

from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw

from goodgame.data.mnist import PICTURE
from goodgame.session.commands import playing
from goodgame.session.exercises.records import Exercise, ExerciseStep, Goal, GoalKind, Work
from goodgame.session.sample import Sample
from goodgame.session.session import Session
from goodgame.session.state import MNIST, ExperimentProgress, State

SMALL, FLAG = "Small but sharp", "A one with a flag"
_STROKE = [(26, 62), (72, 18), (68, 96)]
"""On a canvas of 112 by 112."""


def _small_but_sharp() -> State:
    steps = (
        ExerciseStep("Press Train, and watch the score.", Goal(GoalKind.SCORE, 0.93)),
        ExerciseStep(
            "Most of the weights lie between the input and the first hidden layer. "
            "Remove neurons with a right click, or type a smaller shape, and train again.",
            Goal(GoalKind.PARAMETERS, 0.91, 6_000),
            "Which layer did you make smaller, and why that one?",
        ),
        ExerciseStep(
            "Now size does not matter, but no digit may be left behind. The side bar ends with each class's score.",
            Goal(GoalKind.EVERY_CLASS, 0.95),
            "Which digit was the hardest? Look at Mistakes: what is it taken for?",
        ),
    )
    return _with_exercise(State.first(), Exercise(SMALL, steps))


def _flagged_one() -> State:
    canvas = Image.new("L", (112, 112))
    ImageDraw.Draw(canvas).line(_STROKE, fill=255, width=9, joint="curve")
    one = Sample.drawn(np.asarray(canvas), PICTURE, normalise=True)
    steps = (
        ExerciseStep(
            "This network has learnt from 60,000 digits that were written in the United States. "
            "In much of Europe, a one starts with a long stroke upwards.",
            question="What does it read this one as? Why might that be?",
        ),
        ExerciseStep(
            "Click the 1 on the right of the stage to teach it one step. A right click teaches until it is right.",
            Goal(GoalKind.READING, 0.93, label="1", inputs=one.inputs),
        ),
        ExerciseStep(
            "Draw a few such ones of your own.",
            question="Does it read them as 1 too? What does that say about learning from one example?",
        ),
    )
    start = State.of(playing.train_to_the_end(session := Session()).learner, session.dataset)
    start = replace(start, game=replace(start.game, drawing=one), shown=one)
    return _with_exercise(start, Exercise(FLAG, steps))


def _with_exercise(state: State, exercise: Exercise) -> State:
    progress = ExperimentProgress.of_work(MNIST, Work.on(exercise))
    return replace(state, game=replace(state.game, name=exercise.title, experiment=progress))


EXAMPLES = {SMALL: _small_but_sharp, FLAG: _flagged_one}
