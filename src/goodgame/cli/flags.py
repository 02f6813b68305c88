"""Flags that several commands have. Those for settings are made from the settings' declarations."""

import argparse
import glob
import os
from typing import Any

from goodgame.engine.presets import PRESETS
from goodgame.engine.settings import KINDS, SPECS
from goodgame.files.numbers import typed_number


class Files(argparse.Action):
    """File names, in which `*` and `?` are expanded, since the shells of Windows leave that to each program."""

    def __call__(self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, names: Any, *_: Any) -> None:
        setattr(namespace, self.dest, [type(name)(match) for name in names for match in _matches(str(name))])


def _matches(name: str) -> list[str]:
    """A name that matches nothing is kept, so that the error can quote it."""
    if not set(name) & set("*?") or os.path.lexists(name):
        return [name]
    return sorted(glob.glob(name.replace("[", "[[]"))) or [name]  # noqa: PTH207 (Path.glob takes no absolute pattern)


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def add_recipe(parser: argparse.ArgumentParser) -> None:
    """`--preset`, and a flag for each setting."""
    parser.add_argument("--preset", metavar="P", help=f"{', '.join(PRESETS)} (default: what suits the data)")
    group = parser.add_argument_group("settings", "Each overrides the preset's value.")
    for name, spec in SPECS.items():
        flag, kind, text = f"--{name.replace('_', '-')}", KINDS[name], spec.help.replace("%", "%%")
        if name in ("mine_share", "rehearse"):  # they are about lessons and Mine, which the command line has not
            group.add_argument(flag, help=f"{text} It is saved with the network.", **_how(kind))
        elif spec.choices:
            group.add_argument(flag, metavar="|".join(spec.choices), help=text)
        else:
            group.add_argument(flag, help=text, **_how(kind))


def chosen_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name in SPECS if (value := getattr(arguments, name)) is not None}


def names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _how(kind: type) -> dict[str, Any]:
    if kind is bool:
        return {"action": argparse.BooleanOptionalAction}
    return {
        "type": {float: typed_number, tuple: names}.get(kind, kind),
        "metavar": {tuple: "A,B", int: "N"}.get(kind, "X"),
    }
