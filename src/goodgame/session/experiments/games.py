"""Experiments that change what the network is asked to learn."""

from collections.abc import Mapping

import numpy as np

from goodgame.data.mnist import DIGITS
from goodgame.engine.presets import PRESETS
from goodgame.engine.scoring import predict, score
from goodgame.session.commands import files, playing, shelf
from goodgame.session.experiments.definitions import AWAITING_A_RUN, Bench, Experiment, Finding, Setup, Step
from goodgame.session.sample import Sample
from goodgame.session.session import Session
from goodgame.session.state import SMALL_DATA_PACE


def _weakest(accuracies: Mapping[str, float]) -> str:
    return min(accuracies, key=accuracies.__getitem__)


def _boost_weakest(session: Session) -> None:
    session.dataset.require_labels()
    if not session.learner.settings.boosted:
        weakest = _weakest(score(session.learner.network, session.dataset.exam).class_accuracy)
        playing.set_class_training(session, weakest, "boost")
    playing.train(session)


def _train_boosted_alone(session: Session) -> None:
    learner = session.learner
    playing.set_class_training(session, (learner.settings.boosted or learner.network.classes)[0], "only")
    playing.train(session)


def _push(bench: Bench, name: str) -> str:
    before, after = bench.readings[-1], bench.score
    return (
        f"Class {name} went from {before.classes.get(name, 0):.1%} to {after.class_accuracy.get(name, 0):.1%}, "
        f"and all ten together from {before.accuracy:.2%} to {after.accuracy:.2%}."
    )


def _boosted(bench: Bench) -> Finding:
    before, boosted = bench.readings[-1].classes, bench.game.settings.boosted
    if bench.has_run and boosted:
        return Finding(_push(bench, boosted[0]))
    weakest = _weakest(before)
    return Finding(f"The weakest is {weakest}, at {before[weakest]:.1%}. Waiting for a boosted run.", passed=False)


def _overdone(bench: Bench) -> Finding:
    trained = [name for name in bench.score.classes if name not in bench.game.settings.left_out]
    if bench.has_run and len(trained) == 1:
        return Finding(_push(bench, trained[0]))
    return Finding("Waiting for a run on one class alone.", passed=False)


def _undone(bench: Bench) -> Finding:
    _, good, bad = bench.readings
    if bench.game.progress.samples_seen >= bad.seen:
        return Finding("Waiting for the run to be undone.", passed=False)
    if bench.game.settings.left_out:
        return Finding("The weights are back. Undo once more, to train on every class again.", passed=False)
    return Finding(
        f"The bad push took the score from {good.accuracy:.2%} to {bad.accuracy:.2%}. "
        f"After Undo it is {bench.score.accuracy:.2%}."
    )


PUSHING = Experiment(
    "pushing",
    "Push the weakest class",
    "One digit is always read worst. Does extra practice help, and can there be too much?",
    Setup("Confusion", trained=True, part="test"),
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
        Step("Take that back: Undo once for the run, and once for the choice of class.", _undone, "Undo", "undo"),
    ),
    "All classes share the same weights, so what one gains the others may lose. "
    "Shown one digit only, a network learns to see it everywhere.",
)


def _three_of_ten(bench: Bench) -> Finding:
    if not bench.has_run:
        return AWAITING_A_RUN
    trained = [name for name in bench.score.classes if name not in bench.game.settings.left_out]
    return Finding(
        f"On the {len(trained)} digits in training it scores {bench.score.accuracy_on(trained):.2%}; "
        f"on all of them, {bench.score.accuracy:.2%}."
    )


def _show_a_seven(session: Session) -> None:
    train = session.dataset.train
    session.show(Sample.of(train, "train", int(np.argmax(train.labels_for(["7"]) == 0))))


def _stranger(bench: Bench) -> Finding:
    shown, left_out, marked = bench.game.shown, bench.game.settings.left_out, bench.score
    strangers = np.isin(marked.labels, [index for index, name in enumerate(marked.classes) if name in left_out])
    is_chosen = not bench.game.following and (shown.ink is not None or shown.label in left_out)
    if not strangers.any() or shown.is_blank or not is_chosen:
        return Finding("Waiting for a digit that training left out.", passed=False)
    answer, sure = bench.answer(shown)
    return Finding(
        f"It calls this {answer} ({sure:.0%} sure). Of the {strangers.sum():,} test digits of classes that it never "
        f"saw, it gets {marked.correct[strangers].sum():,} right, yet is {marked.confidence[strangers].mean():.0%} "
        "sure on average."
    )


THREE_CLASSES = Experiment(
    "three_classes",
    "Only three classes",
    "What does a network that has only ever seen 0, 1 and 2 make of a 7?",
    Setup("Confusion", settings={"left_out": DIGITS[3:]}, pace=5_000),
    (
        Step("The digits 3 to 9 are left out of training. Press Train.", _three_of_ten, "Train", "train"),
        Step("Will it admit that it does not know? Show it a stranger.", _stranger, "Show a 7", command=_show_a_seven),
    ),
    "A network cannot say “I don't know”. It picks among the answers that it was taught, and being sure is not "
    "the same as being right.",
)


def _own_class(bench: Bench) -> str | None:
    return next((name for name in reversed(bench.score.classes) if name not in DIGITS), None)


def _learnt(bench: Bench) -> Finding:
    if (name := _own_class(bench)) is None:
        return Finding("Waiting for a new class.", passed=False)
    examples = int(np.count_nonzero(bench.game.own.labels_for([name]) == 0))
    taken = np.count_nonzero(bench.score.predictions == bench.score.classes.index(name))
    return Finding(
        f"It learnt “{name}” from {examples:,} example{'s' * (examples != 1)}. The digits went from "
        f"{bench.readings[-1].accuracy:.2%} to {bench.score.accuracy:.2%}; "
        f"{taken:,} test digits are now mistaken for “{name}”."
    )


def _recognised(bench: Bench) -> Finding:
    shown, name = bench.game.shown, _own_class(bench)
    if shown.is_blank or shown.part or any(np.array_equal(shown.inputs, each) for each in bench.game.own.inputs):
        return Finding("Waiting for a new drawing.", passed=False)
    answer, sure = bench.answer(shown)
    if answer != name:
        return Finding(f"It reads this as {answer}. Try again, or add more examples.", passed=False)
    return Finding(f"It read a drawing that it had never seen as “{name}” ({sure:.0%} sure).")


OWN_CLASS = Experiment(
    "own_class",
    "A class of your own",
    "It took 6,000 examples of each digit. How many does it need for a sign that you make up?",
    Setup("Mine", trained=True, blank=True),
    (
        Step(
            "Think of a sign, such as a cross or a triangle. Name it, draw and add about ten, and press Learn it.",
            _learnt,
            "Add a class…",
            "add_class",
        ),
        Step("Now the test: draw your sign once more.", _recognised, "Clear the input", "clear"),
    ),
    "The hidden neurons already respond to strokes and curves. A new class only has to combine them, "
    "so a few examples go a long way.",
)


def _truth_table(bench: Bench) -> str:
    outputs = predict(bench.game.network, bench.game.dataset.train.inputs)[:, 0]
    said = ", ".join(f"{each:.2f}" for each in outputs)
    verdict = (
        "cannot decide on any of the 4"
        if np.allclose(outputs, 0.5, atol=0.02)
        else f"gets {bench.score.hits} of 4 right"
    )
    return f"{verdict}:\nwanted 0, 1, 1, 0\ngiven {said}"


def _without_hidden(bench: Bench) -> Finding:
    return Finding(f"{bench.game.network.layout} {_truth_table(bench)}") if bench.has_run else AWAITING_A_RUN


def _train_with_hidden(session: Session) -> None:
    learner = files.fresh(session.dataset, PRESETS["table"], (2, 4, 1))
    shelf.replace_network(session, f"New {learner.network.layout}", learner)
    playing.train(session)


def _with_hidden(bench: Bench) -> Finding:
    game = bench.game
    if bench.score.hits < bench.score.samples or game.progress.mid_run:
        return Finding("Waiting for a run that ends with all four right.", passed=False)
    return Finding(f"After {game.progress.epochs:,} epochs, {game.network.layout} {_truth_table(bench)}")


XOR = Experiment(
    "xor",
    "XOR: why hidden layers?",
    "Two switches, and a lamp that is on when exactly one is. Only four cases: can a single neuron learn them?",
    Setup("Curves", "xor", "table", (2, 1), {"epochs": 600}, pace=SMALL_DATA_PACE),
    (
        Step(
            "Press Train. The square shows its answer for each pair of inputs; opposite corners should match.",
            _without_hidden,
            "Train",
            "train",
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
