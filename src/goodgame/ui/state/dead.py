"""Which neurons are dead, for the stage to mark them."""

from collections.abc import Callable

from PySide6.QtCore import QObject

from goodgame.data.dataset import Dataset
from goodgame.engine.analysis.layers import affordable_rows
from goodgame.engine.analysis.usefulness import dead_neurons
from goodgame.engine.network import Network
from goodgame.session.commands.surgery import JUDGED_ON
from goodgame.ui.link import Link
from goodgame.ui.state.jobs import Job

MULTIPLICATIONS = 2e9


class DeadNeurons(Job[frozenset[int]]):
    def __init__(self, parent: QObject, link: Link, arrived: Callable[[], object]) -> None:
        super().__init__(parent, link, arrived, share=0.03)

    def newest(self) -> frozenset[int]:
        """Their identities. If they are of older weights, `arrived` follows."""
        self.ask(None, find_dead, self._link.snapshot.network, self._link.snapshot.dataset)
        return self.result or frozenset()


def find_dead(network: Network, dataset: Dataset) -> frozenset[int]:
    train = dataset.train
    if train.held_out or not dataset.labelled:
        return frozenset()
    return frozenset(
        dead_neurons(network, train.select(affordable_rows(network, len(train), JUDGED_ON, MULTIPLICATIONS)))
    )
