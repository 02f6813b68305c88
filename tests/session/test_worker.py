"""The worker's own logic, with its window played by a list of messages."""

from types import SimpleNamespace

import pytest

from goodgame.session.commands import lessons, playing, stage, surgery
from goodgame.session.process.channel import Command, WorkerRequest
from goodgame.session.process.worker import Worker
from goodgame.session.sample import Sample
from goodgame.session.storage.workspace import Workspace
from playing import ink, small_session

DRAWING = Sample.drawn(ink(1), (28, 28), True)


@pytest.fixture
def serve(mnist, own_home, monkeypatch):
    """Lets a worker start a slow lesson, with these commands right behind it. Gives its snapshots and what it saved."""
    monkeypatch.setattr(lessons, "SLOW_WORK", 0)
    Workspace(own_home / "window-1").save(small_session(mnist).state())

    def serve(*commands):
        commands = [(lessons.learn_class, "α", [DRAWING]), *commands]
        inbox, sent = [*(Command(each[0], each[1:], {}) for each in commands), WorkerRequest.QUIT], []

        def send(message):
            if isinstance(message, dict):
                sent.append((sent[-1] if sent else {}) | message)
                inbox.insert(0, WorkerRequest.NEXT)

        connection = SimpleNamespace(poll=lambda _: bool(inbox))
        worker = Worker(SimpleNamespace(connection=connection, send=send, receive=lambda: inbox.pop(0)), 0)
        assert worker.serve()
        return sent, Workspace(own_home / "window-1").load().game

    return serve


def test_a_slot_is_filled_during_a_slow_lesson_and_an_edit_waits_for_its_end(serve):
    sent, game = serve((stage.store, 1, DRAWING), (surgery.grow_beside, 0), (stage.store, 2, DRAWING))
    assert (sent[0]["background"].label, sent[0]["history"], sent[0]["handled"]) == (
        "Teaching",
        ("Store in slot 1",),
        1,
    )
    assert [mark.text.split()[0] for mark in game.learner.curves.marks] == ["Learnt", "Grew"]
    assert game.learner.network.sizes == (784, 7, 5, 11) and game.slots[2]


def test_a_cancelled_lesson_keeps_its_examples_and_leaves_the_network_alone(serve):
    _, game = serve((surgery.grow_beside, 0), (playing.cancel_background_work,))
    assert game.learner.network.sizes == (784, 7, 5, 10) and [each.label for each in game.mine] == ["α"]
