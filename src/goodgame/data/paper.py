"""Telling ink from paper."""

import numpy as np

from goodgame.engine.arrays import Floats


def find_ink(colours: Floats) -> Floats:
    grey = colours.mean(axis=0)
    ink = grey - np.median(grey)
    ink = np.maximum(ink * np.sign((ink**3).sum()), 0)
    return np.asarray(np.clip((ink / max(ink.max(), 1e-6) - 0.2) / 0.6, 0, 1), np.float32)
