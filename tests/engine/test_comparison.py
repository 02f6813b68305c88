import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from goodgame.engine.analysis.comparison import Comparison, best_for_size, paired_test, weakest_class
from goodgame.engine.errors import GoodgameError
from goodgame.engine.network import Network
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import score_outputs


def scored(classes, truth, answers):
    """The score of a network with these classes that gives these answers. Each class is a letter."""
    names = tuple(sorted(set(truth)))
    samples = Samples(np.zeros((len(truth), 1), np.float32), np.array([names.index(each) for each in truth]), names)
    network = Network.from_layers([np.zeros((1, len(classes)), np.float32)], classes=classes)
    return score_outputs(network, samples, np.eye(len(classes), dtype=np.float32)[[*map(classes.index, answers)]])


def split(wins, losses, both=50):
    truth = "a" * (wins + losses + both)
    first = scored("ab", truth, "a" * wins + "b" * losses + "a" * both)
    return Comparison(first, scored("ab", truth, "b" * wins + "a" * (losses + both)), ("One", "Two"))


@given(st.integers(0, 600), st.integers(0, 600))
def test_the_paired_test_is_the_share_of_coin_tosses_that_are_as_lopsided(wins, losses):
    tosses = wins + losses
    lopsided = sum(
        math.comb(tosses, heads) for heads in range(tosses + 1) if min(heads, tosses - heads) <= min(wins, losses)
    )
    assert paired_test(wins, losses) == pytest.approx(float(Fraction(lopsided, 2**tosses)), rel=1e-9)


def test_the_paired_test_copes_with_a_million_samples():
    assert paired_test(501_000, 499_000) == pytest.approx(math.erfc(2 / math.sqrt(2)), rel=0.01)


@pytest.mark.parametrize(
    ("wins", "losses", "words"),
    [
        (8, 2, ["One is 10.00 points ahead, but that could be noise", "about 1 in 10 times"]),
        (1, 9, ["Two is 13.33 points ahead, and that is more than noise", "about 1 time in 47"]),
        (40, 0, ["more than noise", "less than 1 time in 1,000"]),
        (3, 2, ["could be noise", "nearly every time"]),
        (4, 4, ["tie: each gets 4 right"]),
        (0, 0, ["tie: both get exactly the same"]),
    ],
)
def test_the_verdict_is_in_plain_words(wins, losses, words):
    assert all(each in split(wins, losses).verdict for each in words)


def test_classes_are_matched_by_name_and_only_shared_ones_count():
    truth = "aabbccdd"
    pair = Comparison(scored("abc", truth, "aabaccaa"), scored("dba", truth, "adbddddd"), ("One", "Two"))
    assert (pair.samples, pair.accuracies) == (4, (0.75, 0.5))
    assert pair.class_accuracies == {"a": (1, 0.5), "b": (0.5, 0.5)}
    assert (pair.only_first.tolist(), pair.only_second.tolist(), pair.disagreements.tolist()) == ([1], [], [1, 3])
    assert "4 samples of the 2 classes that they share" in repr(pair)
    assert split(1, 0).scope == ""
    with pytest.raises(GoodgameError, match="share no class"):
        Comparison(scored("ab", truth, "a" * 8), scored("cd", truth, "c" * 8), ("One", "Two"))


def test_the_weakest_class():
    assert weakest_class(scored("abc", "aabb", "aaba")) == ("b", 0.5)
    assert weakest_class(scored("ab", "aa", "ab")) is None


def test_the_best_for_each_size():
    sizes, accuracies = [10, 20, 20, 20, 30, 40, 5], [0.5, 0.7, 0.7, 0.6, 0.7, 0.9, math.nan]
    assert best_for_size(sizes, accuracies) == [True, True, True, False, False, True, False]
    assert best_for_size([], []) == []
