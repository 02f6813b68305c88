"""Helpers for tests that drive a session without a worker."""

import json
from dataclasses import replace

import numpy as np
import safetensors.numpy

from goodgame.data.dataset import Dataset
from goodgame.engine.learner import Learner
from goodgame.engine.settings import Settings
from goodgame.formats.native import container
from goodgame.session.commands import playing
from goodgame.session.running.scheduler import do_slice, run_until_idle
from goodgame.session.session import Session
from goodgame.session.state import State


def few_digits(mnist, train=600, test=200):
    return Dataset("Few digits", mnist.train.select(slice(train)), mnist.test.select(slice(test)))


def small_session(mnist, sizes=(784, 6, 5, 10), **settings):
    dataset = few_digits(mnist)
    return Session(State.of(Learner.fresh_for(dataset.train, sizes, Settings().changed(**settings)), dataset))


def train(session):
    playing.train(session)
    run_until_idle(session)


def work_for(session, seconds, start=0.0, tick=0.02):
    """Let this much time pass on a clock of the test's own. Returns the time at the end."""
    for now in np.arange(start, start + seconds, tick):
        while do_slice(session, now) == 0:
            pass
    return start + seconds


def fingerprint(learner):
    """Everything that further training depends on."""
    network = learner.network
    traits = (network.layout, network.activations, network.output, network.classes, network.ids, network.muted)
    return (
        *traits,
        network.frozen,
        network.parameters.tobytes(),
        learner.moments.tobytes(),
        learner.progress,
        learner.settings,
    )


def sample_print(sample):
    if sample is None:
        return None
    arrays = [
        None if array is None else (array.shape, array.tobytes())
        for array in (sample.inputs, sample.ink, sample.targets)
    ]
    return (*arrays, vars(replace(sample, inputs=None, ink=None, targets=None)))


def progress_print(progress):
    """Without what is measured again after a restart."""
    work = progress.work
    written = work and (
        work.exercise.title,
        work.place,
        work.student,
        [(each.answer, each.network) for each in work.attempts],
    )
    return replace(progress, awaited="", work=None), written


def game_print(game):
    shelf = [(kept.key, kept.name, kept.data, kept.figure, fingerprint(kept.learner)) for kept in game.shelf]
    samples = [sample_print(sample) for sample in (game.drawing, *game.slots, *game.mine)]
    return (
        fingerprint(game.learner),
        game.data,
        game.experiment and progress_print(game.experiment),
        shelf,
        samples,
    )


def ink(seed):
    """A thick random line on the pen's canvas."""
    random, canvas = np.random.default_rng(seed), np.zeros((112, 112), np.uint8)
    for y, x in np.linspace(random.integers(10, 50, 2), random.integers(60, 95, 2), 60).astype(int):
        canvas[y : y + 8, x : x + 8] = 255
    return canvas


def rewrite(path, change):
    """Change a file's JSON and tensors, and give it a checksum that fits."""
    with safetensors.safe_open(path, "numpy") as file:
        stored = json.loads(file.metadata()["goodgame"])
    tensors = safetensors.numpy.load_file(path)
    change(stored, tensors)
    text = json.dumps(stored)
    path.write_bytes(safetensors.numpy.save(tensors, {"goodgame": text, "crc32": container._checksum(tensors, text)}))
