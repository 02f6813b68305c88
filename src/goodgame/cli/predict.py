"""Answer pictures, typed values or each sample of a data set with a network file."""

import argparse
from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from goodgame.api.inputs import row_of
from goodgame.api.model import Model, load
from goodgame.api.progress import progress_bar
from goodgame.api.results import Prediction
from goodgame.cli import flags, output
from goodgame.cli.data_flags import add_assumptions, add_data, chosen_data
from goodgame.data.pages.page import Page, read_page
from goodgame.data.pictures.folders import pictures_in, read_pictures
from goodgame.data.reading import DATA_SUFFIXES
from goodgame.data.tables.rows import parse_values, table_inputs
from goodgame.engine.arrays import Floats, Pixels
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import PictureInputs, TableInputs
from goodgame.engine.samples import as_floats
from goodgame.files.atomic import check_writable
from goodgame.files.names import natural_order
from goodgame.files.sources import refuse_to_overwrite
from goodgame.files.spreadsheet import write_csv

Answers = Sequence[tuple[str, Prediction | str]]
"""Each sample's name, with its prediction or with the reason why it has none."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a network file of any kind that goodgame reads")
    parser.add_argument(
        "images",
        nargs="*",
        action=flags.Files,
        metavar="IMAGE",
        help="pictures or photos of handwriting, or folders of them",
    )
    parser.add_argument(
        "--values", action="append", default=[], metavar="1,0", help="one sample's inputs; may be repeated"
    )
    parser.add_argument("--raw", action="store_true", help="only resize pictures; do not size and centre the ink")
    add_data(parser)
    add_assumptions(parser)
    parser.add_argument("--out", type=Path, metavar="FILE.csv", help="write the answers there, one row each")
    flags.add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    if not (arguments.images or arguments.values or arguments.data):
        raise GoodgameError("Give something to read: pictures, --values 1,0 or --data PATH.")
    files = [*chain.from_iterable(map(_picture_files, arguments.images))]
    if arguments.out:
        refuse_to_overwrite(arguments.out, [arguments.file, arguments.data, *files])
        if arguments.out.suffix.lower() != ".csv":
            raise GoodgameError(f"The answers are written as CSV, so end the name {arguments.out.name} in .csv.")
        check_writable(arguments.out)
    model = load(arguments.file, **chosen_data(arguments), assume=dict(arguments.assume))
    answers: Answers
    if files or arguments.values:
        output.tell(model.notes)
        pages = _read(model, files, not arguments.raw)
        typed = [as_floats(_typed(model, text)) for text in arguments.values]
        usable = [page for page in pages if not isinstance(page, str)]
        if not (usable or typed):
            raise GoodgameError(str(pages[0]))
        read = iter(model.answer_pages(usable) if usable else ())
        results = [page if isinstance(page, str) else next(read) for page in pages]
        results += model.answer_rows(np.array(typed)) if typed else []
        answers = list(zip([*files, *arguments.values], results, strict=True))
    else:
        data = model.data.to_predict or model.data
        output.tell([*data.notes, *(note for note in model.notes if note not in model.data.notes)])
        names = data.scored_names or map(str, range(1, len(data.scored_part) + 1))
        answers = list(zip(names, model.answer_rows(data.scored_part.inputs), strict=True))
        if model.data.unreadable:
            answers = sorted([*answers, *model.data.unreadable], key=lambda each: natural_order(each[0]))
    if arguments.out:
        _write(model, answers, arguments.out)
    if arguments.json:
        described = {
            "classes": list(model.classes),
            "target": list(model.target),
            "inputs": output.input_columns(model),
        }
        output.print_json({"predictions": [_entry(model, *each) for each in answers], **described})
    elif arguments.out:
        output.tell(each for _, each in answers if isinstance(each, str))
        output.print_text(f"Wrote {len(answers):,} {'answer' if len(answers) == 1 else 'answers'} to {arguments.out}")
    else:
        output.tell([f"Predicting {', '.join(model.target)}"] if model.target else [])
        for name, each in answers:
            output.print_text(f"{name}: {_text(model, each)}")


def _picture_files(name: str) -> list[str]:
    if not Path(name).is_dir():
        if name.lower().endswith(DATA_SUFFIXES):
            raise GoodgameError(f"{name} is a data set, not a picture. Put --data before it.")
        if not Path(name).exists():
            raise GoodgameError(f"{name} cannot be opened: there is no such file.")
        return [name]
    if not (files := pictures_in(Path(name))):
        raise GoodgameError(f"{name} holds no pictures. If it holds a data set, put --data before it.")
    return list(map(str, files))


def _read(model: Model, files: list[str], normalise: bool) -> list[Page | str]:
    if not files:
        return []
    if not isinstance(model.inputs, PictureInputs):
        raise GoodgameError(f"The network takes {model.layers[0]:,} numbers, such as a table's row, not a picture.")
    read = partial(read_page, inputs=model.inputs, network=model.learner.network, normalised=normalise)
    pages = read_pictures(list(map(Path, files)), read)
    return list(progress_bar(None, iterable=pages, total=len(files), unit=" pictures", delay=0.5))


def _typed(model: Model, text: str) -> Pixels | Floats:
    if isinstance(model.inputs, TableInputs):
        rows, notes = table_inputs(text, model.inputs)
        output.tell(notes)
        return np.ravel(rows)
    return row_of(parse_values(text, model.inputs.count), model.inputs)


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


def _text(model: Model, answer: Prediction | str) -> str:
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


def _write(model: Model, answers: Answers, path: Path) -> None:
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
