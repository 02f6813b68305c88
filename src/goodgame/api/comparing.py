"""Models side by side."""

import math
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from goodgame.api.arguments import checked
from goodgame.api.inputs import Data, FilePath, Input, is_list
from goodgame.api.model import Model
from goodgame.api.opening import data_for_network, open_network
from goodgame.api.results import Prediction, Predictions, Scored
from goodgame.data.dataset import Dataset
from goodgame.data.request import Columns
from goodgame.engine.analysis.comparison import Comparison, best_for_size, weakest_class
from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner
from goodgame.engine.scoring import Score
from goodgame.session import rules

Entrant = Model | FilePath


@dataclass(frozen=True, eq=False, repr=False)
class Standing(Scored):
    name: str
    model: Model
    """A copy of the model as it was when it was scored."""
    score: Score
    is_best_for_size: bool
    """Whether it beats every smaller network, and none of its size beats it. One that lacks classes never is."""

    @property
    def parameters(self) -> int:
        return self.model.parameters

    @property
    def weakest_class(self) -> tuple[str, float] | None:
        return weakest_class(self.score)

    def __repr__(self) -> str:
        return f"{self.name}: {self.score} with {self.parameters:,} parameters"


@checked
class Standings:
    """Networks scored on the same test set, in the order given. Index it by place or by name."""

    def __init__(
        self, scored: Sequence[tuple[str, Model, Score]], notes: Sequence[str] = (), same_samples: bool = True
    ) -> None:
        self._same_samples = same_samples
        self.notes = tuple(notes)
        """What was decided in reading the networks and the data, and which runs failed."""
        covered = max((score.samples for *_, score in scored), default=0)
        best = best_for_size(
            [model.parameters for _, model, _ in scored],
            [score.figure if score.samples == covered else math.nan for *_, score in scored],
        )
        self.networks = [Standing(*each, is_best) for each, is_best in zip(scored, best, strict=True)]

    def __len__(self) -> int:
        return len(self.networks)

    def __iter__(self) -> Iterator[Standing]:
        return iter(self.networks)

    def __getitem__(self, which: int | str) -> Standing:
        if not isinstance(which, str):
            if isinstance(which, int) and not -len(self) <= which < len(self):
                raise GoodgameError(f"The networks are numbered 0 to {len(self) - 1}, not {which}.")
            return self.networks[which]
        for each in self:
            if each.name == which:
                return each
        raise GoodgameError(f"No network is named “{which}”. The names are {'; '.join(each.name for each in self)}.")

    def __repr__(self) -> str:
        return "\n".join(map(repr, self))

    def ranked(self) -> list[Standing]:
        """The best first. One that lacks classes was scored on fewer samples, and comes after those that do not."""
        return sorted(self, key=lambda each: (-each.score.samples, -each.score.figure))

    def pair(self, first: int | str = 0, second: int | str = 1) -> Comparison:
        """Compare two of them sample by sample, for a `verdict`, a `p_value` and their `disagreements`."""
        one, other = self[first], self[second]
        if not self._same_samples:
            raise GoodgameError("The networks read this data differently, and were not scored on the same samples.")
        return Comparison(one.score, other.score, (one.name, other.name))

    def answers(self, sample: Input) -> dict[str, Prediction | Predictions]:
        """Each network's answer to one sample."""
        return {each.name: each.model.predict(sample) for each in self}


def compare(
    *networks: Entrant | Iterable[Entrant] | Mapping[str, Entrant],
    data: Data = None,
    target: Columns = None,
    ignore: Columns = None,
) -> Standings:
    """Score models or network files, given singly, as a list or by name, on `data` or else on the first one's data."""
    named: list[tuple[str, Any]] = []
    for given in networks:
        if isinstance(given, Mapping):
            named += [(str(name), each) for name, each in given.items()]
        else:
            named += [("", each) for each in (given if is_list(given) else [given])]
    if not named or not all(isinstance(each, Model | str | os.PathLike) for _, each in named):
        raise GoodgameError("Give the models or the network files to compare.")
    own_data = next((each.data for _, each in named if isinstance(each, Model)), None)
    names, source = _names(named), own_data if data is None else data
    opened = [_opened(name, entrant, source, target, ignore) for name, (_, entrant) in zip(names, named, strict=True)]
    # If one of them was trained on this data, all are scored on the part that it has not seen.
    is_split = any(rules.with_held_out_part(dataset, learner) is not dataset for learner, dataset, _ in opened)
    scored = []
    notes = ["A network was trained on this data, so all are scored on the part that was held out."] * is_split
    for name, (learner, dataset, own_notes) in zip(names, opened, strict=True):
        model = Model.of(learner, dataset.split() if is_split else dataset, own_notes)
        scored.append((name, model, score := model.test()))
        notes += dataset.notes
        notes += [f"{name}: {note}" for note in (*model.notes, score.warning) if note and note not in model.data.notes]
    # The split follows from a row's inputs, so networks that read other columns have other rows held out.
    splits = {dataset.input_columns if is_split else () for _, dataset, _ in opened}
    same_samples = len(splits) == 1 == len({len(score.labels) for *_, score in scored})
    return Standings(scored, list(dict.fromkeys(notes)), same_samples)


def _opened(
    name: str, entrant: Entrant, source: Data, target: Columns, ignore: Columns
) -> tuple[Learner, Dataset, tuple[str, ...]]:
    """Each network reads the data through its own description of its inputs."""
    learner, dataset, notes = (
        (entrant.learner, data_for_network(source, entrant.learner, entrant.inputs, target, ignore), ())
        if isinstance(entrant, Model)
        else open_network(Path(entrant).expanduser(), source, target, ignore)
    )
    dataset.require_labels()
    try:
        dataset.train.check_fits(learner.network)
    except GoodgameError as error:
        advice = "Name its data set with --data (in Python, data=)."
        raise GoodgameError(f"{name} does not fit {dataset.name}. {error} {advice}") from error
    return learner, dataset, notes


def _names(named: Sequence[tuple[str, Entrant]]) -> list[str]:
    """A model is named after its shape and a file by its name. Files of the same name are named by their paths."""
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
