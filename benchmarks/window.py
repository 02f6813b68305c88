"""The real program on a real X server: frames, stalls, latencies, start-up, idling and memory.

Each scenario is a run of `goodgame` itself with a script attached. Without a display, it starts Xvfb.
"""

import argparse
import compileall
import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import goodgame
from benchmarks.timing import print_table

DEEP = "784-56-54-52-50-48-46-44-42-40-38-36-34-32-30-28-26-24-22-21-10"
FILTERS = ("784-8c5-p2-16c5-p2-16-10", "784-32c3-p2-64c3-p2-128-10")
TABS = ("Mistakes", "Data", "Weights", "Map", "Distort", "Morph", "Compare", "Scores", "Mine", "Log")
EMPTY_WINDOW = """
import os, time, pyqtgraph
from PySide6.QtWidgets import QApplication, QMainWindow
class Empty(QMainWindow):
    def paintEvent(self, event):
        print(time.time(), flush=True)
        os._exit(0)
application = QApplication([])
window = Empty()
window.resize(1440, 900)
window.show()
application.exec()
"""


@contextlib.contextmanager
def display():
    if os.environ.get("DISPLAY") or sys.platform != "linux":
        yield
        return
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1440x900x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        os.environ["DISPLAY"] = f":{server.stdout.readline().strip()}"
        try:
            yield
        finally:
            server.terminate()


def play(scenario, *arguments, home=None):
    with tempfile.TemporaryDirectory() as fresh:
        command = [sys.executable, "-m", "benchmarks.scenarios", scenario, *map(str, arguments)]
        environment = os.environ | {"GOODGAME_HOME": home or fresh}
        return json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)


def headless_speed():
    training = goodgame.Model().train(epochs=8, progress=False)
    return training.samples / training.seconds


def frames(cases):
    rows = []
    for shape, tab in cases:
        seen = play("frames", shape, tab)
        name = "20 layers" if shape == DEEP else shape
        rows.append(
            [name, tab, f"{seen['rate']:.0f}", *(f"{seen[each]:.1f} ms" for each in ("cpu", "median", "p95", "stall"))]
        )
    times = ("CPU a frame", "Median frame", "95% of frames", "Longest stall")
    print_table(["Training flat out", "Tab", "Frames a second", *times], rows)


def speed():
    pairs = [(play("frames", "784-16-16-10", "Curves")["speed"], headless_speed()) for _ in range(3)]
    behind, alone = map(statistics.median, zip(*pairs, strict=True))
    print_table(
        ["Behind the live window", "Headless", "Share"],
        [[f"{behind:,.0f}/s", f"{alone:,.0f}/s", f"{behind / alone:.0%}"]],
    )


def latency():
    rows = [
        [what, f"{statistics.median(times):.1f} ms", f"{max(times):.1f} ms"] for what, times in play("latency").items()
    ]
    print_table(["From input to the screen", "Median", "Worst"], rows)


def waits():
    rows = [[what, f"{wait:.0f} ms", f"{stall:.0f} ms"] for what, (wait, stall) in play("waits").items()]
    print_table(["What a user waits for", "Until it is done", "Longest stall meanwhile"], rows)


def start():
    times = {"painted": [], "plotted": [], "stall": [], "empty": []}
    with tempfile.TemporaryDirectory() as home:
        compileall.compile_dir(Path(goodgame.__file__).parent, quiet=1)  # as an installer does
        play("start", home=home)  # the first start also unpacks MNIST
        for _ in range(7):
            began = time.time()
            for name, at in play("start", home=home).items():
                times[name].append(at - began * (name != "stall"))
            began = time.time()
            times["empty"].append(float(subprocess.check_output([sys.executable, "-c", EMPTY_WINDOW])) - began)
    painted, plotted, stall, empty = (statistics.median(each) for each in times.values())
    rows = [
        ("An empty PySide6 window that imports pyqtgraph", empty),
        ("goodgame, the stage", painted),
        ("goodgame, the curves too", plotted),
    ]
    print_table(
        ["Start to", "Time", "Ratio"], [[name, f"{value:.2f} s", f"{value / empty:.2f}×"] for name, value in rows]
    )
    print(f"The longest stall between the two is {1000 * stall:.0f} ms.\n")


def resources(minutes):
    seen = play("resources", minutes)
    sizes = ", ".join(f"{size:.0f}" for size in seen["megabytes"])
    print_table(
        ["Idle, share of a core", f"MB resident in all processes, over {minutes:g} minutes of training"],
        [[f"{seen['idle']:.2%}", sizes]],
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="frames, tabs, speed, latency, waits, start, resources (default: all)")
    parser.add_argument("--minutes", type=float, default=1, help="how long to watch memory")
    chosen = parser.parse_args()
    parts = {
        "frames": lambda: frames([(shape, "Curves") for shape in ("784-16-16-10", "784-200-100-10", DEEP, *FILTERS)]),
        "tabs": lambda: frames([("784-16-16-10", tab) for tab in TABS]),
        "speed": speed,
        "latency": latency,
        "waits": waits,
        "start": start,
        "resources": lambda: resources(chosen.minutes),
    }
    with display():
        for part in chosen.parts or parts:
            parts[part]()
