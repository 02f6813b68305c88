"""Score network files on the same test set, and say whether the gap between the best two is more than noise."""

import argparse
from typing import Any

from goodgame.api.comparing import Standing, Standings, compare
from goodgame.cli import flags, output
from goodgame.engine.analysis.comparison import Comparison
from goodgame.engine.errors import GoodgameError
from goodgame.engine.tasks import amount_text

HEADER = ("Network", "Shape", "Parameters", "Samples seen", "Accuracy", "Weakest class", "Best for size")
REGRESSION_HEADER = (*HEADER[:4], "RMSE", "R²", HEADER[-1])


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = "network files of any kind that goodgame reads"
    parser.add_argument("files", type=flags.path, nargs="+", action=flags.Files, metavar="FILE", help=about)
    flags.add_data(parser)
    flags.add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    report(compare(arguments.files, **flags.chosen_data(arguments)), arguments.json)


def report(standings: Standings, as_json: bool) -> None:
    output.tell(standings.notes)
    best_two = _best_two(standings)
    if as_json:
        output.print_json({"networks": list(map(_entry, standings)), "best_two": best_two and _paired(best_two)})
        return
    if target := standings[0].score.target:
        output.print_text(f"Predicting {', '.join(target)}")
    output.print_table(HEADER if standings[0].score.task.has_right_answers else REGRESSION_HEADER, map(_row, standings))
    for each in standings:
        if not each.score.covered.all():
            output.print_text(f"* {each.name} is scored on the {each.score.samples:,} samples of its classes only.")
        if each.score.warning:
            output.print_text(f"* {each.name}: {each.score.warning}.")
    if best_two:
        output.print_text(f"\n{' against '.join(best_two.names)}: {best_two}")


def _best_two(standings: Standings) -> Comparison | None:
    try:
        return standings.pair(*(each.name for each in standings.ranked()[:2])) if len(standings) > 1 else None
    except GoodgameError as error:
        output.tell([str(error)])
        return None


def _entry(each: Standing) -> dict[str, Any]:
    return {
        "name": each.name,
        **output.scored(each.model, each.score),
        "samples_seen": each.model.learner.progress.samples_seen,
        "weakest_class": each.weakest_class and each.weakest_class[0],
        "best_for_size": each.is_best_for_size,
    }


def _paired(pair: Comparison) -> dict[str, Any]:
    return {
        "names": pair.names,
        "samples": pair.samples,
        "only_right": [len(pair.only_first), len(pair.only_second)],
        "p_value": pair.p_value,
        "verdict": str(pair),
    }


def _row(each: Standing) -> list[str]:
    learner, score = each.model.learner, each.score
    mark = "" if score.covered.all() and not score.trained_samples else "*"
    if score.task.has_right_answers:
        figures = [
            f"{score.accuracy:.2%}{mark}",
            "{} ({:.1%})".format(*each.weakest_class) if each.weakest_class else "",
        ]
    else:
        figures = [f"{amount_text(score.rmse)}{mark}", f"{score.r2:.3f}"]
    return [
        each.name,
        each.model.shape,
        f"{each.parameters:,}",
        "unknown" if learner.imported else f"{learner.progress.samples_seen:,}",
        *figures,
        "yes" if each.is_best_for_size else "",
    ]
