"""Named recipes: hidden layers and settings that go well together."""

from dataclasses import dataclass, replace
from typing import Any

from goodgame.engine.errors import GoodgameError
from goodgame.engine.layout import Shape
from goodgame.engine.samples import Samples
from goodgame.engine.settings import PLAIN, Settings
from goodgame.engine.shapes import parse_shape

FEWEST_TO_VALIDATE = 50


@dataclass(frozen=True)
class Preset:
    label: str
    help: str
    hidden: Shape | None
    """The hidden layers, or None to suggest them from the data."""
    settings: Settings

    def sizes_for(self, samples: Samples) -> Shape:
        inputs, outputs = samples.inputs.shape[1], len(samples.classes)
        hidden = (min(64, max(8, 4 * inputs, 2 * outputs)),) if self.hidden is None else self.hidden
        return (inputs, *hidden, outputs)


_WARPED: dict[str, Any] = {"batch_size": 256, "centring": 0.9, "clip": 1.0}
_FILTERED: dict[str, Any] = {
    "optimizer": "adam",
    "biases": True,
    "batch_size": 128,
    "smoothing": 0.1,
    "centring": 0.9,
    "clip": 0.0,
}


def _hidden(shape: str) -> Shape:
    return parse_shape(shape)[1:-1]


PRESETS = {
    "default": Preset("Default", "A small network that you can watch neuron by neuron.", (16, 16), Settings()),
    "classic": Preset(
        "Classic (2020)",
        "The rule of goodgame|one 2020: samples in file order, and a step only after a mistake.",
        (16, 16),
        Settings(
            optimizer="classic",
            learning_rate=0.005,
            momentum=0.5,
            schedule="constant",
            shuffle=False,
            rehearse=False,
            init="classic",
            seed=12345,
            **PLAIN,
        ),
    ),
    "fast": Preset(
        "Fast",
        "One wide layer that gets about 98% of MNIST right after three epochs.",
        (128,),
        Settings(
            epochs=3,
            batch_size=256,
            learning_rate=2.0,
            momentum=0.7,
            weight_decay=0.0005,
            centring=0.93,
            clip=0.0,
            skip_within=0.02,
        ),
    ),
    "strong": Preset(
        "Strong",
        "Trained on warped pictures, to read other people's handwriting.",
        (256, 128),
        Settings(epochs=10, learning_rate=0.35, weight_decay=0.0015, warp=1.0, skip_within=0.02, **_WARPED),
    ),
    "best": Preset(
        "Best",
        "A large network and a long run on warped pictures, for the highest score.",
        (512, 384),
        Settings(epochs=90, learning_rate=0.3, weight_decay=0.0006, warp=1.25, skip_within=0.01, **_WARPED),
    ),
    "conv": Preset(
        "Convolutional",
        "A small network of filters that you can watch map by map.",
        _hidden("784-8c5-p2-16c5-p2-16-10"),
        Settings(biases=True, learning_rate=0.04, smoothing=0.05),
    ),
    "conv-fast": Preset(
        "Convolutional, fast",
        "Filters with strides, which get over 99% of MNIST right in seconds.",
        _hidden("784-12c6s2-24c4s2-96-10"),
        Settings(epochs=2, learning_rate=0.01, weight_decay=0.1, warp=0.6, skip_within=0.07, **_FILTERED),
    ),
    "conv-strong": Preset(
        "Convolutional, strong",
        "Filters trained on warped pictures, for about 99.5%.",
        _hidden("784-12c5s2-32c3-p2-96-10"),
        Settings(epochs=7, learning_rate=0.01, weight_decay=0.08, warp=1.0, skip_within=0.07, **_FILTERED),
    ),
    "conv-best": Preset(
        "Convolutional, best",
        "Three layers of filters and a run of some minutes, for the highest score.",
        _hidden("784-32c5s2-48c3-64c3-p2-256-10"),
        Settings(
            epochs=45, learning_rate=0.005, weight_decay=0.05, warp=1.2, skip_within=0.04, dropout=0.1, **_FILTERED
        ),
    ),
    "reader": Preset(
        "Reader",
        "Filters that also learn from generated digits, to read other countries' handwriting and print.",
        _hidden("784-16c5s2-32c3-p2-128-10"),
        Settings(
            epochs=14,
            learning_rate=0.008,
            weight_decay=0.03,
            warp=1.25,
            skip_within=0.05,
            generated_share=0.25,
            **_FILTERED,
        ),
    ),
    "textbook": Preset(
        "Textbook",
        "Sigmoid neurons, squared error and plain gradient descent.",
        (30,),
        Settings(
            activation="sigmoid",
            output="sigmoid",
            biases=True,
            learning_rate=3.0,
            momentum=0.0,
            batch_size=10,
            schedule="constant",
            epochs=10,
            **PLAIN,
        ),
    ),
    "table": Preset(
        "Small table",
        "Sigmoid neurons with biases, for a table of a few inputs such as XOR.",
        None,
        Settings(
            activation="sigmoid",
            output="sigmoid",
            biases=True,
            init="uniform",
            learning_rate=2.0,
            batch_size=32,
            schedule="constant",
            epochs=5000,
            until_error=0.0005,
            **PLAIN,
        ),
    ),
}


def preset_named(name: str) -> Preset:
    if name.lower() not in PRESETS:
        raise GoodgameError(f"There is no preset “{name}”. The presets are {', '.join(PRESETS)}.")
    return PRESETS[name.lower()]


def suggested_preset(samples: Samples) -> Preset:
    """The recipe to start from on these samples."""
    table = PRESETS["table"]
    if samples.picture:  # a small set needs several epochs to make as many steps as one of MNIST
        default = PRESETS["default"]
        return replace(default, settings=default.settings.changed(epochs=min(200, max(1, 60_000 // len(samples)))))
    is_regression = not samples.task.has_right_answers
    if len(samples) <= table.settings.batch_size and not is_regression:
        return table
    # Measurements are noisy, so their error may never reach a limit: the run has to end in good time by itself.
    epochs = min(3000, max(10, 100_000 // len(samples)))
    settings = Settings(output=samples.task.outputs[0], biases=True, epochs=epochs)
    if is_regression and len(samples) >= FEWEST_TO_VALIDATE:  # or it would go on to learn the noise by heart
        settings = settings.changed(validation=0.2, patience=min(1000, max(10, epochs // 4)))
    # A curve is pieced together from straight lines, and a second layer gives many more of them.
    return replace(table, hidden=(16, 16) if is_regression else None, settings=settings)
