from itertools import cycle

import pytest

from goodgame.session.process.frames import PUBLISHING_SHARE, FrameClock


def frames_a_second(slice_seconds, costs):
    """Of a worker that looks at a made-up clock between slices of work."""
    clock, now, sent, costs = FrameClock(), 100.0, 0, cycle(costs)
    while now < 120:
        if now >= clock.due:
            clock.tick(now, now := now + next(costs))
            sent += 1
        now += slice_seconds
    return sent / 20


@pytest.mark.parametrize("slice_seconds", [0.001, 0.0045, 0.007, 0.01])
def test_the_window_gets_sixty_frames_a_second_whatever_the_slices(slice_seconds):
    assert frames_a_second(slice_seconds, [0.0005]) == pytest.approx(60, abs=0.1)


def test_a_snapshot_that_is_held_up_delays_no_others():
    assert frames_a_second(0.0045, [0.0005, 0.0005, 0.0005, 0.006]) == pytest.approx(60, abs=0.1)


def test_costly_snapshots_take_only_their_share_of_the_time():
    assert 0.01 * frames_a_second(0.0045, [0.01]) == pytest.approx(PUBLISHING_SHARE, rel=0.02)
