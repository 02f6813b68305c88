from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRectF
from PySide6.QtWidgets import QApplication, QMenu

from driver import CONTROL, RIGHT
from goodgame.engine.analysis.maps import MapSpot, maps_at
from goodgame.engine.layout import Layout
from goodgame.engine.shapes import parse_shape
from goodgame.session.commands import surgery
from goodgame.ui.stage.geometry import Spot, SpotKind, StageGeometry, Viewpoint
from goodgame.ui.widgets.lettering import figure

CONV, LARGE = "784-8c5-p2-16c5-p2-16-10", "784-32c3-p2-64c3-p2-128-10"


def point_at(places, layer, index, spot):
    box = places.panes[layer][spot.depth].part(index, (spot.row, spot.column, spot.row + 1, spot.column + 1))
    return QRectF(*box).center()


def test_a_spot_shows_its_arithmetic_and_a_filter_is_operated_on_like_a_neuron(game):
    game.send(surgery.reshape, CONV)
    page, inspection = game.window.inspector.filter, game.link.inspection
    maps = maps_at(game.link.shown.passes, 2)
    index, row, column = map(int, np.unravel_index(maps.argmax(), maps.shape))
    point = point_at(game.stage.places, 2, index, MapSpot(row, column)).toPoint()
    game.hover(point)
    game.until(lambda: inspection.spot == (row, column, 0))
    game.settle()
    assert page.facts.facts["After ReLU"] == figure(maps.max())
    assert "Sum of 200 products" in page.facts.facts
    assert len(page.patches.rows) == 10

    pooled = point_at(game.stage.places, 2, index, MapSpot(row // 2, column // 2, 1)).toPoint()
    game.click(game.stage, pooled, modifier=CONTROL)
    assert inspection.pinned
    assert page.facts.facts["Highest of 4"] == figure(maps.max())
    game.click(game.window.inspector.buttons["Mute"])
    assert "Accuracy with it" in page.facts.facts

    answers = game.link.shown.neurons[-1]
    game.click(game.stage, game.neuron(1, 2))
    assert game.snapshot.network.sizes[1] == 9
    assert game.link.shown.neurons[-1] == pytest.approx(answers, abs=1e-6)
    game.click(game.stage, game.neuron(2, 0), RIGHT)
    assert game.snapshot.network.sizes[2] == 15


def test_one_weight_of_a_deep_filter_can_be_typed(game):
    game.send(surgery.reshape, CONV)
    inspector = game.window.inspector
    game.click(game.stage, game.neuron(2, 3), modifier=CONTROL)
    row = inspector.sum.sources[0]
    game.click(inspector.sum, QPoint(20, 5))
    game.type_into(inspector.weight, "2.5")
    assert np.argwhere(game.snapshot.network.weights[1] == 2.5).tolist() == [[row, 3]]


def test_filters_and_pooling_come_from_a_layers_menu(game):
    for layer, submenu, entry in [(1, "Insert filters before", "5×5"), (1, "Pooling", "highest")]:
        game.click(game.stage, QPoint(round(game.stage.places.centres[layer]), 20))
        menu = QApplication.activePopupWidget()
        entries = next(each for each in menu.findChildren(QMenu) if each.title().startswith(submenu)).actions()
        next(each for each in entries if entry in each.text()).trigger()
        menu.close()
        game.settle()
    assert str(game.snapshot.network.layout) == "784-8c5same-p2-16-16-10"


@pytest.mark.parametrize("size", [(600, 300), (758, 440), (918, 555)])
@pytest.mark.parametrize(
    ("shape", "picture"),
    [(CONV, (28, 28)), (LARGE, (28, 28)), ("784-a2-6c3s2same-10", (28, 28)), ("600-5c3by5-p2-7c3-9-4", (15, 40))],
)
def test_every_map_is_on_the_stage_apart_from_the_others(size, shape, picture):
    layout = Layout.of(parse_shape(shape), picture=picture)
    places = StageGeometry(layout, picture, size, 12, Viewpoint(), with_tray=True)
    boxes = [QRectF(*box) for panes in places.panes.values() for pane in panes.values() for box in pane.boxes]
    boxes += [QRectF(*places.tray), *(QRectF(*box) for box in places.cells[-1])]
    assert all(QRectF(0, 0, *size).contains(box) for box in boxes)
    assert not any(one.intersects(other) for one, other in combinations(boxes, 2))
    spot = MapSpot(3, 2)
    point = point_at(places, 1, 4, spot)
    assert places.spot_at(point.x(), point.y()) == Spot(SpotKind.FILTER, 1, 4, spot)
