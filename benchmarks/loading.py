"""Reading MNIST from CSV against pandas' `read_csv`, and what ten times the input costs in time and memory."""

import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas
from PIL import Image

import goodgame
from benchmarks.composed import Scene, compose
from benchmarks.timing import interleaved, print_table

SPELLINGS = {
    "Pixels 0–255": np.array([str(value) for value in range(256)], object),
    "Pixels 0.0–1.0": np.array([repr(round(value / 255, 6)) for value in range(256)], object),
}
COLOURS = np.array(["red", "green", "blue"])


def write_digits(path, samples, spelling):
    with path.open("w") as file:
        print("label", *(f"pixel{index}" for index in range(samples.inputs.shape[1])), sep=",", file=file)
        for label, pixels in zip(samples.labels, samples.inputs, strict=True):
            print(label, ",".join(spelling[pixels]), sep=",", file=file)


def against_pandas(path, digits):
    rows = []
    for name, spelling in SPELLINGS.items():
        write_digits(path, digits, spelling)
        ours = partial(goodgame.load_data, path)
        assert np.array_equal(ours().train.inputs, digits.inputs)
        seconds, theirs = interleaved({"ours": ours, "pandas": partial(pandas.read_csv, path)}, rounds=3).values()
        rows.append([name, f"{seconds:.2f} s", f"{theirs:.2f} s", f"{seconds / theirs:.2f}×"])
    print_table([f"{len(digits):,} digits", "goodgame", "pandas", "goodgame ÷ pandas"], rows)


def table(path, rows, columns, change=lambda values: values, **options):
    """Scoring a network on a table, which it reads."""
    random = np.random.default_rng(0)
    frame = pandas.DataFrame(change(random.normal(size=(rows, columns)).round(4))).add_prefix("size ")
    frame.assign(label=random.choice(COLOURS, rows)).to_csv(path, index=False, **options)
    return lambda: goodgame.Model(data=path).test()


def array(path, rows, columns):
    random = np.random.default_rng(0)
    np.savez(path := path.with_suffix(".npz"), x=random.normal(size=(rows, columns)), y=random.integers(3, size=rows))
    return lambda: goodgame.Model(data=path).test()


def folder(path, count, side):
    digits = goodgame.load_mnist().train
    for index in range(count):
        (subfolder := path / str(digits.labels[index])).mkdir(parents=True, exist_ok=True)
        Image.fromarray(~np.pad(digits.inputs[index].reshape(28, 28), 9)).resize((side, side)).save(
            subfolder / f"{index}.png"
        )
    return partial(goodgame.load_data, path)


def page(path, rows, height):
    (model := goodgame.Model()).train(epochs=1)
    photo, _, _ = compose(Scene(rows, 10, height, thin=False), model.data.train, np.random.default_rng(0))
    (path := path.with_suffix(".jpg")).write_bytes(photo)
    return partial(model.predict, path)


words = partial(table, change=lambda values: COLOURS[np.digitize(values, [-0.5, 0.5])])
gaps = partial(table, change=lambda values: np.where(values > 1.3, np.nan, values))
commas = partial(table, sep=";", decimal=",")
GROWTH = {
    "20,000 rows of fractions": (table, (20_000, 20), (200_000, 20)),
    "500 columns of fractions": (table, (500, 500), (500, 5000)),
    "5,000 rows of words": (words, (5000, 20), (50_000, 20)),
    "200 columns of words": (words, (500, 200), (500, 2000)),
    "5,000 rows with missing values": (gaps, (5000, 20), (50_000, 20)),
    "20,000 rows with decimal commas": (commas, (20_000, 20), (200_000, 20)),
    "20,000 rows of an array": (array, (20_000, 20), (200_000, 20)),
    "500 columns of an array": (array, (500, 500), (500, 5000)),
    "20 pictures in folders": (folder, (20, 200), (200, 200)),
    "The pixels of those pictures": (folder, (20, 200), (20, 632)),
    "20 characters on a page": (page, (2, 60), (20, 60)),
    "The pixels of a page": (page, (5, 60), (5, 190)),
}


def cost(work):
    """The seconds, and the most megabytes that Python and NumPy hold at once."""
    start = time.perf_counter()
    work()
    seconds = time.perf_counter() - start
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([seconds, peak / 1e6])


def growth(scratch):
    rows = []
    for number, (name, (make, usual, tenfold)) in enumerate(GROWTH.items()):
        (work := make(scratch / f"usual{number}", *usual))()  # the first run also pays for imports
        before, after = cost(work), cost(make(scratch / f"tenfold{number}", *tenfold))
        rows.append([name, f"{before[0]:.2f} s", f"{before[1]:.0f} MB", *(f"{each:.1f}×" for each in after / before)])
    print_table(["Input", "Time", "Memory", "Time for ten times as many", "Memory for ten times as many"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        against_pandas(Path(temporary, "digits.csv"), goodgame.load_mnist().train)
        growth(Path(temporary))
