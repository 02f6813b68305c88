"""How a game is sent to another of goodgame's processes."""

import pickle
from typing import Any

from goodgame.data.mnist import load_mnist


class SnapshotPickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """The other process maps MNIST itself, and so shares its memory."""
        return (load_mnist, ()) if value is load_mnist() else NotImplemented
