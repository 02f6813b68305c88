"""Games, exercises, hand-ins and autosaves that were changed at random are refused by name, or can be played."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from goodgame.session.commands import experiments, files, playing, shelf, stage
from goodgame.session.exercises.marking import mark
from goodgame.session.running.scheduler import do_slice, show_passing_sample
from goodgame.session.session import Session
from goodgame.session.storage import game_file
from goodgame.session.storage.workspace import Workspace
from playing import fingerprint, rewrite

pytestmark = pytest.mark.usefixtures("own_home", "memory_cap")

HOME = Path(__file__).parent.parent / "fixtures" / "home-2"
AUTOSAVE_FILES = sorted(path.relative_to(HOME) for path in HOME.glob("window-1/**/*.safetensors"))
ODD_VALUES = [
    *(None, True, -1, 0, 1, 7, 30_000, 2**61, 1e300, [], [0], {}),
    *("", "mnist", "test", "numbers", "xor", "\ud800\x1b", "../a", "\0"),
]
TENSOR_CHANGES = [
    lambda array: array[:0],
    lambda array: array[..., :0],
    lambda array: array[..., ::2],
    lambda array: array[1:],
    lambda array: array.astype(np.float32),
    lambda array: array.astype(np.uint8),
    lambda array: array.ravel(),
    lambda array: np.full_like(array, np.finfo(np.float32).max if array.dtype.kind == "f" else 99),
]


def places(value):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        if key != "log":
            yield from places(value[key])


def damage(path, chance):
    """Change some bytes, or else one value or tensor, and then give the file a checksum that fits."""

    def change(stored, tensors):
        holder, key = chance.choice(list(places(stored)))
        if how == "tensor" and tensors:
            name = chance.choice(sorted(tensors))
            with np.errstate(all="ignore"):
                tensors[name] = np.ascontiguousarray(chance.choice(TENSOR_CHANGES)(tensors[name]))
        elif how == "drop":
            del holder[key]
        else:
            holder[key] = (
                holder[key] * 30 if how == "repeat" and isinstance(holder[key], list) else chance.choice(ODD_VALUES)
            )

    how, content = chance.choice(["bytes", "tensor", "tensor", "drop", "repeat", *["value"] * 5]), path.read_bytes()
    if how == "bytes":
        at = chance.randrange(len(content))
        path.write_bytes(content[:at] + chance.choice([b"", chance.randbytes(1) + content[at + 1 :]]))
    else:
        rewrite(path, change)


@np.errstate(all="ignore")  # as in the worker
def play(session):
    for command, *arguments in [
        (playing.step,),
        (experiments.do_step,),
        *((stage.load, slot) for slot in (1, 2)),
        (stage.back_to_drawing,),
        (playing.train,),
        (playing.pause,),
        *((shelf.switch_to, kept.key) for kept in session.game.shelf[1:3]),
        (playing.step,),
    ]:
        for tick in range(4):
            do_slice(session, tick)
        show_passing_sample(session)
        snapshot = session.snapshot()
        assert snapshot.shown.inputs.shape == snapshot.network.sizes[:1]
        session.execute(command, *arguments)


@given(st.sampled_from(["game", "exercise", "hand-in"]), st.randoms(use_true_random=True))
def test_a_changed_game_file_is_refused_or_plays(name, chance):
    with tempfile.TemporaryDirectory() as folder:
        damage(path := Path(shutil.copy(HOME / f"{name}.goodgame", Path(folder) / "changed.goodgame")), chance)
        assert len(mark([HOME / "exercise.goodgame", path]).rows) == 1
        session = Session()
        with np.errstate(all="ignore"):
            session.execute(files.open_any, path)
        if not session.history.position:
            assert "changed.goodgame" in session.log.notes[-1].text
            return
        play(session)
        files.write(session, path)
        assert fingerprint(game_file.read(path).game.learner) == fingerprint(session.learner)


def test_a_data_set_whose_parts_do_not_match_is_set_aside(tmp_path):
    folder = shutil.copytree(HOME / "window-1", tmp_path / "window-1")
    name = "goodgame.test.inputs"
    for path in folder.glob("*/data/*"):
        rewrite(path, lambda _, tensors: tensors.update({name: tensors[name][:, :1].copy()}))
    state = Workspace(folder).load()
    assert (state.datasets, len(state.game.shelf), len(list(folder.glob("*/damaged/*")))) == ({}, 5, 2)


@given(st.sampled_from([AUTOSAVE_FILES[0]] * 8 + AUTOSAVE_FILES), st.randoms(use_true_random=True))
def test_goodgame_starts_and_saves_whatever_has_happened_to_its_autosave(file, chance):
    with tempfile.TemporaryDirectory() as home:
        folder = shutil.copytree(HOME / "window-1", Path(home) / "window-1")
        damage(Path(home) / file, chance)
        workspace = Workspace(folder)
        session = Session(state := workspace.load())
        assert state or workspace.notices
        play(session)
        workspace.save(session.state())
        assert fingerprint(Workspace(folder).load().game.learner) == fingerprint(session.learner)
