"""Each preset does its job. Full-length runs of the long ones are in benchmarks/presets.py."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from goodgame.data.reading import dataset_from
from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner
from goodgame.engine.presets import PRESETS, preset_named, suggested_preset
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import score
from goodgame.engine.tasks import CLASSES, SWITCHES, one_hot
from goodgame.engine.training.trainer import Trainer


def run(learner, samples):
    trainer = Trainer(learner, samples)
    sum(trainer.run())
    return trainer.learner()


def fit(preset, samples, sizes=None, **changes):
    return run(
        Learner.fresh_for(samples, sizes or preset.sizes_for(samples), preset.settings.changed(**changes)), samples
    )


def test_the_default_is_the_small_network_and_each_press_of_train_improves_it(mnist, trained):
    network = trained.network
    assert (network.sizes, network.layout.count, network.activations) == ((784, 16, 16, 10), 12_960, ("relu", "relu"))
    assert trained.progress.samples_seen == 60_000
    second = run(trained, mnist.train)
    first, second, third = (
        score(each.network, mnist.test).accuracy for each in (trained, second, run(second, mnist.train))
    )
    assert 0.943 < first < second < third


@pytest.mark.parametrize(
    ("hidden", "least"), [((), 0.87), ((3,), 0.5), ((512,), 0.91), ((*range(56, 20, -2), 21), 0.88), ((16,) * 20, 0.8)]
)
def test_the_default_settings_train_other_shapes(mnist, hidden, least):
    learner = fit(PRESETS["default"], mnist.train, (784, *hidden, 10), last_sample=10_000)
    assert score(learner.network, mnist.train.select(slice(-2000, None))).accuracy > least


def test_fast_gets_about_98_percent(mnist):
    assert score(fit(PRESETS["fast"], mnist.train).network, mnist.test).accuracy > 0.978


@pytest.mark.parametrize(("name", "least"), [("strong", 0.92), ("best", 0.9), ("textbook", 0.88)])
def test_the_long_presets_start_well(mnist, name, least):
    learner = fit(PRESETS[name], mnist.train, epochs=1, last_sample=10_000)
    assert score(learner.network, mnist.train.select(slice(-2000, None))).accuracy > least


@pytest.mark.parametrize("bits", [2, 3])
def test_parity_is_learnt_from_nineteen_seeds_of_twenty(bits):
    inputs = np.array(list(product([0, 1], repeat=bits)), np.float32)
    table = Samples(
        inputs, np.zeros(len(inputs), np.intp), ("odd",), task=SWITCHES, targets=inputs.sum(axis=1, keepdims=True) % 2
    )
    scores = [score(fit(suggested_preset(table), table, seed=seed).network, table) for seed in range(20)]
    assert sum(each.accuracy == 1 and each.loss < 0.001 for each in scores) >= 19


def test_a_table_of_measurements_in_their_own_units_is_learnt():
    random, labels = np.random.default_rng(0), np.arange(300) % 3
    inputs = (2 * random.normal(size=(3, 6))[labels] + random.normal(size=(300, 6)) + 9) * [0.01, 1, 1, 5, 40, 1000]
    table = Samples(inputs.astype(np.float32), labels, ("a", "b", "c"))
    learner = fit(suggested_preset(table), table.select(slice(150)))
    assert score(learner.network, replace(table.select(slice(150, None)), held_out=True)).accuracy > 0.93


@pytest.mark.parametrize("as_targets", [False, True])
def test_a_long_noisy_table_is_learnt_in_a_bounded_run(as_targets):
    random, classes = np.random.default_rng(0), 2 if as_targets else 12
    labels = np.arange(3000) % classes
    inputs = (random.normal(size=(classes, 40))[labels] + random.normal(size=(3000, 40))).astype(np.float32)
    labels[::20] = 0
    targets = one_hot(labels, classes) if as_targets else None
    table = Samples(
        inputs, labels, tuple(map(str, range(classes))), task=SWITCHES if as_targets else CLASSES, targets=targets
    )
    learner = fit(suggested_preset(table), table)
    assert learner.progress.samples_seen <= 300_000
    assert score(learner.network, table).accuracy > 0.94


def test_presets_are_found_by_name_in_any_case():
    assert preset_named("Strong") is PRESETS["strong"]
    with pytest.raises(GoodgameError, match=r"default, classic, fast, strong, best, conv, .*textbook, table"):
        preset_named("quick")


def test_a_noisy_regression_is_not_learnt_by_heart():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(1300, 4))
    table = dataset_from((inputs, inputs[:, 0] + 2 * random.normal(size=1300))).train
    known = table.select(slice(300))
    assert score(fit(suggested_preset(known), known).network, table.select(slice(300, None))).r2 > 0
