"""The views that can be drawn as figures, what each is drawn from, and how it is to look."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum, auto
from pathlib import Path
from typing import NamedTuple

from goodgame.data.dataset import Dataset
from goodgame.engine.curves import Curves
from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner
from goodgame.engine.network import Network
from goodgame.engine.samples import Samples
from goodgame.engine.settings import Settings
from goodgame.session.figures.reel import Still
from goodgame.session.sample import Part, Sample, samples_of
from goodgame.session.state import Snapshot

SIDES = (200, 8000)
"""The least and the most pixels across or down."""
USUAL_SIZE, USUAL_ANIMATED_SIZE = (1600, 900), (960, 540)
MOST_ANIMATED_PIXELS = 1920 * 1080


class View(StrEnum):
    STAGE = auto()
    STEP = auto()
    SURFACE = auto()
    CURVES = auto()
    GRADIENTS = auto()
    CONFUSION = auto()
    MISTAKES = auto()
    FIT = auto()
    DATA = auto()
    WEIGHTS = auto()
    LAYERS = auto()
    MAP = auto()
    MORPH = auto()
    DISTORT = auto()
    DAMAGE = auto()
    FOOL = auto()
    DOUBT = auto()
    SIZE = auto()
    RUN = auto()

    @classmethod
    def named(cls, name: str) -> View:
        try:
            return cls(str(name).strip().lower())
        except ValueError:
            raise GoodgameError(f"There is no view “{name}”. The views are {', '.join(cls)}.") from None

    def suits(self, dataset: Dataset) -> bool:
        return all(holds(dataset) for views, holds, _ in _NEEDS if self in views)

    def check(self, dataset: Dataset) -> None:
        for views, holds, what in _NEEDS:
            if self in views and not holds(dataset):
                suited = ", ".join(each for each in View if each.suits(dataset))
                raise GoodgameError(f"The view “{self}” needs {what}. For {dataset.name} there are {suited}.")


MOVING = (View.RUN, View.MORPH, View.STEP)
_BREAKING = (View.DISTORT, View.DAMAGE, View.DOUBT)
_NEEDS: list[tuple[tuple[View, ...], Callable[[Dataset], bool], str]] = [
    ((View.CONFUSION, View.MISTAKES, View.FIT, View.SIZE, View.RUN, *_BREAKING), lambda data: data.labelled, "labels"),
    (
        (View.CONFUSION, View.MAP, View.MORPH, View.FOOL, *_BREAKING),
        lambda data: data.train.task.has_classes,
        "classes",
    ),
    ((View.MORPH, View.FOOL, View.DISTORT), lambda data: data.train.picture is not None, "pictures"),
    ((View.FIT,), lambda data: not data.train.task.has_right_answers, "a table whose answers are numbers"),
    ((View.SURFACE,), lambda data: data.train.inputs.shape[1] == 2, "data with two inputs"),
]


class FigureFormat(StrEnum):
    SVG = ".svg"
    PDF = ".pdf"
    PNG = ".png"
    GIF = ".gif"
    WEBP = ".webp"

    @property
    def is_animated(self) -> bool:
        return self in (FigureFormat.GIF, FigureFormat.WEBP)

    @classmethod
    def of(cls, path: Path, view: View) -> FigureFormat:
        known = [each for each in cls if view in MOVING or not each.is_animated]
        if path.suffix.lower() not in known:
            moving = f" The views that move are {', '.join(MOVING)}." * (path.suffix.lower() in list(cls))
            raise GoodgameError(f"End the name {path.name} in {', '.join(known[:-1])} or {known[-1]}.{moving}")
        return cls(path.suffix.lower())


@dataclass(frozen=True)
class Look:
    size: tuple[int, int] | None = None
    """(width, height) in pixels, of which a PDF has 96 to the inch. None is the usual size."""
    dark: bool = False
    blue_and_orange: bool = False
    title: str | None = None
    """None is the view's own."""

    def __post_init__(self) -> None:
        if self.size and not all(SIDES[0] <= side <= SIDES[1] for side in self.size):
            raise GoodgameError(f"A figure's width and height must be from {SIDES[0]} to {SIDES[1]:,} pixels.")

    def size_as(self, kind: FigureFormat) -> tuple[int, int]:
        width, height = self.size or (USUAL_ANIMATED_SIZE if kind.is_animated else USUAL_SIZE)
        if kind.is_animated and width * height > MOST_ANIMATED_PIXELS:
            raise GoodgameError("An animation can have at most as many pixels as 1920×1080. Choose a smaller size.")
        return width, height


class Compared(NamedTuple):
    """One of several networks in a figure."""

    name: str
    network: Network
    curves: Curves
    settings: Settings | None
    """None for another program's network."""

    @classmethod
    def of(cls, name: str, source: Learner | Snapshot) -> Compared:
        return cls(name, source.network, source.curves, None if source.imported else source.settings)


@dataclass(frozen=True, eq=False)
class Subject:
    """A view of the game at one moment. Each view reads only the fields that concern it."""

    view: View
    snapshot: Snapshot
    shown: tuple[Sample, ...] = ()
    """The sample, or a morph's stops. Without any, the view chooses."""
    part: Part = Part.TEST
    layer: int | None = None
    compared: tuple[Compared, ...] = ()
    """All the networks to draw, if that is not just the game's."""
    moment: int | None = None
    """The place in the walk through one step, from 0."""
    learning_rate: float | None = None
    neighbours: bool = False
    traced: bool = True
    target: str = ""
    """The class to fool the network into, or the answer column of a fit."""
    sure: float = 0.99
    stills: tuple[Still, ...] = ()

    @property
    def network(self) -> Network:
        return self.snapshot.network

    @property
    def dataset(self) -> Dataset:
        return self.snapshot.dataset

    @property
    def sample(self) -> Sample:
        return self.shown[0] if self.shown else self.snapshot.shown

    @property
    def samples(self) -> Samples:
        return samples_of(self.part, self.dataset, self.snapshot.own)

    @property
    def networks(self) -> tuple[Compared, ...]:
        return self.compared or (Compared.of(str(self.network.layout), self.snapshot),)
