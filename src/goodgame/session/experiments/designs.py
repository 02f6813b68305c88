"""Experiments on how a network is built and trained. Each sets the user's run beside a sweep."""

from statistics import fmean
from typing import Any

import numpy as np

from goodgame.engine.analysis.health import health
from goodgame.engine.errors import GoodgameError
from goodgame.engine.network import Network
from goodgame.engine.presets import PRESETS
from goodgame.engine.settings import Settings
from goodgame.session.commands import surgery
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
from goodgame.session.keys import TabKey
from goodgame.session.session import Session
from goodgame.session.state import Kept
from goodgame.session.sweeps import Trial, parse_shapes, plan

GENTLE: dict[str, Any] = {"learning_rate": 0.03}
"""A very deep network is easily knocked over, so it takes shorter steps."""
DEEP = (784, *range(56, 20, -2), 21, 10)
SMALL, FULL = (784, 4, 10), (784, 32, 10)
SEEDS = (1, 2, 3)


def _scores(networks: list[Kept]) -> list[float]:
    return [kept.figure or 0 for kept in networks]


def _few_answers(now: Observation) -> str:
    given = [now.score.classes[index] for index in np.unique(now.score.predictions)]
    answers = f"only ever answers {' or '.join(given)}" if len(given) <= 3 else f"gives {len(given)} different answers"
    return f"{now.game.network.layout} scores {now.score.accuracy:.2%}, and {answers}."


def _by_neurons(now: Observation, networks: list[Kept]) -> str:
    *ladder, narrow, plain = _scores(networks)
    return (
        f"With 1 to 6 neurons:\n{', '.join(f'{100 * each:.0f}' for each in ladder[:-1])}%\n"
        f"With 7: {ladder[-1]:.1%}\n784-6-50-10, as large: {narrow:.1%}\nLogistic regression: {plain:.1%}"
    )


ONE_NEURON = Experiment(
    "one_neuron",
    "What can one neuron do?",
    "Squeeze all 784 pixels through a single neuron. How many digits can it tell apart?",
    Setup(TabKey.COMPARE, sizes=(784, 1, 10), class_bars=True),
    (
        run_step("Press Train, and watch the class accuracy bars on the left.", _few_answers),
        sweep_step(
            "How many neurons does it need to get 90% right? Make a guess. The rival is logistic regression: "
            "no hidden layer at all.",
            "Train nine networks",
            [
                *plan(parse_shapes("784-1..7-10 784-6-50-10"), Settings(), {}),
                Trial("Logistic regression", ((784, 10),), Settings(biases=True)),
            ],
            _by_neurons,
        ),
    ),
    "A neuron boils the picture down to one number, and later layers see only those numbers. "
    "A handful is enough for most digits.",
)


def _deep_run(now: Observation) -> str:
    layout = now.game.network.layout
    return f"{len(layout.sizes) - 1} layers with {layout.count:,} weights score {now.score.accuracy:.2%}."


def _deep_or_wide(now: Observation, networks: list[Kept]) -> str:
    wide, sigmoid = _scores(networks)
    return (
        f"Your deep network: {now.standpoints[-1].accuracy:.2%}\nOne wide layer: {wide:.2%}\n"
        f"Twenty of sigmoids: {sigmoid:.2%}"
    )


TWENTY_LAYERS = Experiment(
    "twenty_layers",
    "Twenty layers",
    "“Deep learning” means many layers. Is deeper always better?",
    Setup(TabKey.WEIGHTS, sizes=DEEP, settings=GENTLE),
    (
        run_step("Press Train. Each correction has to travel back through all twenty layers.", _deep_run),
        sweep_step(
            "Now two rivals of the same size: one wide layer, and twenty layers of sigmoids, an older kind of neuron.",
            "Train the rivals",
            [
                Trial("One wide layer", ((784, 91, 10),), Settings()),
                Trial("Twenty sigmoid layers", (DEEP,), Settings(activation="sigmoid", **GENTLE)),
            ],
            _deep_or_wide,
        ),
    ),
    "Depth makes learning harder, and digits are too simple to repay it. A sigmoid weakens each correction that "
    "passes it, so after twenty almost nothing arrives.",
)


def _firing(now: Observation, network: Network) -> str:
    """How many hidden neurons fire for an average training sample."""
    layers = health(network, now.game.dataset.train.spread(1000)).layers
    firing = sum(layers[layer].active * size for layer, size in enumerate(network.sizes[1:-1], start=1))
    return f"{firing:.1f}"


def _hasty_run(now: Observation) -> str:
    game = now.game
    return (
        f"At {game.settings.learning_rate:g}, an average digit makes {_firing(now, game.network)} of the "
        f"{sum(game.network.sizes[1:-1])} hidden neurons fire. It scores {now.score.accuracy:.2%}."
    )


def _by_rate(now: Observation, networks: list[Kept]) -> str:
    lines = [
        f"{_firing(now, kept.learner.network)} at {kept.learner.settings.learning_rate:g} ({kept.figure:.2%} right)"
        for kept in networks
    ]
    return "\n".join(["Neurons firing, out of 32:", *lines])


LEARNING_RATE = Experiment(
    "learning_rate",
    "Big steps, small steps",
    "The learning rate is the size of each correction. How many neurons stay active at 0.001, and at 0.01?",
    Setup(TabKey.WEIGHTS, preset="classic", settings={"learning_rate": 0.01}),
    (
        run_step("The rate is 0.01. Press Train, and watch the hidden neurons go dark.", _hasty_run),
        sweep_step(
            "Now the same start with three sizes of step, to compare.",
            "Train at three rates",
            plan([((784, 16, 16, 10),)], PRESETS["classic"].settings, {"learning_rate": (0.001, 0.005, 0.01)}),
            _by_rate,
        ),
    ),
    "A big step can push a neuron's sum below zero, where it is silent and learns nothing from that digit. "
    "Small steps keep it awake, but get less far.",
)


def _grow(session: Session) -> None:
    if not session.learner.progress.samples_seen:
        raise GoodgameError("Press Train first, so that the small network has learnt something by the time it grows.")
    surgery.reshape(session, "-".join(map(str, FULL)))


def _grown(now: Observation) -> StepResult:
    game = now.game
    edits, neurons = [mark.seen for mark in game.curves.marks if mark.seen], sum(game.network.sizes[1:-1])
    if not edits or neurons <= SMALL[1]:
        return waiting("Waiting for it to learn a little, and then to grow.")
    if not now.has_run or edits[0] == game.progress.samples_seen:
        return waiting("Waiting for the grown network to finish a run. Press Train.")
    earlier = [accuracy for seen, _, accuracy in game.curves.test.tolist() if seen <= edits[0]]
    return StepResult(
        f"You grew it after {edits[0]:,} samples{f', at {earlier[-1]:.2%}' if earlier else ''}. "
        f"With {neurons} neurons it ended at {now.score.accuracy:.2%}."
    )


def _small_grown_full(now: Observation, networks: list[Kept]) -> str:
    scores = np.reshape(_scores(networks), (-1, len(SEEDS)))
    return f"The mean of {len(SEEDS)} starts each:\n" + "\n".join(
        f"{name}: {fmean(each):.1%} ({100 * min(each):.1f}–{100 * max(each):.1f})"
        for name, each in zip(("Left at 4", "Grown midway", "32 all along"), scores, strict=True)
    )


GROWING = Experiment(
    "growing",
    "A network inside a network",
    "Start with 4 neurons and add more halfway. Does it catch up with one that was big all along?",
    Setup(TabKey.CURVES, sizes=SMALL, pace=WATCHING_PACE),
    (
        Step(
            "Press Train at the top. When the curve levels off, grow the network, and watch the curve.",
            _grown,
            "Grow to 32 neurons",
            command=_grow,
        ),
        sweep_step(
            "One run may be luck. Try small, grown and big, each from three random starts.",
            "Train nine networks",
            plan([(SMALL,), (SMALL, FULL), (FULL,)], Settings(), {"seed": SEEDS}),
            _small_grown_full,
        ),
    ),
    "New neurons join in silence, so the small network lives on inside the big one and loses nothing. "
    "But they have only half a run left to learn in.",
)
