"""Compare: the shelf of kept networks beside the live one, as a table and as a plot."""

from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from goodgame import formats
from goodgame.engine.analysis.tabular import Table
from goodgame.session.commands import files, shelf
from goodgame.session.figures.views import Subject, View
from goodgame.session.sample import Sample
from goodgame.ui import dialogs, theme
from goodgame.ui.link import Link
from goodgame.ui.panels.panel import Panel
from goodgame.ui.sheets.side_by_side import SideBySide
from goodgame.ui.sheets.sweep import SweepSheet
from goodgame.ui.shelf.columns import FIGURES, NAME, Cell, Ink, ShelfColumn, answers, differences_column
from goodgame.ui.shelf.rows import LIVE, WATCHED, Row, ShelfRows
from goodgame.ui.shelf.size_plot import SizePlot
from goodgame.ui.shelf.table import ShelfTable
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.state.jobs import Job
from goodgame.ui.widgets.basics import CTRL, STRETCH, Entries, Segments, button, column, label, pop_up, row
from goodgame.ui.widgets.lettering import CENTRE

CONTROLS_WIDTH = 172
GAPS = 36
PLOT_WIDTH = 175
ANSWER_MILLISECONDS = 40
"""The pen may move many times a frame, and the answers to all those moves would hold it up."""
AT_ONCE = 1_500_000
"""Up to this many multiplications, answering a stroke is too quick to be worth a thread."""
EMPTY = "Press Keep to put a copy of the network on the shelf. Then train or change it, and compare the two here."
HINT = f"Shelf:  double-click switches to a network  ·  {CTRL}+click selects two to compare  ·  right-click for more"


class ComparePanel(Panel):
    watches = (*WATCHED, Field.SLOTS, Field.FOLLOWING, Field.TRAINING, Field.TESTING)
    interval = 0.2

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self._rows: list[Row] = []
        self._shelf = ShelfRows(self, link)
        self._shelf.scored.connect(self._show_all)
        self._answering = Job[dict[str, list[Cell]]](self, link, self._show_table)
        self._soon = QTimer(self, singleShot=True, interval=ANSWER_MILLISECONDS)
        self._soon.timeout.connect(self._ask)
        controls = self._controls()
        self.setStatusTip(HINT)
        self.shelf, self.plot = ShelfTable(self), SizePlot(self)
        self.shelf.selectionModel().selectionChanged.connect(self._show_selection)
        self.shelf.doubleClicked.connect(self._switch)
        self.shelf.key_pressed.connect(self._take_key)
        self.shelf.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.shelf.customContextMenuRequested.connect(self._offer)
        self.plot.pointed.connect(link.hinted)
        self.plot.chosen.connect(self.shelf.select)
        self.note = label(self.shelf.viewport(), "", "muted", wrap=True)
        self.note.setAlignment(CENTRE)
        self.note.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.shelf.viewport().setLayout(column(self.note, margins=(24, 24, 24, 0)))
        self.setLayout(row(controls, self.shelf, self.plot, spacing=12))

    @property
    def _shows_slots(self) -> bool:
        return self.view.buttons["stored"].isChecked()

    def refresh(self, changes: Changes) -> None:
        if changes != {Local.SAMPLE}:
            self._show_all()
        elif not self._shows_slots and not self._soon.isActive():
            self._soon.start()

    def figure_subjects(self) -> list[Subject]:
        return [self.link.subject(View.SIZE, compared=tuple(each.compared for each in self._rows if each.fits))]

    def table(self) -> Table:
        asked = [f"slot {slot}" for slot in self._stored()] if self._shows_slots else ["answer"]
        dataset = self.link.snapshot.dataset
        is_numbers, part = not dataset.train.task.has_right_answers, "training" if dataset.test is None else "test"
        details = ["RMSE"] if is_numbers else ["weakest class", "its accuracy"]
        scores = (f"{part} {dataset.train.task.figure_name}", f"{part} samples", *details)
        return ("network", "shape", "parameters", "samples seen", *scores, *asked), [
            (
                *(each.name, str(each.network.layout), each.parameters, each.seen, each.figure),
                each.score and each.score.samples,
                *([each.score and each.score.rmse] if is_numbers else each.weakest or ("", "")),
                *(self._answer(place, each).text for place in range(len(asked))),
            )
            for each in self.shelf.networks.rows
        ]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_width()

    def _controls(self) -> QWidget:
        box = QWidget(self)
        self.keep = button(box, "Keep", "Put a copy of the live network on the shelf.", self.link.bound(shelf.keep))
        self.add = button(box, "Add files…", "Put network files on the shelf.", self._add_files)
        self.switch = button(box, "Switch to", "Put the selected network on the stage.", self._switch)
        self.pair = button(box, "Side by side", "Look at two networks in detail.", self._open_pair)
        self.sweep = button(box, "Sweep…", "Train a list of shapes, settings or seeds.", self._open_sweep)
        self.more = button(box, "More…", "Sort the shelf, or rename or delete the selected network.", self._offer_more)
        grid = QGridLayout()
        grid.setSpacing(4)
        for place, each in enumerate((self.keep, self.add, self.switch, self.pair, self.sweep, self.more)):
            grid.addWidget(each, *divmod(place, 2))
        tip = "Show each network's figures, or its answers to the samples in the storage slots."
        self.view = Segments(box, "Columns", tip, {"figures": "Figures", "stored": "Stored samples"})
        self.view.chosen.connect(self._show_all)
        box.setProperty("role", "compact")
        box.setLayout(column(grid, self.view, STRETCH, spacing=5))
        box.setFixedWidth(CONTROLS_WIDTH)
        return box

    def _share_width(self) -> None:
        """The table gets what its columns need, and the plot what is left."""
        wanted = CONTROLS_WIDTH + GAPS + sum(theme.scaled(each.width) for each in self._columns())
        left = self.width() - CONTROLS_WIDTH - GAPS - sum(self.shelf.whole_widths())
        self.plot.setFixedWidth(max(PLOT_WIDTH, min(left, round(0.3 * self.width()))))
        self.plot.setVisible(self.width() - wanted >= PLOT_WIDTH and self.link.snapshot.dataset.labelled)

    def _stored(self) -> dict[int, Sample]:
        snapshot = self.link.snapshot
        prepared = (each and each.prepared(snapshot.dataset, snapshot.preferences.normalise) for each in snapshot.slots)
        return {slot: each for slot, each in enumerate(prepared) if each and each.fits(snapshot.dataset)}

    def _columns(self) -> list[ShelfColumn]:
        snapshot = self.link.snapshot
        if not self._shows_slots:
            answer = ShelfColumn("Answer", "What it says to the sample on the stage.", 68, partial(self._answer, 0))
            name, shape, *figures = FIGURES[snapshot.dataset.train.task]
            differ = len({each.settings for each in self._rows if each.settings}) > 1 and self._rows[0].settings
            return [name, shape, *([differences_column(self._rows[0])] if differ else []), *figures, answer]
        return [NAME] + [
            ShelfColumn(f"Slot {slot}", "Its answer.", 64, partial(self._answer, place), CENTRE, snapshot.slots[slot])
            for place, slot in enumerate(self._stored())
        ]

    def _answer(self, place: int, each: Row) -> Cell:
        cells = (self._answering.result or {}).get(each.key, ())
        return cells[place] if place < len(cells) else Cell(ink=Ink.MUTED)

    def _show_all(self) -> None:
        self._rows = self._shelf.rows()
        self._ask()
        self._share_width()
        self._show_selection()
        has_nothing_stored = self._shows_slots and not self._stored()
        self.note.setText(EMPTY * (len(self._rows) == 1))
        remarks = [f"{len(self._rows) - 1} on the shelf"]
        remarks += ["right-click a storage slot to store a sample"] * has_nothing_stored
        remarks += ["* on its own classes only"] * any(each.is_partial for each in self._rows)
        remarks += ["catching up"] * (not self._rows[0].is_current)
        self.summarised.emit("  ·  ".join(remarks))

    def _ask(self) -> None:
        dataset, on_stage = self.link.snapshot.dataset, [] if self._samples_flash_by() else [self.link.shown.sample]
        asked = list(self._stored().values()) if self._shows_slots else on_stage
        # While the tab is hidden, its rows may be those of earlier data.
        sizes = {sample.inputs.size for sample in asked}
        networks = {each.key: each.network for each in self._rows if each.fits and each.network.sizes[0] in sizes}
        is_small = sum(each.layout.work for each in networks.values()) * len(asked) <= AT_ONCE
        subject = self._shows_slots and self.link.snapshot.slots
        self._answering.ask(subject, answers, networks, asked, dataset, at_once=is_small)
        self._show_table()

    def _samples_flash_by(self) -> bool:
        """Answers would then be for a sample that has already left the stage."""
        snapshot = self.link.snapshot
        is_fast = not 0 < snapshot.preferences.pace <= 1 / self.interval
        return snapshot.following and (snapshot.training or snapshot.testing is not None) and is_fast

    def _show_table(self) -> None:
        self.shelf.headings.picture = self.link.snapshot.dataset.train.picture
        self.shelf.networks.show([*self._rows[:1], *reversed(self._rows[1:])], self._columns())

    def _show_selection(self) -> None:
        self.switch.setEnabled(len(self._chosen()) == 1)
        self.pair.setEnabled(sum(each.fits for each in self._rows) > 1)
        self.plot.show_rows(self._rows, self.shelf.selected, self.link.snapshot.dataset.train.task)

    def _chosen(self) -> list[Row]:
        """The selected networks that are on the shelf."""
        selected = self.shelf.selected
        return [each for each in self._rows if each.key in selected and each.key != LIVE]

    def _entries(self) -> Entries:
        chosen = self._chosen()
        entries = {"Switch to it\tReturn": self._switch, "Rename…\tF2": self._rename} if len(chosen) == 1 else {}
        entries |= {"Delete\tDel": self._delete} if chosen else {}
        entries |= {"Side by side": self._open_pair} if self.pair.isEnabled() else {}
        return {**entries, "Select all": self.shelf.selectAll, "Sort by": self.shelf.sort_entries()}

    def _offer(self, point: QPoint) -> None:
        pop_up(self.shelf.viewport(), self._entries(), point)

    def _offer_more(self) -> None:
        pop_up(self.more, self._entries())

    def _take_key(self, key: int) -> None:
        {int(Qt.Key.Key_Delete): self._delete, int(Qt.Key.Key_F2): self._rename}.get(key, self._switch)()

    def _switch(self) -> None:
        if len(chosen := self._chosen()) == 1:
            self.link.send(shelf.switch_to, chosen[0].key)

    def _rename(self) -> None:
        if len(chosen := self._chosen()) == 1:
            rename = self.link.bound(shelf.rename, chosen[0].key)
            dialogs.ask_text(self, "Rename", "The network's name:", chosen[0].name, rename)

    def _delete(self) -> None:
        self.link.send(shelf.delete, [each.key for each in self._chosen()])

    def _add_files(self) -> None:
        add = self.link.bound(files.add_to_shelf)
        dialogs.choose_files(self, "Add networks to the shelf", "Networks", formats.READABLE_SUFFIXES, add, many=True)

    def _open_pair(self) -> None:
        SideBySide.open_over(self.window(), self.link).choose(self.shelf.selected)

    def _open_sweep(self) -> None:
        SweepSheet.open_over(self.window(), self.link)
