"""The real program with a player who never rests. It prints how many moves the worker has confirmed."""

import itertools
import sys
import time

from PySide6.QtCore import QTimer

from goodgame.cli import main
from goodgame.session.commands import playing, shelf, surgery
from goodgame.ui.window import Window


def play(window, show=Window.show):
    show(window)
    link = window.link
    moves = itertools.count(link.snapshot.preferences.window.pen + 1)
    link.prefer(pace=0)
    link.send(playing.configure, epochs=0)
    link.send(playing.train)

    def move():
        if link.waiting:
            return
        print(link.snapshot.preferences.window.pen, time.time(), flush=True)
        count, snapshot = next(moves), link.snapshot
        ids = snapshot.network.ids[0]
        link.send(surgery.remove if len(ids) > 16 else surgery.grow_beside, ids[count % len(ids)])
        if count % 5 == 0:
            link.send(shelf.keep)
            link.send(shelf.delete, [kept.key for kept in snapshot.shelf[:-2]])
        link.send(playing.remember, pen=count)  # the pen is not used here, so its size can count the moves

    QTimer(window, interval=30, timeout=move).start()


if __name__ == "__main__":
    Window.show = play
    sys.exit(main([]))
