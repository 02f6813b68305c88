"""The actions that export the stage."""

from goodgame.session.figures.views import Subject, View
from goodgame.ui.panel_window import PanelWindow


def can_draw(view: View, window: PanelWindow) -> bool:
    return view.suits(window.link.snapshot.dataset)


def export_stage(window: PanelWindow) -> None:
    link, walk = window.link, window.link.walk
    if walk.is_on:
        subject = link.subject(View.STEP, shown=(walk.sample,), moment=walk.place, learning_rate=walk.rate)
    else:
        subject = link.subject(View.STAGE)
    _open(window, subject)


def export_surface(window: PanelWindow) -> None:
    _open(window, window.link.subject(View.SURFACE))


def record_run(window: PanelWindow) -> None:
    _open(window, window.link.subject(View.RUN))


def _open(window: PanelWindow, subject: Subject) -> None:
    from goodgame.ui.sheets.figure import open_figure  # only now, for a quicker start

    open_figure(window, window.link, subject)
