"""The Python API. It runs the same session commands as the window does."""

from goodgame.api.comparing import compare
from goodgame.api.inputs import load_data
from goodgame.api.marking import mark
from goodgame.api.model import Model, load
from goodgame.api.pictures import Picture, picture
from goodgame.api.sweeping import sweep
from goodgame.data.mnist import load_mnist
from goodgame.engine.errors import GoodgameError

__all__ = [
    "GoodgameError",
    "Model",
    "Picture",
    "compare",
    "load",
    "load_data",
    "load_mnist",
    "mark",
    "picture",
    "sweep",
]
