import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_the_wheel_has_all_that_it_needs_and_works_from_any_folder(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        names = set(wheel.namelist())
    sources = {path for path in (ROOT / "src").rglob("*") if path.is_file() and "__pycache__" not in path.parts}
    assert {path.relative_to(ROOT / "src").as_posix() for path in sources} <= names

    program = "import goodgame.cli as cli; print(cli.__file__); cli.main(['train', '--last-sample', '5000', '--json'])"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site"), "GOODGAME_HOME": str(tmp_path / "home")}
    output = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, env=environment, text=True)
    location, result = output.splitlines()
    assert Path(location).is_relative_to(tmp_path)
    assert json.loads(result)["test_accuracy"] > 0.8
