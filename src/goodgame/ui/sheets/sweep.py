"""Setting up a sweep. What would be trained is spelt out while the user types."""

from typing import Any

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from goodgame.engine.errors import GoodgameError
from goodgame.engine.settings import KINDS, SPECS
from goodgame.session import sweeps
from goodgame.session.commands.sweeps import start
from goodgame.session.keys import TabKey
from goodgame.ui.link import Link
from goodgame.ui.sheets.sheet import MARGINS, SheetDialog
from goodgame.ui.state.changes import Changes, Field
from goodgame.ui.tabs.tab_area import Tabs
from goodgame.ui.widgets.basics import STRETCH, Choice, button, column, describe, label, row, set_role

ABOUT = (
    "Train several fresh networks in the background, with your present settings but for what you vary here. "
    "Each lands on the shelf and its plot."
)
MOST_NAMED = 6


class SweepSheet(SheetDialog):
    title = "Sweep"
    watches = (Field.SETTINGS, Field.DATASET, Field.BACKGROUND)
    interval = 0.5

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.trials: list[sweeps.Trial] = []
        self.shapes = self._field("Shapes", "The shapes to train, with commas or spaces between them.")
        self.shapes.setText(str(link.snapshot.network.layout))
        options = {name: SPECS[name].label for name in sweeps.VARIABLE if name != "seed"}
        self.setting = Choice(self, "Setting", "A setting to try several values of.", options)
        self.setting.setMinimumWidth(170)
        self.setting.chosen.connect(self._choose_setting)
        self.values = self._field("Values", "The values to try, with spaces between them. Leave it empty for none.")
        self.seeds = self._field("Seeds", "Several seeds show how much of a difference is luck.")
        self.examples, self.plan = label(self, "", "small", wrap=True), label(self, wrap=True)
        self.start = button(self, "Start", "Train them one after the other.", self._start, "primary")
        grid = QFormLayout()
        grid.setSpacing(8)
        grid.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        names = (label(self, "Shapes", "muted"), QWidget(self), self.setting, label(self, "Seeds", "muted"))
        for name, field in zip(names, (self.shapes, self.examples, self.values, self.seeds), strict=True):
            grid.addRow(name, field)
        about = label(self, ABOUT, "muted", wrap=True)
        self.setLayout(column(about, grid, self.plan, STRETCH, row(STRETCH, self.start), spacing=14, margins=MARGINS))
        self.resize(600, 356)
        for field in (self.shapes, self.values, self.seeds):
            field.textChanged.connect(self._show_plan)
            field.returnPressed.connect(self.start.click)

    def refresh(self, changes: Changes) -> None:
        snapshot = self.link.snapshot
        first, last = snapshot.dataset.train.inputs.shape[1], len(snapshot.dataset.train.classes)
        self.examples.setText(
            f"Several:  {first}-{last}, {first}-32-{last}\nEach size in turn:  {first}-1..7-{last}\n"
            f"Grown midway:  {first}-8-{last} then {first}-32-{last}"
            + f"\nWith filters:  {first}-4..8c5-p2-{last}"
            * bool(snapshot.dataset.train.picture)
        )
        self.seeds.setPlaceholderText(f"now {snapshot.settings.seed}; try 1..3")
        self._suggest_values()
        self._show_plan()

    def _field(self, name: str, tip: str) -> QLineEdit:
        field = QLineEdit(self)
        describe(field, name, tip)
        return field

    def _choose_setting(self) -> None:
        self.values.clear()
        self.values.setFocus()
        self._suggest_values()

    def _suggest_values(self) -> None:
        name = self.setting.value
        spec, now = SPECS[name], getattr(self.link.snapshot.settings, name)
        if spec.choices or KINDS[name] is bool:
            self.values.setPlaceholderText(f"any of {' '.join(spec.choices) or 'on off'}")
        else:
            self.values.setPlaceholderText(f"now {now:g}; type several values, with spaces between")

    def _show_plan(self) -> None:
        try:
            self.trials = self._planned()
        except GoodgameError as error:
            self.trials, text = [], str(error)
        else:
            names = [trial.name for trial in self.trials]
            count, epochs = len(names), sum(trial.settings.epochs for trial in self.trials)
            text = f"{count} network{'s' * (count > 1)}, {epochs:,} epoch{'s' * (epochs > 1)} in all:  "
            text += "  ·  ".join(names[:MOST_NAMED] + ["…"] * (count > MOST_NAMED))
        if text != self.plan.text():
            self.plan.setText(text)
            set_role(self.plan, "" if self.trials else "problem")
        self.start.setEnabled(bool(self.trials))

    def _planned(self) -> list[sweeps.Trial]:
        snapshot = self.link.snapshot
        if snapshot.background:
            raise GoodgameError("A sweep is running. Wait for it, or press Cancel in the status bar.")
        typed = {self.setting.value: self.values.text(), "seed": self.seeds.text()}
        varied: dict[str, Any] = {name: sweeps.parse_values(name, text) for name, text in typed.items() if text.strip()}
        trials = sweeps.plan(sweeps.parse_shapes(self.shapes.text()), snapshot.settings, varied)
        for trial in (trials[0], trials[-1]):  # enough to answer a keystroke; the session checks them all
            sweeps.check([trial], snapshot.dataset, snapshot.own)
        return trials

    def _start(self) -> None:
        self.link.send(start, self.trials)
        if (window := self.parentWidget()) and (tabs := window.findChild(Tabs)):
            tabs.open(TabKey.COMPARE)
        self.close()
