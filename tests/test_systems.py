"""What Windows and macOS do differently. Most of it can be provoked on any system."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

import goodgame
from goodgame import cli
from goodgame.files import atomic
from goodgame.ui import launch

CTRL_C = """
import ctypes, os, signal, subprocess, sys, time
from goodgame.files.processes import ignoring_ctrl_c

signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts with Ctrl+C ignored
command = [sys.executable, "-c", "import time; print(flush=True); time.sleep(2)"]
with ignoring_ctrl_c():
    child = subprocess.Popen(command, stdout=subprocess.PIPE)
child.stdout.readline()
try:
    ctypes.windll.kernel32.GenerateConsoleCtrlEvent(0, 0) if os.name == "nt" else os.killpg(0, signal.SIGINT)
    time.sleep(30)
except KeyboardInterrupt:
    sys.exit(child.wait())
sys.exit("Ctrl+C did not arrive")
"""


def test_wildcards_are_expanded_and_brackets_are_not(tmp_path, mnist, capsys):
    goodgame.Model().save(net := tmp_path / "net.safetensors")
    (folder := tmp_path / "scans [1]").mkdir()
    for name in ("b.png", "a.png", "c.bmp"):
        Image.fromarray(mnist.train.inputs[1].reshape(28, 28)).save(folder / name)
    assert cli.main(["predict", str(net), str(folder / "*.png")]) == 0
    assert [Path(line.rpartition(".png")[0]).name for line in capsys.readouterr().out.splitlines()] == ["a", "b"]
    assert cli.main(["predict", str(net), str(folder / "*.jpg")]) == 1
    assert "*.jpg cannot be opened" in capsys.readouterr().err
    assert cli.main(["compare", str(tmp_path / "ne?.safetensors"), "--json"]) == 0
    assert "net" in json.dumps(json.loads(capsys.readouterr().out))


def test_training_needs_no_streams(tmp_path):
    program = "import sys, goodgame.cli; sys.stdin = sys.stdout = sys.stderr = None; sys.exit(goodgame.cli.main())"
    subprocess.run([sys.executable, "-c", program, "train", "--data", "xor", "--out", tmp_path / "x.onnx"], check=True)
    assert goodgame.load(tmp_path / "x.onnx", "xor").test().accuracy == 1


@pytest.mark.parametrize(("words", "code", "reason"), [(["lost.png"], 1, "neither a file"), (["a", "b"], 2, "b (see")])
def test_a_start_by_double_click_shows_its_error_in_a_box(monkeypatch, words, code, reason):
    shown = []
    monkeypatch.setattr(launch, "show_error", shown.append)
    monkeypatch.setattr(sys, "argv", ["goodgame-window", *words])
    assert cli.main_from_desktop() == code
    assert [reason in message for message in shown] == [True]


def test_a_file_that_is_held_open_gets_a_hint_and_stays_whole(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Access is denied")

    (path := tmp_path / "scores.csv").write_bytes(b"old")
    if os.name != "nt":
        monkeypatch.setattr(Path, "replace", refuse)
    with path.open("rb"), pytest.raises(goodgame.GoodgameError, match="open in another program, close it"):
        atomic.write_atomically(path, b"new")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


def test_ctrl_c_reaches_the_program_and_spares_its_pool():
    """The program has a session or a console of its own, so that the tests are not interrupted too."""
    apart = {"start_new_session": True, "creationflags": getattr(subprocess, "CREATE_NO_WINDOW", 0)}
    done = subprocess.run([sys.executable, "-c", CTRL_C], capture_output=True, text=True, **apart)
    assert (done.returncode, done.stderr) == (0, "")
