"""The tabs and actions of the window that the session refers to, in experiments and in the cures that it offers."""

from enum import StrEnum, auto


class TabKey(StrEnum):
    CURVES = "Curves"
    MISTAKES = "Mistakes"
    CONFUSION = "Confusion"
    WEIGHTS = "Weights"
    MAP = "Map"
    MORPH = "Morph"
    MINE = "Mine"
    COMPARE = "Compare"
    SCORES = "Scores"
    LOG = "Log"


class ActionKey(StrEnum):
    TRAIN = auto()
    UNDO = auto()
    CLEAR = auto()
    ADD_CLASS = auto()
    REVIVE = auto()
    SAVE_AS = auto()
