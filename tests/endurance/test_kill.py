"""The real program is killed at random moments.

`GOODGAME_LONG=1` makes it 100 times for each of the seeds 1 to 10, or for the one in `GOODGAME_SEED`. One kill in
five is of the whole program. The others spare the window's slow start, and kill a stand-in that runs the real worker.
"""

import math
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from goodgame.session.state import NoteKind
from goodgame.session.storage import game_file
from goodgame.session.storage.workspace import Workspace

IS_LONG = bool(os.environ.get("GOODGAME_LONG"))
SEEDS = [int(os.environ["GOODGAME_SEED"])] if "GOODGAME_SEED" in os.environ else range(1, 11 if IS_LONG else 2)
KILLS = 100 if IS_LONG else 5
OLDEST = 10
"""Seconds after which any move in the window must have been saved."""
KILLED = 1 if os.name == "nt" else -signal.SIGKILL


@pytest.fixture
def start(tmp_path, share_cache):
    share_cache(tmp_path)
    command = [sys.executable, Path(__file__).with_name("busy_player.py")]
    environment = os.environ | {"GOODGAME_HOME": str(tmp_path)}
    started = []

    def start(*how):
        options = {"env": environment, "stdout": subprocess.PIPE, "bufsize": 0, "start_new_session": True}
        started.append(subprocess.Popen([*command, *how], **options))
        return started[-1]

    yield start
    for process in started:  # a failed test must not leave a player behind
        process.kill()
        process.stdout.close()
        process.wait()


def confirmed_moves(process, lines_read=()):
    """Reading ends only when every process that shares the pipe has, the worker too."""
    lines = [line.split() for line in (*lines_read, *process.communicate(timeout=30)[0].splitlines())]
    return [(int(line[0]), float(line[1])) for line in lines if len(line) == 2]


def survivors(process):
    def is_its_own(other):
        try:
            if os.name == "nt":  # where a process keeps its parent's number after the parent has gone
                return other.ppid() == process.pid
            return os.getsid(other.pid) == process.pid and other.status() != psutil.STATUS_ZOMBIE
        except ProcessLookupError, psutil.NoSuchProcess:
            return False

    return psutil.wait_procs([other for other in psutil.process_iter() if is_its_own(other)], timeout=5)[1]


def saved(home):
    workspace, number = Workspace.claim(home)
    state = workspace.load()
    workspace.release()
    assert (number, workspace.notices) == (1, [])
    assert not (home / "errors.log").exists()
    return state


def wait_for_a_write(process, home):
    left_over = set(home.rglob("*.partial"))
    while set(home.rglob("*.partial")) <= left_over and process.poll() is None:
        pass


def read_games(home):
    """The saved game, and those that opening it has set aside. Only the first is needed again."""
    games = [game_file.read(path).game for path in home.rglob("*.goodgame")]
    for path in home.glob("earlier-games/*"):
        path.unlink()
    return games


@pytest.mark.parametrize("seed", SEEDS)
def test_after_any_kill_a_whole_and_recent_state_opens(start, tmp_path, seed):
    chance, moves_before, most_games = random.Random(seed), 0, 0
    for kill in range(KILLS):
        has_window = kill % 5 == 4
        process = start(*["window"] * has_window)
        is_early = kill % 10 == 1 or kill % 20 == 19  # while it starts and reads its work
        # The first player goes through every kind of move.
        lines = [process.stdout.readline() for _ in range(0 if is_early else 1 if kill else 8)]
        if kill == KILLS // 2 - 1 and has_window:
            time.sleep(OLDEST + 2)
        else:
            time.sleep(chance.uniform(0, 1.0 if has_window or is_early else 0.3))
        if kill % 2 == 0:
            wait_for_a_write(process, tmp_path)
        due = time.time() - OLDEST if has_window else math.inf
        process.kill()
        moves = confirmed_moves(process, lines)
        assert (process.returncode, survivors(process)) == (KILLED, [])

        state, games = saved(tmp_path), read_games(tmp_path)
        assert state.preferences.window.pen >= max([moves_before, *(move for move, at in moves if at < due)])
        assert [note.text for note in state.log if note.kind is NoteKind.REFUSAL] == []
        assert all(
            game.learner.network.layout.convolutions and game.shelf and game.mine for game in (state.game, *games)
        )
        moves_before, most_games = state.preferences.window.pen, max(most_games, len(games))
    assert moves_before >= 8 and most_games > 1


@pytest.mark.skipif(os.name == "nt", reason="Windows ends a process without telling it")
@pytest.mark.parametrize(("send", "number"), [("kill", signal.SIGTERM), ("killpg", signal.SIGINT)])
def test_a_signal_in_mid_run_saves_everything(start, tmp_path, send, number):
    process = start("window")
    confirmed = [int(process.stdout.readline().split()[0]) for _ in range(5)]
    getattr(os, send)(process.pid, number)
    confirmed += [move for move, _ in confirmed_moves(process)]
    assert (process.returncode, survivors(process)) == (0, [])
    assert saved(tmp_path).preferences.window.pen >= max(confirmed) > 0
