"""The answers of `goodgame predict` as text, as JSON and as CSV."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from goodgame.api.model import Model
from goodgame.api.results import Prediction
from goodgame.cli import output
from goodgame.files.spreadsheet import write_csv

Answers = Sequence[tuple[str, Prediction | str]]
"""Each sample's name, with its prediction or with the reason why it has none."""


def as_json(model: Model, answers: Answers) -> dict[str, Any]:
    return {
        "predictions": [_entry(model, *each) for each in answers],
        "classes": list(model.classes),
        "target": list(model.target),
        "inputs": output.input_columns(model),
    }


def _entry(model: Model, name: str, answer: Prediction | str) -> dict[str, Any]:
    if isinstance(answer, str):
        return {"input": name, "label": None, "probabilities": None, "error": answer}
    if answer.is_text:
        entry = {"label": answer.label, "probabilities": None, **_novelty(answer)}
        characters = [_described(model, each) | {"box": each.box} for each in answer.characters]
    else:
        entry = _described(model, answer)
        characters = [entry | {"box": answer.box}] if answer.box else []
    return {"input": name, **entry, **({"characters": characters} if characters else {})}


def _described(model: Model, answer: Prediction) -> dict[str, Any]:
    outputs = [output.finite(value) for value in answer.probabilities.tolist()]
    numbers = {} if model.learner.network.task.has_right_answers else {"values": outputs}
    return {"label": answer.label, "probabilities": outputs, **numbers, **_novelty(answer)}


def _novelty(answer: Prediction) -> dict[str, Any]:
    if answer.novelty is None:
        return {}
    nearest = [{"set": each.part, "sample": each.row + 1, "label": each.label} for each in answer.nearest]
    return {"unfamiliar": answer.unfamiliar, "novelty": output.finite(answer.novelty), "nearest": nearest}


def as_text(model: Model, answer: Prediction | str) -> str:
    task = model.learner.network.task
    if isinstance(answer, str):
        return f"no answer. {answer}"
    if answer.is_text:
        characters = answer.characters
        least = min(characters, key=lambda each: each.probabilities.max())
        unlike = sum(bool(each.unfamiliar) for each in characters)
        facts = f"{len(characters):,} characters; least sure of " * (len(characters) > 1)
        facts += f"a {least.label}, at {least.probabilities.max():.1%}"
        facts += f"; {unlike:,} unlike what it has learnt" * bool(unlike)
        return f"({facts})\n{answer.label}" if "\n" in answer.label else f"{answer.label} ({facts})"
    if task.has_classes:
        nearest = ", ".join(f"{each.title.lower()} ({each.label})" for each in answer.nearest)
        warning = f" but unlike what it has learnt. Nearest: {nearest}" if answer.unfamiliar else ""
        return f"{answer.label} ({answer.probabilities.max():.1%}){warning}"
    outputs = ", ".join(f"{value:.5f}" for value in answer.probabilities)
    return f"{answer.label} ({outputs})" if task.has_right_answers else answer.label


def write_table(model: Model, answers: Answers, path: Path) -> None:
    """After the sample's name comes its answer, under the answer column's title, and then each output.

    A picture of several characters has a row for its text, and then a numbered row for each character with its box.
    """
    is_regression = not model.learner.network.task.has_right_answers
    titles = (
        model.classes
        if is_regression
        else [",".join(model.target) or "label", *(f"output {name}" for name in model.classes)]
    )
    has_errors = any(isinstance(answer, str) for _, answer in answers)

    def cells(answer: Prediction | str) -> list[object]:
        if isinstance(answer, str):
            return [*[""] * len(titles), answer]
        outputs = [float(f"{value:.7g}") for value in answer.probabilities.tolist()]
        return [*[answer.label] * (not is_regression), *outputs, *[""] * has_errors]

    def rows(name: str, answer: Prediction | str) -> list[list[object]]:
        if isinstance(answer, str) or not answer.is_text:
            return [[name, *cells(answer), *[""] * len(places)]]
        parts = ([name, *cells(each), number, *(each.box or ())] for number, each in enumerate(answer.characters, 1))
        return [[name, answer.label, *[""] * (len(header) - 2)], *parts]

    has_pages = any(not isinstance(answer, str) and answer.is_text for _, answer in answers)
    places = ["character", "left", "top", "right", "bottom"] * has_pages
    header = ["input", *titles, *["error"] * has_errors, *places]
    write_csv(path, header, chain.from_iterable(rows(*each) for each in answers))
