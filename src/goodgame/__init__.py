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
    from goodgame.api.comparing import compare
    from goodgame.api.inputs import load_data
    from goodgame.api.marking import mark
    from goodgame.api.model import Model, load
    from goodgame.api.pictures import Picture, picture
    from goodgame.api.sweeping import sweep
    from goodgame.data.mnist import load_mnist
    from goodgame.engine.errors import GoodgameError

_MODULES = {
    "GoodgameError": "engine.errors",
    "Model": "api.model",
    "Picture": "api.pictures",
    "compare": "api.comparing",
    "load": "api.model",
    "load_data": "api.inputs",
    "load_mnist": "data.mnist",
    "mark": "api.marking",
    "picture": "api.pictures",
    "sweep": "api.sweeping",
}


def __getattr__(name: str) -> Any:
    """Each name is imported when it is first used, so that a command or the window loads only what it needs."""
    if name not in _MODULES:
        raise AttributeError(f"module 'goodgame' has no attribute '{name}'")
    return getattr(import_module(f"goodgame.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
