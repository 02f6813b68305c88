import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

# Before goodgame is imported, so that no test can touch a real user's work or screen.
_home = tempfile.TemporaryDirectory(prefix="goodgame-tests-", ignore_cleanup_errors=True)
os.environ["GOODGAME_HOME"] = _home.name
os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["OPENBLAS_NUM_THREADS"] = "2"  # the engine works with one helper thread, as on a small laptop
os.environ["OPENBLAS_THREAD_TIMEOUT"] = "4"  # as the app does, so that each new process does not begin by spinning

_common = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=40, derandomize=True, **_common)
settings.register_profile("long", max_examples=2000, **_common)
settings.load_profile("long" if os.environ.get("GOODGAME_LONG") else "quick")


def pytest_unconfigure():
    _home.cleanup()


@pytest.fixture(scope="session", autouse=True)
def one_blas_thread():
    """The tests run two at a time."""
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def corpus():
    """The folder of real files that other people made."""
    if "GOODGAME_CORPUS" not in os.environ:
        pytest.skip("GOODGAME_CORPUS is not set")
    return Path(os.environ["GOODGAME_CORPUS"])


@pytest.fixture(scope="session")
def mnist():
    from goodgame.data.mnist import load_mnist

    return load_mnist()


@pytest.fixture(scope="session")
def trained(mnist):
    """The default network after one epoch, as a Learner."""
    from goodgame.engine.learner import Learner
    from goodgame.engine.presets import PRESETS
    from goodgame.engine.training.trainer import Trainer

    preset = PRESETS["default"]
    trainer = Trainer(Learner.fresh_for(mnist.train, preset.sizes_for(mnist.train), preset.settings), mnist.train)
    sum(trainer.run())
    return trainer.learner()


@pytest.fixture(scope="session")
def share_cache(mnist):
    """Gives another home folder the unpacked digits, by hard links, since Windows keeps symbolic ones for admins."""
    return lambda home: shutil.copytree(Path(_home.name) / "cache", home / "cache", copy_function=os.link)


pytest_plugins = ["memory_cap", "window_fixtures"]
