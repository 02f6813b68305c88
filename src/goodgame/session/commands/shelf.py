"""The shelf of named networks. Whatever replaces the live network puts it here first, so that none is ever lost."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner
from goodgame.session.examples import move_examples
from goodgame.session.session import Session
from goodgame.session.state import MNIST, Kept, Outcome, is_untouched, same_network

MAX_NAME_LENGTH = 80


def keep(session: Session, name: str = "") -> None:
    add(session, session.kept(name or _name(session), session.learner))


def add(session: Session, kept: Kept, undoable: bool = True) -> None:
    """A network that arrives by itself, as from a sweep, is not `undoable`: Undo never takes it off the shelf."""
    shelf = _with(session.game.shelf, kept)
    if undoable:
        session.change(f"Keep {shelf[-1].name}", shelf=shelf)
    else:
        session.adopt(replace(session.game, shelf=shelf))
        for entry in session.history.entries:
            if "shelf" in entry.values:
                entry.values["shelf"] = _with(entry.values["shelf"], shelf[-1])
    session.enter_for_records(shelf[-1])
    session.log.add(f"Kept “{shelf[-1].name}” on the shelf")


def keep_ruined(session: Session) -> None:
    """Before the live network goes away, put the better networks that it once was on the shelf."""
    for kept in session.ruined(session.rescue.at_risk(session.game)):
        add(session, kept, undoable=False)
    session.rescue.clear()


def rename(session: Session, key: str, name: str) -> None:
    kept, name = find(session, key), name.strip()
    if not name or len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise GoodgameError(f"A network needs a name of 1 to {MAX_NAME_LENGTH} characters on one line.")
    if name != kept.name:
        shelf = tuple(replace(each, name=name) if each is kept else each for each in session.game.shelf)
        session.change(f"Rename {kept.name} to {name}", shelf=shelf)


def delete(session: Session, keys: Sequence[str]) -> None:
    leaving = [kept for kept in session.game.shelf if kept.key in keys]
    if leaving:
        what = leaving[0].name if len(leaving) == 1 else f"{len(leaving)} networks"
        session.change(f"Delete {what}", shelf=tuple(kept for kept in session.game.shelf if kept not in leaving))
        session.log.add(f"Deleted {what} from the shelf. Undo brings it back")


def switch_to(session: Session, key: str) -> None:
    """Make a network of the shelf or the scoreboard the live one, with the data that it was kept with."""
    kept = find(session, key)
    session.datasets[kept.data].train.check_fits(kept.learner.network)
    replace_network(session, f"Switched to {kept.name}", kept.learner, data=kept.data, name=kept.name)


def find(session: Session, key: str) -> Kept:
    for kept in (*session.game.shelf, *session.records):
        if kept.key == key:
            return kept
    raise GoodgameError("That network is no longer on the shelf.")


def replace_network(session: Session, text: str, learner: Learner, /, **values: Any) -> Outcome:
    """Put another network on the stage. The present one goes on the shelf, unless it is there or is untrained."""
    keep_ruined(session)
    game = session.game
    shelf, kept = game.shelf, next((kept for kept in game.shelf if same_network(kept.learner, game.learner)), None)
    if kept is None and not is_untouched(game.learner):
        shelf = _with(shelf, kept := session.kept(_name(session), game.learner))
    if game.data == MNIST != values.get("data", MNIST):
        values["left_with"] = kept.key if kept else ""
    if learner.examples:
        dataset = session.datasets[values.get("data", game.data)]
        learner, values["mine"] = move_examples(learner, values.get("mine", game.mine), dataset)
    session.activities.halt()
    session.change(text, **{"file": "", "file_digest": "", "name": "", **values}, learner=learner, shelf=shelf)
    told = session.report(f"{text} (the network before is on the shelf)" if shelf is not game.shelf else text)
    return replace(told, before=game.learner.network)


def _name(session: Session) -> str:
    return session.game.name or ("My network" if session.game.data == MNIST else session.dataset.name)


def _with(shelf: tuple[Kept, ...], kept: Kept) -> tuple[Kept, ...]:
    taken, name, number = {each.name for each in shelf}, kept.name, 1
    stem = re.sub(r" \(\d+\)$", "", name)
    while name in taken:
        number += 1
        name = f"{stem} ({number})"
    return (*shelf, replace(kept, name=name))
