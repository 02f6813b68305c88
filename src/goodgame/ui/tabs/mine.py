"""Mine: the user's own labelled samples."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QPushButton, QWidget

from goodgame.session.commands import lessons, playing
from goodgame.session.figures.views import Subject, View
from goodgame.session.sample import Part
from goodgame.ui import dialogs
from goodgame.ui.charts.sample_grid import SampleGrid
from goodgame.ui.link import Link
from goodgame.ui.panels.panel import Panel
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.widgets.basics import CTRL, DELETE_KEYS, STRETCH, button, check_box, column, pop_up, row


class MinePanel(Panel):
    watches = (Field.OWN, Local.SCORES, Field.SETTINGS, Field.NETWORK)
    interval = 0.3

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.grid = SampleGrid(
            self, "Mine", f"Click a sample to see it; {CTRL} or Shift selects several.", select_many=True
        )
        self.grid.empty_text = "Draw a digit, then press “Add the shown sample as…” to start a collection of your own."
        self.grid.chosen.connect(partial(link.shown.show_row, Part.MINE))
        self.grid.selection_changed.connect(self._enable)
        self.add = button(self, "Add the shown sample as…", "Keep the sample on the stage, with its class.", self._add)
        self.relabel = button(self, "Relabel…", "Give the selected samples another class.", self._relabel)
        self.delete = button(self, "Delete", "Take the selected samples out of Mine.", self._delete)
        self.export = button(self, "Export as PNGs…", "Write each sample into a folder for its class.", self._export)
        self.mix = check_box(self, "Mix into training", "Let training runs see these samples too.", self._mix)
        controls = column(
            self.add, row(self.relabel, self.delete, spacing=6), self.export, self.mix, STRETCH, spacing=6
        )
        self.setLayout(row(controls, self.grid, spacing=16, grow=[1]))

    def figure_subjects(self) -> list[Subject]:
        return [self.link.subject(View.DATA, part=Part.MINE)]

    def refresh(self, changes: Changes) -> None:
        own = self.link.snapshot.own
        score, current = self.link.scores.of(Part.MINE)

        def caption(row: int) -> str:
            name = own.classes[own.labels[row]]
            return name if score is None or score.correct[row] else f"{name} → {score.classes[score.predictions[row]]}"

        self.grid.show_rows(own, np.arange(len(own))[::-1], caption)
        self.mix.setChecked(self.link.snapshot.settings.mine_share > 0)
        self._enable()
        marked = f" · {score.hits:,} right{'' if current else ' (catching up)'}" if score else ""
        self.summarised.emit(f"{len(own):,} of your own{marked}")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in DELETE_KEYS:
            self._delete()
        else:
            event.ignore()

    def _enable(self) -> None:
        own = self.link.snapshot.own
        self.relabel.setEnabled(bool(self.grid.selected))
        self.delete.setEnabled(bool(self.grid.selected))
        self.export.setEnabled(len(own) > 0 and own.picture is not None)

    def _offer_classes(self, under: QPushButton, send: Callable[[str], None]) -> None:
        pop_up(under, {name: partial(send, name) for name in self.link.snapshot.network.classes})

    def _add(self) -> None:
        self._offer_classes(self.add, self.link.bound(lessons.add_to_mine, [self.link.shown.sample]))

    def _relabel(self) -> None:
        self._offer_classes(self.relabel, self.link.bound(lessons.relabel, sorted(self.grid.selected)))

    def _delete(self) -> None:
        self.link.send(lessons.delete_from_mine, sorted(self.grid.selected))

    def _export(self) -> None:
        dialogs.choose_folder(self, "Export Mine into", self.link.bound(lessons.export_mine))

    def _mix(self, on: bool) -> None:
        self.link.send(playing.configure, mine_share=lessons.SHARE_FOR_NEW_CLASSES if on else 0.0)
