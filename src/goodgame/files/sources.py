"""Choosing where to write so that no input and no earlier result is lost."""

from collections.abc import Iterable
from pathlib import Path

from goodgame.engine.errors import GoodgameError

NETWORK_SUFFIXES = (".safetensors", ".onnx")
"""No data set is read from these, so they may be replaced inside a data folder."""


def refuse_to_overwrite(out: Path, sources: Iterable[Path | str | None]) -> None:
    """Raise an error if `out` is one of the files that are being read, by any name, or may be data in such a folder."""
    for source in (Path(each).expanduser() for each in sources if each):
        if not (out.exists() and source.exists()):
            continue
        is_data_within = source.resolve() in out.resolve().parents and out.suffix.lower() not in NETWORK_SUFFIXES
        if is_data_within or out.samefile(source):
            raise GoodgameError(f"{out} is among the inputs, and writing there would destroy it. Choose another name.")


def free_path(path: Path) -> Path:
    """This path or, if it is taken, the first of `name_2`, `name_3` and so on that is free."""
    free, number = path, 1
    while free.exists():
        number += 1
        free = path.with_stem(f"{path.stem}_{number}")
    return free
