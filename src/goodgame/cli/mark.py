"""Measure the goals in the files that a class has handed in, and print a table."""

import argparse
from typing import Any

from goodgame.api.marking import mark
from goodgame.cli import flags, output
from goodgame.files.atomic import check_writable
from goodgame.session.exercises.marking import ClassTable, HandIn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = "the hand-ins or their folder, and the exercise's own file"
    parser.add_argument("files", type=flags.path, nargs="+", action=flags.Files, metavar="FILE", help=about)
    parser.add_argument(
        "--csv", type=flags.path, metavar="OUT", help="write the table, with the written answers, as CSV"
    )
    flags.add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.csv:
        check_writable(arguments.csv)
    table = mark(arguments.files)
    if arguments.csv:
        table.to_csv(arguments.csv)
    output.tell([_printable(table.basis)])
    if arguments.json:
        output.print_json({"title": table.paper.title, "rows": [_entry(row, table) for row in table.rows]})
    else:
        _print(table)


def _print(table: ClassTable) -> None:
    paper, marked = table.paper, [row for row in table.rows if row.paper]
    output.print_text("\n".join([paper.title, *(f"Step {number}: {goal}" for number, goal in paper.goals), ""]))
    header = ["Student", "Goals", *(f"Step {number}" for number, _ in paper.goals), "Answers"]
    output.print_table(header, map(_cells, marked))
    for row in table.rows:
        if row.remark:
            remark = row.remark if row.path.name in row.remark else f"{row.path.name}: {row.remark}"
            output.print_text(f"* {_printable(remark)}")


def _cells(row: HandIn) -> list[str]:
    results = [_printable(f"{'met' if each.passed else 'NOT MET'}: {each.text}") for each in row.goals]
    return [
        _printable(row.student or row.path.name),
        f"{row.goals_met} of {len(row.goals)}",
        *results,
        f"{row.answered} of {len(row.answers)}",
    ]


def _printable(text: str) -> str:
    """Students choose the names of their files and classes, and must not steer the teacher's terminal."""
    return "".join(each if each.isprintable() else " " for each in text)


def _entry(row: HandIn, table: ClassTable) -> dict[str, Any]:
    goals = zip(table.paper.goals, row.goals, strict=False)
    answers = zip(table.paper.questions, row.answers, strict=False)
    return {
        "file": str(row.path),
        "student": row.student,
        "goals": [
            {"step": step, "goal": goal, "met": each.passed, "measured": each.text} for (step, goal), each in goals
        ],
        "answers": [{"step": step, "question": question, "answer": text} for (step, question), text in answers],
        "remark": row.remark,
    }
