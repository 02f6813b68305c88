"""The window's panels: how they are laid out, and how that layout is remembered."""

from pathlib import Path

from PySide6.QtCore import QEvent, QRect, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QResizeEvent, QStatusTipEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QMainWindow, QSplitter, QWidget

from goodgame.session.commands import playing
from goodgame.session.keys import ActionKey
from goodgame.session.state import SaveStatus
from goodgame.ui import theme
from goodgame.ui.appearance import Appearance
from goodgame.ui.exercises.card import ExerciseCard
from goodgame.ui.link import Link
from goodgame.ui.panels.browser import Browser
from goodgame.ui.panels.class_bars import ClassBars
from goodgame.ui.panels.experiment import ExperimentCard
from goodgame.ui.panels.inspector import InspectorPanel
from goodgame.ui.panels.messages import Banner, Messenger
from goodgame.ui.panels.reading import ReadingCard
from goodgame.ui.panels.status import Status
from goodgame.ui.panels.top_bar import TopBar
from goodgame.ui.panels.training import TrainingPanel
from goodgame.ui.stage.area import StageArea
from goodgame.ui.state.changes import EVERYTHING, Changes, Field, Local
from goodgame.ui.state.memory import Collector
from goodgame.ui.tabs.tab_area import Tabs
from goodgame.ui.walk.panels import ArithmeticPanel
from goodgame.ui.widgets.basics import column, scrolling
from goodgame.ui.widgets.scroll_pin import ScrollPin

UNSAVED_WORK = "Autosave is failing, so closing loses your latest work. Save it elsewhere, or close again."
PRESENTING = "Presenting. F9 or Esc brings the panels back."
FIRST_SIZE = (1440, 900)
SURELY_FREE = 0.88
"""The share of a screen's width and height that is left beside any usual panels and title bar."""
SIDE_WIDTH = 260
NARROWEST_SIDE = 246
STAGE_WIDTH = 600
"""The side panels grow with the text only while they leave the stage this much, and room to grow as well."""
TABS_SHARE = 0.28
READABLE_TABS = 200
"""The height that the curves and a confusion matrix of ten classes need."""
TALL_TABS_SHARE = 0.6
ROOM_FOR_CARDS = 820


class PanelWindow(QMainWindow):
    def __init__(self, link: Link) -> None:
        super().__init__()
        self.link = link
        self.appearance = Appearance(self, link)
        self.setWindowIcon(theme.logo())
        self._warned_of_loss = False
        self._before_presenting: dict[str, list[int]] = {}
        self._collector = Collector(self)
        self._build()
        self._layout_timer = QTimer(self, singleShot=True, interval=800)
        self._layout_timer.timeout.connect(self._remember_layout)
        self._restore_layout()
        for splitter in self._splitters.values():
            splitter.splitterMoved.connect(self._note_layout)
        self.tabs.switched.connect(self._note_layout)
        self.tabs.switched.connect(link.walk.leave)
        self.experiment.tab_wanted.connect(self.tabs.open)
        link.changed.connect(self._refresh)
        self._refresh(EVERYTHING)
        self.stage.setFocus()

    def type_into(self, field: QLineEdit) -> None:
        if self.appearance.is_presenting and not field.isVisible():
            self.toggle_presenting()
        field.setFocus()
        field.selectAll()

    def fit_on_screen(self) -> None:
        """The size of the title bar is known only once the window manager has added it."""
        frame = self.frameGeometry().size() - self.size()
        if self.windowState() == Qt.WindowState.WindowNoState:
            self.resize(self.size().boundedTo(self.screen().availableSize() - frame))

    def toggle_presenting(self) -> None:
        """Hide everything beside the stage and enlarge the text, or go back to the layout that there was."""
        begins = not self.appearance.is_presenting
        if begins:
            self._remember_layout()
            self._before_presenting = self._sizes()
        self.stage.setFocus()
        for each in (*self._sides, self.statusBar()):
            each.setVisible(not begins)
        self.stage.with_slots = not begins
        self.appearance.toggle_presenting()
        self._place_cards()
        if begins:
            self._share_height(TABS_SHARE)
            self.messenger.say(PRESENTING)
            return
        if self.messenger.toast.text() == PRESENTING:
            self.messenger.toast.hide()
        for name, sizes in self._before_presenting.items():
            self._splitters[name].setSizes(sizes)

    def step_text_size(self, by: int) -> None:
        self.appearance.step_text_size(by)
        self._before_presenting |= self._usual_widths()
        for name, sizes in self._usual_widths().items():
            self._splitters[name].setSizes(sizes)
        self.messenger.say(f"Text size: {self.appearance.text_size}%")

    def toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def toggle_tall_tabs(self) -> None:
        upper, lower = self._splitters["tabs"].sizes()
        self._share_height(TABS_SHARE if lower > 0.4 * (upper + lower) else TALL_TABS_SHARE)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The side bar spreads out when there is room."""
        if self.appearance.is_presenting:
            self.appearance.follow_window()
        spacing = min(max((self.height() - 700) // 25, 2), 9)
        for panel, gap in ((self.training, spacing), (self.browser, spacing), (self._side, 2 * spacing + 3)):
            if layout := panel.layout():
                layout.setSpacing(gap)
        self._place_cards()

    def _place_cards(self) -> None:
        """In a low window the stage has no height to spare, so the cards head the side bar, which can scroll."""
        is_low = self.height() < ROOM_FOR_CARDS and not self._left.isHidden()
        for card in (self.experiment, self.exercise):
            card.move_into(self._left if is_low else self._middle, upright=is_low)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QStatusTipEvent):
            self.link.hinted.emit(event.tip())
            return True
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Move) and self.isVisible():
            self._note_layout()
        return super().event(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.link.save_now()
        if self.link.snapshot.saved == SaveStatus.FAILED and not self._warned_of_loss:
            self._warned_of_loss = True
            self.banner.say(UNSAVED_WORK, ActionKey.SAVE_AS)
            event.ignore()
            return
        self.finish()

    def finish(self) -> None:
        """Save everything and end the worker."""
        self._remember_layout()
        self._layout_timer.stop()
        self.hide()
        self.link.close()
        self._collector.finish()

    def _build(self) -> None:
        """Widgets are made in the order in which Tab should reach them."""
        link, centre = self.link, QWidget(self)
        self.top_bar, self.banner = TopBar(centre, link), Banner(centre)
        across = QSplitter(Qt.Orientation.Horizontal, centre)
        self._left = QWidget(across)
        self._left.setLayout(column(side_bar := scrolling(self._left, panels := QWidget(self)), spacing=0, grow=[0]))
        self.training, self.browser = TrainingPanel(panels, link), Browser(panels, link)
        self.class_bars, self._side = ClassBars(panels, link), panels
        panels.setLayout(column(self.training, self.browser, self.class_bars, spacing=12, margins=(16, 12, 16, 4)))
        down = QSplitter(Qt.Orientation.Vertical, across)
        self._upper = QSplitter(Qt.Orientation.Horizontal, down)
        self._middle = middle = QWidget(self._upper)
        right = QWidget(self._upper)
        self.experiment, self.exercise = ExperimentCard(middle, link), ExerciseCard(middle, link)
        at_class_bars = ScrollPin(side_bar)
        at_class_bars.hold(self.experiment.wants_class_bars)
        self.experiment.class_bars_wanted.connect(at_class_bars.hold)
        self.training.more_button.pressed.connect(at_class_bars.release)
        self.area = StageArea(middle, link)
        self.stage = self.area.stage
        middle.setLayout(column(self.experiment, self.exercise, self.area, spacing=0, grow=[2]))
        self.reading = ReadingCard(right, link)
        self.inspector, self.arithmetic = InspectorPanel(right, link), ArithmeticPanel(right, link)
        right.setLayout(column(self.reading, self.inspector, self.arithmetic, spacing=0, grow=[1, 2]))
        self._sides = (self._left, right)
        for side in self._sides:
            side.setMinimumWidth(NARROWEST_SIDE)
        self.tabs = Tabs(down, link)
        self._splitters = {"side": across, "tabs": down, "inspector": self._upper}
        for splitter, stretching in ((across, 1), (down, 0), (self._upper, 0)):
            splitter.setHandleWidth(1)
            splitter.setStretchFactor(stretching, 1)
            splitter.setCollapsible(stretching, False)
        centre.setLayout(column(self.top_bar, self.banner, across, spacing=0, grow=[2]))
        self.setCentralWidget(centre)
        self.status = Status(self, link)
        self.statusBar().addPermanentWidget(self.status, 1)
        self.statusBar().setSizeGripEnabled(False)
        self.messenger = Messenger(link, self.banner, self.stage, self.tabs)
        self.messenger.toast.toggled.connect(self.stage.cover_advice)

    def _refresh(self, changes: Changes) -> None:
        snapshot = self.link.snapshot
        if Field.FILE in changes:
            self.setWindowTitle(f"{Path(snapshot.file).name} – goodgame" if snapshot.file else "goodgame")
        if Field.SAVED in changes:
            self._warned_of_loss = False
        if Local.WALK in changes:
            self.tabs.setVisible(not self.link.walk.is_on)
            self.inspector.setVisible(not self.link.walk.is_on)
            self.arithmetic.setVisible(self.link.walk.is_on)
        if Field.PREFERENCES in changes:
            self._upper.setVisible(not snapshot.preferences.stage_hidden)

    def _share_height(self, share: float) -> None:
        room = self.height() - 110
        tabs = round(max(room * share, min(READABLE_TABS, 0.34 * room)))
        self._splitters["tabs"].setSizes([room - tabs, tabs])

    def _usual_widths(self) -> dict[str, list[int]]:
        wanted, stage = (each * self.appearance.text_size // 100 for each in (SIDE_WIDTH, STAGE_WIDTH))
        side = max(NARROWEST_SIDE, min(wanted, (self.width() - stage) // 2))
        return {"side": [side, self.width() - side], "inspector": [self.width() - 2 * side, side]}

    def _sizes(self) -> dict[str, list[int]]:
        return {name: splitter.sizes() for name, splitter in self._splitters.items()}

    def _note_layout(self) -> None:
        self._layout_timer.start()

    def _remember_layout(self) -> None:
        old = self.link.snapshot.preferences.window
        place = self.normalGeometry().getRect()
        new: dict[str, object] = {"geometry": place, "maximised": self.isMaximized(), "tab": self.tabs.key}
        if not any(each.isHidden() for each in (self._upper, self.tabs, *self._sides)):
            new["splitters"] = self._sizes()
        if changed := {name: value for name, value in new.items() if value != getattr(old, name)}:
            self.link.send(playing.remember, **changed)

    def _restore_layout(self) -> None:
        memory = self.link.snapshot.preferences.window
        area = QRect(*memory.geometry or (0, 0, *FIRST_SIZE))
        screen = QApplication.screenAt(area.center()) if memory.geometry else None
        if screen and screen.availableGeometry().contains(area.topLeft()):
            self.setGeometry(area)
        else:  # a first start, or the screen that it was on is gone
            self.resize(area.size().boundedTo(self.screen().availableSize()))
        # Wayland does not tell how much of the screen its panels take, but it does fit a maximised window between them.
        is_tight = self.size().boundedTo(self.screen().size() * SURELY_FREE) != self.size()
        if memory.maximised or (is_tight and QApplication.platformName().startswith("wayland")):
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self._share_height(TABS_SHARE)
        for name, sizes in {**self._usual_widths(), **memory.splitters}.items():
            self._splitters[name].setSizes(sizes)
        self.tabs.open(memory.tab)
