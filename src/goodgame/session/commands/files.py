"""New, Open and Save, for networks and for data."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from goodgame import formats
from goodgame.data.dataset import Dataset
from goodgame.data.inputs import fitted_to, matched, read_again_for
from goodgame.data.mnist import load_mnist
from goodgame.data.pictures.files import PICTURE_SUFFIXES
from goodgame.data.request import Request
from goodgame.data.tables.typed import BUILT_IN, write_table
from goodgame.engine import edits
from goodgame.engine.errors import GoodgameError
from goodgame.engine.layout import Shape
from goodgame.engine.learner import Learner
from goodgame.engine.presets import Preset, preset_named, suggested_preset
from goodgame.files.atomic import check_writable, file_digest
from goodgame.formats.inference.records import NotReconstructedError
from goodgame.formats.native import NATIVE_SUFFIX
from goodgame.session.commands import columns, games, shelf, stage
from goodgame.session.data_mark import mark_of
from goodgame.session.examples import with_examples
from goodgame.session.keys import ActionKey
from goodgame.session.opened import OpenedFile
from goodgame.session.sample import belonging
from goodgame.session.session import Session
from goodgame.session.state import MNIST, NoteKind, marked
from goodgame.session.storage import game_file, parcel

RECENT_FILES = 8


def new(session: Session, preset_name: str = "") -> None:
    """Start a fresh network for the present data, from a preset."""
    preset = preset_named(preset_name) if preset_name else suggested_preset(session.dataset.train)
    learner = fresh(session.dataset, preset)
    shelf.replace_network(
        session, f"New {learner.network.layout}, preset {preset.label}", learner, name=preset.label * bool(preset_name)
    )


def fresh(dataset: Dataset, preset: Preset, shape: Shape | None = None, **changes: Any) -> Learner:
    dataset.require_labels()
    learner = Learner.fresh_for(
        dataset.train, shape or preset.sizes_for(dataset.train), preset.settings.changed(**changes)
    )
    for name in (*learner.settings.left_out, *learner.settings.boosted):
        learner.network.class_index(name)
    return learner


def open_any(session: Session, path: Path) -> None:
    """Open a game, a picture, a network or a data set, whichever the file is."""
    if game_file.is_game_file(path):
        games.open_game(session, path)
        _remember(session, path)
    elif path.suffix.lower() in PICTURE_SUFFIXES and not path.is_dir():
        stage.open_picture(session, path)
    elif formats.looks_like_network(path):
        open_network(session, path)
    else:
        open_data(session, path)


def open_several(session: Session, paths: Sequence[Path]) -> None:
    """Put several networks on the shelf, to be compared. Of any other files, only the first is opened."""
    are_parts = all(path.suffix == ".npy" for path in paths)  # of one network, which any of them opens
    if len(paths) > 1 and not are_parts and all(path.is_file() and formats.looks_like_network(path) for path in paths):
        for path in paths:
            session.execute(add_to_shelf, path)
    else:
        open_any(session, paths[0])


def open_network(session: Session, path: Path, corrections: Mapping[str, str] | None = None) -> None:
    digest = file_digest(path) if path.suffix.lower() == NATIVE_SUFFIX else ""
    loaded = _read(session, path, corrections)
    file = str(path.absolute()) if digest and not (loaded.notes or loaded.learner.imported) else ""
    values = {"file": file, "file_digest": digest, "name": path.stem}
    if (dataset := read_again_for(session.dataset, loaded.learner.network.inputs)) is not session.dataset:
        values["data"] = session.register(dataset)
    shelf.replace_network(session, f"Opened {path.name}", loaded.learner, **values)
    _tell(session, _gist(loaded))
    _remember(session, path)


def open_parcel(session: Session, path: Path) -> None:
    """Open the network and the data that the Python API has handed over."""
    state = parcel.take(path)
    dataset = state.datasets.get(state.game.data, load_mnist())
    learner = with_examples(state.game.learner, state.game.mine, dataset)
    _switch_data(session, "Opened the model from Python", learner, dataset.split() if dataset.labelled else dataset)


def add_to_shelf(session: Session, path: Path) -> None:
    loaded = _read(session, path)
    shelf.add(session, session.kept(path.stem, loaded.learner))
    _tell(session, _gist(loaded))


def check_output(path: Path, learner: Learner | None = None) -> None:
    """Raise now what `write` would raise after a long run."""
    if game_file.is_game_file(path):
        check_writable(path)
    else:
        formats.check_output(path, learner)


def write(session: Session, path: Path) -> tuple[str, ...]:
    """Write the whole game or the network alone, as the suffix says. Returns notes on what the file holds."""
    if game_file.is_game_file(path):
        return game_file.write(path, session.state())
    return formats.write_network(with_examples(session.learner, session.game.mine, session.dataset), path)


def save(session: Session, path: Path) -> None:
    """Save in the format that the suffix names. Only a file in goodgame's own format is used by later saves."""
    notes = write(session, path)
    if path.suffix.lower() == NATIVE_SUFFIX or game_file.is_game_file(path):
        session.adopt(replace(session.game, file=str(path.absolute()), file_digest=file_digest(path), name=path.stem))
    session.log.add(f"Saved {path}")
    _tell(session, notes)
    _remember(session, path)


def save_again(session: Session) -> None:
    """Save to the file that the network came from, unless another program has changed that file since."""
    path, known = Path(session.game.file), session.game.file_digest
    if not path.exists() or (known and known == file_digest(path)):
        save(session, path)
        return
    changed = "has changed" if known else "may have changed"  # goodgame 1.0 kept no digest
    text = f"Not saved: another program {changed} {path.name} since it was opened or saved here."
    session.tell(f"{text} Save As can keep both, or replace it.", NoteKind.ALERT, ActionKey.SAVE_AS)


def open_data(session: Session, path: Path, request: Request | None = None) -> None:
    if dataset := columns.read_or_ask(session, path, request):
        use_data(session, dataset)
        _remember(session, path)


def open_built_in(session: Session, name: str) -> None:
    """Going back to MNIST also brings back the network that was live when the user left it."""
    game = session.game
    earlier = [kept.key for kept in game.shelf if kept.data == name == MNIST != game.data]
    if game.left_with in earlier:
        shelf.switch_to(session, game.left_with)
        return
    use_data(session, load_mnist() if name == MNIST else BUILT_IN[name])
    if earlier:
        session.log.add("This network is new. Your earlier ones are in the Compare tab.")


def use_data(session: Session, dataset: Dataset) -> None:
    """Switch to a data set, with a fresh network for it. Unlabelled data is given to the present network to read."""
    if dataset.labelled:
        dataset = dataset.split()
        learner = fresh(dataset, suggested_preset(dataset.train))
    else:
        learner = session.learner
        if inputs := learner.network.inputs:
            dataset = matched(dataset, learner.network, inputs)
        dataset.train.check_fits(learner.network)
    _switch_data(session, f"Opened {dataset.name}", learner, dataset)


def _switch_data(session: Session, name: str, learner: Learner, dataset: Dataset, **values: Any) -> None:
    shelf.replace_network(session, name, learner, data=session.register(dataset), **values)
    notes = dataset.notes if dataset.labelled else (*dataset.notes, "It has no labels: browse it to see the answers.")
    _tell(session, notes)


def edit_table(session: Session, dataset: Dataset) -> None:
    """Use an edited table, with the same network if that still fits.

    The network gets a mark on its curves, so that it counts as work and goes on the shelf when it is replaced. That
    also keeps the typed table, which may exist nowhere else.
    """
    dataset, network = dataset.split(), session.learner.network
    same_kind = dataset.train.task is session.dataset.train.task
    fits = (dataset.train.inputs.shape[1], dataset.train.classes) == (network.sizes[0], network.classes)
    own, mark = set(belonging(session.game.mine, session.dataset)), mark_of(dataset)
    mine = tuple(replace(sample, collected_for=mark) if sample in own else sample for sample in session.game.mine)
    # With a test part, changed rows would be split anew, and the network would be tested on rows it has seen.
    if session.dataset.train.picture or not same_kind or not fits or dataset.test is not None:
        learner = fresh(dataset, suggested_preset(dataset.train))
        _switch_data(session, f"Typed {dataset.name}", marked(learner, "Typed the table"), dataset, mine=mine)
        return
    run, learner = session.activities.run, edits.configure(session.learner, first_sample=1, last_sample=0)
    shelf.keep_ruined(session)
    session.change(
        "Edit the table", data=session.register(dataset), learner=marked(learner, "Edited the table"), mine=mine
    )
    session.activities.run = run
    session.report("Edited the table")


def export_table(session: Session, path: Path) -> None:
    write_table(session.dataset, path)
    session.log.add(f"Exported {path}")


def _read(session: Session, path: Path, corrections: Mapping[str, str] | None = None) -> formats.Loaded:
    file = formats.NetworkFile(path)
    opened = OpenedFile(path.absolute(), (), corrections or {}, file.summary)
    try:
        loaded = file.load(session.dataset.train, corrections)
    except NotReconstructedError as error:
        session.activities.opened = replace(opened, inferences=error.inferences, verdict=str(error), is_refused=True)
        raise
    if loaded.inferences:
        session.activities.opened = replace(opened, inferences=loaded.inferences, verdict=loaded.verdict)
    try:
        session.dataset.train.check_fits(loaded.learner.network)
    except GoodgameError as error:
        raise GoodgameError(f"{path.name} does not fit {session.dataset.name}. {error} Open its data first.") from error
    return replace(loaded, learner=fitted_to(session.dataset, loaded.learner))


def _gist(loaded: formats.Loaded) -> Sequence[str]:
    return [f"{loaded.headline} (File ▸ What Was Inferred)."] if loaded.inferences else loaded.notes


def _tell(session: Session, notes: Sequence[str]) -> None:
    if notes:
        session.log.add(" ".join(notes))


def _remember(session: Session, path: Path) -> None:
    recent = dict.fromkeys([str(path.absolute()), *session.preferences.recent])
    session.prefer(recent=tuple(recent)[:RECENT_FILES])
