"""Experiments on what a network does: learning, erring, being taught, and changing its mind."""

import zlib
from collections import Counter

from goodgame.engine.analysis.morphing import blends, morph, typical_rows
from goodgame.engine.curves import MarkKind
from goodgame.engine.presets import PRESETS
from goodgame.session.experiments.definitions import (
    WATCHING_PACE,
    Experiment,
    Observation,
    Setup,
    Step,
    StepResult,
    run_step,
    waiting,
)
from goodgame.session.keys import ActionKey, BreakPage, TabKey
from goodgame.session.sample import Part, Sample
from goodgame.session.session import Session

DOUBTFUL_ROW = 59_915


def _first_run(now: Observation) -> str:
    game, score = now.game, now.score
    is_classic = game.settings == PRESETS["classic"].settings and game.progress.epochs == 1 and not game.curves.marks
    return (
        f"{'The classic rule' if is_classic else 'Your run'} went from {now.standpoints[0].accuracy:.2%} to "
        f"{score.accuracy:.2%}: {score.hits:,} right of {score.samples:,} digits that it had never seen."
    )


def _beaten(now: Observation) -> StepResult:
    first, latest = now.standpoints[-1].accuracy, now.score.accuracy
    if now.game.imported or not now.score.covered.all():
        return waiting("Only a network trained here, on all ten digits, counts.")
    if latest <= first:
        return waiting(f"Waiting for a score above {first:.2%}.")
    return StepResult(f"You beat it: {latest:.2%} against {first:.2%}, with {now.game.network.layout}.")


FIRST = Experiment(
    "first",
    "First training",
    "A new network only guesses. How well can it read after one look at 60,000 handwritten digits?",
    Setup(TabKey.CURVES, preset="classic"),
    (
        run_step(
            "Press Train. After each mistake, the weights (the coloured lines) are nudged towards the right answer.",
            _first_run,
        ),
        Step(
            "Now beat that. Lower the learning rate and train again, or choose the preset Default and train that.",
            _beaten,
        ),
    ),
    "Nobody told it what a 7 looks like: all it knows is in the weights. The Scores tab keeps your best.",
)


def _a_mistake(now: Observation) -> StepResult:
    shown, score = now.game.shown, now.score
    answer, sure = now.answer(shown)
    wrong = score.covered & ~score.correct
    if shown.label in (None, answer) or not wrong.any():
        return waiting("Waiting for one of its mistakes on the stage.")
    pairs = Counter(zip(score.labels[wrong].tolist(), score.predictions[wrong].tolist(), strict=True))
    (label, taken_for), count = pairs.most_common(1)[0]
    return StepResult(
        f"It took that {shown.label} for {answer} ({sure:.0%} sure). Of its {pairs.total():,} test mistakes, the "
        f"commonest is {score.classes[label]} read as {score.classes[taken_for]} ({count:,} times)."
    )


def _show_doubtful(session: Session) -> None:
    session.show(Sample.of(session.dataset.train, Part.TRAIN, DOUBTFUL_ROW))


def _doubtful(now: Observation) -> StepResult:
    shown = now.game.shown
    if (shown.part, shown.row) != (Part.TRAIN, DOUBTFUL_ROW):
        return waiting("Waiting for training sample 59,916 on the stage.")
    outputs = now.outputs(shown)
    return StepResult(
        f"Its label says {shown.label}. Your network says {now.answer(shown)[0]}: "
        f"{outputs.get('7', 0):.1%} for 7, and {outputs.get('4', 0):.1%} for 4."
    )


MISTAKES = Experiment(
    "mistakes",
    "Spot the mistakes",
    "Which digits does a trained network get wrong, and would you do better?",
    Setup(TabKey.MISTAKES, trained=True, part=Part.TEST),
    (
        Step(
            "The Mistakes tab shows what it misreads, the surest first. Click one that would fool you too.", _a_mistake
        ),
        Step("Now a famous one. Is it a 4 or a 7?", _doubtful, "Show sample 59,916", command=_show_doubtful),
    ),
    "People wrote the labels, and people slip. A few of a network's “mistakes” are the data's, so 100% is no goal.",
)


def _lessons(now: Observation) -> list[tuple[int, str]]:
    """When each lesson was given, and of which class."""
    return [(mark.seen, mark.subject) for mark in now.game.curves.marks if mark.kind is MarkKind.LESSON]


def _taught(now: Observation) -> StepResult:
    shown, lessons = now.game.shown, _lessons(now)
    if shown.is_blank:
        return waiting("Waiting for your drawing.")
    outputs, fingerprint = now.outputs(shown), zlib.crc32(shown.inputs.tobytes())
    if not lessons:
        text = "It reads this as {} ({:.0%} sure). Waiting for a lesson.".format(*now.answer(shown))
        return waiting(text, sample=fingerprint, outputs=outputs)
    name = lessons[-1][1]
    before = now.notes["outputs"].get(name) if now.notes.get("sample") == fingerprint else None
    return StepResult(
        f"Its belief that this is {name} {'is now' if before is None else f'went from {before:.0%} to'} "
        f"{outputs.get(name, 0):.0%}. The test score went from {now.standpoints[-1].accuracy:.2%} to "
        f"{now.score.accuracy:.2%}."
    )


def _taught_in_a_run(now: Observation) -> StepResult:
    game, began = now.game, now.standpoints[-1].seen
    epoch = len(game.dataset.train)
    lessons = [(seen % epoch, name) for seen, name in _lessons(now) if seen > began and seen % epoch]
    if not lessons:
        return waiting("Waiting for a lesson in the middle of a run.")
    seen, name = lessons[-1]
    return StepResult(
        f"You taught it {name} after {seen:,} samples of the run. The test score is now {now.score.accuracy:.2%}"
        + (
            ", and it reads your drawing as {} ({:.0%} sure).".format(*now.answer(game.drawing))
            if game.drawing
            else "."
        )
    )


TEACHING = Experiment(
    "teaching",
    "Draw and teach",
    "Can you teach a network your own handwriting, even while it is busy learning?",
    Setup(TabKey.CURVES, trained=True, blank=True, pace=WATCHING_PACE),
    (
        Step(
            "Draw a digit in the grid, so badly that the network is wrong or unsure. "
            "Then right-click the tile of the digit that you meant.",
            _taught,
        ),
        Step(
            "Press Train. While it runs, draw another digit and click its tile.",
            _taught_in_a_run,
            "Train",
            ActionKey.TRAIN,
        ),
    ),
    "A lesson is just training on one more sample. It is one among 60,000, so further training can wash it out.",
)


def _leaps(now: Observation) -> StepResult:
    shown, train = now.game.shown, now.game.dataset.train
    if shown.part or shown.is_blank or shown.ink is not None:
        return waiting("Waiting for a blend on the stage.")
    way = morph(now.game.network, blends([train.inputs[row] for row in typical_rows(train, ("8", "6", "5"))]))
    answers = [way.classes[int(way.outputs[0].argmax())], *(leap.after for leap in way.leaps)]
    return StepResult(
        f"Its answer goes {' → '.join(answers[:8])}{'…' * (len(answers) > 8)}. On "
        f"{(way.outputs.max(axis=1) > 0.8).mean():.0%} of the way from 8 to 6 to 5, its top output is above 80%."
    )


LEAPS = Experiment(
    "leaps",
    "Quantum leaps",
    "If an 8 fades smoothly into a 6 and then a 5, does the network's answer fade too?",
    Setup(BreakPage.MORPH, trained=True),
    (
        Step(
            "Drag slowly along the plot below, and watch the output bars. Let go between two digits.",
            _leaps,
        ),
    ),
    "The picture changes evenly, but the answer holds on and then leaps. A network can be sure of a picture that is "
    "no proper digit at all.",
)
