"""A neural network you can put your hands in. This is the Python API; docs/api.md is its manual.

>>> import goodgame
>>> model = goodgame.Model("784-16-16-10")
>>> model.train().accuracy > 0.94
True
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "1.0.0"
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

if TYPE_CHECKING:
    from goodgame.api import GoodgameError, Model, Picture, compare, load, load_data, load_mnist, mark, picture, sweep


def __getattr__(name: str) -> Any:
    """NumPy loads on first use, so that the window can start its worker, and `--version` can answer, without it."""
    if name not in __all__:
        raise AttributeError(f"module 'goodgame' has no attribute '{name}'")
    return getattr(import_module("goodgame.api"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
