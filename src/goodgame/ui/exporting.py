"""Saving figures and recording runs from the window, which goes on answering meanwhile."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from goodgame.session.commands import playing
from goodgame.session.figures import drawing
from goodgame.session.figures.reel import Reel, Still
from goodgame.session.figures.views import Look, Subject
from goodgame.session.state import NoteKind, Snapshot
from goodgame.ui import dialogs
from goodgame.ui.link import Link
from goodgame.ui.state.changes import Changes, Field, Local

POLL_MILLISECONDS = 30
_threads = ThreadPoolExecutor(2, "figure")


class Errand[Result](QTimer):
    """Does work in a thread, and then calls `then`. Unlike a `Job`, it is never dropped, not even by Quit."""

    def __init__(self, parent: QObject, work: Callable[[], Result], then: Callable[[Future[Result]], object]) -> None:
        super().__init__(parent, interval=POLL_MILLISECONDS)
        self._future, self._then = _threads.submit(work), then
        self.timeout.connect(self._poll)
        self.start()

    def _poll(self) -> None:
        if self._future.done():
            self.stop()
            self.deleteLater()
            self._then(self._future)


def save_figure(link: Link, subject: Subject, look: Look, path: Path) -> None:
    link.said.emit(f"Drawing {path.name}…", NoteKind.INFO)
    work = partial(drawing.save, subject, look, path)
    Errand(link, work, lambda done: dialogs.writer(link, lambda _: done.result())(path))


class RunRecorder(QObject):
    """Starts training if need be, keeps what the stage shows until training stops, and saves that as an animation."""

    def __init__(self, link: Link, subject: Subject, look: Look, path: Path) -> None:
        super().__init__(link)
        self._link, self._subject, self._look, self._path = link, subject, look, path
        self._snapshot: Snapshot = link.snapshot
        self._reel = Reel(self._still())
        if not link.snapshot.training:
            link.send(playing.train)
        link.said.emit(f"Recording {path.name} until the run ends, or you press Pause.", NoteKind.INFO)
        link.changed.connect(self._follow)

    def _still(self) -> Still:
        return Still(self._snapshot.network, self._snapshot.progress.samples_seen, self._link.shown.sample)

    def _follow(self, changes: Changes) -> None:
        """Other data, a reset or an undo ends the recording too, since the curve could not go on from there."""
        now, before = self._link.snapshot, self._snapshot
        goes_on = now.dataset is before.dataset and now.progress.samples_seen >= before.progress.samples_seen
        if goes_on and changes & {Field.NETWORK, Local.SAMPLE}:
            self._snapshot = now
            self._reel.add(self._still())
        if goes_on and (now.training or self._link.waiting):
            return
        self._link.changed.disconnect(self._follow)
        self.deleteLater()
        if len(stills := self._reel.stills) == 1:
            self._link.refuse("Nothing was recorded, since no training took place.")
        else:
            subject = replace(self._subject, snapshot=self._snapshot, stills=stills)
            save_figure(self._link, subject, self._look, self._path)
