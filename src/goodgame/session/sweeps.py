"""Sweeps: a list of shapes, settings or seeds, trained one after the other. Window, API and command line share this."""

import math
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from goodgame.data.dataset import Dataset
from goodgame.engine import edits
from goodgame.engine.curves import MarkKind
from goodgame.engine.errors import DivergedError, GoodgameError
from goodgame.engine.layout import MAX_PARAMETERS, Layout, Shape, shape_text
from goodgame.engine.learner import Learner
from goodgame.engine.samples import Samples
from goodgame.engine.settings import KINDS, SPECS, Settings
from goodgame.engine.shapes import parse_shape
from goodgame.engine.training.feed import Feed
from goodgame.files.numbers import typed_number
from goodgame.session.running.loop import RunOutcome, TrainingLoop
from goodgame.session.sample import probe_of
from goodgame.session.state import marked

MAX_TRIALS = 100
TEST_POINTS = 8
VARIABLE = [name for name, kind in KINDS.items() if kind is not tuple]
"""The settings that a sweep can go through."""

Shapes = tuple[Shape, ...]
"""The shape that a network starts as and, if it changes midway, the one that it ends as."""

_DOUBTFUL: dict[type, str] = {int: r"\d{1,3}(,\d{3})+", float: r"\d+(,\d+){2,}"}
_SWITCHES = {"on": True, "yes": True, "true": True, "off": False, "no": False, "false": False}


@dataclass(frozen=True)
class Trial:
    """One network of a sweep."""

    name: str
    shapes: Shapes
    settings: Settings

    def made(self, learner: Learner) -> bool:
        """Whether a learner is the outcome of this trial: its shape, its settings, one whole run and no other edit."""
        marks = [(mark.kind, mark.subject) for mark in learner.curves.marks]
        planned = [(MarkKind.SWEEP_RESHAPE, shape_text(shape)) for shape in self.shapes[:-1]]
        is_alike = (learner.network.layout.shape, learner.settings, marks) == (self.shapes[-1], self.settings, planned)
        epochs = learner.progress.epochs
        is_whole = epochs == self.settings.epochs or (self.settings.patience > 0 and 0 < epochs < self.settings.epochs)
        return is_alike and is_whole and not learner.progress.mid_run


@dataclass(frozen=True)
class SweepProgress:
    trial: Trial
    done: float
    """How many networks are done, with the share of the one in training."""
    result: RunOutcome | DivergedError | None = None
    """How the trial ended. It is given once for each trial."""


def plan(shapes: Sequence[Shapes], settings: Settings, varied: Mapping[str, Sequence[Any]]) -> list[Trial]:
    """Each shape with each combination of the varied settings. A trial's name tells what sets it apart."""
    _check_count(len(shapes) * math.prod(map(len, varied.values())))
    trials: dict[tuple[Shapes, Settings], Trial] = {}
    for sizes, values in product(shapes, product(*varied.values())):
        changed = settings.changed(**dict(zip(varied, values, strict=True)))
        apart = [_setting_text(name, getattr(changed, name)) for name in varied if len(varied[name]) > 1]
        shape = " then ".join(map(shape_text, sizes))
        name = ", ".join([shape] * (len(shapes) > 1 or not apart) + apart)
        trials[sizes, changed] = Trial(name, sizes, changed)
    return list(trials.values())


def check(trials: Sequence[Trial], dataset: Dataset, own: Samples | None = None) -> None:
    """Raise now whatever would stop one of the trials from starting."""
    dataset.require_labels()
    layouts = {shape: _layout(shape, dataset.train) for trial in trials for shape in trial.shapes}
    if (count := sum(layouts[trial.shapes[-1]].count for trial in trials)) > MAX_PARAMETERS:
        raise GoodgameError(f"Together that is {count:,} parameters; a sweep's limit is {MAX_PARAMETERS:,}.")
    for trial in trials:
        if not trial.settings.epochs:
            raise GoodgameError("Each run of a sweep must end. Set the number of epochs to at least 1.")
        if len(ends := {(sizes[0], sizes[-1]) for sizes in trial.shapes}) > 1:
            raise GoodgameError(f"In {trial.name}, only the hidden layers may change midway.")
        # Only the inputs and outputs have to fit, so this stand-in does without the hidden layers.
        network = Learner.fresh_for(dataset.train, ends.pop(), trial.settings).network
        for name in (*trial.settings.left_out, *trial.settings.boosted):
            network.class_index(name)
        Feed(network, trial.settings, dataset.train, own)


def _layout(shape: Shape, samples: Samples) -> Layout:
    try:
        return samples.layout_of(shape)
    except GoodgameError as error:
        raise GoodgameError(f"{shape_text(shape)}: {error}") from error


def train(trials: Sequence[Trial], dataset: Dataset, own: Samples | None = None) -> Iterator[SweepProgress]:
    """Train the trials one after the other, a slice at a time."""
    for place, trial in enumerate(trials):
        learner = Learner.fresh_for(dataset.train, trial.shapes[0], trial.settings)
        loop = TrainingLoop(learner, dataset, own, TEST_POINTS)
        reshape_at = loop.trainer.total // 2 if len(trial.shapes) > 1 else None
        while not loop.finished:
            if reshape_at is not None and loop.trainer.done >= reshape_at:
                loop = TrainingLoop(_reshaped(loop.learner, trial, dataset), dataset, own, TEST_POINTS)
                reshape_at = None
            # Single steps stop exactly halfway.
            loop.advance(steps=sys.maxsize if reshape_at is None else 1)
            yield SweepProgress(trial, place + (1 if loop.trainer.finished else loop.trainer.done / loop.trainer.total))
        try:
            yield SweepProgress(trial, place + 1, loop.outcome())
        except DivergedError as error:
            yield SweepProgress(trial, place + 1, error)


def _reshaped(learner: Learner, trial: Trial, dataset: Dataset) -> Learner:
    first = str(learner.network.layout)
    learner = edits.reshape(learner, trial.shapes[-1], probe_of(dataset))
    return marked(learner, f"Reshaped from {first} midway", MarkKind.SWEEP_RESHAPE, first)


def parse_shapes(text: str) -> list[Shapes]:
    """Shapes such as `784-10 784-1..7-10`, where `1..7` is each size in turn, or `784-8-10 then 784-32-10`."""
    shapes: list[Shapes] = []
    for line in filter(str.strip, re.split(r"[;\n]", text)):
        # Where dashes join the layers, a comma or a space is free to part one shape from the next.
        has_dashes = re.search(r"\d\s*[-–—−xX×]\s*[\dpa]", line)
        for entry in re.split(r"(?<=\d)[,\s]+(?=\d)", line) if has_dashes else [line]:
            for each in _unrolled(entry):
                shapes.append(tuple(map(parse_shape, re.split("(?i)then", each, maxsplit=1))))
                _check_count(len(shapes))
    _check_count(len(shapes))
    return shapes


def parse_values(name: str, text: str) -> list[Any]:
    """A setting's values as typed: `0.001 0.01`, `0,001; 0,01`, `relu, tanh`, `on off` or `1..5`."""
    if name not in VARIABLE:
        raise GoodgameError(f"A sweep cannot vary “{name}”. It can vary {', '.join(VARIABLE)}.")
    kind, pieces = KINDS[name], []
    for word in re.split(r"\s*,\s+|\s+,|[;\s]+", text.strip()):
        if kind in _DOUBTFUL and re.fullmatch(_DOUBTFUL[kind], word):
            raise GoodgameError(
                f"“{word}” could be one number or several. Write each without commas, with spaces between."
            )
        pieces += (
            [word]
            if kind is float and re.fullmatch(r"\d+,\d+", word)
            else [piece for piece in word.split(",") if piece]
        )
    if not pieces:
        raise GoodgameError(f"Give the values of {SPECS[name].label.lower()} to try, with spaces between them.")
    return [_value(kind, each) for piece in pieces for each in _unrolled(piece)]


def _value(kind: type, text: str) -> Any:
    """Text that is not a value of this kind stays text, so that the setting's own check can say what is wanted."""
    if kind is bool:
        return _SWITCHES.get(text.lower(), text)
    if kind is str or math.isnan(number := typed_number(text)):
        return text
    return int(number) if kind is int and number.is_integer() else number


def _unrolled(text: str) -> list[str]:
    span = re.search(r"(?<![.\d])(\d{1,9})(?:\.\.\.?|…)(\d{1,9})(?![.\d])", text)
    if span is None:
        return [text]
    low, high = sorted(map(int, span.groups()))
    _check_count(high - low + 1)
    return [f"{text[: span.start()]}{number}{text[span.end() :]}" for number in range(low, high + 1)]


def _check_count(count: int) -> None:
    if not count:
        raise GoodgameError("There is nothing to train. Give at least one shape, and one value for each setting.")
    if count > MAX_TRIALS:
        raise GoodgameError(f"A sweep trains at most {MAX_TRIALS} networks. Ask for fewer at a time.")


def _setting_text(name: str, value: Any) -> str:
    spec = SPECS[name]
    text = ("on" if value else "off") if isinstance(value, bool) else spec.choices.get(value, value)
    return f"{spec.label.lower()} {text}".removesuffix(".0")
