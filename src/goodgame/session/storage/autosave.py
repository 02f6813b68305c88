"""Saves the session every few seconds, in a thread, so that neither training nor a command waits for the disk."""

from concurrent.futures import Future, ThreadPoolExecutor

from goodgame.engine.errors import GoodgameError
from goodgame.session.keys import ActionKey
from goodgame.session.running.scheduler import NOTHING_TO_DO
from goodgame.session.session import Session
from goodgame.session.state import NoteKind, SaveStatus
from goodgame.session.storage import crash_log
from goodgame.session.storage.workspace import Workspace

INTERVAL = 3.0
LARGE_INTERVAL = 7.0
LARGE = 1_000_000
"""A network with more parameters than this is saved less often, to spare the disk."""
AFTER_CHANGE = 0.5
POLL = 0.05


class Autosave:
    def __init__(self, session: Session, workspace: Workspace) -> None:
        self._session, self._workspace = session, workspace
        self._writer = ThreadPoolExecutor(1, "autosave")
        self._writing: Future[None] | None = None
        self._due: float | None = None
        self._earliest = 0.0
        self._failed = False

    @property
    def status(self) -> SaveStatus:
        busy = SaveStatus.SAVED if self._due is None and not self._writing else SaveStatus.SAVING
        return SaveStatus.FAILED if self._failed else busy

    def note_change(self, now: float) -> None:
        if self._due is None:
            self._due = max(now + AFTER_CHANGE, self._earliest)

    def tick(self, now: float) -> float:
        """Start or finish a save if it is time. Returns the seconds until there is more to do."""
        if self._writing and self._writing.done():
            self._collect(now)
        if self._writing is None and self._due is not None and now >= self._due:
            self._start(now)
        return POLL if self._writing else NOTHING_TO_DO if self._due is None else self._due - now

    def save_now(self, now: float) -> bool:
        """Wait until the present state is on the disk. Returns whether it is."""
        self._collect(now)
        self._start(now)
        self._collect(now)
        return not self._failed

    def close(self) -> None:
        self._writer.shutdown()
        self._workspace.release()

    def _start(self, now: float) -> None:
        state = self._session.state()
        is_large = state.game.learner.network.layout.count > LARGE
        self._due, self._earliest = None, now + (LARGE_INTERVAL if is_large else INTERVAL)
        self._writing = self._writer.submit(self._workspace.save, state)

    def _collect(self, now: float) -> None:
        writing, self._writing = self._writing, None
        if writing is None:
            return
        try:
            writing.result()
        except Exception as error:
            if not self._failed:
                cause = error if isinstance(error, GoodgameError) else crash_log.record(error)
                text = f"Autosave failed; the last one is still whole. {cause}"
                self._session.log.add(text, NoteKind.ALERT, ActionKey.SAVE_AS)
            self._failed = True
            self.note_change(now)
        else:
            if self._failed:
                self._session.log.add("Autosave works again")
            self._failed = False
