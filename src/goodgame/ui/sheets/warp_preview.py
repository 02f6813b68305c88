"""What training sees of a sample when warps are on."""

import numpy as np
from PySide6.QtWidgets import QWidget

from goodgame.engine.samples import Samples, as_floats
from goodgame.engine.settings import SPECS
from goodgame.engine.training.warps import warp
from goodgame.session.commands import playing
from goodgame.ui.charts.sample_grid import SampleGrid
from goodgame.ui.link import Link
from goodgame.ui.panels.training import scale_of
from goodgame.ui.sheets.sheet import MARGINS, SheetDialog
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.widgets.basics import column, label
from goodgame.ui.widgets.slider import Slider

COPIES = 24


class WarpPreview(SheetDialog):
    title = "Warps"
    watches = (Local.SAMPLE, Field.SETTINGS)
    interval = 0.5

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.note = label(self, role="muted", wrap=True)
        self.grid = SampleGrid(self, "Warped copies", "The shown sample, as training might see it.", side=64)
        self.grid.empty_text = "Warps are for pictures."
        self.strength = Slider(self, SPECS["warp"].label, SPECS["warp"].help, scale_of("warp"))
        self.strength.chosen.connect(lambda strength: link.send(playing.configure, warp=strength))
        self.strength.field.refused.connect(link.refuse)
        self.setLayout(column(self.note, self.grid, self.strength, spacing=10, margins=MARGINS))
        self.resize(610, 340)

    def refresh(self, changes: Changes) -> None:
        strength, picture = self.link.snapshot.settings.warp, self.link.snapshot.dataset.train.picture
        self.strength.set_value(strength)
        self.note.setText(
            "Training sees each picture bent in a new way each time, so it learns the shape and not the pixels."
            if strength
            else "Warps are off, so training sees each picture as it is. Move the slider to turn them on."
        )
        if picture is None:
            self.grid.show_rows(None, np.arange(0))
            return
        copies = np.tile(as_floats(self.link.shown.sample.inputs), (COPIES, 1))
        copies = warp(copies, picture, strength, np.random.default_rng(0)) if strength else copies
        pixels = np.rint(255 * np.clip(copies, 0, 1)).astype(np.uint8)
        self.grid.show_rows(Samples(pixels, np.zeros(COPIES, np.intp), ("",), picture), np.arange(COPIES))
