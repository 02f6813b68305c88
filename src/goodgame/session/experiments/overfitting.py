"""The experiment on overfitting. All that it measures comes from training and validation samples, until its end."""

from dataclasses import replace

from goodgame.engine.curves import ACCURACY, LOSS, SEEN, Curves
from goodgame.engine.settings import Settings
from goodgame.session.experiments.definitions import Experiment, Observation, Setup, run_step, sweep_step
from goodgame.session.keys import TabKey
from goodgame.session.state import Kept
from goodgame.session.sweeps import Trial

SHAPE = (784, 128, 64, 10)
FEW = {
    "last_sample": 1000,
    "validation": 0.5,
    "epochs": 60,
    "optimizer": "adam",
    "learning_rate": 0.001,
    "schedule": "constant",
}
PLAIN = Settings().changed(**FEW)


def _by_heart(now: Observation) -> str:
    curves = now.game.curves
    if not len(curves.validation):
        return "No samples were held out, so there is no validation curve to compare with."
    best, last = curves.validation[curves.validation[:, LOSS].argmin()], curves.validation[-1]
    return (
        f"Training: {curves.train[-1, ACCURACY]:.1%}. Validation: {last[ACCURACY]:.1%}. The validation loss was lowest "
        f"at epoch {curves.epochs_at(best[[SEEN]], 1)[0]:.0f} ({best[LOSS]:.2f}), and ended at {last[LOSS]:.2f}."
    )


def _figures(name: str, curves: Curves) -> str:
    _, loss, accuracy = curves.validation[-1]
    return f"{name}: {accuracy:.1%}, loss {loss:.2f}"


def _cures(now: Observation, networks: list[Kept]) -> str:
    named = [("Yours", now.game.curves), *((kept.name, kept.learner.curves) for kept in networks)]
    return "\n".join(["On the validation samples:", *(_figures(*each) for each in named if len(each[1].validation))])


OVERFITTING = Experiment(
    "overfitting",
    "Overfitting and dropout",
    "A large network gets only 500 digits to learn from. Does it learn digits, or just those 500?",
    Setup(TabKey.CURVES, sizes=SHAPE, settings=FEW, pace=5_000),
    (
        run_step("Another 500 are held out for validation. Press Train, and watch the losses part ways.", _by_heart),
        sweep_step(
            "Try three cures: stop at the best epoch, drop neurons at random, or warp the pictures. Then overlay them "
            "in Curves.",
            "Train with each cure",
            [
                Trial("Stopped early", (SHAPE,), replace(PLAIN, patience=10)),
                Trial("Dropout", (SHAPE,), replace(PLAIN, dropout=0.5)),
                Trial("Warps", (SHAPE,), replace(PLAIN, warp=1.0)),
            ],
            _cures,
        ),
    ),
    "A network can learn its samples by heart, and only samples that it has never seen show it. Stopping and dropout "
    "curb its false certainty, but only new variety teaches it more. Choose by validation, never by the test set.",
)
