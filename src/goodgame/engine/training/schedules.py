"""What changes over a run: the learning rate, and the strength of the warps."""

import math

from goodgame.engine.settings import Settings

WARM_UP = 0.05
WARP_FADE = 0.7
GENTLEST = 0.1


def scheduled_rate(settings: Settings, done: float) -> float:
    """The learning rate when this share of the run is done."""
    if settings.schedule == "constant":
        return settings.learning_rate
    if done < WARM_UP:
        return settings.learning_rate * done / WARM_UP
    left = (1 - done) / (1 - WARM_UP)
    return settings.learning_rate * (left if settings.schedule == "linear" else (1 - math.cos(math.pi * left)) / 2)


def restart_share(settings: Settings, earlier: float, planned: int) -> float:
    """The share of the learning rate for a run of `planned` samples, after `earlier` ones in the network's life.

    A short run at the full rate would shake a well-trained network more than it has time to settle again.
    """
    if settings.schedule == "constant":
        return 1.0
    return max(GENTLEST, math.sqrt(planned / (planned + max(0, earlier))))


def scheduled_warp(settings: Settings, done: float) -> float:
    """Warps ease off as the learning rate does, so that the last steps fit the pictures as they really are."""
    return settings.warp * (1 if settings.schedule == "constant" else 1 - WARP_FADE * done**2)
