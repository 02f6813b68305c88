"""What the benchmarks share: interleaved timing, and tables in Markdown."""

import statistics
import time

SETTLE = 0.3
"""A library's idle threads spin for a while after its work, and would slow whoever comes next."""


def interleaved(contenders, rounds=5):
    """The median seconds of each named function. They take turns, so that all meet the same machine."""
    times = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, work in contenders.items():
            time.sleep(SETTLE)
            start = time.perf_counter()
            work()
            times[name].append(time.perf_counter() - start)
    return {name: statistics.median(each) for name, each in times.items()}


def print_table(header, rows):
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
