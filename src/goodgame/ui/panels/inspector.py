"""The inspector: a close look at the neuron, weight or class under the pointer."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from goodgame.engine.analysis.maps import strongest_spot, weight_shape
from goodgame.engine.analysis.neurons import Terms, terms
from goodgame.session.commands import surgery
from goodgame.ui import theme
from goodgame.ui.charts.figures import Figure, Figures
from goodgame.ui.charts.sample_grid import GAP, SampleGrid
from goodgame.ui.link import Link
from goodgame.ui.panels import inspector_facts as facts
from goodgame.ui.panels.inspector_filter import FilterPage
from goodgame.ui.panels.panel import Panel
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.state.evidence import Evidence
from goodgame.ui.state.focus import ClassFocus, NeuronFocus, WeightFocus, focus_at, place_of, weight_at
from goodgame.ui.state.jobs import Job, dated
from goodgame.ui.widgets.basics import CTRL, STRETCH, Readout, button, column, describe, label, row, scrolling, tooltip
from goodgame.ui.widgets.ledger import Facts, Sum
from goodgame.ui.widgets.slider import ValueField

MARGIN = 14
THUMBNAIL = 38
OTHER_PARTS_HEIGHT = 412
"""What a neuron's page needs beside its picture, which takes the height that is left."""
SMALLEST_PICTURE = 112
TWO_LINES_FROM = 680
"""The height from which there is room for a second line of samples."""
GUIDE = f"Point at a neuron, a wire or an output. {CTRL}+click pins it."


class InspectorPanel(Panel):
    watches = (Local.FOCUS, Local.SAMPLE, Field.NETWORK, Field.DATASET, Local.PALETTE, Field.TRAINING, Field.TESTING)
    interval = 0.25
    keeps_step = True

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self._study: Job[facts.NeuronStatistics] = Job(self, link, self._show)
        self._evidence = Evidence(self, link, self._show)
        self._place = (1, 0)
        """The layer and index of the neuron or output whose page is open."""
        self._resized = QTimer(self, singleShot=True, interval=0)
        self._resized.timeout.connect(self._lay_out)
        self._edited: WeightFocus | None = None
        self.title = Readout(self, 12, bold=True)
        self.pin = button(self, "Pin", "Keep this here while the pointer moves on, or let it go.", self._pin, "segment")
        self.pin.setCheckable(True)
        self.pin.setFixedWidth(56)
        self.scroller = scrolling(self, self._build_page(QWidget(self)))
        self.scroller.setMinimumHeight(40)
        self._neuron_buttons, self._weight_editor = self._build_buttons(), self._build_editor()
        head = row(self.title, self.pin, spacing=4, margins=(MARGIN, 0, MARGIN - 4, 0))
        head.addStrut(24)
        parts = (head, self.scroller, self._neuron_buttons, self._weight_editor)
        self.setLayout(column(*parts, spacing=5, margins=(0, 8, 0, 6)))

    def refresh(self, changes: Changes) -> None:
        focus, dataset = self.link.inspection.focus, self.link.snapshot.dataset
        if isinstance(focus, NeuronFocus | ClassFocus):
            self._study.ask(focus, facts.study, self.link.snapshot.network, dataset, focus)
        else:
            self._study.drop()
        self._show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._resized.start()  # Qt is laying things out just now, and would miss the parts' new sizes

    def _lay_out(self) -> None:
        self._show()
        self.figures.updateGeometry()

    def _build_page(self, page: QWidget) -> QWidget:
        self.guide = label(page, GUIDE, "muted", wrap=True)
        self.figures, self.facts = Figures(page), Facts(page)
        self.facts.setToolTip(tooltip("A neuron fires when its sum is above zero."))
        self._favourites_heading = label(page, "", "heading")
        tip = "The samples that give it the largest sum. Click one to put it on the stage."
        self.favourites = SampleGrid(page, "Fires most for", tip, THUMBNAIL)
        self.favourites.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.favourites.chosen.connect(self._show_favourite)
        self.note, self.sum = Readout(page, 11), Sum(page)
        self.sum.chosen.connect(self._pin_weight)
        self.sum_heading = Readout(page, 11, bold=True)
        summed = column(self.sum_heading, self.sum, spacing=3)
        self._over_samples = QWidget(page)
        self._over_samples.setLayout(column(self._favourites_heading, self.favourites, self.note, spacing=2))
        self.filter = FilterPage(page, self.link)
        parts = (self.guide, self.filter, self.figures, self.facts, self._over_samples, summed, STRETCH)
        page.setLayout(column(*parts, spacing=8, margins=(MARGIN, 0, 0, 0)))
        return page

    def _build_buttons(self) -> QWidget:
        box = QWidget(self)
        entries: dict[str, tuple[str, Callable[..., object]]] = {
            "Grow": ("Add another beside this one.", surgery.grow_beside),
            "Mute": ("Hold its output at zero, or let it be heard again.", surgery.toggle_mute),
            "Remove": ("Take it out of the network.", surgery.remove),
            "Restart": ("Forget what it has learnt, and start it afresh.", surgery.reinitialise),
        }
        self.buttons = {
            text: button(box, text, tip, partial(self._operate, command)) for text, (tip, command) in entries.items()
        }
        for each in self.buttons.values():
            each.setProperty("role", "narrow")
            each.setMinimumWidth(40)
        box.setLayout(row(*self.buttons.values(), spacing=3, margins=(MARGIN - 4, 0, MARGIN - 4, 2)))
        return box

    def _build_editor(self) -> QWidget:
        box = QWidget(self)
        self.weight = ValueField(box, role="")
        describe(self.weight, "Weight", "Type a new value for this weight, and press Enter.")
        self.weight.typed.connect(self._type_weight)
        self.weight.refused.connect(self.link.refuse)
        self.weight.textEdited.connect(self._hold_weight)
        self.cut = button(box, "Zero", "Set this weight to zero.", partial(self._type_weight, "0"))
        box.setLayout(row(label(box, "Value", "muted"), self.weight, self.cut, margins=(MARGIN, 0, MARGIN, 2)))
        return box

    def _show(self) -> None:
        link, focus = self.link, self.link.inspection.focus
        network, dataset = link.snapshot.network, link.snapshot.dataset
        source: int | None = None
        if focus:
            layer, index, source = place_of(focus, network)
        else:  # the answer, or the first of a regression's numbers
            layer = len(network.sizes) - 1
            index = int(link.shown.neurons[-1].argmax()) if network.task.has_right_answers else 0
        self._place = (layer, index)
        spot = link.inspection.spot_in(link.shown.passes)
        summed_at = strongest_spot(link.shown.passes, layer, index, spot)[:2] if spot else None
        summed = terms(link.shown.passes, layer, index, summed_at)
        title = facts.neuron_title(network, layer, index)
        self.title.set_text("Inspector" if not focus else title if source is None else "Weight", theme.TEXT)
        self.pin.setVisible(focus is not None)
        self.pin.setChecked(link.inspection.pinned)
        self.pin.setText("Pinned" if link.inspection.pinned else "Pin")
        self.guide.setVisible(focus is None)
        self.filter.setVisible(spot is not None)
        self.figures.setVisible(spot is None)
        self.facts.setVisible(spot is None)
        self._over_samples.setVisible(spot is None and isinstance(focus, NeuronFocus | ClassFocus))
        width, found = max(1, self.width() - 2 * MARGIN), self._study.result
        measured_on = dated(found.measured_on, self._study.is_current) if found else ""
        if spot:
            self.filter.fit(width, self.height())
            self.filter.show_filter(layer, index, spot, summed, found, measured_on)
        else:
            height = max(SMALLEST_PICTURE, self.height() - OTHER_PARTS_HEIGHT)
            self.figures.show_figures(self._figures(summed, source), width, height)
            self._show_favourites(measured_on)
        what = link.shown.sample.title if link.shown.sample.part else "this sample"
        heading = f"Sum at row {summed_at[0] + 1}, column {summed_at[1] + 1}" if summed_at else f"Sum for {what}"
        self.sum_heading.set_text(heading.upper())
        self.sum.show_terms(summed, partial(facts.source_name, network, dataset, layer), source)
        self._neuron_buttons.setVisible(isinstance(focus, NeuronFocus))
        self._weight_editor.setVisible(source is not None)
        for part in (self.guide, self.figures, self.facts, self._over_samples, self.sum):
            part.setFixedWidth(width)  # the scroll bar comes and goes in the margin
        if isinstance(focus, NeuronFocus):
            self.facts.show_facts({} if spot else facts.neuron_facts(link, layer, index, found))
            self.buttons["Mute"].setText("Unmute" if focus.neuron in network.muted else "Mute")
            self.buttons["Remove"].setEnabled(network.sizes[layer] > 1)
        elif source is not None:
            self.facts.show_facts(facts.weight_facts(self.link, layer, source, index, summed))
            self._show_weight(float(summed.weights[source]))
        else:
            self.facts.show_facts(facts.class_facts(link, index) if focus else facts.answer_facts(link, index))

    def _figures(self, summed: Terms, source: int | None) -> list[Figure]:
        (layer, index), focus, found = self._place, self.link.inspection.focus, self._study.result
        picture = self.link.snapshot.dataset.train.picture
        inputs = "pixels" if picture else "inputs"
        shape = weight_shape(self.link.snapshot.network.layout, layer) or (picture if layer == 1 else None)
        name_of = partial(facts.source_name, self.link.snapshot.network, self.link.snapshot.dataset)
        incoming = Figure("Incoming weights", summed.weights, shape, source, partial(name_of, layer))
        over_inputs = partial(Figure, picture=picture, name_of=partial(name_of, 1))
        if source is not None or (isinstance(focus, NeuronFocus) and layer == 1):
            return [incoming]
        traced = over_inputs(f"Traced back to the {inputs}, on average", found.at_inputs if found else None)
        if isinstance(focus, NeuronFocus) or not self._evidence.is_available:
            return [incoming, traced] if focus and layer > 1 else [incoming]
        values, is_current = self._evidence.newest(name := self.link.snapshot.network.classes[index])
        if focus:
            here = over_inputs(dated("For and against it in this sample", is_current), values)
            return [here, incoming if layer == 1 else traced]
        if not picture and values is not None and not values.any():  # a row of zeros is no evidence for anything
            return [incoming]
        caption = dated(f"{inputs.capitalize()} for and against {name}", is_current)
        return [over_inputs("The input is blank" if self.link.shown.sample.is_blank else caption, values)]

    def _show_favourites(self, measured_on: str) -> None:
        focus, found = self.link.inspection.focus, self._study.result
        self._favourites_heading.setText("FIRES MOST FOR" if isinstance(focus, NeuronFocus) else "HIGHEST SUM FOR")
        self.favourites.setFixedHeight((THUMBNAIL + GAP) * (1 + (self.height() >= TWO_LINES_FROM)) - 1)
        self.favourites.empty_text = "Its sum is never above zero." if found else ""
        self.favourites.show_rows(found.samples if found else None, found.favourites if found else np.empty(0, np.intp))
        self.note.set_text(measured_on)

    def _show_weight(self, value: float) -> None:
        if self._edited != self.link.inspection.focus and isinstance(self.link.inspection.focus, WeightFocus):
            self._edited = self.link.inspection.focus
            self.weight.setText("")  # what was half typed for another weight must not reach this one
        self.weight.show_text(f"{value:.6g}")

    def _show_favourite(self, row: int) -> None:
        if found := self._study.result:
            self.link.shown.show_row(found.part, row)

    def _pin(self) -> None:
        self.link.inspection.pin(self.link.inspection.focus)

    def _pin_weight(self, source: int) -> None:
        network, (layer, index) = self.link.snapshot.network, self._place
        weight = weight_at(network, layer, source, index)
        self.link.inspection.pin(focus_at(network, layer, index) if weight == self.link.inspection.focus else weight)

    def _operate(self, command: Callable[..., object]) -> None:
        if isinstance(focus := self.link.inspection.focus, NeuronFocus):
            self.link.send(command, focus.neuron)

    def _hold_weight(self) -> None:
        if not self.link.inspection.pinned:
            self._pin()

    def _type_weight(self, text: str) -> None:
        if not isinstance(focus := self.link.inspection.focus, WeightFocus):
            return
        if (value := self.weight.number(text)) is None:
            return
        source = focus.source if isinstance(focus.source, int) else focus.source.neuron
        target = focus.target.name if isinstance(focus.target, ClassFocus) else focus.target.neuron
        self.link.send(surgery.set_weight, source, target, value, focus.spot)
