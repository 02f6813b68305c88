"""The tabs and actions of the window that buttons, experiments and the cures for problems refer to."""

from enum import StrEnum, auto


class TabKey(StrEnum):
    CURVES = "Curves"
    MISTAKES = "Mistakes"
    FIT = "Fit"
    DATA = "Data"
    WEIGHTS = "Weights"
    MAP = "Map"
    BREAK_IT = "Break it"
    MINE = "Mine"
    COMPARE = "Compare"
    SCORES = "Scores"
    LOG = "Log"


class BreakPage(StrEnum):
    """The pages of the tab Break it."""

    DISTORT = "Distort"
    DAMAGE = "Damage"
    FOOL = "Fool"
    DOUBT = "Doubt"
    MORPH = "Morph"


class ActionKey(StrEnum):
    TRAIN = auto()
    STEP = auto()
    WALK = auto()
    TEST = auto()
    RESET = auto()
    UNDO = auto()
    REDO = auto()
    VALUES = auto()
    CLEAR = auto()
    ADD_CLASS = auto()
    PAGE = auto()
    REVIVE = auto()
    LOWER_RATE = auto()
    RAISE_RATE = auto()
    ENLARGE = auto()
    STOP_AT_BEST = auto()
    ADD_DROPOUT = auto()
    USE_ALL_SAMPLES = auto()
    SAVE_AS = auto()
