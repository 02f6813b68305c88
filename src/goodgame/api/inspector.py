"""Looking inside a model."""

from goodgame.data.dataset import Dataset
from goodgame.engine.learner import Learner


class Inspector:
    def __init__(self, learner: Learner, data: Dataset) -> None:
        self.learner, self.data = learner, data
