"""How large a data set may be. Readers check before they allocate."""

from goodgame.engine.errors import GoodgameError
from goodgame.engine.layout import MAX_LAYER_SIZE

MAX_SAMPLES = 5_000_000
MAX_VALUES = 1_000_000_000
"""This counts samples times inputs. The largest part of EMNIST has 550 million."""
MAX_CLASSES = 5000
MAX_COLUMNS = MAX_LAYER_SIZE
MAX_WORDS = 2_000_000
"""This counts the cells of a table that hold no number."""


def check_amount(name: str, samples: int, inputs: int) -> None:
    if not samples or not inputs:
        raise GoodgameError(f"{name} holds no {'inputs' if samples else 'samples'}.")
    for count, limit, what in [
        (samples, MAX_SAMPLES, "samples"),
        (inputs, MAX_LAYER_SIZE, "values a sample"),
        (samples * inputs, MAX_VALUES, "values"),
    ]:
        if count > limit:
            raise GoodgameError(f"{name} has {count:,} {what}; the limit is {limit:,}. Use a part of it.")
