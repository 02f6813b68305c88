"""Setting an experiment up, doing its steps, and leaving it."""

from goodgame.data.mnist import load_mnist
from goodgame.data.tables.typed import BUILT_IN
from goodgame.engine.errors import GoodgameError
from goodgame.engine.presets import PRESETS
from goodgame.engine.scoring import score
from goodgame.session.commands import files, games, playing, shelf, sweeps
from goodgame.session.experiments import BY_KEY
from goodgame.session.experiments.definitions import outcome, standpoint_of
from goodgame.session.experiments.tracking import OTHER_DATA, present_step
from goodgame.session.sample import Sample, samples_of
from goodgame.session.session import Session
from goodgame.session.state import MNIST, ExperimentProgress, State, StateFilter


def start(session: Session, key: str) -> None:
    """Set an experiment up, as one entry in the history. The present network goes on the shelf."""
    experiment = BY_KEY[key]
    setup = experiment.setup
    dataset = load_mnist() if setup.data == MNIST else BUILT_IN[setup.data]
    learner = files.fresh(dataset, PRESETS[setup.preset], setup.sizes, **setup.settings)
    if setup.trained:
        learner = playing.train_to_the_end(Session(State.of(learner, dataset))).learner
    games.keep_answers(session)
    data = session.register(dataset)
    progress = ExperimentProgress(
        key, data, (standpoint_of(learner.progress, score(learner.network, dataset.scored_part)),)
    )
    title = experiment.title
    shelf.replace_network(session, f"Set up “{title}”", learner, data=data, name=title, experiment=progress)
    session.prefer(part=setup.part, state=StateFilter.ALL, only_class="")
    session.prefer(pace=setup.pace, stage_hidden=False, normalise=setup.data == MNIST)
    session.show(
        Sample.blank(dataset) if setup.blank else Sample.of(samples_of(setup.part, dataset, session.own), setup.part, 0)
    )


def do_step(session: Session) -> None:
    """Do what the present step's button offers. Of a sweep, only what is not on the shelf yet is trained."""
    progress = session.game.experiment
    if progress is None or (step := present_step(progress)) is None:
        return
    if session.game.data != progress.data:
        raise GoodgameError(OTHER_DATA)
    if step.command:
        step.command(session)
    elif missing := [trial for trial in step.trials if not outcome(trial, session.game.shelf)]:
        sweeps.start(session, missing)


def leave(session: Session) -> None:
    if session.game.experiment:
        games.keep_answers(session)
        session.change("Close the experiment", experiment=None)
