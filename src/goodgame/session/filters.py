"""Which samples the browser's filters let through, and which of them flashes by during a run."""

import numpy as np

from goodgame.engine.arrays import Bools, Ints
from goodgame.engine.network import Network
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import score
from goodgame.session.state import Preferences, StateFilter

CANDIDATES, SEARCH_WORK = 96, 20_000_000
"""The most samples, and multiplications, in the search for a correct or incorrect one; more would slow the training."""


def matching(samples: Samples, preferences: Preferences, correct: Bools | None, wrong: Bools | None) -> Ints:
    """The rows that pass the filters. `correct` and `wrong` are needed only when the state filter asks for them."""
    passes = np.ones(len(samples), np.bool_)
    if preferences.only_class and samples.task.has_classes:
        passes &= samples.labels_for([preferences.only_class]) == 0
    if not samples.task.has_right_answers:  # a regression's answers are never simply right or wrong
        return np.flatnonzero(passes)
    wanted = {StateFilter.CORRECT: correct, StateFilter.INCORRECT: wrong}.get(preferences.state)
    return np.flatnonzero(passes if wanted is None else passes & wanted)


def latest_match(network: Network, samples: Samples, rows: Ints, preferences: Preferences) -> int | None:
    """The last of these rows that passes the filters."""
    if preferences.only_class and samples.task.has_classes:
        named = np.array([name == preferences.only_class for name in (*samples.classes, None)])
        rows = rows[named[samples.labels[rows]]]
    if preferences.state != StateFilter.ALL and len(rows) and samples.task.has_right_answers:
        rows = rows[-min(CANDIDATES, 1 + SEARCH_WORK // network.layout.work) :]
        marked = score(network, samples.select(rows))
        rows = rows[marked.covered & (marked.correct == (preferences.state == StateFilter.CORRECT))]
    return int(rows[-1]) if len(rows) else None
