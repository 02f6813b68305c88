"""What a session is in the middle of. The scheduler carries each of these on between commands."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from goodgame.data.pages.page import Page
from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner
from goodgame.engine.network import Network
from goodgame.engine.scoring import Score
from goodgame.session.opened import OpenedFile
from goodgame.session.running.hints import Review
from goodgame.session.running.pacer import Pacer
from goodgame.session.state import Activity, ColumnQuestion, Game


class LessonCancelledError(GoodgameError):
    def __init__(self) -> None:
        super().__init__("Cancelled the lesson. The network is as it was.")


@dataclass
class Run:
    """Training, from a press of Train to the next pause. It outlasts the training loops that edits replace."""

    pacer: Pacer = field(default_factory=Pacer)
    samples: int = 0
    next_score: float = 0.0
    next_point: float = 0.0
    has_warned: bool = False
    edited: Learner | None = None
    """The learner just after the latest edit in the middle of this run."""
    scored: Game | None = None
    """The game as it was when a slow score began. Training goes on meanwhile, and the two take turns."""
    scoring_lead: float = 0.0
    """Seconds that this score has had more than training."""

    def waiting(self, batch_size: int) -> int:
        """How many samples have gone by at the run's pace, and wait for their batch to fill."""
        return min(int(self.pacer.due), batch_size)


@dataclass
class Testing:
    """The test samples going by on the stage, after a press of Test."""

    pacer: Pacer = field(default_factory=Pacer)
    done: int = 0


@dataclass
class PendingEffect:
    """A note in the log that will be completed with the test score before and after the change that it reports."""

    note: int
    before: Network | Score | None


@dataclass
class BackgroundWork:
    steps: Iterator[Activity]
    """Each `next` does a short slice of the work and says how far it is."""
    activity: Activity


@dataclass
class PendingHint:
    """The review of a run that has finished. It is given up if the network or its settings change."""

    learner: Learner
    steps: Review


@dataclass
class Activities:
    run: Run | None = None
    testing: Testing | None = None
    effect: PendingEffect | None = None
    hint: PendingHint | None = None
    background: BackgroundWork | None = None
    lesson: Activity | None = None
    """How far a slow lesson is. Only snapshots that are taken in the middle of one show it."""
    between_steps: Callable[[], object] = lambda: None
    """A slow lesson calls this, so that a worker can attend to its window. It may raise LessonCancelledError."""
    question: ColumnQuestion | None = None
    opened: OpenedFile | None = None
    page: Page | None = None
    measured: object = None
    """What the game was like when the step of an experiment was last measured."""
    game_as_opened: Game | None = None
    """The game as it came from a file. It need not be set aside for as long as it stays so."""

    def halt(self) -> None:
        """Stop training and testing."""
        self.run = self.testing = None
