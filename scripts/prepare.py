"""Set up `.venv` and Qt's system libraries. It needs only Python, and is quick when there is nothing to do.

Usage: python3 scripts/prepare.py app|test|bundle|benchmarks
"""

import hashlib
import os
import runpy
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def say(text):
    print(text, file=sys.stderr)


def install_python_packages(purpose):
    pins = b"".join(path.read_bytes() for path in [*sorted((ROOT / "requirements").iterdir()), ROOT / "pyproject.toml"])
    wanted = hashlib.sha256(pins + bytes(ROOT)).hexdigest()
    stamp = VENV / f"{purpose}.installed"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    say("Setting up .venv; this takes a minute the first time.")
    if not (PYTHON.exists() and any(VENV.glob("*.installed")) and has_this_python()):
        create_venv()
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if purpose == "test":  # most of what the tests install is never imported, and compiling it all takes long
        pip.append("--no-compile")
    subprocess.run([*pip, "-r", ROOT / "requirements" / f"{purpose}.txt", "-e", ROOT], check=True, stdout=sys.stderr)
    subprocess.run([PYTHON, "-m", "compileall", "-q", ROOT / "src"], check=True)  # for a quick first start
    stamp.write_text(wanted)


def has_this_python():
    return f"version = {sys.version_info.major}.{sys.version_info.minor}." in (VENV / "pyvenv.cfg").read_text("utf-8")


def create_venv():
    # Debian and Ubuntu ship the part of venv that brings pip as a package of its own.
    if subprocess.run([sys.executable, "-c", "import ensurepip"], capture_output=True).returncode:
        install_system_packages([f"python3.{sys.version_info.minor}-venv"])
    venv.create(VENV, clear=True, symlinks=os.name != "nt", with_pip=True)


def install_system_packages(packages):
    if not packages or not shutil.which("apt-get"):
        return
    say(f"goodgame needs these system packages: {' '.join(packages)}")
    apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    if os.geteuid() != 0:
        print("Install them with sudo apt-get? [Y/n] ", end="", file=sys.stderr, flush=True)
        if not sys.stdin.isatty() or input().strip().lower() not in ("", "y", "yes"):
            say(f"\nNot installed. To do it yourself: sudo apt-get install {' '.join(packages)}")
            return
        apt.insert(0, "sudo")
    subprocess.run([*apt, "update"], stdout=sys.stderr)
    subprocess.run([*apt, "install", "-y", "--no-install-recommends", *packages], check=True, stdout=sys.stderr)


def main(purpose):
    try:
        install_python_packages(purpose)
        requirements = runpy.run_path(str(ROOT / "src/goodgame/ui/system_libraries.py"))
        install_system_packages(requirements["missing_packages"]())
    except subprocess.CalledProcessError as error:
        sys.exit(f"Set-up failed at: {' '.join(map(str, error.cmd))}")


if __name__ == "__main__":
    main(sys.argv[1])
