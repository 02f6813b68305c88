"""The real program is killed at random moments. `GOODGAME_LONG=1` makes it 200 times."""

import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

from goodgame.session.storage.workspace import Workspace

KILLS = 200 if os.environ.get("GOODGAME_LONG") else 4
OLDEST = 10
KILLED = 1 if os.name == "nt" else -signal.SIGKILL


@pytest.fixture
def start(tmp_path, share_cache):
    share_cache(tmp_path)
    command = [sys.executable, Path(__file__).with_name("busy_player.py")]
    environment = os.environ | {"GOODGAME_HOME": str(tmp_path)}
    return lambda: subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True, start_new_session=True)


def confirmed_moves(process):
    """Reading ends only when every process that shares the pipe has, the worker too."""
    lines = [line.split() for line in process.communicate(timeout=30)[0].splitlines()]
    return [(int(line[0]), float(line[1])) for line in lines if len(line) == 2]


def survivors(process):
    def is_its_own(other):
        try:
            if os.name == "nt":  # where a process keeps its parent's number after the parent has gone
                return other.ppid() == process.pid
            return os.getsid(other.pid) == process.pid and other.status() != psutil.STATUS_ZOMBIE
        except (ProcessLookupError, psutil.NoSuchProcess):
            return False

    return psutil.wait_procs([other for other in psutil.process_iter() if is_its_own(other)], timeout=5)[1]


def saved(home):
    workspace, number = Workspace.claim(home)
    state = workspace.load()
    workspace.release()
    assert (number, workspace.notices) == (1, [])
    assert not (home / "errors.log").exists()
    return state


def test_after_any_kill_a_whole_and_recent_state_opens(start, tmp_path):
    chance, moves_before = random.Random(1), 0
    for kill in range(KILLS):
        process = start()
        if kill % 4:
            process.stdout.readline()  # it is up and playing
        if kill % 4 == 1:
            while not list(tmp_path.glob("window-1/**/*.partial")) and process.poll() is None:
                pass  # until it is in the middle of writing
        else:
            time.sleep(12 if kill % 40 == 39 else chance.uniform(0, 1.5))
        killed_at = time.time()
        process.kill()
        moves = confirmed_moves(process)
        assert (process.returncode, survivors(process)) == (KILLED, [])
        state = saved(tmp_path)
        moves_saved = state.preferences.window.pen if state else 0
        assert moves_saved >= max([moves_before, *(move for move, at in moves if at < killed_at - OLDEST)])
        assert state is None or np.isfinite(state.game.learner.network.parameters).all()
        moves_before = moves_saved
    assert moves_before > 0


@pytest.mark.skipif(os.name == "nt", reason="Windows ends a process without telling it")
@pytest.mark.parametrize(("send", "number"), [("kill", signal.SIGTERM), ("killpg", signal.SIGINT)])
def test_a_signal_in_mid_run_saves_everything(start, tmp_path, send, number):
    process = start()
    confirmed = [int(process.stdout.readline().split()[0]) for _ in range(8)]
    getattr(os, send)(process.pid, number)
    confirmed += [move for move, _ in confirmed_moves(process)]
    assert (process.returncode, survivors(process)) == (0, [])
    assert saved(tmp_path).preferences.window.pen >= max(confirmed) > 0
