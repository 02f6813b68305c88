import sys
from contextlib import suppress

import numpy as np
import pytest
from memory_cap import SPARE_MEMORY

from goodgame.engine.errors import GoodgameError
from goodgame.files.content import reading

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can cap the memory")


def test_the_cap_refuses_only_what_goes_past_it(memory_cap):
    assert len(np.empty(SPARE_MEMORY // 2, np.uint8))
    with pytest.raises(MemoryError):
        np.empty(SPARE_MEMORY * 2, np.uint8)


def test_a_reader_cannot_hide_it_in_a_clear_error(memory_cap, tmp_path):
    with pytest.raises(pytest.fail.Exception, match="MB were needed"), suppress(GoodgameError), reading(tmp_path):
        np.empty(SPARE_MEMORY * 2, np.uint8)


def test_other_tests_have_no_cap():
    assert len(np.empty(SPARE_MEMORY * 2, np.uint8))
