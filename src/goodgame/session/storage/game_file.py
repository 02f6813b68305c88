"""A whole game in one file, to open on another machine. docs/formats.md describes it.

No paths or other private details are written. On reading, scores are measured again and samples are checked again.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from goodgame.data.dataset import Dataset
from goodgame.data.limits import MAX_CLASSES, check_amount
from goodgame.data.mnist import is_mnist, load_mnist
from goodgame.engine.errors import GoodgameError
from goodgame.engine.samples import Samples
from goodgame.files.atomic import write_atomically
from goodgame.files.content import MAX_FILE_BYTES, check_size, read_head, reading
from goodgame.formats.arrays.containers import is_safetensors
from goodgame.formats.native import GAME_KIND, GAME_SUFFIX
from goodgame.formats.native.container import pack, unpack
from goodgame.formats.native.schema import FLAG, TEXT, Codec, converted, mapping, optional, plain, record, sequence
from goodgame.session.data_mark import DataMark, mark_of
from goodgame.session.rules import copies_of_tests
from goodgame.session.sample import MAX_MINE, Part, Sample, belonging, samples_of, stack
from goodgame.session.state import (
    DEFAULT_PACE,
    MNIST,
    ExperimentProgress,
    Game,
    Kept,
    Preferences,
    State,
    new_key,
)
from goodgame.session.storage.game_schema import DATA_MARK, DATASET, LINE, SAMPLE, WORK, LargeParts, playing_keys

MAX_CARRIED_BYTES = 20 * 2**20
"""A larger data set stays out of the file, which then holds only what is needed to recognise it."""
MAX_SHELF = 1_000


@dataclass(frozen=True)
class _Contents:
    game: Game
    shown: Sample
    datasets: Mapping[str, Dataset] = field(default_factory=dict)
    left_out: Mapping[str, DataMark] = field(default_factory=dict)
    normalise: bool = True
    pace: float = DEFAULT_PACE


_PARTS = LargeParts()
_KEPT = record(
    lambda **values: Kept(figure=None, **values), key=TEXT, name=LINE, data=TEXT, network=_PARTS.network.at("learner")
)
_EXERCISE = converted(
    record(dict, data=TEXT, work=WORK), lambda progress: progress, lambda read: ExperimentProgress.of_work(**read)
)
_CONTENTS = record(
    _Contents,
    game=record(Game, **playing_keys(_PARTS), shelf=sequence(_KEPT), experiment=optional(_EXERCISE)),
    shown=SAMPLE,
    datasets=mapping(DATASET),
    left_out=mapping(DATA_MARK),
    normalise=FLAG,
    pace=plain(float, "a number of samples a second", lambda pace: pace == 0 or 0.1 <= pace <= 1e9),
)
_FILE = Codec(
    lambda contents, place: {"kind": GAME_KIND, **_CONTENTS.write(contents, place)},
    lambda stored, place: _checked(_CONTENTS.read(stored, place)) if stored.get("kind") == GAME_KIND else None,
)


def is_game_file(path: Path) -> bool:
    return path.suffix.lower() == GAME_SUFFIX and not path.is_dir()


def can_carry(dataset: Dataset) -> bool:
    size = sum(array.nbytes for part in dataset.parts for array in (part.inputs, part.targets) if array is not None)
    return is_mnist(dataset) or size <= MAX_CARRIED_BYTES


def write(path: Path, state: State, stays_here: bool = False) -> tuple[str, ...]:
    """Returns sentences that say which of the user's data sets went in.

    A file that `stays_here` is not for sharing, so it holds all of them, together with their paths.
    """
    game, datasets = state.game, {key: each for key, each in state.datasets.items() if key != MNIST}
    game = game if game.work else replace(game, experiment=None)
    contents = _Contents(game, state.shown, datasets, {}, state.preferences.normalise, state.preferences.pace)
    contents = contents if stays_here else _to_share(contents)
    learners = (game.learner, *(kept.learner for kept in game.shelf))
    if not all(np.isfinite(each.network.parameters).all() for each in learners):
        raise GoodgameError("A network has weights that are NaN or infinite, so the game was not saved. Undo that.")
    if len(game.shelf) > MAX_SHELF or len(content := pack(_FILE, contents)) > MAX_FILE_BYTES:
        raise GoodgameError(
            f"A game file holds at most {MAX_SHELF:,} networks on its shelf and {MAX_FILE_BYTES >> 20:,} MB. "
            "Delete some from the shelf."
        )
    write_atomically(path, content)
    return (
        *(f"It holds your data set {dataset.name}." for dataset in contents.datasets.values()),
        *(
            f"{mark.name} is larger than {MAX_CARRIED_BYTES >> 20} MB and is not in the file. Open that data first."
            for mark in contents.left_out.values()
        ),
    )


def read(path: Path, at_hand: Iterable[Dataset] = ()) -> State:
    """The game, with no scores on its shelf. Data that the file has left out is looked for among those `at_hand`."""
    with reading(path):
        is_container = is_safetensors(read_head(path))
        check_size(path, size := path.stat().st_size, size)
        contents: _Contents | None = unpack(_FILE, path) if is_container else None
    if contents is None:
        raise GoodgameError(f"{path.name} is not a game, an exercise or a hand-in of goodgame's.")
    datasets, known = dict(contents.datasets), [each for each in at_hand if not is_mnist(each)]
    for key, mark in contents.left_out.items():
        if found := next(filter(mark.recognises, known), None):
            datasets[key] = found.split() if found.labelled else found
        elif key == contents.game.data:
            raise GoodgameError(
                f"{path.name} needs {mark.name}, which was too large to include. "
                "Open that data first, or name it as `data` or with --data."
            )
    try:
        return _state_of(contents, datasets | {MNIST: load_mnist()})
    except GoodgameError as error:
        raise GoodgameError(f"{path.name} cannot be opened. {error}") from error


def _to_share(contents: _Contents) -> _Contents:
    """Without paths, the names of picture files, large data, or samples that were collected for other data."""
    game, datasets = contents.game, contents.datasets
    relevant = {sample for each in (load_mnist(), *datasets.values()) for sample in belonging(game.mine, each)}
    mine = tuple(
        replace(sample, collected_for=sample.collected_for and replace(sample.collected_for, source=""))
        for sample in game.mine
        if sample in relevant
    )
    drawing, *slots = (sample and replace(sample, file="") for sample in (game.drawing, *game.slots))
    return replace(
        contents,
        game=replace(game, mine=mine, drawing=drawing, slots=tuple(slots)),
        shown=replace(contents.shown, file=""),
        datasets={key: replace(each, source="", notes=()) for key, each in datasets.items() if can_carry(each)},
        left_out={key: replace(mark_of(each), source="") for key, each in datasets.items() if not can_carry(each)},
    )


def _checked(contents: _Contents) -> _Contents:
    game = contents.game
    if len(game.mine) > MAX_MINE or len(game.shelf) > MAX_SHELF:
        raise ValueError(f"a game holds at most {MAX_MINE:,} samples in Mine and {MAX_SHELF:,} networks on the shelf")
    if game.data not in {MNIST, *contents.datasets, *contents.left_out}:
        raise ValueError("its data set is missing")
    return replace(contents, datasets={key: _checked_data(each) for key, each in contents.datasets.items()})


def _checked_data(dataset: Dataset) -> Dataset:
    for part in dataset.parts:
        check_amount(dataset.name, *part.inputs.shape)
    train, count = dataset.train, dataset.train.inputs.shape[1]
    kinds = {(part.inputs.dtype, part.picture, part.task) for part in dataset.parts}
    described = {part.description.count for part in dataset.parts if part.description}
    if len(kinds) > 1 or described - {count} or len(dataset.input_names) not in (0, count):
        raise ValueError("the parts of its data set do not match")
    if len(train.classes) > MAX_CLASSES or bool(train.picture) != (train.inputs.dtype == np.uint8):
        raise ValueError("its data set is of no kind that goodgame reads")
    return replace(dataset, test=None if dataset.test is None else replace(dataset.test, held_out=True))


def _state_of(contents: _Contents, datasets: Mapping[str, Dataset]) -> State:
    """Everything gets a new key, so that nothing in a file can pass for something that the session has already."""
    game, dataset = contents.game, datasets[contents.game.data]
    dataset.train.check_fits(game.learner.network)
    keys = {key: MNIST if key == MNIST else new_key() for key in datasets}
    shelf = [replace(kept, data=keys.get(kept.data, MNIST), key=new_key()) for kept in game.shelf]
    renamed = {old.key: new.key for old, new in zip(game.shelf, shelf, strict=True)}
    if progress := game.experiment:
        work = progress.work
        if work is None or progress.data not in datasets:
            raise GoodgameError("Its exercise is for data that it does not hold.")
        work.exercise.check(datasets[progress.data])
        attempts = tuple(replace(each, network=renamed.get(each.network, "")) for each in work.attempts)
        progress = ExperimentProgress.of_work(keys[progress.data], replace(work, attempts=attempts))
    mine = stack(belonging(game.mine, dataset), dataset)
    drawing, *slots = (sample and _as_found(sample, dataset, mine) for sample in (game.drawing, *game.slots))
    game = replace(game, data=keys[game.data], drawing=drawing, slots=tuple(slots), experiment=progress)
    shown = _as_found(contents.shown, dataset, mine)
    return State(
        replace(game, shelf=tuple(shelf), left_with=renamed.get(game.left_with, "")),
        shown if shown.fits(dataset) else Sample.blank(dataset),
        {keys[key]: each for key, each in datasets.items() if key != MNIST},
        preferences=Preferences(pace=contents.pace, normalise=contents.normalise),
    )


def _as_found(sample: Sample, dataset: Dataset, mine: Samples) -> Sample:
    """Look up whether the sample is a row of the data or a test sample, whatever the file says."""
    if sample.ink is not None and (sample.ink.dtype != np.uint8 or not min(sample.ink.shape) > 0):
        sample = replace(sample, ink=None)
    if sample.part:
        rows = samples_of(sample.part, dataset, mine)
        if sample.row < len(rows) and np.array_equal(rows.inputs[sample.row], sample.inputs):
            return Sample.of(rows, sample.part, sample.row)
    is_copy = Sample(sample.inputs).fits(dataset) and bool(copies_of_tests(sample.inputs[None], dataset)[0])
    held_out = sample.held_out or sample.part is Part.TEST or is_copy
    return replace(sample, part=None, row=0, targets=None, held_out=held_out)
