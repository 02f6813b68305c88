"""The ways to make a test harder. Each is declared once here, and its slider, flag and check follow from that."""

from dataclasses import dataclass, fields
from numbers import Real

from goodgame.engine.errors import GoodgameError


@dataclass(frozen=True)
class Stressor:
    label: str
    help: str
    unit: str
    """What the command line calls the amount."""
    form: str
    """How an amount is written."""
    limits: tuple[float, float]
    span: tuple[float, float]
    """The part of the limits that is plotted."""
    points: int
    """How many evenly spaced amounts a curve has."""
    usual: float = 0.0
    """The amount that changes nothing."""

    def amounts(self, between: int = 1) -> list[float]:
        """Those of a curve, with each gap cut into `between` steps."""
        (low, high), steps = self.span, (self.points - 1) * between
        return [round(low + (high - low) * step / steps, 6) for step in range(steps + 1)]

    def text(self, amount: float) -> str:
        return self.form.format(amount).replace("-", "−")


# fmt: off
DISTORTIONS = {
    "shift": Stressor("Shift", "Move the picture to the right by this many pixels, or if negative to the left.",
                      "PIXELS", "{:g} px", (-10_000, 10_000), (-6, 6), 13),
    "rotate": Stressor("Turn", "Turn the picture anticlockwise about its middle, or if negative clockwise.",
                       "DEGREES", "{:g}°", (-360, 360), (-90, 90), 13),
    "scale": Stressor("Scale", "Enlarge the picture about its middle by this factor, or below 1 shrink it.",
                      "FACTOR", "×{:g}", (0.01, 100), (0.4, 1.6), 13, usual=1.0),
    "thicken": Stressor("Thicken", "Add this many pixels to each side of a stroke, or if negative take them away.",
                        "PIXELS", "{:g} px", (-20, 20), (-2, 2), 9),
    "blur": Stressor("Blur", "Blur the picture with a Gaussian whose standard deviation is this many pixels.",
                     "PIXELS", "{:g} px", (0, 100), (0, 4), 9),
    "noise": Stressor("Noise", "Add Gaussian noise with this standard deviation to pixels that run from 0 to 1.",
                      "SIGMA", "{:g}", (0, 100), (0, 1), 11),
}
DAMAGES = {
    "weight_noise": Stressor("Noise on the weights", "Add Gaussian noise to the weights: this many times their own "
                             "standard deviation in each layer.", "FACTOR", "×{:g}", (0, 100), (0, 2), 11),
    "prune": Stressor("Smallest weights cut", "Set this share of each layer's weights to zero, the smallest first.",
                      "SHARE", "{:.0%}", (0, 1), (0, 1), 21),
}
# fmt: on
STRESSORS = DISTORTIONS | DAMAGES


@dataclass(frozen=True)
class Stress:
    """An amount of each stressor."""

    shift: float = 0.0
    rotate: float = 0.0
    scale: float = 1.0
    thicken: float = 0.0
    blur: float = 0.0
    noise: float = 0.0
    weight_noise: float = 0.0
    prune: float = 0.0

    def __post_init__(self) -> None:
        for each in fields(self):
            amount, (low, high) = getattr(self, each.name), STRESSORS[each.name].limits
            if not (isinstance(amount, Real) and low <= float(amount) <= high):
                raise GoodgameError(f"{each.name} must be a number from {low:,g} to {high:,g}, not {amount}.")

    @classmethod
    def of(cls, **amounts: float) -> Stress:
        for name in amounts:
            stressor_named(name)
        return cls(**amounts)

    @property
    def amounts(self) -> dict[str, float]:
        """Those that change anything."""
        return {name: amount for name, amount in vars(self).items() if amount != STRESSORS[name].usual}

    @property
    def distorts(self) -> bool:
        return not DISTORTIONS.keys().isdisjoint(self.amounts)

    def __str__(self) -> str:
        """`shift 2 px, turn 30°`."""
        return ", ".join(
            f"{STRESSORS[name].label.lower()} {STRESSORS[name].text(each)}" for name, each in self.amounts.items()
        )


def stressor_named(name: str) -> Stressor:
    if name not in STRESSORS:
        raise GoodgameError(f"“{name}” is not a way to make a test harder. Those are {', '.join(STRESSORS)}.")
    return STRESSORS[name]
