"""From the cells of a table to samples: as a new table to learn, or as new rows for a network that has learnt one."""

from dataclasses import replace

import numpy as np

from goodgame.data.assembly import RawSamples
from goodgame.data.request import Request
from goodgame.data.tables.answers import with_answer_columns
from goodgame.data.tables.cells import INPUT_MARK, Cells
from goodgame.data.tables.contents import CLOCK_TITLE, SHORTEST_COUNT, Content, content_of, determines
from goodgame.data.tables.encoding import columns_by_title, describe_columns, encode, input_names
from goodgame.data.tables.pixel_rows import picture_samples
from goodgame.data.tables.roles import AmbiguousAnswerError, Role, TablePreview, chosen_columns, column_roles
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import TableInputs


def table_samples(cells: Cells, request: Request) -> RawSamples:
    if isinstance(request.inputs, TableInputs):
        return _for_network(cells, request, request.inputs)
    return picture_samples(cells, request) or _new_table(cells, request)


def _new_table(cells: Cells, request: Request) -> RawSamples:
    if len(cells.header) < 2:
        raise GoodgameError(
            f"{cells.name} has only one column. A table needs inputs and an answer, "
            "parted by commas, semicolons or tabs."
        )
    roles = column_roles(cells, request)
    _ask_about_clocks(cells, roles)
    inputs, answers = ([each for each, has in enumerate(roles) if has is role] for role in (Role.INPUT, Role.ANSWER))
    left_out = [
        f"{cells.mention(column).removeprefix('column ') if cells.header[column] else cells.title(column)} ({role})"
        for column, role in enumerate(roles)
        if role not in (Role.INPUT, Role.ANSWER, Role.IGNORED) and (role is not Role.EMPTY or cells.header[column])
    ]
    notes = [f"Left out: {', '.join(left_out[:20])}{'…' if left_out[20:] else '.'}"] if left_out else []
    if not inputs:
        raise GoodgameError(" ".join([f"{cells.name} has no column to take as an input.", *notes]))
    description = describe_columns(cells, inputs)
    if wordy := [f"“{column.title[:40]}”" for column in description.columns if column.words]:
        notes.append(f"Each word in {', '.join(wordy[:20])} became an input of 0 or 1.")
    if any(cells.percentages(column).any() for column in (*inputs, *answers)):
        notes.append("Percentages are read as fractions, so 45% is 0.45.")
    samples = _samples(cells, inputs, answers, description, request, notes)
    if len(answers) == 1 and len(inputs) > 1 and len(cells) >= SHORTEST_COUNT:
        telling = [column for column in inputs if _gives_away(cells, column, answers[0])]
        notes = [f"The answer follows from {cells.mention(column)} alone. Is that meant?" for column in telling[:3]]
        samples = replace(samples, notes=(*samples.notes, *notes))
    return samples


def _ask_about_clocks(cells: Cells, roles: list[Role]) -> None:
    """Under a title that does not speak of time, what looks like a clock may be the measurement that matters."""
    for column, role in enumerate(roles):
        if role is Role.CLOCK and cells.header[column] and not CLOCK_TITLE.fullmatch(cells.header[column]):
            raise AmbiguousAnswerError(
                f"In {cells.name}, {cells.mention(column)} runs like a clock or a counter, and gives the answer away. "
                f"If it is one, leave it out with --ignore {column + 1} (in Python, ignore={column + 1}). "
                f"If it is a measurement, end its title with “{INPUT_MARK}”.",
                {},
                TablePreview.of(cells, [Role.IGNORED if each is Role.CLOCK else each for each in roles]),
            )


def _for_network(cells: Cells, request: Request, description: TableInputs) -> RawSamples:
    """Columns are found by their titles. Without titles that match, they have to be in the network's order."""
    answers, ignored = chosen_columns(cells, request)
    found = columns_by_title(cells, description)
    taken = found[0] if found else []  # an input may have the same title as the answer
    learnt = [each for title in request.learnt_target for each in cells.titled(title)[-1:] if each not in taken]
    learnt = learnt if len(learnt) == len(request.learnt_target) else []
    if found:
        inputs, encoding = found
        answers = answers or learnt
        if not answers and not request.learnt_target and len(cells.header) > len({*inputs, *ignored}):
            roles = column_roles(cells, replace(request, keep=tuple(column + 1 for column in inputs)))
            answers = [column for column, role in enumerate(roles) if role is Role.ANSWER]
        return replace(_samples(cells, inputs, answers, encoding, request, []), description=description)

    count, columns = len(description.columns), [each for each in range(len(cells.header)) if each not in ignored]
    if len(columns) > count and not (answers := answers or learnt):
        samples = _new_table(cells, request)
        if samples.inputs.shape[1] == description.count and not any(each.words for each in description.columns):
            return replace(samples, description=description)
        answers = [column for title in samples.target for column in cells.titled(title)]
    inputs = [column for column in columns if column not in answers]
    if len(inputs) > count:
        inputs = [column for column in inputs if content_of(cells, column) in (Content.NUMBERS, Content.WORDS)]
    if len(inputs) != count:
        raise GoodgameError(
            f"The network takes {count:,} columns, but {cells.name} has {len(inputs):,} besides any answer, "
            "and no titles by which to find them."
        )
    if any(cells.header[column] in about.words for column, about in zip(inputs, description.columns, strict=True)):
        raise GoodgameError(f"The first row of {cells.name} could be titles or values. Put a row of titles above it.")
    titled = any(map(cells.own_title, inputs)) and description.names != input_names(description.count)
    notes = ["Its titles are not the network's, so the columns are taken in order."] if titled else []
    return _samples(cells, inputs, answers, description, request, notes)


def _samples(
    cells: Cells, inputs: list[int], answers: list[int], description: TableInputs, request: Request, notes: list[str]
) -> RawSamples:
    values, more = encode(cells, inputs, description)
    samples = RawSamples(values, description=description, notes=(*cells.notes, *notes, *more))
    if answers:
        return with_answer_columns(samples, cells, answers, request)
    wanted = " or ".join(f"“{title}”" for title in request.learnt_target)
    return replace(samples, why_unlabelled=f"It has no column {wanted}." if wanted else "It has no answer column.")


def _gives_away(cells: Cells, column: int, answer: int) -> bool:
    """Whether the answer follows from one column: each of its few values has one answer, or the two lie on a line."""
    given, wanted = cells.numbers[:, column].astype(np.float64), cells.numbers[:, answer].astype(np.float64)
    linear = given.std() > 0 and wanted.std() > 0 and abs(np.corrcoef(given, wanted)[0, 1]) > 0.9999
    return bool(linear) or determines(cells, column, answer)
