"""Keeps a trained network from being lost when later changes ruin it. Undo cannot, as it ends when the window closes.

Each new test score of the live network is compared with the networks that are held. While it does about as well as a
held one, it takes that one's place. Once it does clearly worse or has lost a class, the held one counts as ruined.
Ruined networks go on the shelf at the next start, or when the live network is replaced. Undoing the damage, or
training until the score is back, lets them go again, so ordinary play adds nothing to the shelf.
"""

import math

from goodgame.engine.curves import ACCURACY
from goodgame.session.state import Game, Kept, is_untouched, same_network

TOLERANCE = 0.02
"""A fall in accuracy or R² that is no larger than this does not ruin a network."""
MOST_HELD = 3


class Rescue:
    def __init__(self, game: Game) -> None:
        self._held: dict[Kept, float] = {}
        """Oldest first, each with the best figure of itself and of those whose place it took."""
        self._latest: Kept | None = None
        self._passing: Kept | None = None
        if len(points := game.learner.curves.test):  # the first edit may come sooner than the first score
            self.observe(game, float(points[-1, ACCURACY]))

    def observe(self, game: Game, figure: float | None, in_run: bool = False) -> None:
        """Take note of the live network's test score."""
        self._passing = Kept(f"{game.name or game.learner.network.layout} (recovered)", game.learner, game.data, figure)
        if not in_run:
            self.hold_latest()

    def hold_latest(self) -> None:
        """Scores rise and fall by chance during a run, so one from a run counts only if the user then steps in."""
        new, previous = self._passing, self._latest
        self._passing, self._latest = None, new or previous
        if new is None or is_untouched(new.learner):
            return
        replaced = [kept for kept, best in self._held.items() if _reaches(new, kept, best - TOLERANCE)]
        if replaced or previous is None or _has_learnt(previous, new):
            best = max([_figure(new), *map(self._held.pop, replaced)])
            if all(is_ruined(kept, new) for kept in self._held):
                self._held[new] = best
            if len(self._held) > MOST_HELD:
                del self._held[list(self._held)[-2]]

    def at_risk(self, game: Game) -> tuple[Kept, ...]:
        """The held networks that are ruined, or may be because the live network has not been scored yet."""
        latest, safe = self._latest, [game.learner, *(kept.learner for kept in game.shelf)]
        is_scored = latest and latest.learner.network is game.learner.network
        held = [kept for kept in self._held if not (latest and is_scored) or is_ruined(kept, latest)]
        return tuple(kept for kept in held if not any(same_network(kept.learner, each) for each in safe))

    def clear(self) -> None:
        self._held, self._latest, self._passing = {}, None, None


def is_ruined(kept: Kept, live: Kept) -> bool:
    return not _reaches(live, kept, _figure(kept) - TOLERANCE)


def _reaches(new: Kept, old: Kept, figure: float) -> bool:
    """Whether the new network has all the old one's classes, and scores at least this figure."""
    return set(new.learner.network.classes) >= set(old.learner.network.classes) and _figure(new) >= figure


def _has_learnt(old: Kept, new: Kept) -> bool:
    has_trained = new.learner.progress.samples_seen > old.learner.progress.samples_seen and _figure(new) > _figure(old)
    return has_trained or len(new.learner.network.classes) > len(old.learner.network.classes)


def _figure(kept: Kept) -> float:
    return -math.inf if kept.figure is None else kept.figure
