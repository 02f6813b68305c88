"""What the commands print: results on stdout, notes on stderr."""

import json
import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from goodgame.api.model import Model
from goodgame.engine.inputs import TableInputs
from goodgame.engine.scoring import Score


def print_json(result: Mapping[str, Any]) -> None:
    print(json.dumps(result, allow_nan=False))


def print_text(text: str) -> None:
    """If the console cannot show a character, its escape code is printed instead."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """The first column is aligned left, and the rest right."""
    lines = [header, *rows]
    widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
    for first, *rest in lines:
        print_text("  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:], strict=True)]))


def tell(notes: Iterable[str]) -> None:
    for note in notes:
        print(note, file=sys.stderr)


def finite(value: float) -> float | None:
    """JSON has no NaN."""
    return value if math.isfinite(value) else None


def scored(model: Model, score: Score) -> dict[str, Any]:
    return {
        "test_accuracy": finite(score.accuracy),
        "rmse": finite(score.rmse),
        "r2": finite(score.r2),
        "samples": score.samples,
        "trained_samples": score.trained_samples,
        "target": list(score.target),
        "inputs": input_columns(model),
        "layers": list(model.layers),
        "shape": model.shape,
        "parameters": model.parameters,
        "loss": finite(score.loss),
        "class_accuracy": score.class_accuracy,
        "notes": [*model.notes, *([f"This is not a fair test: {score.warning}."] if score.warning else [])],
    }


def input_columns(model: Model) -> list[str]:
    """The titles of the columns that it reads. A network for pictures has none."""
    return [column.title for column in model.inputs.columns] if isinstance(model.inputs, TableInputs) else []


def score_line(model: Model, score: Score) -> str:
    left_out = len(score.labels) - score.samples
    details = (
        f"{score.hits:,} of {score.samples:,}" if score.task.has_right_answers else f"{score.samples:,} samples",
        f"{left_out:,} samples are of classes that it does not have" if left_out else "",
        score.warning,
    )
    shape = f"{model.shape} ({model.parameters:,} parameters)"
    answer = f", predicting {', '.join(score.target)}" if score.target else ""
    return f"{shape}: {score.figures} on {model.data.name}{answer} ({'; '.join(filter(None, details))})"
