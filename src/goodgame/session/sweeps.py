"""Sweeps: a list of shapes, settings or seeds, trained one after the other. Window, API and command line share this."""

import math
import re
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from goodgame.data.dataset import Dataset
from goodgame.engine import edits
from goodgame.engine.errors import GoodgameError
from goodgame.engine.layout import MAX_PARAMETERS, Layout, parse_shape
from goodgame.engine.learner import Learner
from goodgame.engine.samples import Samples, as_floats
from goodgame.engine.scoring import Score
from goodgame.engine.settings import KINDS, SPECS, Settings
from goodgame.engine.training.feed import Feed
from goodgame.engine.training.trainer import Trainer
from goodgame.session.running.headless import HeadlessRun
from goodgame.session.running.scorer import scoring_in_slices

MAX_TRIALS = 100
TEST_POINTS = 8
VARIABLE = [name for name, kind in KINDS.items() if kind is not tuple]
"""The settings that a sweep can go through."""

Shapes = tuple[tuple[int, ...], ...]
"""The shape that a network starts as and, if it changes midway, the one that it ends as."""

_DOUBTFUL: dict[type, str] = {int: r"\d{1,3}(,\d{3})+", float: r"\d+(,\d+){2,}"}
_SWITCHES = {"on": True, "yes": True, "true": True, "off": False, "no": False, "false": False}


@dataclass(frozen=True)
class Trial:
    """One network of a sweep."""

    name: str
    shapes: Shapes
    settings: Settings

    @property
    def marks(self) -> list[str]:
        """What its curves say of a change midway."""
        return [f"Reshaped from {Layout(self.shapes[0])} midway"] * (len(self.shapes) - 1)

    def made(self, learner: Learner) -> bool:
        """Whether a learner is the outcome of this trial: its shape, its settings, one whole run and no other edit."""
        marks = [text for _, text in learner.curves.marks]
        is_alike = (learner.network.sizes, learner.settings, marks) == (self.shapes[-1], self.settings, self.marks)
        return is_alike and learner.progress.epochs == self.settings.epochs and not learner.progress.mid_run


def plan(shapes: Sequence[Shapes], settings: Settings, varied: Mapping[str, Sequence[Any]]) -> list[Trial]:
    """Each shape with each combination of the varied settings. A trial's name tells what sets it apart."""
    _check_count(len(shapes) * math.prod(map(len, varied.values())))
    trials: dict[tuple[Shapes, Settings], Trial] = {}
    for sizes, values in product(shapes, product(*varied.values())):
        changed = settings.changed(**dict(zip(varied, values, strict=True)))
        apart = [_setting_text(name, getattr(changed, name)) for name in varied if len(varied[name]) > 1]
        shape = " then ".join(str(Layout(each)) for each in sizes)
        name = ", ".join([shape] * (len(shapes) > 1 or not apart) + apart)
        trials[sizes, changed] = Trial(name, sizes, changed)
    return list(trials.values())


def check(trials: Sequence[Trial], dataset: Dataset, own: Samples | None = None) -> None:
    """Raise now whatever would stop one of the trials from starting."""
    dataset.require_labels()
    if (count := sum(Layout(trial.shapes[-1]).count for trial in trials)) > MAX_PARAMETERS:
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


def train(trial: Trial, dataset: Dataset, own: Samples | None = None) -> Generator[float, None, tuple[Learner, Score]]:
    """Train a trial a slice at a time, yielding the share of it that is done."""
    learner = Learner.fresh_for(dataset.train, trial.shapes[0], trial.settings)
    trainer = HeadlessRun(learner, dataset, own).trainer
    for point in range(1, TEST_POINTS + 1):
        if point == TEST_POINTS // 2 + 1 and trial.marks:
            probe = as_floats(dataset.train.spread(128).inputs)
            learner = edits.reshape(trainer.learner(), trial.shapes[-1], probe)
            curves = learner.curves.with_mark(learner.progress.samples_seen, *trial.marks)
            trainer = Trainer(replace(learner, curves=curves), dataset.train, own)
        while not trainer.finished and (left := trainer.total * point // TEST_POINTS - trainer.done) > 0:
            trainer.advance_about(left)
            yield 1.0 if trainer.finished else trainer.done / trainer.total
        scoring = scoring_in_slices(trainer.network, dataset.exam)
        try:
            while True:
                next(scoring)
                yield 1.0 if trainer.finished else trainer.done / trainer.total
        except StopIteration as scored:
            score: Score = scored.value
        trainer.record(score)
        if trainer.finished and len(trainer.curves.marks) == len(trial.marks):
            break
    return trainer.learner(), score


def parse_shapes(text: str) -> list[Shapes]:
    """Shapes such as `784-10 784-1..7-10`, where `1..7` is each size in turn, or `784-8-10 then 784-32-10`."""
    shapes: list[Shapes] = []
    for line in filter(str.strip, re.split(r"[;\n]", text)):
        # Where dashes join the layers, a comma or a space is free to part one shape from the next.
        has_dashes = re.search(r"\d\s*[-–—−xX×]\s*\d", line)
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
        is_decimal = kind is float and re.fullmatch(r"\d+,\d+", word)
        pieces += [word.replace(",", ".")] if is_decimal else [piece for piece in word.split(",") if piece]
    if not pieces:
        raise GoodgameError(f"Give the values of {SPECS[name].label.lower()} to try, with spaces between them.")
    return [_value(kind, each) for piece in pieces for each in _unrolled(piece)]


def _value(kind: type, text: str) -> Any:
    """Text that is no such value stays text, for the setting's own check to say what is wanted."""
    try:
        return _SWITCHES.get(text.lower(), text) if kind is bool else kind(text)
    except ValueError:
        return text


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
