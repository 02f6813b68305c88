"""When the window is to get its next snapshot."""

import statistics
from collections import deque

FRAME = 1 / 60
PUBLISHING_SHARE = 0.06
"""Of a run's time, the most that goes to copying weights for the window. It thins the frames of large networks."""


class FrameClock:
    def __init__(self) -> None:
        self.due = 0.0
        self._costs: deque[float] = deque(maxlen=7)

    def tick(self, began: float, ended: float, frame: float = FRAME) -> None:
        """A snapshot was sent between these two times.

        A snapshot has to wait for the end of a slice of work, so the next counts from when this one was due. The cost
        is a median, because the system often holds up a single snapshot to let the window run.
        """
        self._costs.append(ended - began)
        rest = min(1, statistics.median_low(self._costs) / PUBLISHING_SHARE)
        self.due = max(self.due + max(frame, rest), began + max(frame, rest) / 3)
