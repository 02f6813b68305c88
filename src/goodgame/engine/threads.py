"""How many threads the matrix products use."""

from contextlib import AbstractContextManager

from threadpoolctl import threadpool_limits

from goodgame.engine.learner import Learner

WORTH_THREADS = 4_000_000
"""Multiplications a step below which waking a second thread costs more than it saves."""


def training_threads(learner: Learner, spare_cores: int = 0) -> AbstractContextManager[object]:
    """Inside this context, BLAS uses the number of threads that trains this learner fastest."""
    import os

    small = learner.network.layout.count * learner.settings.batch_size < WORTH_THREADS
    limits: AbstractContextManager[object] = threadpool_limits(
        1 if small else max(1, (os.cpu_count() or 1) - spare_cores)
    )
    return limits
