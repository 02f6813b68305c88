import os
import signal

import numpy as np
import pytest
from PIL import Image

import goodgame
from goodgame.data.pictures import files as pictures
from goodgame.data.reading import read_dataset
from goodgame.files import pool
from goodgame.files.processes import may_start_processes


@pytest.fixture
def folder(mnist, tmp_path):
    for index, (pixels, label) in enumerate(zip(mnist.train.inputs[:40], mnist.train.labels, strict=False)):
        (subfolder := tmp_path / "drawn" / str(label % 2)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(255 - pixels.reshape(28, 28)).resize((60, 64)).save(subfolder / f"{index}.png")
    return tmp_path / "drawn"


@pytest.fixture
def eager(monkeypatch):
    """Makes any work worth sharing, and lists the pictures in which this process itself looks for ink."""
    monkeypatch.setattr(pool, "CORES", 2)
    monkeypatch.setattr(pool, "PARCEL_SECONDS", 1e-9)
    monkeypatch.setattr(pool, "WORTHWHILE_SECONDS", 0)
    read_here, ink = [], pictures._ink
    monkeypatch.setattr(pictures, "_ink", lambda image, name: read_here.append(name) or ink(image, name))
    return read_here


def process_of(_):
    return os.getpid()


@pytest.fixture
def allowed():
    before = may_start_processes.set(True)
    yield
    may_start_processes.reset(before)


def test_predict_shares_pictures_with_the_same_results(run, folder, tmp_path, eager, monkeypatch):
    goodgame.Model().save(saved := tmp_path / "net.safetensors")
    on_ctrl_c = signal.getsignal(signal.SIGINT)
    shared = run("predict", saved, folder, "--json")
    assert (shared[0], len(eager)) == (0, 2)
    Image.new("L", (60, 60), 255).save(blank := folder / "1" / "blank.png")
    assert "blank.png is blank" in run("predict", saved, folder)[1]
    assert signal.getsignal(signal.SIGINT) is on_ctrl_c
    blank.unlink()
    monkeypatch.setattr(pool, "CORES", 1)
    assert run("predict", saved, folder, "--json") == shared


def test_a_shared_folder_is_the_same_data_set_and_still_leaves_out_bad_pictures(folder, eager, allowed, monkeypatch):
    (folder / "0" / "31b.png").write_text("no picture")
    shared = read_dataset(folder)
    assert len(eager) == 2
    monkeypatch.setattr(pool, "CORES", 1)
    alone = read_dataset(folder)
    assert shared.notes == alone.notes
    assert "left out: 1. 31b.png is not a picture" in " ".join(shared.notes)
    assert len(shared.train) == 40
    assert np.array_equal(shared.train.inputs, alone.train.inputs)
    assert np.array_equal(shared.train.labels, alone.train.labels)


def test_a_users_program_gets_no_processes_which_would_run_it_again(run, folder, eager):
    assert run("train", "--data", folder, "--epochs", 1)[0] == 0
    assert len(eager) == 2
    goodgame.load_data(folder)
    assert len(eager) == 2 + 40


@pytest.mark.parametrize("count", range(4))
def test_a_few_items_stay_in_this_process(count, eager, allowed):
    assert list(pool.shared_map(process_of, range(count))) == [os.getpid()] * count
