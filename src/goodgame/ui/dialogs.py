"""Asking for a file, a folder or a line of text. Each function returns at once, and calls `then` with the answer."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from PySide6.QtCore import QBuffer, QMimeData, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog, QInputDialog, QWidget

from goodgame.engine.analysis.tabular import Table
from goodgame.engine.errors import GoodgameError
from goodgame.files.spreadsheet import write_csv
from goodgame.session.state import NoteKind
from goodgame.ui.link import Link


def choose_files(
    parent: QWidget, title: str, kind: str, suffixes: Iterable[str], then: Callable[[Path], object], many: bool = False
) -> None:
    patterns = " ".join(f"*{suffix}" for suffix in sorted(suffixes))
    dialog = _file_dialog(parent, title, then)
    dialog.setNameFilters([f"{kind} ({patterns})", "All files (*)"])
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles if many else QFileDialog.FileMode.ExistingFile)
    dialog.open()


def choose_folder(parent: QWidget, title: str, then: Callable[[Path], object]) -> None:
    dialog = _file_dialog(parent, title, then)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.open()


def choose_target(
    parent: QWidget, title: str, name: str, kinds: Mapping[str, str], then: Callable[[Path], object]
) -> None:
    """`kinds` has a label for each suffix. A name typed without one gets that of the chosen kind."""
    filters = {f"{label} (*{suffix})": suffix for suffix, label in kinds.items()}
    dialog = _file_dialog(parent, title, then)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(filters))
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
    dialog.selectFile(name + next(iter(kinds)))
    dialog.open()


def ask_text(parent: QWidget, title: str, question: str, text: str, then: Callable[[str], object]) -> None:
    """The question must be the program's own words, since Qt may read it as HTML."""
    dialog = QInputDialog(parent)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle(title)
    dialog.setLabelText(question)
    dialog.setTextValue(text)
    dialog.textValueSelected.connect(then)
    dialog.open()


def export_table(parent: QWidget, link: Link, name: str, table: Callable[[], Table | None]) -> None:
    header, rows = table() or ((), ())
    write = writer(link, lambda path: write_csv(path, header, rows))
    choose_target(parent, "Export a table", name, {".csv": "CSV table"}, write)


def files_in(content: QMimeData) -> list[Path]:
    """The files among what was pasted or dropped."""
    return [Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()]


def png_of(image: QImage) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def writer(link: Link, write: Callable[[Path], object]) -> Callable[[Path], None]:
    """Wrap a function that writes a file, so that the user is told whether it worked."""

    def write_and_tell(path: Path) -> None:
        try:
            write(path)
        except GoodgameError as error:
            link.said.emit(str(error), NoteKind.ALERT)
        else:
            link.said.emit(f"Exported {path}", NoteKind.INFO)

    return write_and_tell


def _file_dialog(parent: QWidget, title: str, then: Callable[[Path], object]) -> QFileDialog:
    dialog = QFileDialog(parent.window(), title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.filesSelected.connect(lambda names: [then(Path(name)) for name in names])
    return dialog
