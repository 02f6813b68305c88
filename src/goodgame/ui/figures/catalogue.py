"""Which function makes each view, and the way from there to a file's content."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from goodgame.session.figures.views import FigureFormat, Look, Subject, View
from goodgame.ui import theme
from goodgame.ui.figures import breaking_plates, chart_plates, grid_plates, output, stage_plates
from goodgame.ui.figures.output import Shot
from goodgame.ui.figures.plate import Plate
from goodgame.ui.palettes import palette_for


def _plotted(subject: Subject) -> Plate:
    """Importing pyqtgraph takes longer than drawing most figures."""
    from goodgame.ui.figures import dot_plates

    return dot_plates.fit(subject) if subject.view is View.FIT else dot_plates.size(subject)


PLATES: dict[View, Callable[[Subject], Plate]] = {
    View.STAGE: stage_plates.stage,
    View.STEP: stage_plates.step,
    View.SURFACE: stage_plates.decision_surface,
    View.RUN: stage_plates.run,
    View.CURVES: chart_plates.curves,
    View.GRADIENTS: chart_plates.gradients,
    View.MAP: chart_plates.sample_map,
    View.LAYERS: chart_plates.layers,
    View.CONFUSION: grid_plates.confusion,
    View.MISTAKES: grid_plates.mistakes,
    View.DATA: grid_plates.data,
    View.WEIGHTS: grid_plates.weights,
    View.MORPH: breaking_plates.morph,
    View.DISTORT: breaking_plates.distort,
    View.DAMAGE: breaking_plates.damage,
    View.FOOL: breaking_plates.fool,
    View.DOUBT: breaking_plates.doubt,
    View.FIT: _plotted,
    View.SIZE: _plotted,
}
SHOTS: dict[View, Callable[[Subject], list[Shot]]] = {
    View.RUN: stage_plates.run_shots,
    View.STEP: stage_plates.step_shots,
    View.MORPH: breaking_plates.morph_shots,
}


def content_of(subject: Subject, look: Look, kind: FigureFormat) -> bytes:
    def titled(make: Callable[[], Plate]) -> Plate:
        return make() if look.title is None else replace(make(), title=look.title)

    with theme.using(palette_for(look.dark, look.blue_and_orange)):
        if not kind.is_animated:
            return output.still(titled(partial(PLATES[subject.view], subject)), look.size_as(kind), kind)
        shots = [Shot(partial(titled, make), time) for make, time in SHOTS[subject.view](subject)]
        return output.animation(shots, look.size_as(kind), kind)
