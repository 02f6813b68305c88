"""The colours of the dark and the light theme, each in green and red or in blue and orange."""

from dataclasses import dataclass, replace
from functools import cache

BLUE_AND_ORANGE = "blue and orange"
GREEN_AND_RED = "green and red"


@dataclass(frozen=True, eq=False)
class Palette:
    """Palettes are compared by identity, which keeps them quick as the keys of caches."""

    is_dark: bool
    paper: str
    """What zero looks like in a picture of weights."""
    background: str
    """Behind the stage and in fields. It is also the colour of text on a strong colour."""
    card: str
    panel: str
    well: str
    control: str
    raised: str
    border: str
    text: str
    muted: str
    faint: str
    gold: str
    gold_fill: str
    """Gold for areas. On a light ground, a gold that is dark enough for text looks brown as an area."""
    banner: str
    positive: str
    negative: str
    accent: str
    class_colours: tuple[str, ...]


DARK = Palette(
    is_dark=True,
    paper="#000000",
    background="#0b0c0f",
    card="#101116",
    panel="#16181d",
    well="#1c1f27",
    control="#272b34",
    raised="#383e4b",
    border="#2a2e37",
    text="#e9ebef",
    muted="#959ca9",
    faint="#666e7d",
    gold="#f7c340",
    gold_fill="#f7c340",
    banner="#3a3012",
    positive="#8fe31c",
    negative="#f0463c",
    accent="#6a9cf0",
    class_colours=(
        *("#6a9cf0", "#ff9f43", "#54d08a", "#f2605a", "#b58cf5"),
        *("#c49a7a", "#f58fd0", "#c9ced8", "#e0dc4e", "#4fd6e0"),
    ),
)
LIGHT = Palette(
    is_dark=False,
    paper="#ffffff",
    background="#ffffff",
    card="#fafbfc",
    panel="#f5f6f8",
    well="#eaecf0",
    control="#e0e3e9",
    raised="#c9ced8",
    border="#d5d9e0",
    text="#16181d",
    muted="#535b69",
    faint="#828a98",
    gold="#9c6300",
    gold_fill="#f5b81f",
    banner="#fdf0c8",
    positive="#2b8009",
    negative="#d3281e",
    accent="#2f68d4",
    class_colours=(
        *("#2f68d4", "#d96c00", "#12935a", "#d3342d", "#8550d6"),
        *("#8f5f3c", "#cf3f9b", "#5d6675", "#8c8a00", "#0b93a3"),
    ),
)


@cache
def palette_for(dark: bool, blue_and_orange: bool = False) -> Palette:
    if not blue_and_orange:
        return DARK if dark else LIGHT
    if dark:
        return replace(DARK, positive="#4db2ff", negative="#ff8a24", accent="#9aa1b2")
    return replace(LIGHT, positive="#0a6cc7", negative="#bd4f00", accent="#454c5a", gold="#856c00")
