"""The gestures of a trackpad, for views that a mouse wheel zooms."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QNativeGestureEvent, QWheelEvent


def pans(event: QWheelEvent) -> bool:
    """Scrolling with fingers pans, unless Ctrl is held. Unlike a wheel's, it has a beginning and an end."""
    return event.phase() != Qt.ScrollPhase.NoScrollPhase and not event.modifiers() & Qt.KeyboardModifier.ControlModifier


def as_pinch(event: QEvent) -> QNativeGestureEvent | None:
    """The event, if it is a step of a pinch. Its `value` is the share by which the fingers have spread."""
    if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
        return event
    return None
