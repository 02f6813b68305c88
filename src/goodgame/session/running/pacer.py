"""Keeps a run to a number of samples a second. The pace decides when each step is made, and never changes the step."""

import sys
from dataclasses import dataclass

from goodgame.session.state import FLAT_OUT

LONGEST_CATCH_UP = 0.25
"""Seconds of lost time that a run makes up for. After a longer hold-up it would only seem to jump."""


@dataclass
class Pacer:
    """Counts the samples that have fallen due and are not done yet."""

    then: float | None = None
    due: float = 1.0
    seconds: float = 0.0

    def allowance(self, now: float, pace: float) -> int:
        elapsed, self.then = 0 if self.then is None else now - self.then, now
        self.seconds += elapsed
        if pace == FLAT_OUT:
            self.due = 0
            return sys.maxsize
        self.due += min(elapsed * pace, max(1, LONGEST_CATCH_UP * pace))
        return int(self.due)

    def spend(self, samples: int, pace: float, step: int = 0) -> None:
        """`step` is how many samples must be allowed to pile up, since they are done together."""
        self.due = min(max(0, self.due - samples), step + 1 + LONGEST_CATCH_UP * pace)
