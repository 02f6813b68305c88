"""The stage, with the bar above it and the caption below it that show during the walk through one step."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QWidget

from goodgame.ui.link import Link
from goodgame.ui.stage.stage import Stage
from goodgame.ui.state.changes import Changes, Local
from goodgame.ui.walk.panels import CaptionPanel, PhaseBar
from goodgame.ui.widgets.basics import column


class StageArea(QWidget):
    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent)
        self._link = link
        self.phases, self.stage, self.caption = PhaseBar(self, link), Stage(self, link), CaptionPanel(self, link)
        self.setLayout(column(self.phases, self.stage, self.caption, spacing=0, grow=[1]))
        link.changed.connect(self._follow)
        self._follow({Local.WALK})

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """While the walk is on, it has these keys."""
        walk, keys = self._link.walk, Qt.Key
        actions: dict[int, Callable[[], object]] = {
            **dict.fromkeys([keys.Key_Right, keys.Key_PageDown], lambda: walk.go_to(walk.place + 1)),
            **dict.fromkeys([keys.Key_Left, keys.Key_PageUp], lambda: walk.go_to(walk.place - 1)),
            **dict.fromkeys([keys.Key_Return, keys.Key_Enter] * self.stage.hasFocus(), walk.keep),
            keys.Key_Home: lambda: walk.go_to(0),
            keys.Key_End: lambda: walk.go_to(len(walk.moments)),
            keys.Key_Space: self.caption.toggle_play,
            keys.Key_Escape: walk.leave,
        }
        if walk.is_on and event.key() in actions:
            actions[event.key()]()
        else:
            event.ignore()

    def _follow(self, changes: Changes) -> None:
        if Local.WALK in changes:
            self.phases.setVisible(self._link.walk.is_on)
            self.caption.setVisible(self._link.walk.is_on)
            if not (self._link.walk.is_on and (focus := QApplication.focusWidget()) and self.isAncestorOf(focus)):
                self.stage.setFocus()
            self._link.inspection.let_go()  # each moment starts with the neuron that its caption speaks of
