"""The schema of goodgame's own network file."""

import json
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import reduce
from operator import getitem

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from learners import INPUTS, learners

from goodgame.engine.curves import Curves, Mark, MarkKind
from goodgame.engine.errors import GoodgameError
from goodgame.engine.inputs import Column, TableInputs, TrainingData
from goodgame.engine.learner import Learner, Progress
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import predict
from goodgame.engine.settings import Settings
from goodgame.engine.tasks import NUMBERS
from goodgame.formats import native
from goodgame.formats.native import container
from goodgame.formats.native.network import LEARNER
from goodgame.formats.native.schema import COUNT, Codec, Place, record

COLUMNS = TableInputs((Column("age", fill=3.5), Column("<b>", ("a", "数字", "c: d")), Column("x")))
PRICES = Samples(
    INPUTS * 9, np.zeros(60, np.int32), ("price",), targets=INPUTS[:, :1] * 1e5, task=NUMBERS, description=COLUMNS
)
RICH = replace(
    Learner.fresh_for(PRICES, (5, 3, 1), Settings(biases=True)),
    progress=Progress(*range(1, 8)),
    curves=Curves().with_train(1, 2, 3).with_test(4, 5, 6).with_mark(Mark(7, "Taught", MarkKind.LESSON, "price")),
    imported=True,
    examples=Samples(INPUTS[:2], np.array([1, 0], np.int32), ("a", "b"), description=COLUMNS),
    trained_on=TrainingData("houses.csv", ("price",), np.array([1, 2**64 - 1], np.uint64)),
    assumed=frozenset({"scaling"}),
)


def every_field(value):
    """All that a value holds, so that a field which the schema forgets makes a difference."""
    if is_dataclass(value):
        return {each.name: every_field(getattr(value, each.name)) for each in fields(value)}
    return (value.dtype, value.tolist()) if isinstance(value, np.ndarray) else value


def saved_with(change, path):
    """RICH, with its JSON changed and a checksum that fits."""

    def write(learner, place):
        change(stored := json.loads(json.dumps(LEARNER.write(learner, place))))
        return stored

    path.write_bytes(container.pack(Codec(write, LEARNER.read), RICH))
    return path


@given(st.just(RICH) | learners())
def test_every_field_comes_back(tmp_path, learner):
    (path := tmp_path / "net.safetensors").write_bytes(native.to_bytes(learner))
    assert every_field(native.read(path)) == every_field(learner)


def test_an_attribute_can_be_renamed_without_changing_the_stored_key():
    @dataclass
    class Renamed:
        total: int

    schema = record(Renamed, count=COUNT.at("total"))
    assert (schema.write(Renamed(3), Place()), schema.read({"count": 3}, Place())) == ({"count": 3}, Renamed(3))


def test_a_missing_setting_takes_its_default_and_unknown_keys_are_ignored(tmp_path):
    def change(stored):
        del stored["settings"]["warp"]
        stored["settings"]["future"] = stored["progress"]["future"] = stored["future"] = 1

    assert every_field(native.read(saved_with(change, tmp_path / "net"))) == every_field(RICH)


def test_a_newer_version_is_refused_by_name(tmp_path):
    with pytest.raises(GoodgameError, match="newer goodgame"):
        native.read(saved_with(lambda stored: stored.update(version=container.VERSION + 1), tmp_path / "net"))


def routes(stored):
    children = stored.items() if isinstance(stored, dict) else enumerate(stored) if isinstance(stored, list) else ()
    return [(key, *rest) for key, child in children for rest in [(), *routes(child)]]


@pytest.mark.parametrize("value", [None, -1, 0, 10**30, 0.5, "x", [], [[]], {}, True])
def test_any_wrong_value_gives_a_working_network_or_a_clear_error(tmp_path, value):
    for *route, key in routes(json.loads(json.dumps(LEARNER.write(RICH, Place())))):
        path = saved_with(lambda stored: reduce(getitem, route, stored).__setitem__(key, value), tmp_path / "net")  # noqa: B023
        try:
            assert np.isfinite(predict(native.read(path).network, INPUTS)).all()
        except GoodgameError as error:
            assert str(error).startswith("net is damaged")
