"""Lessons: teaching a network a few samples without making it forget the rest.

A lesson changes weights alone. The optimiser's state and the place in the run stay as they were.
"""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.errors import DivergedError, GoodgameError
from goodgame.engine.learner import Learner, no_moments
from goodgame.engine.network import Network
from goodgame.engine.passes import Passes, neuron_values
from goodgame.engine.samples import NO_CLASS, Samples, as_floats
from goodgame.engine.scoring import score
from goodgame.engine.settings import Settings
from goodgame.engine.training.feed import Chunk, Feed
from goodgame.engine.training.step import TrainingStep, centre, clip, spare_frozen_layers
from goodgame.engine.training.validation import refuse_held_out
from goodgame.engine.training.warps import warp

Batch = tuple[Floats, Floats]
"""Inputs and targets."""

Watch = Callable[[int, int], object]
"""Is called between two steps, with the number of steps made and the most that will be made."""

STRIDE = 1.0
"""How far a step moves the output sums of a sample that is quite wrong."""
LONGEST_STEP = 0.05
"""As a share of the length of all the weights together."""
REHEARSED = 160
"""Old samples in a batch."""
REHEARSALS, REHEARSAL_RATE = 3, 0.05
REHEARSAL_STRIDE = 0.1
"""The most that a rehearsal may move the old samples' output sums."""
SPARING = 0.001
"""The lower, the more strictly a lesson keeps clear of what old samples rely on."""

CLASS_BATCH = {"old": 96, "new": 32, "added before": 24}
CLASS_WARP = 1.3
CLASS_WORK = 80_000_000
"""Steps times the work of a sample: a larger network gets fewer steps, from 700 down to 100."""
KNOWN_CLASS_RATE = 0.03
"""More examples of classes that it knows need smaller steps than a new class, and those cost less test accuracy."""
CLASS_RULE = Settings(optimizer="sgd", learning_rate=0.1, momentum=0.9, weight_decay=0.0, centring=0.9, clip=1.0)


@dataclass(frozen=True)
class Lesson:
    learner: Learner
    steps: int
    learnt: bool
    """Whether the network now gets every sample of the lesson right."""


def teach(
    learner: Learner,
    lesson: Samples,
    old: Samples,
    own: Samples | None = None,
    max_steps: int = 1,
    generated: Samples | None = None,
    watch: Watch | None = None,
) -> Lesson:
    """Step towards a lesson: once, and then until it is predicted or `max_steps` are made.

    If the settings say so, the training samples `old`, the user's `own` and the `generated` are rehearsed. If not,
    each step is plain gradient descent at the learning rate, within the gradient limit.
    """
    if max_steps < 1:
        raise GoodgameError("A lesson needs at least one step.")
    inputs, targets = _batch(learner.network, lesson)
    refuse_held_out(lesson, old, learner.settings)
    network = learner.network.writable()
    steps, learnt = 0, False
    with np.errstate(all="ignore"):  # overflow is reported at the end, in words
        if learner.settings.rehearse and len(old):
            stepper = _careful_steps(network, (inputs, targets), _rehearsal(learner, old, own, generated, REHEARSED))
        else:
            stepper = _raw_steps(network, (inputs, targets), learner.settings)
        while steps < max_steps and not learnt:
            if watch and steps:
                watch(steps, max_steps)
            next(stepper)
            outputs = neuron_values(network, inputs)[-1]
            steps, learnt = steps + 1, bool(lesson.task.marks(outputs, targets).all())
    return Lesson(_taught(learner, network, inputs), steps, learnt)


def learn_class(
    learner: Learner,
    examples: Samples,
    old: Samples,
    own: Samples | None = None,
    generated: Samples | None = None,
    watch: Watch | None = None,
) -> Learner:
    """Learn classes that the network has outputs for from a few examples, warped afresh and mixed with old samples."""
    inputs, wanted = _batch(learner.network, examples)
    refuse_held_out(examples, old, learner.settings)
    network = learner.network.writable()
    random = np.random.default_rng(learner.settings.seed)
    sources = [_copies(network, examples, CLASS_BATCH["new"], random)]
    if len(old):
        sources.append(_rehearsal(learner, old, own, generated, CLASS_BATCH["old"]))
    if own is not None:
        # Classes added before rest on a few examples too, and would lose ground if only the new one were warped.
        others = [name for index, name in enumerate(network.classes) if not wanted[:, index].any()]
        added = set(others).difference(old.classes, learner.settings.left_out)
        if own.task.has_classes and len(rows := np.flatnonzero(own.labels_for(sorted(added)) != NO_CLASS)):
            sources.append(_copies(network, own.select(rows), CLASS_BATCH["added before"], random))
    step = TrainingStep(network, no_moments(network, CLASS_RULE).copy(), CLASS_RULE, sum(CLASS_BATCH.values()))
    steps = min(max(CLASS_WORK // network.layout.work, 100), 700)
    # An output that was only just added never wins, even if the data has a class of that name.
    is_known = set(examples.classes) <= set(old.classes) and score(network, examples).hits > 0
    first_rate = KNOWN_CLASS_RATE if is_known else CLASS_RULE.learning_rate
    with np.errstate(all="ignore"):
        for done in range(steps):
            if watch and done:
                watch(done, steps)
            mixed, targets = map(np.vstack, zip(*map(next, sources), strict=True))
            step.passes.forward(mixed)
            errors = step.passes.backward(_errors(step.passes, targets) / np.float32(len(mixed)), at_sums=True)
            rate = first_rate * (1 - done / steps)
            step.update(_gradient(step.passes, errors, CLASS_RULE.centring), rate, done + 1)
    return _taught(learner, network, inputs)


def _raw_steps(network: Network, lesson: Batch, settings: Settings) -> Iterator[None]:
    inputs, targets = lesson
    passes = Passes(network, len(inputs))
    while True:
        gradient = _gradient(passes, passes.backward(passes.forward(inputs) - targets)) / np.float32(len(inputs))
        if settings.clip:
            clip(gradient, settings.clip)
        network.parameters[:] -= settings.learning_rate * gradient
        yield


def _careful_steps(network: Network, lesson: Batch, rehearsal: Iterator[Batch]) -> Iterator[None]:
    """Each step goes over some old samples, and then moves towards the lesson in the way that disturbs them least."""
    inputs, targets = lesson
    passes = Passes(network, max(len(inputs), REHEARSED))
    passes.forward(next(rehearsal)[0])
    familiar = [
        _familiar(layer.weighed_inputs(each.inputs))
        for layer, each in zip(network.layout.weighted, passes.layers, strict=True)
    ]
    while True:
        before = _sums(passes, inputs)
        for _ in range(REHEARSALS):
            _rehearse(passes, next(rehearsal))
        sums = _sums(passes, inputs)
        errors = _errors(passes, targets)
        wrongness = max(float(np.linalg.norm(errors)), 1e-30)
        errors /= np.float32(wrongness)
        lost = max(0.0, float(np.vdot(sums - before, errors)))  # to the rehearsal; the step makes up for it
        stride = STRIDE * min(1, max(wrongness, 0.2)) + lost
        gradient = _gradient(passes, passes.backward(errors, at_sums=True))
        step = gradient.copy()
        for weights, (signals, shares) in zip(network.layout.weights(step), familiar, strict=True):
            weights -= signals.T @ (shares @ (signals @ weights))
        for biases in network.layout.biases(step):
            biases *= SPARING  # every old sample relies on these
        # Sized by its effect, `gradient · step`, so that a click does as much for one network as for another.
        effect = float(gradient @ step)
        if effect > 0:
            longest = LONGEST_STEP * np.linalg.norm(network.parameters) / np.linalg.norm(step)
            network.parameters[:] -= min(stride / effect, longest) * step
        yield


def _familiar(signals: Floats) -> tuple[Floats, Floats]:
    """What old samples send into a layer, and the matrix that finds their shares in a signal by ridge regression.

    A change of weights along these signals would change the answers to old samples; a change across them does not.
    """
    if len(signals) > REHEARSED:  # a filter meets hundreds of patches in each sample
        signals = signals[np.random.default_rng(0).choice(len(signals), REHEARSED, replace=False)]
    overlaps = signals @ signals.T
    overlaps[np.diag_indices_from(overlaps)] += SPARING * np.trace(overlaps) + 1e-12
    return signals.copy(), np.linalg.inv(overlaps).astype(np.float32)


def _rehearse(passes: Passes, batch: Batch) -> None:
    """A step of ordinary training, cut back if it turns out to be large."""
    network, (inputs, targets) = passes.network, batch
    before = _sums(passes, inputs)
    errors = passes.backward(_errors(passes, targets), at_sums=True)
    step = REHEARSAL_RATE / len(inputs) * _gradient(passes, errors, CLASS_RULE.centring)
    network.parameters[:] -= step
    moved = float(np.sqrt(np.square(_sums(passes, inputs) - before).mean()))
    if moved > REHEARSAL_STRIDE:
        network.parameters[:] += (1 - REHEARSAL_STRIDE / moved) * step


def _rehearsal(
    learner: Learner, old: Samples, own: Samples | None, generated: Samples | None, size: int
) -> Iterator[Batch]:
    """Endless batches of the samples that a run would see, with the user's own among them."""
    settings = learner.settings.changed(
        seed=zlib.crc32(learner.network.weights[-1].tobytes()) // 2,  # so that each lesson meets other old samples
        shuffle=True,
        batch_size=size,
        boosted=(),
        mine_share=min(0.2, 0.005 * len(own or ())),
    )
    feed = Feed(learner.network, settings, old, own, generated)
    for epoch in count():
        for start in range(0, len(feed), feed.chunk_rows):
            yield from _split(feed.chunk(epoch, start, settings.warp), size)


def _copies(network: Network, examples: Samples, size: int, random: np.random.Generator) -> Iterator[Batch]:
    """Endless batches of these examples; if they are pictures, each copy is warped in its own way."""
    originals, targets = _batch(network, examples)
    while True:
        rows = random.integers(len(examples), size=4 * size)
        inputs = originals[rows]
        if examples.picture:
            inputs = warp(inputs, examples.picture, CLASS_WARP, random)
        yield from _split((inputs, targets[rows]), size)


def _split(batch: Chunk, size: int) -> Iterator[Batch]:
    for at in range(0, len(batch[0]), size):
        yield as_floats(batch[0][at : at + size]), batch[1][at : at + size]


def _batch(network: Network, samples: Samples) -> Batch:
    samples.check_trainable()
    if not len(samples):
        raise GoodgameError("There is nothing to teach. Draw or choose a sample first.")
    samples.check_fits(network)
    if (samples.labels_for(network.classes) == NO_CLASS).any():
        raise GoodgameError("A sample can be taught only as a class that the network has. Label it, or add the class.")
    return as_floats(samples.inputs), samples.targets_for(network)


def _sums(passes: Passes, inputs: Floats) -> Floats:
    passes.forward(inputs)
    return passes.layers[-1].sums


def _errors(passes: Passes, targets: Floats) -> Floats:
    """Errors at the output sums that leave a sigmoid's slope out, so that one which is sure and wrong still learns."""
    errors, units = passes.layers[-1].outputs - targets, passes.network.units
    return errors if units is None else errors / units[1]


def _gradient(passes: Passes, errors: list[Floats], centring: float = 0.0) -> Floats:
    gradient = passes.gradient(errors, centre(passes, errors, centring) if centring else errors)
    spare_frozen_layers(passes.network, gradient)
    return gradient


def _taught(learner: Learner, network: Network, inputs: Floats) -> Learner:
    with np.errstate(all="ignore"):
        if not (np.isfinite(network.parameters).all() and np.isfinite(neuron_values(network, inputs)[-1]).all()):
            raise DivergedError("The lesson made the weights overflow. Lower the learning rate, or rehearse.")
    return replace(learner, network=network.sealed())
