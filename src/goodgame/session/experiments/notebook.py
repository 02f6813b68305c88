"""How far the user is in the experiment that is on. It is kept with the preferences, and so outlives a restart."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from goodgame.session.experiments import EXPERIMENTS
from goodgame.session.experiments.definitions import Bench, Experiment, Reading, Step
from goodgame.session.state import Preferences, Snapshot

BY_KEY = {experiment.key: experiment for experiment in EXPERIMENTS}


@dataclass(frozen=True)
class Notebook:
    key: str
    data: str
    """The key of the data set that the experiment was set up with."""
    readings: list[Reading]
    results: list[str] = field(default_factory=list)
    """One for each step passed."""
    notes: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def find(cls, preferences: Preferences) -> "Notebook | None":
        saved = preferences.view.get("experiment")
        if not saved or saved["key"] not in BY_KEY:
            return None
        return cls(**saved | {"readings": [Reading(**each) for each in saved["readings"]]})

    @property
    def experiment(self) -> Experiment:
        return BY_KEY[self.key]

    @property
    def step(self) -> Step | None:
        """The one to do now, or None at the end."""
        return next(iter(self.experiment.steps[len(self.results) :]), None)

    def was_undone(self, game: Snapshot) -> bool:
        name = history_name(self.experiment)
        return name in game.history and name not in game.history[: game.history_position]

    def observe(self, game: Snapshot) -> tuple["Notebook", str]:
        """The notebook with each step that is passed by now written up, and what the next step is waiting for."""
        if self.step is None:
            return self, ""
        if game.data != self.data:
            return self, "Other data is open now. Undo that, or start the experiment again."
        if game.training or game.score is None or not game.score_is_current:
            return self, "Measuring once the run ends or pauses." if game.training else "Measuring…"
        finding = self.step.measure(Bench(game, game.score, self.readings, self.notes))
        noted = replace(self, notes={**self.notes, **finding.notes})
        if not finding.passed:
            return noted, finding.text
        reading = Reading.of(game.progress.samples_seen, game.score)
        return replace(noted, results=[*self.results, finding.text], readings=[*self.readings, reading]).observe(game)


def history_name(experiment: Experiment) -> str:
    return f"Set up “{experiment.title}”"
