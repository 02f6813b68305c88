"""The actions that export the stage."""

from goodgame.session.figures.views import View
from goodgame.ui.panel_window import PanelWindow
from goodgame.ui.sheets.figure import open_figure


def can_draw(view: View, window: PanelWindow) -> bool:
    return view.suits(window.link.snapshot.dataset)


def export_stage(window: PanelWindow) -> None:
    link, walk = window.link, window.link.walk
    if walk.is_on:
        subject = link.subject(View.STEP, shown=(walk.sample,), moment=walk.place, learning_rate=walk.rate)
    else:
        subject = link.subject(View.STAGE)
    open_figure(window, link, subject)


def export_surface(window: PanelWindow) -> None:
    open_figure(window, window.link, window.link.subject(View.SURFACE))


def record_run(window: PanelWindow) -> None:
    open_figure(window, window.link, window.link.subject(View.RUN))
