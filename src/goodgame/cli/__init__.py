"""The command line: thin commands over the API. Each is a module with `add_arguments(parser)` and `run(arguments)`."""

import argparse
import atexit
import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import copy_context
from importlib import import_module
from typing import Any, NoReturn

from goodgame import __version__
from goodgame.cli import flags
from goodgame.engine.errors import GoodgameError
from goodgame.files.processes import may_start_processes, supply_missing_streams

COMMANDS = {
    "train": "train a network and report its score on the test set",
    "test": "score a network file",
    "predict": "read pictures, values or unlabelled data with a network file",
    "compare": "compare network files in a table",
    "convert": "write a network file in another format",
    "figure": "draw a view of a network file as SVG, PDF, PNG or an animation",
    "sweep": "train a list of shapes, settings or seeds",
    "mark": "measure the exercises that a class has handed in",
}


class Stopped(KeyboardInterrupt):
    """A request to end, from `kill` or a terminal that was closed. It is handled just as Ctrl+C is."""

    def __init__(self, number: int) -> None:
        self.number = number


def _print_error(message: str) -> None:
    print(f"goodgame: {' '.join(message.splitlines())}", file=sys.stderr)


def main_from_desktop() -> int:
    """For a start by double-click, where there is no console in which to read an error."""

    def report(message: str) -> None:
        _print_error(message)
        import_module("goodgame.ui.launch").show_error(message)

    return main(report=report)


def main(argv: Sequence[str] | None = None, report: Callable[[str], None] = _print_error) -> int:
    """Run a command or open the window, and return the exit code. An error is given to `report`."""

    def fail(message: str, code: int = 1) -> int:
        report(message)
        return code

    words = list(sys.argv[1:] if argv is None else argv)
    supply_missing_streams()
    # Otherwise OpenBLAS's idle threads keep the cores busy for a tenth of a second after NumPy loads.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    try:
        if words and words[0] in COMMANDS:
            _run_command(words[0], words[1:])
        else:
            _open_window(words)
    except GoodgameError as error:
        return fail(str(error), 2 if isinstance(error, flags.UsageError) else 1)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        return fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        return fail("There is not enough memory for that. Use a smaller network, batch or data set.")
    except KeyboardInterrupt as stop:
        with suppress(OSError):  # the terminal may be gone
            _print_error("Interrupted.")
        return 128 + (stop.number if isinstance(stop, Stopped) else signal.SIGINT)
    except Exception as error:
        return fail(import_module("goodgame.session.storage.crash_log").record(error))
    return 0


def _run_command(name: str, words: list[str]) -> None:
    """Only the command that was asked for is imported."""
    atexit.register(gc.freeze)  # or Python would spend a fifth of a short command on collecting garbage as it exits
    command = import_module(f"goodgame.cli.{name}")
    parser = flags.Parser(prog=f"goodgame {name}", description=command.__doc__)
    command.add_arguments(parser)
    context = copy_context()
    context.run(may_start_processes.set, True)
    with _stopping_on_signals():
        context.run(command.run, parser.parse_command(words))
    sys.stdout.flush()


@contextmanager
def _stopping_on_signals() -> Iterator[None]:
    """A signal that is ignored, as SIGHUP is under `nohup`, stays ignored."""
    known = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]  # Windows has no SIGHUP
    taken = [each for each in known if signal.getsignal(each) == signal.SIG_DFL]

    def handle_with(handler: Any) -> None:
        for each in taken:
            signal.signal(each, handler)

    def stop(number: int, _frame: object) -> NoReturn:
        handle_with(signal.SIG_IGN)  # a closing terminal sends two, and the second must not cut the saving short
        raise Stopped(number)

    handle_with(stop)
    try:
        yield
    finally:
        handle_with(signal.SIG_DFL)


def _open_window(words: list[str]) -> None:
    listed = "\n".join(f"  {name:10}{text}" for name, text in COMMANDS.items())
    parser = flags.Parser(
        prog="goodgame",
        usage="goodgame [FILE] [--data PATH] [--target COLUMNS] [--ignore COLUMNS]\n       goodgame COMMAND ...",
        description="A neural network you can put your hands in. Without a command, it opens the window.",
        epilog=f"commands (each has its own --help):\n{listed}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("file", nargs="?", type=flags.path, metavar="FILE", help="a game, a network, data or a picture")
    flags.add_data(parser)
    parser.add_argument("--parcel", type=flags.path, help=argparse.SUPPRESS)  # how Model.show hands over
    parser.add_argument("--version", action="version", version=f"goodgame {__version__}")
    arguments = parser.parse_args(words)
    if arguments.file and not arguments.file.exists():
        raise GoodgameError(f"“{arguments.file}” is neither a file nor one of the commands {', '.join(COMMANDS)}.")
    if (arguments.target or arguments.ignore) and not arguments.data:
        if not arguments.file:
            parser.error("--target and --ignore choose a table's columns, so name the table with --data")
        arguments.file, arguments.data = None, arguments.file
    import_module("goodgame.ui.launch").open_window(
        arguments.file, parcel=arguments.parcel, **flags.chosen_data(arguments)
    )
