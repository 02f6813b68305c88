import json

import pytest

from goodgame.cli import main


@pytest.fixture
def run(capsys):
    """Runs the command, and gives (exit code, stdout, stderr)."""

    def ran(*words):
        try:
            code = main([str(word) for word in words])
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return ran


@pytest.fixture
def result(run):
    """Runs the command with --json, and gives the one object on stdout."""

    def parsed(*words):
        code, out, err = run(*words, "--json")
        assert code == 0, err
        return json.loads(out)

    return parsed
