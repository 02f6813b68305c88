"""The networks in a page's plots: the live one and any from the shelf, each with its colour and a figure."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from goodgame.engine.network import Network
from goodgame.session.figures.views import Compared
from goodgame.session.state import Kept
from goodgame.ui import theme
from goodgame.ui.link import Link
from goodgame.ui.widgets.basics import button, pop_up
from goodgame.ui.widgets.lettering import RIGHT, rounded_box, write

LIVE = "On the stage"
LINE = 18
COLOURS = (0, 1, 4, 8)
"""Places among the theme's class colours, one for each network that the legend has room for."""


@dataclass(frozen=True)
class Entrant:
    name: str
    colour: str
    network: Network


class EntrantList(QWidget):
    changed = Signal()

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent)
        self._link = link
        self.keys: list[str] = []
        """The keys of the networks that were chosen from the shelf. The pages share this list."""
        self.lines: list[tuple[Entrant, str]] = []
        self.add = button(parent, "Compare with…", "Add a network from the shelf to the plots.", self._offer, "quiet")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.setAccessibleName("Networks")

    @property
    def entrants(self) -> tuple[Entrant, ...]:
        """The live network comes first."""
        shelf = {kept.key: kept for kept in self._fitting()}
        named = [(LIVE, self._link.snapshot.network)]
        named += [(shelf[key].name, shelf[key].learner.network) for key in self.keys if key in shelf]
        colours = (theme.CLASS_COLOURS[index] for index in COLOURS)
        return tuple(Entrant(name, colour, network) for (name, network), colour in zip(named, colours, strict=False))

    @property
    def compared(self) -> tuple[Compared, ...]:
        live = Compared.of(str(self._link.snapshot.network.layout), self._link.snapshot)
        return (live, *(Compared.of(kept.name, kept.learner) for kept in self._fitting() if kept.key in self.keys))

    def show_figures(self, figures: Sequence[str]) -> None:
        self.lines = list(zip(self.entrants, figures, strict=True))
        self.setAccessibleDescription(", ".join(f"{entrant.name} {figure}" for entrant, figure in self.lines))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        pitch = min(LINE, self.height() / max(1, len(self.lines)))
        with QPainter(self) as painter:
            for place, (entrant, figure) in enumerate(self.lines):
                line = QRectF(0, place * pitch, self.width(), pitch)
                rounded_box(painter, QRectF(0, line.center().y() - 1.5, 10, 3), 1.5, entrant.colour)
                taken = write(painter, line, figure, RIGHT, theme.TEXT, bold=True)
                write(painter, line.adjusted(16, 0, -taken - 6, 0), entrant.name)

    def _fitting(self) -> list[Kept]:
        test_set = self._link.snapshot.dataset.scored_part
        return [kept for kept in self._link.snapshot.shelf if test_set.fits(kept.learner.network)]

    def _offer(self) -> None:
        entries = {
            f"{'Remove' if kept.key in self.keys else 'Add'} “{kept.name}”": partial(self._toggle, kept.key)
            for kept in self._fitting()
        }
        if entries:
            pop_up(self.add, entries)
        else:
            self._link.refuse("The shelf has no network for this data yet. Press Keep in the Compare tab to add one.")

    def _toggle(self, key: str) -> None:
        """Once the legend is full, the network that was added first makes room."""
        others = [kept.key for each in self.keys for kept in self._fitting() if kept.key == each != key]
        self.keys[:] = others if key in self.keys else [*others, key][1 - len(COLOURS) :]
        self.changed.emit()
