"""Every setting, declared once. Sliders, command-line flags, checks and the saved form all derive from here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any

from goodgame.engine.errors import GoodgameError
from goodgame.engine.layers.activations import ACTIVATIONS, spelt_activation
from goodgame.engine.layers.outputs import OUTPUTS


@dataclass(frozen=True)
class Spec:
    label: str
    help: str
    low: float = 0
    high: float = 0
    logarithmic: bool = False
    choices: Mapping[str, str] = field(default_factory=dict)
    """Each allowed value, with its label."""
    zero_means: str = ""


def _setting[Value](default: Value, label: str, help: str, *limits: float, **details: Any) -> Value:
    low, high = limits or (0, 0)
    return field(default=default, metadata={"spec": Spec(label, help, low, high, **details)})


USUAL_VALIDATION = 0.1
"""What is held out if patience is asked for without a validation share."""
PLAIN: dict[str, Any] = {"weight_decay": 0.0, "centring": 0.0, "clip": 0.0}
"""Settings that leave an optimiser just as the textbooks give it."""
USUAL: dict[str, dict[str, Any]] = {
    "sgd": {"learning_rate": 0.07, "weight_decay": 0.002, "centring": 0.95, "clip": 1.5},
    "adam": {"learning_rate": 0.003, **PLAIN},
    "classic": {"learning_rate": 0.005, **PLAIN},
}
"""The settings whose good values depend on the optimiser."""


@dataclass(frozen=True)
class Settings:
    learning_rate: float = _setting(
        USUAL["sgd"]["learning_rate"],
        "Learning rate",
        "How far each step moves the weights.",
        0.00001,
        10,
        logarithmic=True,
    )
    momentum: float = _setting(0.9, "Momentum", "How much of the previous step carries over into the next.", 0, 0.99)
    dropout: float = _setting(0.0, "Dropout", "The share of hidden neurons silenced at random in each step.", 0, 0.9)
    epochs: int = _setting(
        1,
        "Epochs",
        "How many times a run goes through the training samples.",
        0,
        1_000_000,
        logarithmic=True,
        zero_means="until I stop",
    )
    first_sample: int = _setting(1, "First sample", "The first training sample to use, counted from 1.", 1, 2**31 - 1)
    last_sample: int = _setting(
        0, "Last sample", "The last training sample to use.", 0, 2**31 - 1, zero_means="the end"
    )
    optimizer: str = _setting(
        "sgd",
        "Optimiser",
        "The rule that turns gradients into steps; the classic rule steps only after a mistake.",
        choices={"sgd": "SGD", "adam": "Adam", "classic": "Classic rule"},
    )
    batch_size: int = _setting(32, "Batch size", "How many samples each step learns from.", 1, 65_536, logarithmic=True)
    schedule: str = _setting(
        "linear",
        "Schedule",
        "How the learning rate changes over a run: a short warm-up and then down to zero, or not at all.",
        choices={"linear": "Linear decay", "cosine": "Cosine decay", "constant": "Constant"},
    )
    weight_decay: float = _setting(
        USUAL["sgd"]["weight_decay"],
        "Weight decay",
        "How strongly each step shrinks the weights.",
        0,
        1,
        logarithmic=True,
        zero_means="off",
    )
    centring: float = _setting(
        USUAL["sgd"]["centring"],
        "Centring",
        "How much a step ignores what all samples have in common, to learn sooner what tells them apart.",
        0,
        0.99,
        zero_means="off",
    )
    clip: float = _setting(
        USUAL["sgd"]["clip"],
        "Gradient limit",
        "A gradient longer than this is shortened, so that one odd batch cannot wreck the network.",
        0,
        100,
        logarithmic=True,
        zero_means="off",
    )
    skip_within: float = _setting(
        0.0,
        "Skip easy samples",
        "Save time by not learning from a sample whose outputs are all this close to their targets.",
        0,
        0.5,
        zero_means="off",
    )
    smoothing: float = _setting(
        0.0,
        "Label smoothing",
        "The share of each target that is spread over all classes, so that the network does not strain to be certain.",
        0,
        0.5,
        zero_means="off",
    )
    warp: float = _setting(
        0.0, "Warps", "How strongly training pictures are turned, stretched and bent.", 0, 2, zero_means="off"
    )
    mine_share: float = _setting(
        0.0, "Mix in Mine", "The share of a run that is drawn from your own samples.", 0, 0.5, zero_means="off"
    )
    generated_share: float = _setting(
        0.0,
        "Mix in generated",
        "The share of a run on digits like MNIST's that is drawn from generated ones, such as a crossed 7 or print.",
        0,
        0.5,
        zero_means="off",
    )
    until_error: float = _setting(
        0.0,
        "Stop at error",
        "End the run once the mean loss on the training samples is below this.",
        0,
        1,
        logarithmic=True,
        zero_means="off",
    )
    validation: float = _setting(
        0.0,
        "Validation share",
        "The share of the training samples that is held out, to compare settings on without using the test set.",
        0,
        0.5,
        zero_means="off",
    )
    patience: int = _setting(
        0,
        "Patience",
        "Stop at the best: after this many epochs without a lower validation loss, go back to the best weights.",
        0,
        1000,
        logarithmic=True,
        zero_means="off",
    )
    shuffle: bool = _setting(True, "Shuffle", "Go through the samples in a new order in each epoch.")
    rehearse: bool = _setting(
        True, "Rehearse when teaching", "Mix old samples into a lesson, so they are not forgotten."
    )
    left_out: tuple[str, ...] = _setting((), "Left out", "Classes that training never sees.")
    boosted: tuple[str, ...] = _setting((), "Boosted", "Classes that training sees three times as often.")
    activation: str = _setting(
        "relu",
        "Activation",
        "What a hidden neuron does with its sum. Layers can differ, as in tanh,relu.",
        choices={name: activation.label for name, activation in ACTIVATIONS.items()},
    )
    output: str = _setting(
        "softmax",
        "Outputs",
        "Softmax outputs add up to 100% and learn by cross-entropy; the others learn by squared error.",
        choices={name: output.label for name, output in OUTPUTS.items()},
    )
    biases: bool = _setting(False, "Biases", "Give each neuron a number of its own to add to its sum.")
    init: str = _setting(
        "glorot",
        "Start from",
        "How the weights of a fresh network are drawn. Glorot also leaves a straight path through a deep one.",
        choices={"glorot": "Glorot", "uniform": "Uniform −1…1", "classic": "Glorot, as in 2020"},
    )
    seed: int = _setting(1, "Seed", "The same seed gives the same start and the same order of samples.", 0, 2**31 - 1)

    def __post_init__(self) -> None:
        for name in SPECS:
            object.__setattr__(self, name, _checked(name, getattr(self, name)))
        if 0 < self.last_sample < self.first_sample:
            raise GoodgameError(f"The first sample ({self.first_sample:,}) is after the last ({self.last_sample:,}).")

    def changed(self, **changes: Any) -> Settings:
        """A checked copy. A new optimiser brings its usual settings, except for those given with it."""
        for name in changes.keys() - SPECS.keys():
            raise GoodgameError(f"There is no setting “{name}”. The settings are {', '.join(SPECS)}.")
        settings = replace(self, **changes)
        if settings.optimizer != self.optimizer:
            settings = replace(self, **USUAL[settings.optimizer] | changes)
        if settings.patience and not settings.validation:
            if {"patience", "validation"} <= changes.keys():
                raise GoodgameError("Patience needs a validation share above 0, on which to find the best weights.")
            if "validation" in changes:
                return replace(settings, patience=0)
            return replace(settings, validation=USUAL_VALIDATION)
        return settings


SPECS: dict[str, Spec] = {each.name: each.metadata["spec"] for each in fields(Settings)}
KINDS: dict[str, type] = {each.name: type(each.default) for each in fields(Settings)}


def joined_activations(names: Sequence[str]) -> str:
    """The setting for hidden layers with these activations: `relu` if all have that one, or else `tanh,relu`."""
    return ",".join(names if len(set(names)) > 1 else names[:1])


def _checked(name: str, value: Any) -> Any:
    spec, kind = SPECS[name], KINDS[name]
    if name == "activation":
        text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        return joined_activations([spelt_activation(each) for each in text.split(",")])
    if kind is str:
        choice = str(value).lower().replace("-", "_")
        if choice not in spec.choices:
            raise GoodgameError(f"{spec.label} must be one of {', '.join(spec.choices)}, not “{value}”.")
        return choice
    if kind is tuple:
        if not isinstance(value, list | tuple | set | frozenset | range):
            raise GoodgameError(f"{spec.label} must be a list of class names.")
        return tuple(sorted(set(map(str, value))))
    if kind is bool:
        if value not in (True, False):
            raise GoodgameError(f"{spec.label} must be true or false, not “{value}”.")
        return bool(value)
    is_number: bool = isinstance(value, Integral if kind is int else Real)
    if not is_number or not spec.low <= value <= spec.high:
        number = "a whole number" if kind is int else "a number"
        raise GoodgameError(f"{spec.label} must be {number} from {spec.low:,.10g} to {spec.high:,.10g}, not {value}.")
    return kind(value)
