"""How much autosave writes in a minute of play. The minute passes on a clock of the benchmark's own."""

import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.timing import print_table
from goodgame.data.mnist import load_mnist
from goodgame.engine.learner import Learner
from goodgame.engine.settings import Settings
from goodgame.session.commands import lessons, playing, stage
from goodgame.session.log import MAX_NOTES
from goodgame.session.sample import Part, Sample
from goodgame.session.session import Session
from goodgame.session.state import SLOTS, State
from goodgame.session.storage.autosave import POLL, Autosave
from goodgame.session.storage.workspace import Workspace

TARGET_MB = 5
GAMES = [((784, 2048, 2048, 10), 0), ((784, 2048, 2048, 10), 20_000), ((784, 16, 16, 10), 20_000)]
MNIST = load_mnist()


class MeteredWorkspace(Workspace):
    """Every file that a save writes has a new name, so the new files' sizes are the bytes written."""

    written = 0

    def save(self, state):
        before = set(self.folder.rglob("*.safetensors"))
        super().save(state)
        self.written += sum(path.stat().st_size for path in set(self.folder.rglob("*.safetensors")) - before)


def browse(session, second):
    stage.show(session, Sample.of(MNIST.train, Part.TRAIN, second))


def move_a_slider(session, second):
    playing.configure(session, learning_rate=0.001 * (second + 1))


def well_used_session(sizes, samples):
    """With a full log and a drawing in every slot."""
    session = Session(State.of(Learner.fresh_for(MNIST.train, sizes, Settings()), MNIST))
    if samples:
        lessons.add_to_mine(session, [Sample(row) for row in np.array(MNIST.train.inputs[:samples])], "1")
    for slot in range(SLOTS):
        stage.store(session, slot, Sample.drawn(np.eye(112, dtype=np.uint8) * 255, (28, 28), True))
    for _ in range(MAX_NOTES):
        session.tell("Removed neuron 11 of hidden 1, the least useful: 94.76% → 85.96%")
    return session


def megabytes_a_minute(session, act):
    with tempfile.TemporaryDirectory() as home:
        autosave = Autosave(session, workspace := MeteredWorkspace(Path(home)))
        autosave.save_now(0)
        workspace.written = 0
        for second in range(1, 61):
            act(session, second)
            autosave.note_change(second - 1)
            while autosave.tick(second) == POLL:
                pass
        autosave.close()
        return workspace.written / 1e6


if __name__ == "__main__":
    rows = []
    for sizes, samples in GAMES:
        session = well_used_session(sizes, samples)
        rows.append(
            [session.network.layout, samples, *(megabytes_a_minute(session, act) for act in (browse, move_a_slider))]
        )
    print_table(
        ["Network", "Samples in Mine", "Browsing, MB a minute", "Moving a slider, MB a minute"],
        [[layout, f"{samples:,}", *(f"{each:.1f}" for each in figures)] for layout, samples, *figures in rows],
    )
    sys.exit(any(max(figures) >= TARGET_MB for _, _, *figures in rows))
