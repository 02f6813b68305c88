"""Work that is shared among cores gives the plain result, whichever threads happen to do it."""

import os
import threading
from contextlib import contextmanager, nullcontext
from contextvars import copy_context
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_info, threadpool_limits

from goodgame.engine.errors import DivergedError
from goodgame.engine.learner import Learner
from goodgame.engine.passes import Passes
from goodgame.engine.samples import Samples
from goodgame.engine.settings import Settings
from goodgame.engine.speed import bands, threads
from goodgame.engine.speed.threads import helpers, shares, together
from goodgame.engine.training import optimizers
from goodgame.engine.training.trainer import Trainer


@contextmanager
def banded(cores):
    """Treat even small layers as large ones."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(threads, "CORES", cores)
        for name, value in {"BAND_WORK": 1, "BAND_ROWS": 4}.items():
            patch.setattr(bands, name, value)
        patch.setattr(optimizers, "SHARED_UPDATE", 0)
        yield


def specks(count, ink):
    random = np.random.default_rng(0)
    pixels = random.integers(1, 256, (count, 36), np.uint8) * (random.random((count, 36)) < ink)
    return Samples(pixels, np.arange(count) % 3, ("0", "1", "2"), (6, 6))


def trained(learner, samples):
    trainer = Trainer(learner, samples)
    sum(trainer.run())
    return trainer.network.parameters


RECIPES = st.fixed_dictionaries(
    {
        "optimizer": st.sampled_from(["sgd", "adam", "classic"]),
        "activation": st.sampled_from(["tanh", "sigmoid"]),
        "biases": st.booleans(),
        "clip": st.sampled_from([0, 0.05]),
        "skip_within": st.sampled_from([0, 0.5]),
        "dropout": st.sampled_from([0, 0.2]),
        "batch_size": st.sampled_from([1, 7]),
    }
)


@given(
    recipe=RECIPES,
    hidden=st.sampled_from([(), (5, 17), (9,), (20, 9)]),
    frozen=st.sampled_from([(), (0,)]),
    ink=st.sampled_from([0, 0.1, 1]),
    cores=st.sampled_from([1, 2, 5]),
)
def test_bands_change_only_the_rounding(recipe, hidden, frozen, ink, cores):
    learner, samples = Learner.fresh((36, *hidden, 3), Settings().changed(**recipe)), specks(30, ink)
    muted = frozenset({2} if hidden else ())
    learner = replace(learner, network=replace(learner.network, frozen=frozenset(frozen), muted=muted))
    plain = trained(learner, samples)
    with banded(cores), helpers():
        assert len(Passes(learner.network, 7).layers[0].layer.bands) == cores
        assert trained(learner, samples) == pytest.approx(plain, abs=1e-4)


@pytest.mark.parametrize("changes", [{"warp": 1}, {"optimizer": "adam"}])
def test_every_bit_is_the_same_with_and_without_helpers(changes):
    learner = Learner.fresh((36, 20, 9, 3), Settings().changed(epochs=2, batch_size=100, **changes))
    results = set()
    for context in (nullcontext, helpers, partial(helpers, spare_cores=1)):
        with banded(3), context():
            results.add(trained(learner, specks(2500, 0.01)).tobytes())
    assert len(results) == 1


@pytest.mark.filterwarnings("error")
def test_overflow_on_a_helper_is_reported_in_words():
    settings = Settings(activation="linear", learning_rate=10, clip=0, schedule="constant")
    with banded(3), helpers(), pytest.raises(DivergedError):
        trained(Learner.fresh((36, 20, 20, 3), settings), specks(2500, 1))


def test_helpers_work_at_the_same_time_pass_errors_on_and_end_with_their_context():
    before, all_three = threading.active_count(), threading.Barrier(3, timeout=30)

    def meet(answer):
        all_three.wait()
        return 6 // answer

    with banded(4), helpers(spare_cores=1):
        with pytest.raises(ZeroDivisionError):
            together([partial(meet, answer) for answer in (1, 2, 0)])
        assert together([partial(meet, answer) for answer in (1, 2, 3)]) == [6, 3, 2]
        assert threading.active_count() == before + 2
    assert threading.active_count() == before


def test_work_goes_on_while_the_helpers_are_held_up():
    began, release = threading.Event(), threading.Event()
    with banded(2), helpers():
        threads.Offer(lambda: (began.set(), release.wait(30)))
        began.wait(30)
        assert together([threading.get_ident] * 3) == [threading.get_ident()] * 3
        release.set()


def test_a_programs_own_blas_threads_come_back_after_the_last_of_overlapping_runs():
    def counts():
        return {library["num_threads"] for library in threadpool_info() if "numpy" in library["filepath"]}

    if not counts():
        pytest.skip("this NumPy's BLAS has no thread control")
    with threadpool_limits(2):
        first, second = ((copy_context(), helpers()) for _ in range(2))  # each as in a thread of its own
        for context, run in (first, second):
            context.run(run.__enter__)
        for context, run in (first, second):
            assert counts() == {1}
            context.run(run.__exit__, None, None, None)
        assert counts() == {2}


def test_many_cores_do_not_multiply_the_memory_of_a_huge_batch():
    network = Learner.fresh((784, 1000, 3), Settings()).network
    with banded(8):
        assert [len(Passes(network, rows).layers[0].layer.bands) for rows in (256, 60_000)] == [8, 2]


def test_cores_are_counted_without_blas_and_within_the_users_limit(monkeypatch):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 6)
    for name in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS"):
        monkeypatch.delenv(name, raising=False)
    assert threads.count_cores() == 6
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    assert threads.count_cores() == 2


@given(length=st.integers(40, 500), most=st.integers(0, 9), head_start=st.integers(0, 30))
def test_shares_cover_everything_once(length, most, head_start):
    with banded(4):
        cut = [range(length)[share] for share in shares(length, most, head_start)]
    assert [row for share in cut for row in share] == list(range(length))
    assert all(cut)
    assert len(cut) == max(1, min(4, most))
