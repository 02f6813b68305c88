"""Turns the table of actions into a menu bar with shortcuts."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMenu

from goodgame.session.keys import ActionKey
from goodgame.ui.actions.table import MENUS, Action, MenuItem, Submenu
from goodgame.ui.panel_window import PanelWindow
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.widgets.basics import DELETE_KEYS, fill_menu, menu_text

YIELDING_KEYS = {"Space", "Left", "Right", "Up", "Down", "Del"}
"""Buttons, sliders and lists need these, so they act only when the control with the focus passes them on."""
STATE: Changes = {
    Field.HISTORY,
    Field.HISTORY_POSITION,
    Field.PREFERENCES,
    Field.DATASET,
    Field.PAGE,
    Local.FOCUS,
    Local.PALETTE,
}


class Menus(QObject):
    def __init__(self, window: PanelWindow) -> None:
        super().__init__(window)
        self._window = window
        self.actions: dict[QAction, Action] = {}
        self.by_key: dict[ActionKey | None, QAction] = {}
        self._submenus: dict[QAction, Submenu] = {}
        for title, items in MENUS.items():
            self._add(window.menuBar().addMenu(title), items)
        window.link.changed.connect(self.refresh)
        self.refresh(STATE)

    def trigger(self, key: ActionKey) -> None:
        self.by_key[key].trigger()

    def take_key(self, event: QKeyEvent) -> bool:
        """Run the action of a key that no control wanted. Returns whether there is one."""
        modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        key = "" if modifiers else "Del" if event.key() in DELETE_KEYS else QKeySequence(event.key()).toString()
        action = next((action for action, each in self.actions.items() if key in YIELDING_KEYS & set(each.keys)), None)
        if action:
            action.trigger()
        return action is not None

    def refresh(self, changes: Changes) -> None:
        if changes.isdisjoint(STATE):
            return
        for action, declared in (self.actions | self._submenus).items():
            if declared.enabled:
                action.setEnabled(declared.enabled(self._window))
            if isinstance(declared, Action) and declared.checked:
                action.setChecked(declared.checked(self._window))
        snapshot = self._window.link.snapshot
        position, names = snapshot.history_position, ("", *snapshot.history, "")
        for key, text, entry in (
            (ActionKey.UNDO, "&Undo", names[position]),
            (ActionKey.REDO, "&Redo", names[position + 1]),
        ):
            self.by_key[key].setText(f"{text} “{menu_text(entry[:50])}”" if entry else text)

    def _add(self, menu: QMenu, items: Iterable[MenuItem]) -> None:
        for item in items:
            if item is None:
                menu.addSeparator()
            elif isinstance(item, Action):
                menu.addAction(self._action(item))
            elif isinstance(item.entries, tuple):
                self._add(menu.addMenu(item.text), item.entries)
            else:
                submenu = menu.addMenu(item.text)
                self._submenus[submenu.menuAction()] = item
                submenu.aboutToShow.connect(partial(self._fill, submenu, item))

    def _action(self, declared: Action) -> QAction:
        yielding = [key for key in declared.keys if key in YIELDING_KEYS]
        action = QAction("\t".join([declared.text, *yielding[:1]]), self, checkable=declared.checked is not None)
        action.setShortcuts([QKeySequence(key) for key in declared.keys if key not in yielding])
        action.setIconText(declared.text.replace("&", "").rstrip("…"))
        action.setStatusTip(declared.tip)
        action.triggered.connect(lambda: declared.run(self._window))
        action.setData(list(declared.keys))
        self.actions[action], self.by_key[declared.key] = declared, action
        return action

    def _fill(self, menu: QMenu, submenu: Submenu) -> None:
        assert callable(submenu.entries)
        fill_menu(menu, submenu.entries(self._window))
