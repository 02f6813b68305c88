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
from goodgame.session.commands import files, stage
from goodgame.session.sample import Sample
from goodgame.ui import dialogs
from goodgame.ui.link import Link
from goodgame.ui.panel_window import PanelWindow

DATA_SUFFIXES = (".csv", ".tsv", ".txt", ".gz", ".npz", ".json", ".jsonl", ".data", "ubyte")


def open_network(window: PanelWindow) -> None:
    then = window.link.bound(files.open_any)
    dialogs.choose_files(window, "Open a network", "Networks", formats.READABLE_SUFFIXES, then)


def save(window: PanelWindow) -> None:
    if window.link.snapshot.file:
        window.link.send(files.save_again)
    else:
        save_as(window)


def save_as(window: PanelWindow) -> None:
    snapshot = window.link.snapshot
    name = Path(snapshot.file).stem or str(snapshot.network.layout)[:60]
    dialogs.choose_target(window, "Save the network", name, formats.WRITABLE, window.link.bound(files.save))


def open_picture(window: PanelWindow) -> None:
    then = window.link.bound(stage.open_picture)
    dialogs.choose_files(window, "Open a picture", "Pictures", PICTURE_SUFFIXES, then)


def open_data(window: PanelWindow) -> None:
    dialogs.choose_files(window, "Open data", "Data", DATA_SUFFIXES, window.link.bound(files.open_data))


def open_folder(window: PanelWindow) -> None:
    dialogs.choose_folder(window, "Open a data folder", window.link.bound(files.open_data))


def export_table(window: PanelWindow) -> None:
    name, kinds = (
        safe_file_name(window.link.snapshot.dataset.name),
        {".csv": "CSV table", ".json": "Values/Targets JSON"},
    )
    dialogs.choose_target(window, "Export the table", name, kinds, window.link.bound(files.export_table))


def paste(window: PanelWindow) -> None:
    content = QGuiApplication.clipboard().mimeData()
    if content is None or not take(window.link, content):
        window.link.refuse("The clipboard holds no picture. Copy one first.")


def can_take(content: QMimeData) -> bool:
    return content.hasImage() or any(url.isLocalFile() for url in content.urls())


def take(link: Link, content: QMimeData) -> bool:
    """Open what was pasted or dropped. Returns whether there was anything to open."""
    paths = [Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()]
    if paths:
        link.send(files.open_several, paths)
    elif content.hasImage():
        link.send(stage.open_picture, dialogs.png_of(QImage(content.imageData())))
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
