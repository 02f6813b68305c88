"""Run the named benchmarks, or all that need no files of yours, each in a process of its own."""

import argparse
import pkgutil
import subprocess
import sys
from pathlib import Path

HELPERS = {"__main__", "composed", "non_digits", "scenarios", "timing", "peers"}
NEED_FILES = {"networks"}

names = sorted({module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])} - HELPERS)
parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
parser.add_argument("name", nargs="?", choices=names)
parser.add_argument("arguments", nargs=argparse.REMAINDER, help="passed to that benchmark")
chosen = parser.parse_args()
failed = False
for name in [chosen.name] if chosen.name else sorted(set(names) - NEED_FILES):
    print(f"\n## {name}\n", flush=True)
    failed |= subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *chosen.arguments]).returncode != 0
sys.exit(failed)
