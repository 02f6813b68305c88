"""How well other people's MNIST networks open: `python -m benchmarks.networks FOLDER`.

The folder's ACCURACY.csv has a row for each file, with its accuracy in its own framework.
"""

import argparse
import csv
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from goodgame.data.mnist import load_mnist
from goodgame.engine.errors import GoodgameError
from goodgame.engine.scoring import score
from goodgame.formats import read_network

TEST_DIGITS, TOLERANCE = 2000, 0.003


@dataclass(frozen=True)
class Outcome:
    file: str
    own_accuracy: float
    accuracy: float | None
    """None if the file is refused."""
    seconds: float
    reading: str

    @property
    def is_right(self) -> bool:
        return self.accuracy is not None and round(abs(self.accuracy - self.own_accuracy), 6) <= TOLERANCE


def outcomes(folder: Path, pattern: str = "*") -> Iterator[Outcome]:
    mnist = load_mnist()
    digits = mnist.scored_part.select(slice(TEST_DIGITS))
    for row in csv.DictReader((folder / "ACCURACY.csv").read_text("utf-8").splitlines()):
        if not (path := folder / row["file"]).match(pattern):
            continue
        own, start = float(row["accuracy_on_first_2000_test_digits"]), time.perf_counter()
        try:
            loaded = read_network(path, mnist.train)
        except GoodgameError as error:
            yield Outcome(path.name, own, None, time.perf_counter() - start, str(error))
            continue
        seconds, reading = time.perf_counter() - start, " ".join(each.typed for each in loaded.inferences if each.typed)
        yield Outcome(path.name, own, score(loaded.learner.network, digits).accuracy, seconds, reading)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="*", help="a pattern for the files' names, such as *.pth")
    arguments, found = parser.parse_args(), []
    print("| File | Its own | Here | Seconds | Inferred, or why it is refused |\n|---|---|---|---|---|")
    for each in outcomes(arguments.folder, arguments.only):
        here = "refused" if each.accuracy is None else f"{each.accuracy:.2%}{' (off)' * (not each.is_right)}"
        print(f"| {each.file} | {each.own_accuracy:.2%} | {here} | {each.seconds:.1f} | {each.reading} |", flush=True)
        found.append(each)
    right, refused = sum(each.is_right for each in found), sum(each.accuracy is None for each in found)
    print(f"\n{right} of {len(found)} are within {TOLERANCE * 100:g} points, and {refused} are refused.")


if __name__ == "__main__":
    main()
