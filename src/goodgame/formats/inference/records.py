"""Records of what was inferred about a network, and the sentences that tell users about it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

from goodgame.engine.errors import GoodgameError
from goodgame.engine.layers.activations import activation_named


class Topic(StrEnum):
    """Something that a file may not state. Converted files store these values."""

    LAYER_ORDER = "layer order"
    BIASES = "biases"
    PICTURE = "picture size"
    COLOURS = "colours"
    LAYERS = "padding, strides and pooling"
    FLATTENING = "order of flattening"
    BATCH_NORM = "batch normalisation"
    STORED_SCALING = "use of its statistics"
    ACTIVATIONS = "activations"
    OUTPUT = "kind of output"
    SCALING = "input scaling"
    UNITS = "output scaling"
    CLASSES = "class order"


def topics_named(names: Iterable[str]) -> frozenset[Topic]:
    return frozenset(topic for topic in Topic if topic in set(names))


class Basis(Enum):
    FILE = auto()
    """The names, shapes or statistics in the file point to it."""
    SAMPLES = auto()
    """It does best on training samples that the network suits."""
    ASSUMED = auto()
    """It is the usual choice, and nothing has confirmed it."""
    USER = auto()
    """The user has said so."""


@dataclass(frozen=True)
class Inference:
    topic: Topic
    choice: tuple[str, ...]
    """One name, or one for each layer or class."""
    basis: Basis = Basis.FILE
    typed: str = field(default="", compare=False)
    """The choice as users type it to correct it, if they can."""

    def __str__(self) -> str:
        match self.topic:
            case Topic.LAYER_ORDER:
                return f"layers in the order {listed(self.choice)}"
            case Topic.BIASES:
                return f"each neuron's {self.choice[0]} weight as its bias"
            case Topic.BATCH_NORM:
                return f"batch normalisation {' and '.join(self.choice)}"
            case Topic.ACTIVATIONS:
                names = self.choice if len(set(self.choice)) > 1 else self.choice[:1]
                return f"{' then '.join(map(_activation_text, names))} hidden neurons"
            case Topic.OUTPUT:
                return f"{self.choice[0]} outputs"
            case Topic.CLASSES:
                return f"outputs in the order {listed(self.choice)}"
        return self.choice[0]


class NotReconstructedError(GoodgameError):
    """Nothing confirms any reading of the file. `inferences` are those of the best one, for the user to correct."""

    def __init__(self, message: str, inferences: tuple[Inference, ...] = ()) -> None:
        super().__init__(message)
        self.inferences = inferences


class Verdict(Enum):
    SUITS = auto()
    DOUBTFUL = auto()
    """It suits them, but does badly for a convolutional network, or its maps are unlike those that the file records."""
    POOR = auto()
    NEAR_CHANCE = auto()


@dataclass(frozen=True)
class Fit:
    """How the network does on the samples that it was tried on."""

    data: str
    samples: int
    figure: str
    verdict: Verdict

    def __str__(self) -> str:
        return f"{self.data} ({self.figure} on {self.samples:,} of them)"


def sentences(inferences: Sequence[Inference], fit: Fit | None) -> Iterator[str]:
    """One sentence for each basis, and a warning if the network does not suit the samples."""
    openings = {
        Basis.FILE: "Its contents point to",
        Basis.SAMPLES: f"Chosen on {fit}",
        Basis.ASSUMED: "Without data that the network suits, goodgame assumes",
        Basis.USER: "You chose",
    }
    for basis, opening in openings.items():
        if found := [each for each in inferences if each.basis is basis]:
            topics = " or ".join(", ".join(each.topic for each in found).rsplit(", ", 1))
            yield f"The file does not state its {topics}. {opening}: {', '.join(map(str, found))}."
    yield from _warnings(inferences, fit)


def headline(fit: Fit | None) -> str:
    """One short sentence for the window: whether the network can be trusted."""
    if fit is None:
        return "No data at hand fits it, so some details are only assumed"
    if fit.verdict is Verdict.SUITS:
        return "Some details were inferred"
    if fit.verdict is Verdict.DOUBTFUL:
        return "It may be put together wrongly"
    return f"This network {'is near chance' if fit.verdict is Verdict.NEAR_CHANCE else 'does poorly'} on {fit.data}"


def verdict(inferences: Sequence[Inference], fit: Fit | None) -> str:
    return " ".join([f"Tried on {fit}.", *_warnings(inferences, fit)]) if fit else "No data at hand fits the network."


def _warnings(inferences: Sequence[Inference], fit: Fit | None) -> Iterator[str]:
    if fit and fit.verdict is Verdict.DOUBTFUL:
        yield (
            "This reading is doubtful: it is weak for a convolutional network, or disagrees with the statistics in "
            "the file. The network may be barely trained, or be put together wrongly here."
        )
    if fit and fit.verdict is Verdict.NEAR_CHANCE:
        yield f"This network is near chance on {fit}. It may be untrained, or made for other data."
    if fit and fit.verdict is Verdict.POOR and any(each.basis in (Basis.ASSUMED, Basis.USER) for each in inferences):
        yield (
            f"This network does poorly on {fit}. It may be barely trained, be made for other data, "
            "or have parts that its file does not show."
        )


def listed(names: Sequence[str]) -> str:
    """The first few of a file's names, short enough for a message."""
    return ", ".join(" ".join(name.split())[:40] for name in names[:6]) + ("…" if len(names) > 6 else "")


def _activation_text(name: str) -> str:
    label = "Linear" if name == "linear" else activation_named(name).label
    return label if label.endswith("LU") and " " not in label else label[0].lower() + label[1:]
