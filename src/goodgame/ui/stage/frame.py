"""All that one picture of the stage is painted from: a network, a sample and where things are."""

from dataclasses import dataclass
from functools import cached_property

from goodgame.data.dataset import Dataset
from goodgame.engine.arrays import Floats
from goodgame.engine.network import Network
from goodgame.engine.passes import Passes
from goodgame.engine.tasks import Task
from goodgame.session.sample import Sample
from goodgame.ui.stage.geometry import Geometry
from goodgame.ui.stage.wires import FLEETING_LINES, MOST_LINES, Wires, choose_wires
from goodgame.ui.state.shown import layer_values
from goodgame.ui.widgets.lettering import amount


@dataclass(frozen=True, eq=False)
class Frame:
    passes: Passes
    """The forward pass of the sample."""
    sample: Sample
    dataset: Dataset
    geometry: Geometry
    is_fleeting: bool = False
    """Whether the next frame follows at once, as in a run. It then has fewer lines."""

    @property
    def network(self) -> Network:
        return self.passes.network

    @cached_property
    def values(self) -> list[Floats]:
        return layer_values(self.passes, self.sample)

    @cached_property
    def wires(self) -> Wires:
        return choose_wires(self.passes, self.values, self.geometry, FLEETING_LINES if self.is_fleeting else MOST_LINES)

    @property
    def task(self) -> Task:
        return self.dataset.train.task

    @cached_property
    def winner(self) -> int | None:
        """The highest output, if the outputs are classes."""
        is_choice = self.task.has_classes and not self.sample.is_blank
        return int(self.values[-1].argmax()) if is_choice else None

    @property
    def caption(self) -> str:
        sample = self.sample
        if sample.is_blank:
            return "Input"
        if sample.targets is not None:
            wanted = ", ".join(map(amount, sample.targets[:4].tolist()))
            return f"{sample.title} · {'wanted' if self.task.has_right_answers else 'true'} {wanted}"
        return sample.title if sample.label is None else f"{sample.title} · labelled {sample.label}"
