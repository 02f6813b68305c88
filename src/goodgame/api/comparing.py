"""Models side by side."""

import math
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from goodgame import formats
from goodgame.api.inputs import Data, FilePath, Input, load_data
from goodgame.api.model import Model
from goodgame.api.results import Prediction
from goodgame.data.dataset import Dataset
from goodgame.data.inputs import fitted_to
from goodgame.engine.analysis.comparison import Comparison, best_for_size, weakest_class
from goodgame.engine.errors import GoodgameError
from goodgame.engine.scoring import Score

Entrant = Model | FilePath


@dataclass(frozen=True, eq=False, repr=False)
class Standing:
    name: str
    model: Model
    """A copy, as it was when it was scored."""
    score: Score
    is_best_for_size: bool
    """Whether no smaller network is as good, and none of its size better, among those with the most classes."""

    @property
    def accuracy(self) -> float:
        return self.score.accuracy

    @property
    def parameters(self) -> int:
        return self.model.parameters

    @property
    def weakest_class(self) -> tuple[str, float] | None:
        return weakest_class(self.score)

    def __repr__(self) -> str:
        cover = "" if self.score.covered.all() else f" on the {self.score.samples:,} samples of its classes"
        return f"{self.name}: {self.accuracy:.2%}{cover} with {self.parameters:,} parameters"


class Standings:
    """Networks scored on the same test set, in the order given. Index it by place or by name."""

    def __init__(self, scored: Sequence[tuple[str, Model, Score]], notes: Sequence[str] = ()) -> None:
        self.notes = tuple(notes)
        """What was decided in reading the networks and the data, and which runs failed."""
        covered = max((score.samples for *_, score in scored), default=0)
        best = best_for_size(
            [model.parameters for _, model, _ in scored],
            [score.accuracy if score.samples == covered else math.nan for *_, score in scored],
        )
        self.networks = [Standing(*each, is_best) for each, is_best in zip(scored, best, strict=True)]

    def __len__(self) -> int:
        return len(self.networks)

    def __iter__(self) -> Iterator[Standing]:
        return iter(self.networks)

    def __getitem__(self, which: int | str) -> Standing:
        if not isinstance(which, str):
            return self.networks[which]
        for each in self:
            if each.name == which:
                return each
        raise GoodgameError(f"No network is named “{which}”. The names are {'; '.join(each.name for each in self)}.")

    def __repr__(self) -> str:
        return "\n".join(map(repr, self))

    def ranked(self) -> list[Standing]:
        """The most accurate first. One that lacks classes, and so sat an easier exam, comes after those that do not."""
        return sorted(self, key=lambda each: (-each.score.samples, -each.score.hits))

    def pair(self, first: int | str = 0, second: int | str = 1) -> Comparison:
        """Two of them sample by sample: `verdict`, `p_value`, `class_accuracies`, `disagreements`."""
        one, other = self[first], self[second]
        return Comparison(one.score, other.score, (one.name, other.name))

    def answers(self, sample: Input) -> dict[str, Prediction]:
        """What each network makes of one sample."""
        return {each.name: each.model.predict(sample) for each in self}


def compare(*networks: Entrant | Iterable[Entrant] | Mapping[str, Entrant], data: Data = None) -> Standings:
    """Score models or network files, given singly, as a list or by name, on `data` or else on the first one's data."""
    named: list[tuple[str, Entrant]] = []
    for given in networks:
        if isinstance(given, Mapping):
            named += [(str(name), each) for name, each in given.items()]
        elif isinstance(given, Model | str | os.PathLike):
            named.append(("", given))
        else:
            named += [("", each) for each in given]
    if not named:
        raise GoodgameError("Give the models or the network files to compare.")
    own_data = next((each.data for _, each in named if isinstance(each, Model)), None)
    dataset = load_data(own_data if data is None else data)
    dataset.require_labels()
    scored, notes = [], list(dataset.notes)
    for name, (_, entrant) in zip(_names(named), named, strict=True):
        model = _model(name, entrant, dataset)
        scored.append((name, model, model.test()))
        notes += [f"{name}: {note}" for note in model.notes if note not in dataset.notes]
    return Standings(scored, notes)


def _model(name: str, entrant: Entrant, dataset: Dataset) -> Model:
    notes: Sequence[str] = ()
    if isinstance(entrant, Model):
        learner = fitted_to(dataset, entrant.learner, entrant.origin)
    else:
        loaded = formats.read_network(Path(entrant).expanduser(), dataset.train)
        learner, notes = fitted_to(dataset, loaded.learner, loaded.origin), loaded.notes
    try:
        dataset.train.check_fits(learner.network)
    except GoodgameError as error:
        raise GoodgameError(f"{name} does not fit {dataset.name}. {error} Name the data that it is for.") from error
    return Model.of(learner, dataset, notes)


def _names(named: Sequence[tuple[str, Entrant]]) -> list[str]:
    """A model goes by its shape and a file by its name, or by its whole path where that alone tells them apart."""
    files = Counter(path.name for path in {Path(each) for _, each in named if not isinstance(each, Model)})
    names: list[str] = []
    for name, each in named:
        if isinstance(each, Model):
            usual = str(each.learner.network.layout)
        else:
            usual = Path(each).name if files[Path(each).name] == 1 else str(each)
        name = name or usual
        names.append(next(tried for n in count(1) if (tried := f"{name} ({n})" if n > 1 else name) not in names))
    return names
