"""The actions that ask for something first: a file, the clipboard or some values."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication, QImage

from goodgame import formats
from goodgame.data.pictures.files import PICTURE_SUFFIXES
from goodgame.data.tables.encoding import numbered_inputs
from goodgame.data.tables.rows import row_text, table_inputs
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import TableInputs
from goodgame.files.names import safe_file_name
from goodgame.formats.native import GAME_SUFFIX
from goodgame.session.commands import files, games, stage
from goodgame.session.exercises.marking import are_hand_ins
from goodgame.session.sample import Sample
from goodgame.session.storage.game_file import is_game_file
from goodgame.ui import dialogs
from goodgame.ui.panel_window import PanelWindow
from goodgame.ui.widgets.basics import Entries

DATA_SUFFIXES = (".csv", ".tsv", ".txt", ".gz", ".npz", ".json", ".jsonl", ".data", "ubyte")
WHOLE_GAME = {GAME_SUFFIX: "Whole goodgame game"}


def open_network(window: PanelWindow) -> None:
    then = window.link.bound(files.open_any)
    dialogs.choose_files(window, "Open", "Games and networks", (*formats.READABLE_SUFFIXES, GAME_SUFFIX), then)


def save(window: PanelWindow) -> None:
    if window.link.snapshot.file:
        window.link.send(files.save_again)
    else:
        save_as(window)


def save_as(window: PanelWindow) -> None:
    snapshot = window.link.snapshot
    name = Path(snapshot.file).stem or str(snapshot.network.layout)[:60]
    wants_whole = is_game_file(Path(snapshot.file)) or (snapshot.experiment and snapshot.experiment.work)
    kinds = WHOLE_GAME | formats.WRITABLE if wants_whole else formats.WRITABLE | WHOLE_GAME
    dialogs.choose_target(window, "Save as", name, kinds, window.link.bound(files.save))


def save_game(window: PanelWindow) -> None:
    name = Path(window.link.snapshot.file).stem or "My game"
    dialogs.choose_target(window, "Save the whole game", name, WHOLE_GAME, window.link.bound(files.save))


def earlier_games(window: PanelWindow) -> Entries:
    return {path.stem: window.link.bound(games.open_game, path) for path in games.earlier_games()}


def make_exercise(window: PanelWindow) -> None:
    from goodgame.ui.exercises.editor import ExerciseEditor

    ExerciseEditor.open_over(window, window.link)


def mark_folder(window: PanelWindow) -> None:
    dialogs.choose_folder(window, "Choose the folder of hand-ins", lambda folder: mark(window, [folder]))


def mark(window: PanelWindow, paths: list[Path]) -> None:
    from goodgame.ui.exercises.class_sheet import ClassSheet

    ClassSheet.open_over(window, window.link).mark(paths)


def open_picture(window: PanelWindow) -> None:
    then = window.link.bound(stage.open_picture)
    dialogs.choose_files(window, "Open a picture", "Pictures", PICTURE_SUFFIXES, then)


def open_data(window: PanelWindow) -> None:
    dialogs.choose_files(window, "Open data", "Data", DATA_SUFFIXES, window.link.bound(files.open_data))


def open_folder(window: PanelWindow) -> None:
    dialogs.choose_folder(window, "Open a data folder", window.link.bound(files.open_data))


def export_table(window: PanelWindow) -> None:
    name = safe_file_name(window.link.snapshot.dataset.name)
    kinds = {".csv": "CSV table", ".json": "Values/Targets JSON"}
    dialogs.choose_target(window, "Export the table", name, kinds, window.link.bound(files.export_table))


def paste(window: PanelWindow) -> None:
    content = QGuiApplication.clipboard().mimeData()
    if content is None or not take(window, content):
        window.link.refuse("The clipboard holds no picture. Copy one first.")


def can_take(content: QMimeData) -> bool:
    return content.hasImage() or bool(dialogs.files_in(content))


def take(window: PanelWindow, content: QMimeData) -> bool:
    """Open what was pasted or dropped. Returns whether there was anything to open."""
    paths = dialogs.files_in(content)
    if are_hand_ins(paths):
        mark(window, paths)
    elif paths:
        window.link.send(files.open_several, paths)
    elif content.hasImage():
        window.link.send(stage.open_picture, dialogs.png_of(QImage(content.imageData())))
    return can_take(content)


def type_values(window: PanelWindow) -> None:
    link, network = window.link, window.link.snapshot.network
    table = network.inputs if isinstance(network.inputs, TableInputs) else numbered_inputs(network.sizes[0])

    def put(text: str) -> None:
        try:
            (values,), notes = table_inputs(text, table)
            if notes:
                link.refuse(" ".join(notes))
            # As with a touched-up picture, a test row stays one for as long as any of its values does.
            held_out = link.shown.sample.held_out and bool(
                np.isclose(values, link.shown.sample.inputs, rtol=1e-4).any()
            )
            link.shown.draw(Sample(values, held_out=held_out), "Set the inputs")
        except GoodgameError as error:
            link.refuse(str(error))

    prompt = f"A value for each of {', '.join(column.title for column in table.columns)[:120]}, with commas between:"
    dialogs.ask_text(window, "Type the values", prompt, row_text(link.shown.sample.inputs, table), put)
