"""Teaching a network the user's own hand from a page of labelled characters."""

from collections.abc import Sequence
from dataclasses import dataclass

from goodgame.engine import edits
from goodgame.engine.errors import GoodgameError
from goodgame.engine.network import Network
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import predict
from goodgame.session.commands.lessons import learnt_from, with_added
from goodgame.session.log import counted
from goodgame.session.rules import about_to_learn
from goodgame.session.sample import Sample, belonging, stack
from goodgame.session.session import Session
from goodgame.session.state import Outcome

HELD_OUT_EVERY = 3
"""Every third new sample of a class is kept out of the lesson, to measure it by."""


@dataclass(frozen=True)
class HeldOut:
    """How many of the user's samples were kept out of a lesson, and how many of them were read right."""

    samples: int
    right_before: int
    right_after: int


def add_page(session: Session, samples: Sequence[Sample]) -> Outcome:
    """Put labelled samples in Mine, without teaching them."""
    for name in _names(samples):
        if name not in session.network.classes:
            raise GoodgameError(f"The network has no class “{name}” yet. Teach it the page to add that class.")
    text = f"Added {counted(len(samples))} to Mine"
    session.change(text, mine=_with_page(session, samples))
    return session.tell(text)


def learn_page(session: Session, samples: Sequence[Sample]) -> tuple[Outcome, HeldOut]:
    """Put labelled samples in Mine, add their classes if any are new, and learn all but those that are held out."""
    names, mine, dataset = _names(samples), _with_page(session, samples), session.dataset
    learner = about_to_learn(session.learner, dataset)
    for name in names:
        learner = learner if name in learner.network.classes else edits.add_class(learner, name)
    held = _to_hold_out(samples, session.game.mine)
    unseen = {sample.inputs.tobytes() for sample in held}
    taught = [sample for sample in belonging(mine, dataset) if sample.inputs.tobytes() not in unseen]
    learner, test = learnt_from(session, learner, names, taught, mine), stack(held, dataset)
    result = HeldOut(len(held), _right(session.network, test), _right(learner.network, test))
    name = f"Learnt {counted(len(samples) - len(held))} from the page"
    measured = (
        f"Of {len(held):,} others held out, it read {result.right_before:,} before and {result.right_after:,} now"
        if held
        else f"None was held out to measure it by: that takes {HELD_OUT_EVERY} new samples of a class"
    )
    told = f"{name}. {measured}. All are in Mine. Test {dataset.train.task.figure_name}"
    return session.edit(name, learner, told, mine=mine), result


def _names(samples: Sequence[Sample]) -> list[str]:
    if not samples:
        raise GoodgameError("Every character of the page is left out, so there is nothing to add.")
    return list(dict.fromkeys(str(sample.label) for sample in samples))


def _with_page(session: Session, samples: Sequence[Sample]) -> tuple[Sample, ...]:
    """A page that is added again replaces its earlier copy, so that corrected labels do not stand beside wrong ones."""
    again = {sample.inputs.tobytes() for sample in samples}
    earlier = {sample for sample in belonging(session.game.mine, session.dataset) if sample.inputs.tobytes() in again}
    mine = tuple(sample for sample in session.game.mine if sample not in earlier)
    for name in _names(samples):
        mine = with_added(mine, [sample for sample in samples if sample.label == name], name, session.dataset)
    return mine


def _to_hold_out(samples: Sequence[Sample], mine: Sequence[Sample]) -> list[Sample]:
    """The network may have learnt from what was in Mine before, so only new samples can measure it."""
    known = {sample.inputs.tobytes() for sample in mine}
    new = {pixels: sample for sample in samples if (pixels := sample.inputs.tobytes()) not in known}.values()
    classes = ([sample for sample in new if sample.label == name] for name in _names(samples))
    return [sample for alike in classes for sample in alike[HELD_OUT_EVERY - 1 :: HELD_OUT_EVERY]]


def _right(network: Network, samples: Samples) -> int:
    if not len(samples):
        return 0
    return int((predict(network, samples.inputs).argmax(axis=1) == samples.labels_for(network.classes)).sum())
