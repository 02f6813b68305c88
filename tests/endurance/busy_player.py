"""A player who never rests. It prints the number of each move that the worker has confirmed, and the time.

With the argument `window` it plays the whole program, which saves when it sees fit. Without, it plays the real worker
alone and has it save after every move. That starts sooner, and spends much more of its time writing.
"""

import itertools
import sys
import time

from goodgame.session.process.channel import Command, WorkerRequest
from goodgame.session.process.client import Client

SHAPE = "784-3c5s3-p2-12-10"
GAME = "played.goodgame"


def make_move(send, count, network, kept):
    import numpy as np

    from goodgame.data.home import home_folder
    from goodgame.session.commands import files, lessons, playing, shelf, surgery
    from goodgame.session.sample import Sample

    game = home_folder() / GAME
    if not network.layout.convolutions:
        send(playing.prefer, pace=0)
        send(playing.configure, epochs=0, learning_rate=0.01)
        send(surgery.reshape, SHAPE)
    else:
        ids, most = ((network.ids[0], 3), (network.ids[1], 12))[count % 2]
        send(surgery.remove if len(ids) > most else surgery.grow_beside, ids[count % len(ids)])
    if count % 3 == 0:
        send(shelf.keep)
        send(shelf.delete, [each.key for each in kept[:-1]])
    if count % 4 == 0:
        send(lessons.add_to_mine, [Sample(np.random.default_rng(count).integers(256, size=784, dtype=np.uint8))], "8")
        send(files.save, game)
    if count % 8 == 7:
        send(files.open_any, game)
    send(playing.train)
    send(playing.remember, pen=count)  # the pen is not used here, so its size can count the moves


def play_the_worker():
    client, sent = Client(), []
    from goodgame.session.commands import playing
    from goodgame.session.process.delta import patched
    from goodgame.session.state import Snapshot

    def send(function, *arguments, **keywords):
        sent.append(function)
        client.send(Command(function, arguments, keywords))

    client.receive()  # the greeting
    seen = Snapshot(**client.receive())
    for count in itertools.count(seen.preferences.window.pen + 1):
        make_move(send, count, seen.network, seen.shelf)
        client.send(WorkerRequest.SAVE)
        send(playing.remember)  # once this is handled, the move is on the disk
        while seen.handled < len(sent):
            client.send(WorkerRequest.NEXT)
            seen = patched(seen, client.receive())
        print(count, time.time(), flush=True)


def play_the_window():
    from PySide6.QtCore import QTimer

    from goodgame.cli import main
    from goodgame.ui.window import Window

    def show_and_play(window, show=Window.show):
        show(window)
        link = window.link
        moves = itertools.count(link.snapshot.preferences.window.pen + 1)

        def move():
            if not link.waiting:
                print(link.snapshot.preferences.window.pen, time.time(), flush=True)
                make_move(link.send, next(moves), link.snapshot.network, link.snapshot.shelf)

        QTimer(window, interval=30, timeout=move).start()

    Window.show = show_and_play
    return main([])


if __name__ == "__main__":  # the worker imports this file too, so the slow imports are inside the functions
    sys.exit(play_the_window() if "window" in sys.argv else play_the_worker())
