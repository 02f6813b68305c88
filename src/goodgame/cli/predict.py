"""Answer pictures, typed values or each sample of a data set with a network file."""

import argparse
import re
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from goodgame.api.inputs import row_of
from goodgame.api.model import Model, load
from goodgame.api.training import progress_bar
from goodgame.cli import flags, output
from goodgame.cli.answers import Answers, as_json, as_text, write_table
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


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_network(parser)
    add = parser.add_argument
    add("images", nargs="*", action=flags.Files, metavar="IMAGE", help="pictures of handwriting, or folders of them")
    add("--values", action="append", default=[], metavar="1,0", help="one sample's inputs; may be repeated")
    add("--raw", action="store_true", help="only resize pictures; do not size and centre the ink")
    add("--out", type=flags.path, metavar="FILE.csv", help="write the answers there, one row each")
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
    model = load(**flags.chosen_network(arguments))
    is_given = files or arguments.values
    answers = _answer_given(model, files, arguments.values, not arguments.raw) if is_given else _answer_data(model)
    if arguments.out:
        write_table(model, answers, arguments.out)
    if arguments.json:
        output.print_json(as_json(model, answers))
    elif arguments.out:
        output.tell(each for _, each in answers if isinstance(each, str))
        output.print_text(f"Wrote {len(answers):,} {'answer' if len(answers) == 1 else 'answers'} to {arguments.out}")
    else:
        output.tell([f"Predicting {', '.join(model.target)}"] if model.target else [])
        for name, each in answers:
            output.print_text(f"{name}: {as_text(model, each)}")


def _answer_given(model: Model, files: list[str], values: list[str], normalise: bool) -> Answers:
    """The pictures and the typed values. It is an error only if none of them can be read."""
    output.tell(model.notes)
    pages = _read(model, files, normalise)
    typed = [as_floats(_typed(model, text)) for text in values]
    usable = [page for page in pages if not isinstance(page, str)]
    if not (usable or typed):
        raise GoodgameError(str(pages[0]))
    read = iter(model.answer_pages(usable) if usable else ())
    results = [page if isinstance(page, str) else next(read) for page in pages]
    results += model.answer_rows(np.array(typed)) if typed else []
    return list(zip([*files, *values], results, strict=True))


def _answer_data(model: Model) -> Answers:
    data = model.data.to_predict or model.data
    output.tell([*data.notes, *(note for note in model.notes if note not in model.data.notes)])
    names = data.scored_names or map(str, range(1, len(data.scored_part) + 1))
    answers: Answers = list(zip(names, model.answer_rows(data.scored_part.inputs), strict=True))
    if model.data.unreadable:
        return sorted([*answers, *model.data.unreadable], key=lambda each: natural_order(each[0]))
    return answers


def _picture_files(name: str) -> list[str]:
    if not Path(name).is_dir():
        if name.lower().endswith(DATA_SUFFIXES):
            raise GoodgameError(f"{name} is a data set, not a picture. Put --data before it.")
        if not Path(name).exists():
            advice = " Numbers go after --values, joined by commas." * bool(re.fullmatch(r"[-0-9.,]+", name))
            raise GoodgameError(f"{name} cannot be opened: there is no such file.{advice}")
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
