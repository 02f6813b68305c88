"""Train a network and report its score on the test set."""

import argparse
import contextlib
import tempfile
import time
from pathlib import Path

from goodgame import formats
from goodgame.api.model import Model
from goodgame.cli import flags, output, recipe
from goodgame.data.home import home_folder
from goodgame.engine.errors import GoodgameError
from goodgame.engine.training.validation import Validation
from goodgame.files.sources import free_path, refuse_to_overwrite
from goodgame.session.commands import files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--layers", metavar="L", help="a shape, such as 784-16-16-10 or 784-8c5-p2-16-10")
    flags.add_data(parser)
    parser.add_argument(
        "--out", type=flags.path, metavar="FILE", help=f"save the network ({', '.join(formats.WRITABLE)})"
    )
    parser.add_argument("--report", type=flags.path, metavar="DIR", help="write each epoch's test results there as CSV")
    flags.add_json(parser)
    recipe.add_flags(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.out:
        refuse_to_overwrite(arguments.out, [arguments.data])
    model = Model(
        arguments.layers, preset=arguments.preset, **flags.chosen_data(arguments), **recipe.chosen_settings(arguments)
    )
    if arguments.out:
        files.check_output(arguments.out, model.learner)
    output.tell(model.notes)
    try:
        training = model.train(report=arguments.report)
        notes = _save(model, arguments.out) if arguments.out else ()
    except KeyboardInterrupt:
        if arguments.out and model.learner.progress.samples_seen:
            # Not over `--out`, which may hold a finished network.
            unfinished = free_path(arguments.out.with_name(f"{arguments.out.stem}.unfinished.safetensors"))
            _save(model, unfinished)
            output.tell([f"Saved the network so far as {unfinished}."])
        raise
    output.tell(filter(None, (*notes, training.problem)))
    epochs = "1 epoch" if training.epochs == 1 else f"{training.epochs:,} epochs"
    if (limit := arguments.until_error) and model.test(model.data.train).loss >= limit:
        output.tell([f"The error is not below {limit:g} after {epochs}. Allow more with --epochs."])
    if arguments.json:
        figures = {"train_seconds": training.seconds, "epochs": training.epochs}
        held = {"validation": _validation_figures(training.validation)} if training.validation else {}
        output.print_json(output.scored(model, training.score) | figures | held)
    else:
        output.print_text(f"{output.score_line(model, training.score)} after {epochs} in {training.seconds:.2f} s")
        if training.validation:
            output.print_text(str(training.validation))


def _validation_figures(validation: Validation) -> dict[str, object]:
    score = validation.score
    figures = {name: output.finite(getattr(score, name)) for name in ("accuracy", "rmse", "r2", "loss")}
    return {**figures, "samples": score.samples, "best_epoch": validation.best_epoch, "is_fair": validation.is_fair}


def _save(model: Model, path: Path) -> tuple[str, ...]:
    """If the disk has filled up meanwhile, the run is still worth keeping somewhere."""
    try:
        return model.save(path)
    except GoodgameError as error:
        for folder in (home_folder(), Path(tempfile.gettempdir())):
            with contextlib.suppress(GoodgameError):
                model.save(rescue := folder / f"rescued-{time.time_ns()}.safetensors")
                break
        else:
            raise
        raise GoodgameError(f"{error} The network is safe in {rescue}.") from error
