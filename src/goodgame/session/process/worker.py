"""The worker process: it owns the session, carries out the window's commands and sends it snapshots."""

import time
from collections import deque
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np

from goodgame.data.home import home_folder
from goodgame.engine.speed.threads import helpers
from goodgame.files.memory import return_free_memory
from goodgame.session.commands import exercises, playing, stage
from goodgame.session.process.channel import Channel, Command, Greeting, WorkerRequest
from goodgame.session.process.delta import difference
from goodgame.session.process.frames import FRAME, FrameClock
from goodgame.session.running.activities import LessonCancelledError
from goodgame.session.running.scheduler import NOTHING_TO_DO, do_slice, show_passing_sample
from goodgame.session.session import Session
from goodgame.session.state import NoteKind, Snapshot
from goodgame.session.storage import crash_log
from goodgame.session.storage.autosave import Autosave
from goodgame.session.storage.workspace import Workspace

SELDOM_SHOWN = 800_000
"""A network with this many parameters is sent so seldom that the window needs no core of its own."""
TIDY_EVERY = 10
"""Seconds between the times that freed memory is given back to the system."""
DURING_A_LESSON = {
    *(stage.show, stage.follow, stage.draw, stage.clear, stage.back_to_drawing, stage.store, stage.load),
    *(playing.pause, playing.prefer, playing.remember, exercises.answer, exercises.sign),
}
"""These commands change neither the network nor Mine, so they need not wait for a slow lesson."""


class Worker:
    def __init__(self, channel: Channel, window_number: int) -> None:
        self._channel = channel
        workspace, self._window_number = Workspace.claim(home_folder(), window_number)
        self._session = Session(state := workspace.load())
        self._old_notes = state.log[-1].serial if state and state.log else 0
        if workspace.notices:
            self._session.log.add(" ".join(workspace.notices), NoteKind.ALERT)
        self._autosave = Autosave(self._session, workspace)
        self._sent: Snapshot | None = None
        self._window_is_ready = True
        self._frames = FrameClock()
        self._handled, self._tidied = 0, time.monotonic()
        self._has_news, self._is_idle = True, False
        self._is_halted = False
        """After an unexpected exception, work waits for the next command, since it might only raise it again."""
        self._helpers, self._spare_cores = ExitStack(), -1
        self._postponed: deque[Command | WorkerRequest] = deque()
        self._session.activities.between_steps = self._attend_during_lesson

    def serve(self) -> bool:
        """Work until the window says to quit. Returns whether everything is saved."""
        np.seterr(all="ignore")  # overflow is reported in words
        wait = 0.0
        while True:
            try:
                if not self._obey(wait):
                    break
            except Exception as error:
                self._survive(error)
            try:
                wait = self._work()
            except Exception as error:
                self._is_halted = True
                self._survive(error)
                wait = 0.0
        saved = self._autosave.save_now(time.monotonic())
        self._autosave.close()
        self._helpers.close()
        return saved

    def _obey(self, wait: float) -> bool:
        """Carry out the commands that arrive within `wait` seconds. Returns whether to go on."""
        while message := self._postponed.popleft() if self._postponed else self._next_message(wait):
            wait = 0
            if message is WorkerRequest.QUIT:
                return False
            if message is WorkerRequest.NEXT:
                self._window_is_ready = True
            elif message is WorkerRequest.SAVE:
                self._autosave.save_now(time.monotonic())
                self._has_news = True
            else:
                self._carry_out(message)
        return True

    def _carry_out(self, command: Command) -> None:
        self._is_halted = self._is_idle = False
        self._autosave.note_change(time.monotonic())
        try:
            self._session.execute(command.function, *command.arguments, **command.keywords)
        finally:
            self._handled, self._has_news, self._frames.due = self._handled + 1, True, 0
        self._publish()  # before its effect is scored

    def _attend_during_lesson(self) -> None:
        """Show the lesson's progress. Commands that have to wait for its end keep their order."""
        while WorkerRequest.QUIT not in self._postponed and (message := self._next_message(0)):
            function = message.function if isinstance(message, Command) else None
            if message is WorkerRequest.NEXT:
                self._window_is_ready = True
            elif function is playing.cancel_background_work:
                self._postponed.append(Command(Session.unchanged, (), {}))  # the window counts each command
                raise LessonCancelledError
            elif function in DURING_A_LESSON and not self._postponed:
                self._carry_out(message)
            else:
                self._postponed.append(message)
        self._has_news = True
        self._publish()

    def _next_message(self, wait: float) -> Any:
        try:
            has_one = self._channel.connection.poll(None if wait == NOTHING_TO_DO else max(wait, 0))
            return self._channel.receive() if has_one else None
        except EOFError, OSError:
            return WorkerRequest.QUIT

    def _work(self) -> float:
        self._choose_helpers()
        now, status = time.monotonic(), self._autosave.status
        self._publish()
        if now > self._tidied + TIDY_EVERY:
            return_free_memory()
            self._tidied = now
        wait = NOTHING_TO_DO if self._is_halted else do_slice(self._session, now)
        if wait != NOTHING_TO_DO:
            self._has_news = True
            self._autosave.note_change(now)
        elif not self._is_idle:
            self._has_news, self._is_idle, self._frames.due = True, True, 0
        wait = min(wait, self._autosave.tick(now))
        self._has_news |= status != self._autosave.status
        if self._has_news and self._window_is_ready:
            wait = min(wait, self._frames.due - time.monotonic())
        return wait

    def _publish(self) -> None:
        """Send what changed since the last snapshot, if the window has taken that one."""
        began = time.monotonic()
        if not (self._has_news and self._window_is_ready and began >= self._frames.due):
            return
        if not self._session.preferences.stage_hidden:
            show_passing_sample(self._session)
        snapshot = replace(
            self._session.snapshot(), saved=self._autosave.status, handled=self._handled, idle=self._is_idle
        )
        changes = difference(self._sent, snapshot)
        if self._sent is None:
            self._channel.send(Greeting(self._window_number, self._old_notes))
        self._sent, self._has_news = snapshot, False
        if changes:
            self._channel.send(changes)
            self._window_is_ready = False
        frame = 6 * FRAME if self._session.preferences.stage_hidden else FRAME
        self._frames.tick(began, time.monotonic(), frame)

    def _choose_helpers(self) -> None:
        """A core is left to the window while it shows a run, unless so many weights are sent that it gets few."""
        is_often_shown = (self._sent or self._session).network.layout.count < SELDOM_SHOWN
        spare_cores = int(self._session.activities.run is not None and is_often_shown)
        if spare_cores != self._spare_cores:
            self._spare_cores = spare_cores
            self._helpers.close()
            self._helpers.enter_context(helpers(spare_cores))

    def _survive(self, error: Exception) -> None:
        """After an unexpected exception, stop all work, save the game and tell the user."""
        session = self._session
        session.activities.halt()
        session.activities.background = session.activities.effect = None
        saved = self._autosave.save_now(time.monotonic())
        session.log.add(f"{crash_log.record(error)}{' Your work is saved.' if saved else ''}", NoteKind.ALERT)
        self._has_news, self._frames.due = True, 0
        self._publish()
