import json
from dataclasses import replace

import pytest
import safetensors
import safetensors.numpy

import goodgame
from goodgame.cli import main
from goodgame.engine.errors import GoodgameError
from goodgame.session.commands import files, games, lessons, playing, shelf, stage
from goodgame.session.sample import Part, Sample
from goodgame.session.session import Session
from goodgame.session.storage import game_file
from goodgame.session.storage.workspace import Workspace
from playing import few_digits, fingerprint, ink, rewrite, sample_print, small_session, train

pytestmark = pytest.mark.usefixtures("own_home")


def played(mnist, seed=1):
    session = small_session(mnist, seed=seed)
    files.use_data(session, replace(few_digits(mnist, 300, 100), source="/home/secret/digits.csv"))
    train(session)
    shelf.keep(session, f"First of {seed}")
    drawing = replace(Sample.drawn(ink(seed), (28, 28), True), file="secret.png")
    stage.draw(session, drawing)
    stage.store(session, seed, drawing)
    stage.store(session, 9, Sample.of(session.dataset.test, Part.TEST, 5))
    lessons.add_to_mine(session, [drawing], "3")
    train(session)
    session.show(Sample.of(session.dataset.test, Part.TEST, 7))
    return session


def looks(session):
    game = session.game
    samples = [each and replace(each, file="") for each in (game.drawing, session.shown, *game.slots)]
    return (
        fingerprint(game.learner),
        [(kept.name, kept.figure, fingerprint(kept.learner)) for kept in game.shelf],
        list(map(sample_print, samples)),
        (session.own.inputs.tobytes(), session.own.classes),
        [part.inputs.tobytes() for part in session.dataset.parts],
    )


def test_it_opens_the_same_and_the_game_before_outlasts_a_restart(mnist, tmp_path, own_home):
    sender, receiver = played(mnist, 1), played(mnist, 2)
    before = looks(receiver)
    files.save(sender, path := tmp_path / "lesson.goodgame")
    assert b"secret" not in path.read_bytes() and str(tmp_path).encode() not in path.read_bytes()
    files.open_any(receiver, path)
    assert looks(receiver) == looks(sender) != before
    playing.undo(receiver)
    assert fingerprint(receiver.learner) == before[0] and len(receiver.own) == 1
    playing.redo(receiver)

    Workspace(own_home / "window-1").save(receiver.state())
    restarted = Session(Workspace(own_home / "window-1").load())
    train(restarted), train(sender)
    assert fingerprint(restarted.learner) == fingerprint(sender.learner)
    (earlier,) = games.earlier_games()
    games.open_game(restarted, earlier)
    assert looks(restarted) == before and restarted.dataset.source and not restarted.game.file


def test_a_first_start_is_not_set_aside_and_save_writes_the_game_again(mnist, tmp_path):
    files.save(played(mnist), path := tmp_path / "a.goodgame")
    files.open_any(session := Session(), path)
    assert not games.earlier_games() and session.preferences.recent == (str(path),)
    shelf.keep(session, "Second")
    files.save_again(session)
    assert [kept.name for kept in game_file.read(path).game.shelf] == ["First of 1", "Second"]


def test_large_data_stays_out_and_is_recognised_when_it_is_open(mnist, tmp_path, monkeypatch):
    monkeypatch.setattr(game_file, "MAX_CARRIED_BYTES", 1000)
    sender, receiver = played(mnist), Session()
    (note,) = files.write(sender, path := tmp_path / "a.goodgame")
    assert "is not in the file" in note
    assert not any("datasets" in name for name in safetensors.numpy.load_file(path))
    with pytest.raises(GoodgameError, match="needs Few digits"):
        files.open_any(receiver, path)
    files.use_data(receiver, replace(few_digits(mnist, 300, 100), name="Renamed"))
    files.open_any(receiver, path)
    assert looks(receiver) == looks(sender)


def test_claims_are_not_believed(mnist, tmp_path):
    sender = played(mnist)
    files.save(sender, path := tmp_path / "a.goodgame")

    def lie(stored, tensors):
        stored["game"]["shelf"][0]["figure"] = 1.0
        stored["game"]["file"], stored["records"] = "/somewhere/else", stored["game"]["shelf"]
        stored["datasets"][stored["game"]["data"]]["test"]["held_out"] = False
        stored["shown"] |= {"held_out": False, "part": "train"}
        stored["game"]["slots"][9] |= {"held_out": False, "part": ""}
        (name,) = (name for name in tensors if ".mine." in name)
        tensors[name] = mnist.test.inputs[5000:5001].copy()

    rewrite(path, lie)
    files.open_any(session := Session(), path)
    assert session.game.shelf[0].figure == sender.game.shelf[0].figure < 1
    assert (session.records, session.game.file, len(session.own)) == ((), str(path), 0)
    assert session.dataset.test.held_out and session.shown.part is None
    for sample in (session.shown, session.game.slots[9]):
        assert sample.held_out
        with pytest.raises(GoodgameError, match="never trained on"):
            lessons.teach(session, sample, "1")


def test_an_unknown_activation_is_refused_on_opening(mnist, tmp_path):
    files.save(small_session(mnist, (784, 3, 10)), path := tmp_path / "a.goodgame")
    rewrite(path, lambda stored, _: stored["game"]["network"]["architecture"][0].update(activation=""))
    with pytest.raises(GoodgameError, match=r"a\.goodgame is damaged"):
        game_file.read(path)


def test_a_file_cannot_replace_mnist(mnist, tmp_path):
    files.save(session := played(mnist), path := tmp_path / "a.goodgame")

    def rename(stored, tensors):
        key = stored["game"]["data"]
        stored.update(json.loads(json.dumps(stored).replace(key, "mnist")))
        for name in list(tensors):
            tensors[name.replace(key, "mnist")] = tensors.pop(name)

    rewrite(path, rename)
    files.open_any(session, path)
    assert session.dataset is mnist


def test_the_api_and_the_commands_take_a_game(mnist, tmp_path, capsys):
    files.save(session := played(mnist), path := tmp_path / "a.goodgame")
    model = goodgame.load(path)
    assert (model.data.name, len(model.mine), model.test().samples) == ("Few digits", 1, 100)
    assert model.save(copy := tmp_path / "b.goodgame") == ("It holds your data set Few digits.",)
    assert main(["convert", str(copy), str(network := tmp_path / "n.safetensors")]) == 0
    assert fingerprint(goodgame.load(network).learner) == fingerprint(session.learner)
    assert main(["convert", str(network), str(copy)]) == 0 and game_file.read(copy).game.data == "mnist"
    assert main(["compare", str(path), str(network)]) == 0


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "is empty"), (b"%PDF-1.4", "is not a game"), (b"\x10" + bytes(7) + b"{", "damaged")]
)
def test_other_files_are_refused_by_name(tmp_path, content, cause):
    (path := tmp_path / "a.goodgame").write_bytes(content)
    with pytest.raises(GoodgameError, match=f"a.goodgame .*{cause}"):
        files.open_any(Session(), path)
