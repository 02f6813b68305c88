"""CSV files that spreadsheets open rightly, and in which text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from goodgame.files.atomic import write_atomically

_FORMULA = re.compile(r"'*(?![-+]?[0-9.]+([eE][-+]?[0-9]+)?\Z)(\s*[-=+@]|[\t\r])")
"""What a spreadsheet would compute, after any number of guarding apostrophes. A signed number is only a number."""


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Text that a spreadsheet would take for a formula gets a leading apostrophe, which `unguarded` takes off."""
    writer = csv.writer(text := io.StringIO())
    writer.writerow(map(_guarded, header))
    writer.writerows(map(_guarded, row) for row in rows)
    content = text.getvalue()
    # Excel needs a byte-order mark to read UTF-8. Plain ASCII goes without, since the mark trips up scripts.
    write_atomically(path, content.encode("ascii" if content.isascii() else "utf-8-sig", errors="replace"))


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _guarded(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
