"""Setting an experiment up, doing its steps, and writing down what they showed."""

from dataclasses import asdict

from goodgame.data.mnist import load_mnist
from goodgame.data.tables.typed import BUILT_IN
from goodgame.engine.errors import GoodgameError
from goodgame.engine.presets import PRESETS
from goodgame.engine.scoring import score
from goodgame.session.commands import files, playing, shelf, sweeps
from goodgame.session.experiments.definitions import Reading, outcome
from goodgame.session.experiments.notebook import BY_KEY, Notebook, history_name
from goodgame.session.running.headless import HeadlessRun
from goodgame.session.sample import Sample, samples_of
from goodgame.session.session import Session
from goodgame.session.state import MNIST


def start(session: Session, key: str) -> None:
    """One entry in the history. The network before goes on the shelf."""
    experiment = BY_KEY[key]
    setup = experiment.setup
    dataset = load_mnist() if setup.data == MNIST else BUILT_IN[setup.data]
    learner = files.fresh(dataset, PRESETS[setup.preset], setup.sizes, **setup.settings)
    if setup.trained:
        run = HeadlessRun(learner, dataset)
        sum(run)
        learner = run.trainer.learner()
    data = files.register(session, dataset)
    shelf.replace_network(session, history_name(experiment), learner, data=data, name=experiment.title)
    browsing = {"part": setup.part, "state": "all", "only_class": ""}
    playing.prefer(session, pace=setup.pace, stage_hidden=False, normalise=setup.data == MNIST, **browsing)
    session.show(
        Sample.blank(dataset) if setup.blank else Sample.of(samples_of(setup.part, dataset, session.own), setup.part, 0)
    )
    reading = Reading.of(learner.progress.samples_seen, score(learner.network, dataset.exam))
    playing.remember(session, experiment=asdict(Notebook(key, data, [reading])))


def do_step(session: Session) -> None:
    """What the button of the present step offers. Of a sweep, only what is not on the shelf yet is trained."""
    notebook = Notebook.find(session.preferences)
    if notebook is None or (step := notebook.step) is None:
        return
    if session.game.data != notebook.data:
        raise GoodgameError("Other data is open now. Undo that, or start the experiment again.")
    if step.command:
        step.command(session)
    elif missing := [trial for trial in step.trials if not outcome(trial, session.game.shelf)]:
        sweeps.start(session, missing)


def record(session: Session, old: Notebook, new: Notebook) -> None:
    """Unless the user has moved on since `old` was read."""
    if Notebook.find(session.preferences) == old:
        playing.remember(session, experiment=asdict(new))
        for result in new.results[len(old.results) :]:
            session.log.add(result.replace(":\n", ": ").replace("\n", "; "))


def leave(session: Session) -> None:
    playing.remember(session, experiment=None)
