import gzip
import os
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LABELS = "t10k-labels-idx1-ubyte.gz"
SOUND = (ROOT / "data/mnist" / LABELS).read_bytes()


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(ROOT / "data/mnist", tmp_path / "mnist")


@pytest.fixture
def mirror(tmp_path):
    """Makes a mirror on a local server, with this content for the test labels."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=[0.01]).start()

    def make(name, content=None):
        if content is not None:
            (tmp_path / name).mkdir()
            (tmp_path / name / LABELS).write_bytes(content)
        return f"--mirror=http://127.0.0.1:{server.server_port}/{name}"

    yield make
    server.shutdown()
    server.server_close()


def fetch(folder, *arguments):
    command = [sys.executable, "-S", ROOT / "scripts/fetch_mnist.py", "--folder", folder, *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | {"no_proxy": "*"})


def test_a_damaged_file_is_restored_from_the_first_sound_mirror(folder, mirror):
    (folder / LABELS).write_bytes(SOUND[:100])
    repacked = gzip.compress(gzip.decompress(SOUND), 1)
    result = fetch(folder, mirror("absent"), mirror("wrong", gzip.compress(b"other")), mirror("sound", repacked))
    assert result.returncode == 0
    assert (folder / LABELS).read_bytes() == repacked
    assert (result.stdout.count(": ok"), result.stdout.count(": restored")) == (3, 1)
    assert all(text in result.stderr for text in ("404", "checksum does not match", " MB"))


def test_without_a_sound_mirror_nothing_is_replaced(folder, mirror):
    (folder / LABELS).write_bytes(b"mine")
    result = fetch(folder, mirror("cut", SOUND[:-20]))
    assert result.returncode == 1
    assert "No mirror has it" in result.stderr
    assert (folder / LABELS).read_bytes() == b"mine"


def test_checking_downloads_nothing(folder, mirror):
    (folder / LABELS).unlink()
    assert fetch(folder, "--check", mirror("sound", SOUND)).returncode == 1
    assert not (folder / LABELS).exists()
