import numpy as np
import pytest

from goodgame.engine.analysis.differences import differences
from goodgame.engine.analysis.neighbours import by_neighbours, neighbours_kept
from goodgame.engine.analysis.overview import overview
from goodgame.engine.analysis.projection import project
from goodgame.engine.layout import Layout
from goodgame.engine.learner import Learner
from goodgame.engine.samples import Samples
from goodgame.engine.settings import Settings
from goodgame.engine.tasks import NUMBERS


def test_a_regression_is_grouped_by_ranges_of_its_target():
    values = np.array([[0], [1], [5], [12]], np.float32)
    groups = overview(Samples(2 * values, np.full(4, -1), ("y",), targets=values, task=NUMBERS))
    assert groups.counts == {"0 to 2": 2, "4 to 6": 1, "10 to 12": 1}
    assert groups.averages.inputs.tolist() == [[1], [10], [24]]


def test_only_what_differs_is_named():
    small, wide, usual = Layout.of((784, 16, 10)), Layout.of((784, 32, 10)), Settings()
    assert differences([(small, usual), (small, usual.changed(warp=1))]) == ["warps off", "warps 1"]
    assert differences([(small, usual), (wide, None)]) == ["784-16-10", "784-32-10, trained elsewhere"]


@pytest.mark.parametrize("rows", [[0], [0, 1, 2, 3], [7] * 30, [0, 1] * 20, range(40)])
def test_few_or_equal_samples_get_finite_places(mnist, rows):
    network = Learner.fresh_for(mnist.train, (784, 4, 10), Settings()).network
    for plane in project(network, mnist.train, np.array(rows), [0, 1]):
        assert np.isfinite(by_neighbours(plane).points).all()


def test_a_turned_copy_keeps_all_neighbours_and_a_shuffled_one_few():
    points = np.random.default_rng(0).standard_normal((300, 2)).astype(np.float32)
    assert neighbours_kept(points, 3 * points[:, ::-1]) == 1
    assert neighbours_kept(points, points[::-1]) < 0.1
