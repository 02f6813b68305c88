"""Tables in JSON and JSON Lines: records, columns, pandas' layouts, and lists of `Values` and `Targets`."""

from pathlib import Path
from typing import Any

from goodgame.data.tables.cells import INPUT_MARK, OUTPUT_MARK, Cells
from goodgame.data.tables.frames import TitledColumns, cells_from_columns, columns_of, is_titled
from goodgame.engine.errors import GoodgameError
from goodgame.files.content import glimpse, is_json, read_head, read_json_values

_KEYS = dict.fromkeys(("values", "input", "inputs"), "Values") | dict.fromkeys(
    ("targets", "target", "output", "outputs", "label"), "Targets"
)


def is_json_table(path: Path) -> bool:
    return is_json(path, glimpse(read_head(path)))


def read_json_table(path: Path) -> Cells:
    values = read_json_values(path)
    table: Any = values[0] if len(values) == 1 else values
    if isinstance(table, dict) and isinstance(table.get("data"), list):
        titles, table = table.get("columns"), table["data"]  # as in pandas' "split" and "table" layouts
        if isinstance(titles, list) and all(isinstance(row, list) and len(row) == len(titles) for row in table):
            table = [dict(zip(map(str, titles), row, strict=True)) for row in table]
    elif isinstance(table, dict) and len(table) == 1 and is_titled(inner := next(iter(table.values()))):
        table = inner
    if isinstance(table, dict) and table and all(isinstance(each, dict) for each in table.values()):
        records = list(table.values())  # pandas writes rows by their numbers, or columns by their titles
        by_row = all(map(str.isdecimal, table)) and not all(map(str.isdecimal, records[0]))
        table = records if by_row else {title: list(column.values()) for title, column in table.items()}
    if not table or not isinstance(table, list | dict):
        raise GoodgameError(f'{path.name} is not a data set. In JSON, that is a list of rows: [{{"x": 1, "y": 0}}, …].')
    if isinstance(table, list) and is_titled(table):
        rows = [{_KEYS.get(key.lower(), key.lower()): value for key, value in row.items()} for row in table]
        if isinstance(rows[0].get("Values"), list) or rows[0].keys() == {"Values", "Targets"}:
            inputs = _listed(path, rows, "Values", "valuenames", INPUT_MARK)
            answered = any(row.get("Targets") not in (None, []) for row in rows)
            outputs = _listed(path, rows, "Targets", "targetnames", OUTPUT_MARK) if answered else []
            return cells_from_columns(path.name, inputs + outputs)
    return cells_from_columns(path.name, columns_of(table))


def _listed(path: Path, rows: list[dict[str, Any]], key: str, names_key: str, mark: str) -> TitledColumns:
    """The columns that the lists under one key make. The first row may give their names."""
    lists = [cells if isinstance(cells := row.get(key), list) else [cells] for row in rows]
    count, names = len(lists[0]), rows[0].get(names_key)
    for place, cells in enumerate(lists, start=1):
        if len(cells) != count:
            raise GoodgameError(f"{path.name}, sample {place:,} has {len(cells)} {key}, but the first has {count}.")
    if not isinstance(names, list) or len(names) != count:
        names = [""] * count
    return [(f"{name}{mark}", column) for name, column in zip(names, zip(*lists, strict=True), strict=True)]
