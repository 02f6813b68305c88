"""The preset and the settings. Each control is made from the setting's declaration, and acts at once."""

import re
from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from goodgame.engine.layers.activations import activation_named
from goodgame.engine.presets import PRESETS
from goodgame.engine.settings import KINDS, SPECS, Settings
from goodgame.session.commands import files, playing
from goodgame.ui.link import Link
from goodgame.ui.panels.panel import Panel
from goodgame.ui.state.changes import Changes, Field
from goodgame.ui.widgets.basics import Choice, button, check_box, column, describe, label, row
from goodgame.ui.widgets.slider import LabelledTrack, RangeTrack, Scale, Slider, round_stops

AT_HAND = ("learning_rate", "momentum", "dropout", "epochs")
ELSEWHERE = ("first_sample", "last_sample", "left_out", "boosted")
RANGE_STOPS = 120
CHANGED = "changed"


def scale_of(name: str) -> Scale:
    spec, whole = SPECS[name], KINDS[name] is int
    stops: tuple[float, ...]
    if name == "batch_size":
        stops = tuple(2**power for power in range(11))
    elif whole and spec.logarithmic:
        stops = (
            *(stop for stop in round_stops(1, min(spec.high, 10_000)) if stop.is_integer()),
            *[0] * (spec.low == 0),
        )
    elif whole:
        stops = tuple(range(int(spec.low), int(min(spec.high, 100)) + 1))
    elif spec.logarithmic:
        stops = (*[0] * (spec.low == 0), *round_stops(spec.low or spec.high / 100_000, spec.high))
    else:
        stops = tuple(step / 100 for step in range(round(100 * spec.low), round(100 * spec.high) + 1))
    written = "{:,.0f}".format if whole and spec.logarithmic else str if whole else _decimal
    return Scale(stops, written, spec.zero_means, whole)


def _decimal(value: float) -> str:
    """At least two decimals, and no exponent."""
    return re.sub(r"(\.\d\d\d*?)0+$", r"\1", f"{value:.8f}")


class TrainingPanel(Panel):
    watches = (Field.SETTINGS, Field.DATASET)

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.preset = Choice(self, "Preset", "Start a fresh network from a recipe; the present one goes on the shelf.")
        self.preset.chosen.connect(self._choose_preset)
        self.controls: dict[str, Slider | Choice | QCheckBox] = {}
        at_hand = [self._control(self, name) for name in AT_HAND]
        self.range = LabelledTrack(self, "Train on", "The first and last training sample that a run uses.", RangeTrack)
        self.range.field.refused.connect(link.refuse)
        self.range.track.moved.connect(self._slide_range)
        self.range.field.typed.connect(self._type_range)
        self.more_button = button(
            self, "More settings ›", "Show or hide the other settings.", self._toggle_more, "quiet"
        )
        self.more = QWidget(self)
        self.more.hide()
        heading = label(self, "TRAINING", "heading")
        self.setLayout(column(heading, self.preset, 2, *at_hand, self.range, self.more_button, self.more, spacing=4))

    def refresh(self, changes: Changes) -> None:
        settings, count = self.link.snapshot.settings, len(self.link.snapshot.dataset.train)
        if isinstance(choice := self.controls.get("activation"), Choice):
            in_use = " → ".join(activation_named(name).label for name in settings.activation.split(","))
            choice.set_options({**SPECS["activation"].choices, settings.activation: in_use})
            describe(choice, SPECS["activation"].label, f"Now {in_use}. A layer's own menu changes that layer alone.")
        for name, control in self.controls.items():
            if isinstance(control, QCheckBox):
                control.setChecked(getattr(settings, name))
            else:
                control.set_value(getattr(settings, name))
        current = _preset_of(settings)
        options = {name: preset.label for name, preset in PRESETS.items()}
        self.preset.set_options(options if current else {CHANGED: "Your own settings", **options})
        self.preset.set_value(current or CHANGED)
        first, last, track = settings.first_sample, min(settings.last_sample or count, count), self.range.track
        if isinstance(track, RangeTrack) and not track.isSliderDown():
            track.setRange(0, min(RANGE_STOPS, count))
            track.set_knobs(*(round(end / count * track.maximum()) for end in (first - 1, last)))
        self.range.field.show_text(f"{first:,} – {last:,}")

    def _control(self, parent: QWidget, name: str) -> QWidget:
        spec, choose = SPECS[name], partial(self._set, name)
        if KINDS[name] is bool:
            self.controls[name] = check_box(parent, spec.label, spec.help, choose)
        elif spec.choices:
            self.controls[name] = choice = Choice(line := QWidget(parent), spec.label, spec.help, spec.choices)
            choice.chosen.connect(choose)
            choice.setFixedWidth(146)
            line.setLayout(row(label(line, spec.label, "muted"), choice))
            return line
        else:
            self.controls[name] = slider = Slider(parent, spec.label, spec.help, scale_of(name))
            slider.chosen.connect(choose)
            slider.field.refused.connect(self.link.refuse)
        return self.controls[name]

    def _toggle_more(self) -> None:
        if self.more.layout() is None:  # built on demand, for a quicker start
            names = [name for name in SPECS if name not in AT_HAND + ELSEWHERE]
            self.more.setLayout(column(*(self._control(self.more, name) for name in names), spacing=6))
            inside = [each for each in self.more.findChildren(QWidget) if each.window() is self.window()]
            chain = [self.more_button, *(each for each in inside if each.focusPolicy() & Qt.FocusPolicy.TabFocus)]
            for before, after in pairwise(chain):
                QWidget.setTabOrder(before, after)
            self.refresh(set(self.watches))
        self.more.setVisible(self.more.isHidden())
        self.more_button.setText("More settings ›" if self.more.isHidden() else "Fewer settings ‹")

    def _set(self, name: str, value: object) -> None:
        self.link.send(playing.configure, **{name: value})

    def _choose_preset(self, name: str) -> None:
        if name != CHANGED:
            self.link.send(files.new, name)

    def _slide_range(self) -> None:
        track, count = self.range.track, len(self.link.snapshot.dataset.train)
        first, last = (round(stop / track.maximum() * count) for stop in track.knobs)
        self._set_range(min(first + 1, count), max(last, first + 1))

    def _type_range(self, text: str) -> None:
        """One number is the last sample."""
        typed = [self.range.field.number(part, whole=True) for part in re.split(r"[-–—:]|to|\.\.", text, maxsplit=1)]
        first, last = [1, *typed][-2:]
        if first is not None and last is not None:
            self._set_range(int(first), int(last))

    def _set_range(self, first: int, last: int) -> None:
        count = len(self.link.snapshot.dataset.train)
        self.link.send(playing.configure, first_sample=first, last_sample=0 if last >= count else max(last, 1))


def _preset_of(settings: Settings) -> str:
    return next((name for name, each in PRESETS.items() if each.settings.changed(seed=settings.seed) == settings), "")
