"""The `memory_cap` fixture, for tests that feed a reader hostile files."""

import re
import sys
from pathlib import Path

import pytest

from goodgame.engine.errors import GoodgameError

SPARE_MEMORY = 400 * 2**20


@pytest.fixture
def memory_cap(monkeypatch):
    """The test fails if it needs more than SPARE_MEMORY on top of what the process holds already.

    Only Linux can set such a cap. Elsewhere the test runs without one.
    """
    if sys.platform != "linux":
        yield
        return
    import resource

    def fail_if_out_of_memory(error, *arguments):
        # The readers report a lack of memory as a clear error, which a fuzzing test would accept.
        if isinstance(sys.exception(), MemoryError):
            pytest.fail(f"More than {SPARE_MEMORY >> 20} MB were needed.")
        Exception.__init__(error, *arguments)

    monkeypatch.setattr(GoodgameError, "__init__", fail_if_out_of_memory)
    used = 1024 * int(re.search(r"VmData:\s*(\d+) kB", Path("/proc/self/status").read_text())[1])
    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (used + SPARE_MEMORY, hard))
    yield
    resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))
