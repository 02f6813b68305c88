"""Results that are also tables: the window exports them, and a notebook prints them."""

from collections.abc import Iterable, Sequence
from itertools import islice

Table = tuple[Sequence[str], Iterable[Sequence[object]]]

PRINTED_ROWS = 12


class Tabular:
    def table(self) -> Table:
        """A header and rows. Samples and neurons are numbered from 1 there, as in the window."""
        raise NotImplementedError

    def __repr__(self) -> str:
        header, rows = self.table()
        lines = [header, *([_written(cell) for cell in row] for row in islice(rows, PRINTED_ROWS + 1))]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        text = ["  ".join(map(str.rjust, line, widths, strict=True)) for line in lines]
        return "\n".join(text if len(text) <= PRINTED_ROWS + 1 else [*text[:-1], "…"])


def _written(cell: object) -> str:
    return f"{cell:.3g}" if isinstance(cell, float) else str(cell)
