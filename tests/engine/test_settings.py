import json
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from goodgame.engine.errors import GoodgameError
from goodgame.engine.settings import KINDS, SPECS, Settings


@pytest.mark.parametrize("name", [name for name, kind in KINDS.items() if kind in (int, float)])
def test_a_number_is_taken_up_to_its_limits_and_refused_by_name_beyond(name):
    spec, kind = SPECS[name], KINDS[name]
    for value in (spec.low, spec.high):
        assert getattr(Settings().changed(**{name: kind(value)}), name) == value
    for value in (spec.low - 1, spec.high + 1, float("nan"), float("inf"), 10**400, "3", None):
        with pytest.raises(GoodgameError, match=f"{spec.label} must be"):
            Settings().changed(**{name: value})


@given(
    name=st.sampled_from(list(SPECS)),
    value=st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.lists(st.text() | st.integers()),
)
def test_any_value_is_refused_or_survives_saving(name, value):
    try:
        settings = Settings().changed(**{name: value})
    except GoodgameError:
        return
    assert type(getattr(settings, name)) is KINDS[name]
    assert Settings(**json.loads(json.dumps(asdict(settings)))) == settings


def test_values_are_taken_as_people_give_them():
    settings = Settings(activation="Leaky-ReLU", left_out=[7, "3", 7], epochs=np.int64(2), dropout=np.float32(0.5))
    assert settings == Settings(activation="leaky_relu", left_out=("3", "7"), epochs=2, dropout=0.5)


def test_a_new_optimiser_brings_its_usual_settings_but_given_ones_win():
    adam = Settings(dropout=0.1).changed(optimizer="Adam")
    assert (adam.learning_rate, adam.centring, adam.clip, adam.weight_decay, adam.dropout) == (0.003, 0, 0, 0, 0.1)
    assert adam.changed(optimizer="sgd") == Settings(dropout=0.1)
    assert Settings().changed(optimizer="adam", learning_rate=0.5).learning_rate == 0.5
    assert Settings(learning_rate=0.5).changed(optimizer="sgd").learning_rate == 0.5


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"speed": 1}, "no setting “speed”"),
        ({"optimizer": "lion"}, "one of sgd, adam, classic"),
        ({"epochs": 1.5}, "whole number"),
        ({"left_out": "37"}, "list of class names"),
        ({"first_sample": 9, "last_sample": 3}, "after the last"),
    ],
)
def test_a_refusal_names_the_cause(changes, message):
    with pytest.raises(GoodgameError, match=message):
        Settings().changed(**changes)
