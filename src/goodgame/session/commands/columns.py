"""Reading a data file in the window, where a table's columns may have to be chosen first."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from goodgame.data.dataset import Dataset
from goodgame.data.reading import read_dataset, read_table, table_file
from goodgame.data.request import Request
from goodgame.data.tables.encoding import columns_by_title
from goodgame.data.tables.roles import AmbiguousAnswerError, TablePreview, column_roles, find_columns
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import TableInputs
from goodgame.engine.tasks import NUMBERS
from goodgame.files.content import reading
from goodgame.session.session import Session
from goodgame.session.state import ColumnQuestion


def read_or_ask(session: Session, path: Path, request: Request | None) -> Dataset | None:
    """The data at this path. If its answer column is not clear, the user is asked, and the result is None."""
    try:
        return read_dataset(path, request or _request_for(session, path))
    except AmbiguousAnswerError as error:
        session.activities.question = ColumnQuestion(path, error.preview, error.columns)
        return None


def review(session: Session) -> None:
    """Show the columns of the open table, so that the user can give them other roles."""
    dataset = session.dataset
    with reading(path := Path(dataset.source)):
        if not dataset.source or (file := table_file(path)) is None:
            raise GoodgameError(f"{dataset.name} was not read from a table file, so it has no columns to choose.")
        cells = read_table(file)
    request = dataset.request
    if not request.target:  # after a restart, only the titles are left of the user's choice
        answers = tuple(column + 1 for title in dataset.target for column in cells.titled(title)[-1:])
        inputs = {column + 1 for title in dataset.input_columns for column in cells.titled(title)}
        unused = set(range(1, len(cells.header) + 1)) - inputs - set(answers) if inputs else ()
        request = Request(answers, tuple(unused), tuple(inputs), NUMBERS if dataset.train.task is NUMBERS else None)
    try:
        roles = column_roles(cells, replace(request, keep=()))
        preview = replace(TablePreview.of(cells, roles), kept=tuple(find_columns(cells, request.keep)))
    except AmbiguousAnswerError as error:
        preview = error.preview
    session.activities.question = ColumnQuestion(path, preview, task=request.task)


def _request_for(session: Session, path: Path) -> Request:
    """A table that has the network's input columns but not its answer is read as new rows for that network."""
    inputs, target = session.network.inputs, session.dataset.target or session.dataset.request.learnt_target
    if isinstance(inputs, TableInputs) and target and path.is_file() and table_file(path):
        with suppress(GoodgameError):
            cells = read_table(path)
            answered = any(any(cells.names(column)) for title in target for column in cells.titled(title))
            if not answered and columns_by_title(cells, inputs):
                return Request(task=session.network.task, inputs=inputs, learnt_target=target)
    return Request()
