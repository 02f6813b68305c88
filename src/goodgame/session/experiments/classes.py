"""Experiments that change what the network is asked to learn."""

from collections.abc import Mapping

import numpy as np

from goodgame.data.mnist import DIGITS
from goodgame.engine.presets import PRESETS
from goodgame.engine.scoring import predict, score
from goodgame.session.commands import files, playing, shelf
from goodgame.session.experiments.definitions import (
    Experiment,
    Observation,
    Setup,
    Step,
    StepResult,
    run_step,
    waiting,
)
from goodgame.session.keys import ActionKey, TabKey
from goodgame.session.log import counted
from goodgame.session.sample import Part, Sample
from goodgame.session.session import Session
from goodgame.session.state import SMALL_DATA_PACE


def _weakest(accuracies: Mapping[str, float]) -> str:
    return min(accuracies, key=accuracies.__getitem__)


def _boost_weakest(session: Session) -> None:
    session.dataset.require_labels()
    if not session.learner.settings.boosted:
        weakest = _weakest(score(session.learner.network, session.dataset.scored_part).class_accuracy)
        playing.set_class_training(session, weakest, playing.ClassTraining.BOOSTED)
    playing.train(session)


def _train_boosted_alone(session: Session) -> None:
    learner = session.learner
    playing.set_class_training(
        session, (learner.settings.boosted or learner.network.classes)[0], playing.ClassTraining.ALONE
    )
    playing.train(session)


def _push(now: Observation, name: str) -> str:
    before, after = now.standpoints[-1], now.score
    return (
        f"Class {name} went from {before.classes.get(name, 0):.1%} to {after.class_accuracy.get(name, 0):.1%}, "
        f"and all ten together from {before.accuracy:.2%} to {after.accuracy:.2%}."
    )


def _boosted(now: Observation) -> StepResult:
    before, boosted = now.standpoints[-1].classes, now.game.settings.boosted
    if now.has_run and boosted:
        return StepResult(_push(now, boosted[0]))
    weakest = _weakest(before)
    return waiting(f"The weakest is {weakest}, at {before[weakest]:.1%}. Waiting for a boosted run.")


def _overdone(now: Observation) -> StepResult:
    trained = [name for name in now.score.classes if name not in now.game.settings.left_out]
    if now.has_run and len(trained) == 1:
        return StepResult(_push(now, trained[0]))
    return waiting("Waiting for a run on one class alone.")


def _undone(now: Observation) -> StepResult:
    _, good, bad = now.standpoints
    if now.game.progress.samples_seen >= bad.seen:
        return waiting("Waiting for the run to be undone.")
    if now.game.settings.left_out:
        return waiting("The weights are back. Undo once more, to train on every class again.")
    return StepResult(
        f"The bad push took the score from {good.accuracy:.2%} to {bad.accuracy:.2%}. "
        f"After Undo it is {now.score.accuracy:.2%}."
    )


PUSHING = Experiment(
    "pushing",
    "Push the weakest class",
    "One digit is always read worst. Does extra practice help, and can there be too much?",
    Setup(TabKey.MISTAKES, trained=True, part=Part.TEST, class_bars=True),
    (
        Step(
            "The gold bar on the left is the weakest class. Boost it, so that training shows it three times as often.",
            _boosted,
            "Boost it and train",
            command=_boost_weakest,
        ),
        Step(
            "If some is good, is more better? Train on that digit and nothing else.",
            _overdone,
            "Train on it alone",
            command=_train_boosted_alone,
        ),
        Step(
            "Take that back: Undo once for the run, and once for the choice of class.", _undone, "Undo", ActionKey.UNDO
        ),
    ),
    "All classes share the same weights, so what one gains the others may lose. "
    "Shown one digit only, a network learns to see it everywhere.",
)


def _three_of_ten(now: Observation) -> str:
    trained = [name for name in now.score.classes if name not in now.game.settings.left_out]
    return (
        f"On the {len(trained)} digits in training it scores {now.score.accuracy_on(trained):.2%}; "
        f"on all of them, {now.score.accuracy:.2%}."
    )


def _show_a_seven(session: Session) -> None:
    train = session.dataset.train
    session.show(Sample.of(train, Part.TRAIN, int(np.argmax(train.labels_for(["7"]) == 0))))


def _stranger(now: Observation) -> StepResult:
    shown, left_out, marked = now.game.shown, now.game.settings.left_out, now.score
    strangers = np.isin(marked.labels, [index for index, name in enumerate(marked.classes) if name in left_out])
    is_chosen = not now.game.following and (shown.ink is not None or shown.label in left_out)
    if not strangers.any() or shown.is_blank or not is_chosen:
        return waiting("Waiting for a digit that training left out.")
    answer, sure = now.answer(shown)
    return StepResult(
        f"It calls this {answer} ({sure:.0%} sure). Of the {strangers.sum():,} test digits of classes that it never "
        f"saw, it gets {marked.correct[strangers].sum():,} right, yet is {marked.confidence[strangers].mean():.0%} "
        "sure on average."
    )


THREE_CLASSES = Experiment(
    "three_classes",
    "Only three classes",
    "What does a network that has only ever seen 0, 1 and 2 make of a 7?",
    Setup(TabKey.MISTAKES, settings={"left_out": DIGITS[3:]}, pace=5_000),
    (
        run_step("The digits 3 to 9 are left out of training. Press Train.", _three_of_ten),
        Step("Will it admit that it does not know? Show it a stranger.", _stranger, "Show a 7", command=_show_a_seven),
    ),
    "A network cannot say “I don't know”. It picks among the answers that it was taught, and being sure is not "
    "the same as being right.",
)


def _own_class(now: Observation) -> str | None:
    return next((name for name in reversed(now.score.classes) if name not in DIGITS), None)


def _learnt(now: Observation) -> StepResult:
    if (name := _own_class(now)) is None:
        return waiting("Waiting for a new class.")
    examples = int(np.count_nonzero(now.game.own.labels_for([name]) == 0))
    taken = np.count_nonzero(now.score.predictions == now.score.classes.index(name))
    return StepResult(
        f"It learnt “{name}” from {counted(examples, 'example')}. The digits went from "
        f"{now.standpoints[-1].accuracy:.2%} to {now.score.accuracy:.2%}; "
        f"{taken:,} test digits are now mistaken for “{name}”."
    )


def _recognised(now: Observation) -> StepResult:
    shown, name = now.game.shown, _own_class(now)
    if shown.is_blank or shown.part or any(np.array_equal(shown.inputs, each) for each in now.game.own.inputs):
        return waiting("Waiting for a new drawing.")
    answer, sure = now.answer(shown)
    if answer != name:
        return waiting(f"It reads this as {answer}. Try again, or add more examples.")
    return StepResult(f"It read a drawing that it had never seen as “{name}” ({sure:.0%} sure).")


OWN_CLASS = Experiment(
    "own_class",
    "A class of your own",
    "It took 6,000 examples of each digit. How many does it need for a sign that you make up?",
    Setup(TabKey.MINE, trained=True, blank=True),
    (
        Step(
            "Think of a sign, such as a cross or a triangle. Name it, draw and add about ten, and press Learn it.",
            _learnt,
            "Add a class…",
            ActionKey.ADD_CLASS,
        ),
        Step("Now the test: draw your sign once more.", _recognised, "Clear the input", ActionKey.CLEAR),
    ),
    "The hidden neurons already respond to strokes and curves. A new class only has to combine them, "
    "so a few examples go a long way.",
)


def _truth_table(now: Observation) -> str:
    outputs = predict(now.game.network, now.game.dataset.train.inputs)[:, 0]
    said = ", ".join(f"{each:.2f}" for each in outputs)
    verdict = (
        "cannot decide on any of the 4" if np.allclose(outputs, 0.5, atol=0.02) else f"gets {now.score.hits} of 4 right"
    )
    return f"{verdict}:\nwanted 0, 1, 1, 0\ngiven {said}"


def _without_hidden(now: Observation) -> str:
    return f"{now.game.network.layout} {_truth_table(now)}"


def _train_with_hidden(session: Session) -> None:
    learner = files.fresh(session.dataset, PRESETS["table"], (2, 4, 1))
    shelf.replace_network(session, f"New {learner.network.layout}", learner)
    playing.train(session)


def _with_hidden(now: Observation) -> StepResult:
    game = now.game
    if now.score.hits < now.score.samples or game.progress.mid_run:
        return waiting("Waiting for a run that ends with all four right.")
    return StepResult(f"After {game.progress.epochs:,} epochs, {game.network.layout} {_truth_table(now)}")


XOR = Experiment(
    "xor",
    "XOR: why hidden layers?",
    "Two switches, and a lamp that is on when exactly one is. Only four cases: can a single neuron learn them?",
    Setup(TabKey.CURVES, "xor", "table", (2, 1), {"epochs": 600}, pace=SMALL_DATA_PACE),
    (
        run_step(
            "Press Train. The square shows its answer for each pair of inputs; opposite corners should match.",
            _without_hidden,
        ),
        Step(
            "Put four neurons in between, and watch the square again.",
            _with_hidden,
            "Train with a hidden layer",
            command=_train_with_hidden,
        ),
    ),
    "One neuron can only split the square along a straight line, and no line parts these corners. "
    "Hidden neurons draw several lines, and the output combines them.",
)
