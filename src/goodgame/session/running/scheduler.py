"""What a session does between commands: scoring, testing, training and background work, in short slices."""

import math
import time

import numpy as np

from goodgame.engine.errors import GoodgameError
from goodgame.engine.network import Network
from goodgame.engine.scoring import Score
from goodgame.session.commands import playing
from goodgame.session.experiments.tracking import measure_step
from goodgame.session.filters import latest_match
from goodgame.session.running.activities import BackgroundWork, PendingHint, Run, Testing
from goodgame.session.running.diagnosis import ProblemKind, diagnose
from goodgame.session.running.scorer import SLICE_SECONDS
from goodgame.session.sample import Part, Sample, samples_of
from goodgame.session.session import Session
from goodgame.session.state import FLAT_OUT, Game, NoteKind

STEPS_AT_ONCE = 20
WORK_AT_ONCE = 40_000_000
"""Multiplications in the forward passes of one call to train. With more, the window's next frame would be late."""
PACED_WAIT = 0.008
RECOVERED = 0.5
"""A run whose accuracy or R² is above this may have got over its problem by itself."""
SCORE_EVERY = 0.12
SCORING_SHARE = 0.06
"""Of a run that is flat out, the share of the time that goes to the live score."""
SLOW_SCORE = 1_000_000_000
"""A score that takes this many multiplications takes turns with the training."""
FIRST_SLOW_SCORE, LONG_PAUSE = 0.5, 1.0
"""Seconds."""
LOOK_BACK = 1024
"""How many of the latest samples are searched for one that passes the filters."""
NOTHING_TO_DO = math.inf


def do_slice(session: Session, now: float) -> float:
    """Do one slice of what is most urgent. Returns the seconds until there is more to do."""
    with np.errstate(all="ignore"):  # a diverging network is reported in words
        doing = session.activities
        if session.loop and session.loop.rolled_back:
            session.leave_loop()
        # A run checks its warning only as often as it is scored.
        if not doing.run and session.warnings.withdraw(session.learner, session.dataset.train):
            return 0
        if _needs_score(session, now):
            _score(session, now)
            return 0
        wait = NOTHING_TO_DO
        if doing.testing:
            wait = _test(session, doing.testing, now)
        elif doing.run:
            wait = _train(session, doing.run, now)
        elif measure_step(session):
            return 0
        elif doing.hint:
            _review(session, doing.hint)
            return 0
        if doing.background:
            _background(session, doing.background)
            return 0
        return wait


def run_until_idle(session: Session) -> None:
    """Work until nothing is left, without waiting for the pace. For callers that have no worker."""
    now = 0.0
    while (wait := do_slice(session, now)) != NOTHING_TO_DO:
        now += 1.0 if wait else SLICE_SECONDS


def show_passing_sample(session: Session) -> None:
    """Put the latest sample of the run that the filters let through on the stage. This is called for each snapshot."""
    if not session.following:
        return
    loop, part = session.loop, Part.TRAIN  # a run shows what it trains on, whichever set is being browsed
    run, testing = session.activities.run, session.activities.testing
    if testing:
        part, end = Part.TEST, testing.done
        rows = np.arange(max(0, end - LOOK_BACK), end)
    elif run and loop:
        trainer = loop.trainer
        # The samples that wait for their batch to fill have passed too, so a slow pace shows each of them.
        end = trainer.progress.position + run.waiting(trainer.settings.batch_size)
        rows = np.asarray(trainer.feed.order(trainer.progress.epochs)[max(0, end - LOOK_BACK) : end], np.intp)
        rows = rows[rows < len(session.dataset.train)]
    else:
        return
    samples = samples_of(part, session.dataset, session.own)
    if not len(samples) or not samples.can_mark(session.network):
        return
    with np.errstate(all="ignore"):
        row = latest_match(session.network, samples, rows, session.preferences)
    if row is not None and (session.shown.part, session.shown.row) != (part, row):
        session.show(Sample.of(samples, part, row), following=True)


def _needs_score(session: Session, now: float) -> bool:
    if not session.dataset.labelled:
        return False
    doing = session.activities
    if doing.run and doing.run.scored and not (doing.effect or doing.testing):
        return doing.run.scoring_lead <= 0
    if doing.effect or session.scorer.busy:
        return True
    if doing.run and not doing.testing and (now < doing.run.next_score or _is_too_early(session, doing.run)):
        return False
    return session.scorer.known(session.network, session.dataset.scored_part) is None


def _is_too_early(session: Session, run: Run) -> bool:
    """A slow score that began with the run would only repeat the score from before it, seconds later."""
    return run.pacer.seconds < FIRST_SLOW_SCORE and _scores_slowly(session)


def _scores_slowly(session: Session) -> bool:
    return session.network.layout.work * len(session.dataset.scored_part) >= SLOW_SCORE


def _pause_after_score(session: Session, run: Run) -> float:
    """In seconds. Scoring gets a small share of the time, unless that would leave a stale score up for long.

    A run that is flat out gives speed more weight as it goes on, since its score then changes more slowly.
    """
    cost, is_flat_out = session.scorer.cost, session.pace == FLAT_OUT
    usual = cost / (SCORING_SHARE if is_flat_out else 3 * SCORING_SHARE)
    return max(SCORE_EVERY, min(usual, max(LONG_PAUSE, 2 * cost, run.pacer.seconds * is_flat_out)))


def _score(session: Session, now: float) -> None:
    test_set, effect, run = session.dataset.scored_part, session.activities.effect, session.activities.run
    if effect and isinstance(effect.before, Network):
        effect.before = session.scorer.work_on(effect.before, test_set) or effect.before
        return
    earlier, began = _game_to_score(session), time.perf_counter()
    score = session.scorer.work_on(earlier.learner.network if earlier else session.network, test_set)
    if run:
        run.scored, run.scoring_lead = None if score else earlier, run.scoring_lead + time.perf_counter() - began
    if score is None:
        return
    session.record(score, earlier)
    if effect:
        before = effect.before if isinstance(effect.before, Score) else None
        session.log.extend(effect.note, f": {_change(before, score, len(test_set))}")
        session.activities.effect = None
    if not run:
        session.enter_for_records(session.kept(str(session.network.layout), session.learner, score))
        return
    run.next_point = now + 2 * SCORE_EVERY
    run.next_score = now + _pause_after_score(session, run)
    # A hopeless run drifts in and out of each diagnosis, and should not warn anew every time.
    if (run.edited or score.figure > RECOVERED) and session.warnings.withdraw(session.learner, session.dataset.train):
        run.has_warned = False
    # Only a dead layer is reported in the middle of a run, since every network starts by giving poor answers.
    problem = None if run.has_warned else diagnose(session.learner, session.dataset.train)
    if problem and problem.kind is ProblemKind.DEAD_LAYER:
        run.has_warned = True
        session.warn(problem)


def _game_to_score(session: Session) -> Game | None:
    """None if the present weights are to be scored. A run would visibly halt for a slow score, so it does not wait."""
    doing = session.activities
    if not doing.run or doing.effect or doing.testing or not _scores_slowly(session):
        return None
    if doing.run.scored is None:
        doing.run.scoring_lead = 0
    return doing.run.scored or session.game


def _change(before: Score | None, after: Score, test_size: int) -> str:
    if not after.samples:
        return "no test sample is of its classes"
    text = f"{before.figures} → {after.figures}" if before and before.samples else after.figures
    text += f" ({after.warning})" if after.warning else ""
    return text if after.samples == test_size else f"{text} on the {after.samples:,} test samples of its classes"


def _test(session: Session, testing: Testing, now: float) -> float:
    size = len(session.dataset.scored_part)
    count = min(testing.pacer.allowance(now, session.pace), size - testing.done)
    testing.pacer.spend(count, session.pace)
    testing.done += count
    if testing.done < size:
        return PACED_WAIT
    show_passing_sample(session)
    session.activities.testing = None
    if score := session.scorer.known(session.network, session.dataset.scored_part):
        right = f"{score.hits:,} of {score.samples:,} right, " if score.task.has_right_answers else ""
        session.tell(f"Tested: {right}{_change(None, score, size)}")
    return 0


def _train(session: Session, run: Run, now: float) -> float:
    try:
        loop = session.start_loop()
    except GoodgameError as error:
        session.activities.run = None
        session.tell(f"Training stopped. {error}", NoteKind.REFUSAL)
        return 0
    allowed, done = run.pacer.allowance(now, session.pace), 0
    began = time.perf_counter()
    steps = WORK_AT_ONCE // (loop.trainer.network.layout.work * loop.trainer.settings.batch_size)
    while count := loop.advance(allowed - done, min(max(steps, 1), STEPS_AT_ONCE)):
        done += count
        if time.perf_counter() > began + SLICE_SECONDS:
            break
    run.scoring_lead = run.scoring_lead - (time.perf_counter() - began) if count else 0
    run.pacer.spend(done, session.pace, max(loop.trainer.settings.batch_size, 64))
    run.samples += done
    if now >= run.next_point:  # the training curve costs nothing, so it need not wait for a large network's score
        run.next_point = now + 2 * SCORE_EVERY
        loop.record()
    if loop.finished:
        done_in = f"{run.samples:,} samples in {run.pacer.seconds:.1f} s"
        playing.finish_run(session, f"Trained {loop.network.layout} on {done_in}")
    return 0 if count or loop.finished or run.scored else PACED_WAIT


def _review(session: Session, hint: PendingHint) -> None:
    if (session.network, session.learner.settings) != (hint.learner.network, hint.learner.settings):
        session.activities.hint = None
        return
    try:
        next(hint.steps)
    except StopIteration as end:
        session.activities.hint = None
        if problem := end.value:
            session.warn(problem)


def _background(session: Session, work: BackgroundWork) -> None:
    until = time.perf_counter() + SLICE_SECONDS
    try:
        for activity in work.steps:
            work.activity = activity
            if time.perf_counter() > until:
                return
    except GoodgameError as error:
        session.tell(str(error), NoteKind.REFUSAL)
    session.activities.background = None
