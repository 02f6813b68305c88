"""A run: step after step through the training samples, with the schedule and the curves."""

import math
import sys
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from goodgame.engine.arrays import Floats, read_only
from goodgame.engine.curves import Best, Stretch
from goodgame.engine.errors import DivergedError, GoodgameError
from goodgame.engine.learner import Learner, Progress
from goodgame.engine.passes import Passes
from goodgame.engine.samples import Samples, as_floats, as_floats_in
from goodgame.engine.scoring import Score, score
from goodgame.engine.speed.buffers import aligned, aligned_copy
from goodgame.engine.speed.steps import fastest_step
from goodgame.engine.training import classic
from goodgame.engine.training.feed import Chunk, Feed
from goodgame.engine.training.schedules import restart_share, scheduled_rate, scheduled_warp
from goodgame.engine.training.validation import Validator

MAX_BATCH_NEURONS = 500_000_000
_DROPOUT = 2
_LAYERS_AT_ONCE = 256
"""Steps times layers in one call. Small batches are many to a chunk, and the caller wants to be back within a frame."""
_WORK_AT_ONCE = 120_000_000
"""For the same reason, a limit on parameters times samples."""
_OVERFLOW = 1e15
"""A weight beyond this is about to overflow when multiplied by another."""


class Trainer:
    """Trains a working copy of a learner through one run, from wherever in the run that learner is."""

    def __init__(
        self, learner: Learner, samples: Samples, own: Samples | None = None, generated: Samples | None = None
    ) -> None:
        self.settings = learner.settings
        self.network = replace(learner.network, parameters=aligned_copy(learner.network.parameters))
        self.curves = learner.curves
        self.feed = Feed(self.network, self.settings, samples, own, generated)
        self.finished = False
        self._epoch_length = len(self.feed)
        self._start = learner
        held = samples.select(self.feed.validation_rows)
        self.validator = Validator(learner, held, len(self.feed), self.feed.chunk_rows) if len(held) else None
        self.best_epoch: float | None = None
        """The epoch of the network's life whose weights a run with patience ended on."""
        self._gradient = np.empty(0, np.float32)
        self._moments = aligned_copy(learner.moments)
        self._seen, self._updates = learner.progress.samples_seen, learner.progress.updates
        self._epochs, self._run_epoch = learner.progress.epochs, learner.progress.run_epoch
        self._position, self._pending = learner.progress.position, learner.progress.pending
        self._grown_at = learner.progress.grown_at
        self._task, self._variance = samples.task, samples.variance
        self._is_classic = self.settings.optimizer == "classic"
        self._rows = min(classic.BLOCK if self._is_classic else self.settings.batch_size, len(self.feed))
        if self._rows * self.network.layout.memory > MAX_BATCH_NEURONS:
            largest = MAX_BATCH_NEURONS // self.network.layout.memory
            raise GoodgameError(f"That batch would take too much memory. This network's largest is {largest:,}.")
        # Bytes become floats a batch at a time, always here, so that they stay in the cache.
        self._batch = aligned(self._rows, self.network.sizes[0])
        if self._is_classic:
            self._passes = Passes(self.network, self._rows)
            self._classic = classic.ClassicRule(self.network, self._moments, self.settings.momentum)
        else:
            self._step = fastest_step(self.network, self._moments, self.settings, self._rows)
        self._chunk: tuple[tuple[int, int], Chunk] | None = None
        self._restart = 1.0
        work = self.network.layout.work * max(32, self._rows)
        self._steps_at_once = max(1, min(_LAYERS_AT_ONCE // len(self.network.sizes), _WORK_AT_ONCE // work))
        self._tally = np.zeros(3)  # samples, loss and hits since the last curve point
        # The settings may have changed under the run, and left it past its end.
        if self._position >= len(self.feed):
            self._end_epoch()
        elif 0 < self.settings.epochs <= self._run_epoch:
            self._end_run()

    @property
    def progress(self) -> Progress:
        return Progress(
            self._seen, self._updates, self._epochs, self._run_epoch, self._position, self._pending, self._grown_at
        )

    @property
    def done(self) -> int:
        """Samples done in this run."""
        return self._run_epoch * len(self.feed) + self._position

    @property
    def total(self) -> int:
        """Samples in this run, or 0 if it goes on until it is stopped."""
        return self.settings.epochs * len(self.feed)

    def learner(self) -> Learner:
        """The state so far, which a new Trainer would carry on from bit for bit."""
        moments = read_only(self._moments.copy())
        curves = replace(self.curves, best=self.validator.best) if self.validator else self.curves
        return replace(
            self._start, network=self.network.sealed(), moments=moments, progress=self.progress, curves=curves
        )

    def run(self) -> Iterator[int]:
        """Train to the end of the run, yielding the number of samples done since the last yield."""
        while not self.finished:
            yield self.advance()

    def advance(self, limit: int = sys.maxsize, steps: int = sys.maxsize) -> int:
        """Make whole steps, over at most `limit` samples and no further than this chunk. Returns the samples done."""
        if self.finished:
            return 0
        first = at = self._position % self.feed.chunk_rows
        inputs, targets = self._load_chunk(self._position - first)
        outputs, steps = np.empty_like(targets), min(steps, self._steps_at_once)
        done, planned = (self.done, self.total) if self.settings.epochs else (self._position, len(self.feed))
        # Another program's network has had a long life of which there is no record, and at rates that may be far lower.
        earlier = math.inf if self._start.imported else self._seen - done - self._grown_at
        self._restart = restart_share(self.settings, earlier, planned)
        step = self._classic_step if self._is_classic else self._batch_step
        with np.errstate(all="ignore"):  # overflow is reported below, in words
            while at < len(inputs) and steps:
                rows = slice(at, at + self._rows)
                batch = as_floats_in(self._batch, inputs[rows])
                count = step(batch, targets[rows], outputs[rows], limit - (at - first))
                if not count:
                    break
                at, steps = at + count, steps - 1
                self._position += count
            self._count(outputs[first:at], targets[first:at])
        if self._position >= len(self.feed):
            self._end_epoch()
        elif self.validator and at > first and self.validator.is_due(self._position):
            self._validate(self.validator)
        return at - first

    def record(self, test: Score | None = None) -> None:
        """Add a point to the curves: the training samples since the last point, and a score of the present weights."""
        samples, loss, hits = self._tally
        if samples:
            self.curves = self.curves.with_train(self._seen, loss / samples, hits / samples)
            lengths = [float(np.linalg.norm(self._gradient[span])) for span in self.network.layout.spans]
            self.curves = self.curves.with_gradients(self._seen, lengths)
            self._tally[:] = 0
        if test is not None:
            self.curves = self.curves.with_test(self._seen, test.loss, test.figure)

    def check(self) -> None:
        """Raise DivergedError unless the weights and the optimiser's state are sound."""
        if not (np.abs(self.network.parameters).max() < _OVERFLOW and np.isfinite(self._moments).all()):
            raise self._diverged()

    def _batch_step(self, inputs: Floats, targets: Floats, outputs: Floats, limit: int) -> int:
        count = len(inputs)
        if count > limit:
            return 0
        self._updates += 1
        outputs[...] = self._step.make(inputs, targets, self._rate(count), self._updates, self._dropout_random())
        self._gradient = self._step.gradient
        return count

    def _classic_step(self, inputs: Floats, targets: Floats, outputs: Floats, limit: int) -> int:
        """Go through the samples up to and including the first mistake."""
        outputs[...] = self._passes.forward(inputs, self.settings.dropout, self._dropout_random())
        right = self._task.marks(outputs, targets).tolist()
        mistaken = False in right
        count = right.index(False) + 1 if mistaken else len(inputs)
        if count > limit:
            return 0
        if self._position == self._run_epoch == 0:
            self._classic.start_run()
        outputs, targets = outputs[:count], targets[:count]
        errors, unsure = classic.errors_of_the_unsure(outputs, targets, mistaken)
        if mistaken:
            self._passes.narrow(slice(count))
        self._gradient = self._passes.gradient(self._passes.backward(errors))
        self._classic.collect(self._gradient)
        self._pending += unsure
        if mistaken:
            self._updates += 1
            self._classic.update(self._rate(count), self._pending, self._updates)
            self._pending = 0
        return count

    def _dropout_random(self) -> np.random.Generator | None:
        if not self.settings.dropout:
            return None
        return np.random.default_rng([self.settings.seed, _DROPOUT, self._epochs, self._position])

    def _rate(self, count: int) -> float:
        return self._restart * scheduled_rate(self.settings, self._share_done(self._position + count / 2))

    def _share_done(self, position: float) -> float:
        """A run without an end has no schedule to fit, so each of its epochs is scheduled as a run of its own."""
        epochs = position / self._epoch_length
        return (self._run_epoch + epochs) / self.settings.epochs if self.settings.epochs else epochs

    def _load_chunk(self, start: int) -> Chunk:
        if self._chunk is None or self._chunk[0] != (self._epochs, start):
            inputs, targets = self.feed.chunk(self._epochs, start, self._warping(start))
            after = start + self.feed.chunk_rows
            self.feed.look_ahead(self._epochs, after, self._warping(after))
            # The classic rule's blocks overlap, so converting them one by one would do most samples twice.
            self._chunk = (self._epochs, start), (as_floats(inputs) if self._is_classic else inputs, targets)
        return self._chunk[1]

    def _warping(self, position: int) -> float:
        return scheduled_warp(self.settings, self._share_done(position))

    def _count(self, outputs: Floats, targets: Floats) -> None:
        loss = float(self.network.output_function.loss(outputs, targets).sum())
        if not np.isfinite(loss):
            raise self._diverged()
        hits = float(self._task.credit(outputs, targets, self._variance).sum())
        self._tally += (len(outputs), loss, hits)
        if len(outputs):
            self.curves = self.curves.with_stretch(Stretch(self._seen, len(self.feed), self.settings.validation))
        self._seen += len(outputs)

    def _validate(self, validator: Validator) -> None:
        with np.errstate(all="ignore"):  # overflow is reported in words
            result = validator.check(self.network, self._seen)
        self.curves = self.curves.with_validation(self._seen, result.loss, result.figure)

    def _return_to_best(self, validator: Validator, best: Best) -> None:
        self.best_epoch = float(self.curves.epochs_at(np.array([best.seen]), len(self.feed))[0])
        if best.seen < self._seen:
            self.network.parameters[:] = best.parameters
            self._moments[:], self._updates = 0, 0  # they belong to the weights that are given up
            self._validate(validator)
        validator.best = None

    def _end_epoch(self) -> None:
        self.check()
        self._epochs, self._run_epoch, self._position = self._epochs + 1, self._run_epoch + 1, 0
        if self.validator:
            self._validate(self.validator)
        limit, gives_up = self.settings.until_error, self.validator and self.validator.has_lost_patience(self._seen)
        if gives_up or 0 < self.settings.epochs <= self._run_epoch or (limit and self._training_loss() < limit):
            self._end_run()

    def _training_loss(self) -> float:
        rows = np.unique(self.feed.order(self._epochs))
        return score(self.network, self.feed.samples.select(rows[rows < len(self.feed.samples)])).loss

    def _end_run(self) -> None:
        if self.validator and self.validator.best:
            self._return_to_best(self.validator, self.validator.best)
        self._epochs += self._position > 0
        self.finished, self._run_epoch, self._position, self._pending = True, 0, 0, 0

    def _diverged(self) -> DivergedError:
        return DivergedError(
            f"The weights overflowed. Lower the learning rate (now {self.settings.learning_rate:g}) "
            f"or the momentum (now {self.settings.momentum:g})."
        )
