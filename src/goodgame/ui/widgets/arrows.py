"""The arrow keys, for views that paint themselves."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

MOVES = {Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0), Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1)}


def arrow(event: QKeyEvent) -> tuple[int, int]:
    """(down, right), each −1, 0 or 1. Any other key gives (0, 0), and is passed on to the window."""
    move = next((move for key, move in MOVES.items() if key == event.key()), (0, 0))
    event.setAccepted(any(move))
    return move
