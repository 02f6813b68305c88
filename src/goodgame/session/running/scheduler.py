"""What a session does between commands: scoring, test sweeps, training and background tasks, in short slices."""

import math
import sys
import time

import numpy as np

from goodgame.engine.analysis.usefulness import dead_layer
from goodgame.engine.errors import GoodgameError
from goodgame.engine.network import Network
from goodgame.engine.scoring import Score
from goodgame.engine.training.trainer import Trainer
from goodgame.session.filters import latest_match
from goodgame.session.running.pacer import Pacer
from goodgame.session.sample import Sample, samples_of
from goodgame.session.session import Run, Session, TestSweep
from goodgame.session.state import FLAT_OUT

SLICE_SECONDS = 0.004
STEPS_AT_ONCE = 20
PACED_WAIT = 0.008
SCORE_EVERY = 0.12
SCORING_SHARE = 0.06
"""Of a run that is flat out, the share of the time that goes to the live score."""
LOOK_BACK = 1024
NOTHING_TO_DO = math.inf


def work(session: Session, now: float) -> float:
    """Do one slice of what is most urgent. Returns the seconds until there is more to do."""
    with np.errstate(all="ignore"):  # a diverging network is reported in words
        if error := session.live.take_divergence():
            session.run = None
            session.log.add(f"Training stopped and went back to the last good weights. {error}", "alert")
        if _needs_score(session, now):
            _score(session, now)
            return 0
        wait = NOTHING_TO_DO
        if session.test_sweep:
            wait = _sweep(session, session.test_sweep, now)
        elif session.run:
            wait = _train(session, session.run, now)
        if session.task:
            _background(session)
            return 0
        return wait


def settle(session: Session) -> None:
    """Work until nothing is left, without waiting for the pace. For callers that have no worker."""
    now = 0.0
    while (wait := work(session, now)) != NOTHING_TO_DO:
        now += 1.0 if wait else SLICE_SECONDS


def show_passing_sample(session: Session) -> None:
    """Put the latest sample of the run that the filters let through on the stage. Called once a picture."""
    if not session.following:
        return
    trainer, part = session.live.trainer, session.preferences.part
    if session.test_sweep:
        part, end = "test", session.test_sweep.done
        rows = np.arange(max(0, end - LOOK_BACK), end)
    elif session.run and session.run.pacer and trainer:
        # The samples that wait for their batch to fill have passed too, so a slow pace shows each of them.
        end = trainer.progress.position + min(int(session.run.pacer.due), trainer.settings.batch_size)
        rows = np.asarray(trainer.feed.order(trainer.progress.epochs)[max(0, end - LOOK_BACK) : end], np.intp)
        rows = rows[rows < len(session.dataset.train)]
    else:
        return
    samples = samples_of(part, session.dataset, session.own)
    if not len(samples) or not samples.can_mark(session.live.at_rest.network):
        return
    with np.errstate(all="ignore"):
        row = latest_match(session.live.network, samples, rows % len(samples), session.preferences)
    if row is not None and (session.shown.part, session.shown.row) != (part, row):
        session.shown = Sample.of(samples, part, row)


def _needs_score(session: Session, now: float) -> bool:
    if not session.dataset.labelled:
        return False
    if session.effect or session.examiner.busy:
        return True
    if session.run and not session.test_sweep and now < session.run.next_score:
        return False
    return session.examiner.known(session.live.network, session.dataset.exam) is None


def _score(session: Session, now: float) -> None:
    exam, effect = session.dataset.exam, session.effect
    if effect and isinstance(effect.before, Network):
        effect.before = session.examiner.work_on(effect.before, exam) or effect.before
        return
    score = session.examiner.work_on(session.live.network, exam)
    if score is None:
        return
    session.live.record(score)
    if effect:
        before = effect.before if isinstance(effect.before, Score) else None
        session.log.extend(effect.note, f": {_change(before, score, len(exam))}")
        session.effect = None
    if session.run:
        session.run.next_point = now + 2 * SCORE_EVERY
        share = SCORING_SHARE if session.pace == FLAT_OUT else 3 * SCORING_SHARE
        session.run.next_score = now + max(SCORE_EVERY, session.examiner.cost / share)
        session.run.warned_of_death = session.run.warned_of_death or _warn_of_death(session)
    else:
        session.enter_for_records(session.kept(str(session.learner.network.layout), session.learner, score))


def _change(before: Score | None, after: Score, exam_size: int) -> str:
    if not after.samples:
        return "no test sample is of its classes"
    text = f"{before.accuracy:.2%} → {after.accuracy:.2%}" if before and before.samples else f"{after.accuracy:.2%}"
    return text if after.samples == exam_size else f"{text} on the {after.samples:,} test samples of its classes"


def _warn_of_death(session: Session) -> bool:
    score = session.examiner.score
    if score and len(np.unique(score.predictions)) > 2:  # a network that still tells classes apart is alive
        return False
    layer = dead_layer(session.live.network, session.dataset.train.spread(256))
    if layer is not None:
        session.log.add(
            f"Hidden layer {layer} has died: none of its neurons fires, so nothing gets through and nothing can be "
            "learnt. Steps that are too large do this. Lower the learning rate, then revive the dead neurons.",
            "alert",
            cure="revive",
        )
    return layer is not None


def _sweep(session: Session, sweep: TestSweep, now: float) -> float:
    sweep.pacer = sweep.pacer or Pacer(now)
    size = len(session.dataset.exam)
    count = min(sweep.pacer.allowance(now, session.pace), size - sweep.done)
    sweep.pacer.spend(count, session.pace)
    sweep.done += count
    if sweep.done < size:
        return PACED_WAIT
    show_passing_sample(session)
    session.test_sweep = None
    if score := session.examiner.known(session.live.network, session.dataset.exam):
        session.log.add(f"Tested: {score.hits:,} of {score.samples:,} right, {_change(None, score, size)}")
    return 0


def _train(session: Session, run: Run, now: float) -> float:
    try:
        trainer = session.live.ready(session.dataset.train, session.own)
    except GoodgameError as error:
        session.run = None
        session.log.add(f"Training stopped. {error}", "refusal")
        return 0
    run.pacer = run.pacer or Pacer(now)
    run.seconds += now - run.pacer.then
    allowed, done = run.pacer.allowance(now, session.pace), 0
    until = time.perf_counter() + SLICE_SECONDS
    while (count := session.live.advance(trainer, allowed - done, STEPS_AT_ONCE)) and not trainer.finished:
        done += count
        if time.perf_counter() > until:
            break
    run.pacer.spend(done, session.pace, max(trainer.settings.batch_size, 64))
    run.samples += done
    if now >= run.next_point:  # the training curve costs nothing, so it need not wait for a large network's score
        run.next_point = now + 2 * SCORE_EVERY
        session.live.record()
    if trainer.finished and session.live.trainer:
        run.samples += count
        _finish(session, run, trainer)
    return 0 if count or session.run is None or session.live.trainer is None else PACED_WAIT


def _finish(session: Session, run: Run, trainer: Trainer) -> None:
    trainer.record()
    finish_run(session, f"Trained {trainer.network.layout} on {run.samples:,} samples in {run.seconds:.1f} s")
    if not run.warned_of_death:
        _warn_of_death(session)


def finish_run(session: Session, text: str) -> None:
    """Leave the trainer behind, so that the next press of Train starts a new run."""
    session.live.set(session.live.learner)
    session.stop_run()
    session.report(text)


def step(session: Session) -> None:
    """Make one update, and show the last sample that it learnt from."""
    trainer = session.live.ready(session.dataset.train, session.own)
    start = trainer.progress
    count = 0
    # The classic rule updates only at a mistake, which may be several blocks away.
    while trainer.progress.updates == start.updates and trainer.progress.epochs == start.epochs:
        if not (more := session.live.advance(trainer, sys.maxsize, 1)):
            break
        count += more
    rows = trainer.feed.order(start.epochs)[start.position : start.position + count]
    row = latest_match(
        session.live.network, session.dataset.train, rows[rows < len(session.dataset.train)], session.preferences
    )
    if row is not None:
        session.show(Sample.of(session.dataset.train, "train", row))
    if trainer.finished:
        trainer.record()
        finish_run(session, "The run is complete")


def _background(session: Session) -> None:
    task = session.task
    until = time.perf_counter() + SLICE_SECONDS
    try:
        while task and time.perf_counter() < until:
            task.activity = next(task.steps)
    except StopIteration:
        session.task = None
    except GoodgameError as error:
        session.task = None
        session.log.add(str(error), "refusal")
