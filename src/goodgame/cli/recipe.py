"""The flags for a preset and for the settings, which are made from the settings' declarations."""

import argparse
import math
from typing import Any

from goodgame.engine.presets import PRESETS
from goodgame.engine.settings import KINDS, SPECS
from goodgame.files.numbers import typed_number

SAVED_ONLY = ("mine_share", "rehearse")
"""These are about lessons and Mine, which the command line does not have."""


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--preset", metavar="P", help=f"{', '.join(PRESETS)} (default: what suits the data)")
    group = parser.add_argument_group("settings", "Each overrides the preset's value.")
    for name, spec in SPECS.items():
        text = spec.help.replace("%", "%%") + " It is saved with the network." * (name in SAVED_ONLY)
        options = {"metavar": "|".join(spec.choices)} if spec.choices else _OPTIONS[KINDS[name]]
        group.add_argument(f"--{name.replace('_', '-')}", help=text, **options)


def chosen_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name in SPECS if (value := getattr(arguments, name)) is not None}


def number(text: str) -> float:
    if math.isnan(value := typed_number(text)):
        raise argparse.ArgumentTypeError(f"“{text}” is not a number")
    return value


def _whole_number(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"“{text}” is not a whole number in plain digits") from None


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


_OPTIONS: dict[type, dict[str, Any]] = {
    bool: {"action": argparse.BooleanOptionalAction},
    int: {"type": _whole_number, "metavar": "N"},
    float: {"type": number, "metavar": "X"},
    tuple: {"type": _names, "metavar": "A,B"},
}
