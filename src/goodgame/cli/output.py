"""What the commands print: results on stdout, notes on stderr."""

import json
import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from goodgame.api.model import Model
from goodgame.engine.scoring import Score


def print_json(result: Mapping[str, Any]) -> None:
    print(json.dumps(result, allow_nan=False))


def print_text(text: str) -> None:
    """A console that cannot show a character gets its escape, not an error."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """The first column is aligned left, and the rest right."""
    lines = [header, *rows]
    widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
    for first, *rest in lines:
        print_text(
            "  ".join(
                [first.ljust(widths[0]), *(cell.rjust(width) for cell, width in zip(rest, widths[1:], strict=True))]
            )
        )


def tell(notes: Iterable[str]) -> None:
    for note in notes:
        print(note, file=sys.stderr)


def finite(value: float) -> float | None:
    """JSON has no NaN."""
    return value if math.isfinite(value) else None


def scored(model: Model, score: Score) -> dict[str, Any]:
    return {
        "test_accuracy": finite(score.accuracy),
        "samples": score.samples,
        "layers": list(model.layers),
        "parameters": model.parameters,
        "loss": finite(score.loss),
        "class_accuracy": score.class_accuracy if model.data.train.targets is None else {},
        "notes": list(model.notes),
    }


def score_line(model: Model, score: Score) -> str:
    left_out = len(score.labels) - score.samples
    cover = f"; {left_out:,} samples are of classes that it does not have" if left_out else ""
    shape = f"{model.learner.network.layout} ({model.parameters:,} parameters)"
    return f"{shape}: {score.accuracy:.2%} on {model.data.name} ({score.hits:,} of {score.samples:,}{cover})"
