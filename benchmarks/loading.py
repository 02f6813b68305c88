"""Loading MNIST from CSV: against pandas' `read_csv`, and how time and memory grow with the rows."""

import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas

from benchmarks.timing import interleaved, print_table
from goodgame.data.mnist import load_mnist
from goodgame.data.reading import read_dataset

WHOLE = np.array([str(value) for value in range(256)], object)
FRACTIONS = np.array([repr(round(value / 255, 6)) for value in range(256)], object)
FILES = {
    "Pixels 0–255": (6_000, WHOLE),
    "Pixels 0–255, ten times the rows": (60_000, WHOLE),
    "Pixels 0.0–1.0": (60_000, FRACTIONS),
}


def write(path, samples, spelling):
    with path.open("w") as file:
        print("label", *(f"pixel{index}" for index in range(samples.inputs.shape[1])), sep=",", file=file)
        for label, pixels in zip(samples.labels, samples.inputs, strict=True):
            print(label, ",".join(spelling[pixels]), sep=",", file=file)


def peak_megabytes(work):
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def main():
    rows, costs = [], []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "digits.csv"
        for name, (count, spelling) in FILES.items():
            samples = load_mnist().train.select(slice(count))
            write(path, samples, spelling)
            ours = partial(read_dataset, path)
            assert np.array_equal(ours().train.inputs, samples.inputs)
            seconds, theirs = interleaved({"ours": ours, "pandas": partial(pandas.read_csv, path)}, rounds=3).values()
            rows.append([name, f"{count:,}", f"{seconds:.2f} s", f"{theirs:.2f} s", f"{seconds / theirs:.2f}×"])
            if spelling is WHOLE:
                costs.append((seconds, peak_megabytes(ours)))
    print_table(["File", "Rows", "goodgame", "pandas", "goodgame ÷ pandas"], rows)
    (small_time, small_peak), (large_time, large_peak) = costs
    print_table(
        ["", "6,000 rows", "60,000 rows", "Growth"],
        [
            ["Time", f"{small_time:.2f} s", f"{large_time:.2f} s", f"{large_time / small_time:.1f}×"],
            ["Peak memory", f"{small_peak:.0f} MB", f"{large_peak:.0f} MB", f"{large_peak / small_peak:.1f}×"],
        ],
    )


if __name__ == "__main__":
    main()
