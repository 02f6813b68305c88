"""How many threads the matrix products use."""

from contextlib import AbstractContextManager

from threadpoolctl import ThreadpoolController

from goodgame.engine.learner import Learner

WORTH_THREADS = 10_000_000
"""Multiplications a step below which more threads have little to gain, and on a busy machine much to lose."""

# BLAS starts with a thread for each core that this process may use, or with as many as the user has allowed it.
_BLAS = ThreadpoolController().select(user_api="blas")
_ALLOWED = max((library["num_threads"] for library in _BLAS.info()), default=1)


def training_threads(learner: Learner, spare_cores: int = 0) -> AbstractContextManager[object]:
    """Inside this context, BLAS uses the number of threads that trains this learner fastest."""
    small = learner.network.layout.count * learner.settings.batch_size < WORTH_THREADS
    limits: AbstractContextManager[object] = _BLAS.limit(limits=1 if small else max(1, _ALLOWED - spare_cores))
    return limits
