"""What a network's file states, what had to be inferred, and a way to correct the latter."""

from PySide6.QtWidgets import QComboBox, QGridLayout, QWidget

from goodgame.engine.layers.activations import ACTIVATIONS
from goodgame.formats.inference.corrections import FLATTENINGS, KEYS, UNCHANGED, Side
from goodgame.formats.inference.records import Basis, Inference, Topic
from goodgame.session.commands import files
from goodgame.ui.link import Link
from goodgame.ui.sheets.sheet import MARGINS, SheetDialog
from goodgame.ui.widgets.basics import STRETCH, button, column, describe, label, row

SUGGESTIONS = {
    Topic.PICTURE: (UNCHANGED, "resized:32", "padded:32"),
    Topic.ACTIVATIONS: tuple(ACTIVATIONS),
    Topic.BATCH_NORM: tuple(Side),
    Topic.FLATTENING: FLATTENINGS,
    Topic.SCALING: ("0..1", "standardised", "-1..1", "0..255", "unit-columns", "unit-length", "none"),
}
BASES = {Basis.FILE: "from its names", Basis.SAMPLES: "from samples", Basis.ASSUMED: "assumed", Basis.USER: "yours"}


class InferredSheet(SheetDialog):
    """Shows the snapshot's `opened`."""

    title = "What was inferred"

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        assert link.snapshot.opened is not None
        self.opened = opened = link.snapshot.opened
        self.fields: dict[Inference, QComboBox] = {}
        grid = QGridLayout()
        grid.setHorizontalSpacing(14)
        grid.setColumnStretch(1, 1)
        for at, inference in enumerate(opened.inferences):
            grid.addWidget(label(self, inference.topic.capitalize()), at, 0)
            grid.addWidget(self._field(inference), at, 1)
            grid.addWidget(label(self, BASES[inference.basis], "muted"), at, 2)
        self.again = button(
            self, "Open it this way", "Open the file again with your corrections.", self._open, "primary"
        )
        forget = button(self, "Infer it all again", "Open the file again without any correction.", self._forget)
        forget.setVisible(bool(opened.corrections))
        self.setLayout(
            layout := column(
                label(self, opened.path.name, "title", wrap=True),
                label(self, opened.stated, wrap=True),
                label(self, "It does not state the following. Change whatever you know better.", "muted"),
                label(self, opened.verdict, "muted", wrap=True),
                row(STRETCH, forget, self.again),
                spacing=12,
                margins=MARGINS,
            )
        )
        layout.insertLayout(3, grid)
        self.setMinimumWidth(680)

    def _field(self, inference: Inference) -> QWidget:
        if inference.topic not in KEYS or not inference.typed:
            return label(self, str(inference), wrap=True)
        field = self.fields[inference] = QComboBox(self, editable=True)
        field.addItems(list(dict.fromkeys([inference.typed, *SUGGESTIONS.get(inference.topic, ())])))
        describe(field, inference.topic.capitalize(), f"Now: {inference}. Choose or type another.")
        return field

    def _open(self) -> None:
        """Only what the user has changed is fixed, and the rest is inferred again. Refused layers need their word."""
        corrections = dict(self.opened.corrections)
        for inference, field in self.fields.items():
            if field.currentText() != inference.typed or (self.opened.is_refused and inference.topic is Topic.LAYERS):
                corrections[KEYS[inference.topic]] = field.currentText()
        self.link.send(files.open_network, self.opened.path, corrections)
        self.close()

    def _forget(self) -> None:
        self.link.send(files.open_network, self.opened.path)
        self.close()
