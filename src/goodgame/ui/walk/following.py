"""The walk as it is in the window just now."""

from goodgame.engine.analysis.maps import MapSpot, strongest_spot
from goodgame.ui.link import Link
from goodgame.ui.state.focus import Location, place_of
from goodgame.ui.state.walk import Phase
from goodgame.ui.walk.slide import Slide


def slide_of(link: Link) -> Slide:
    return Slide(link.snapshot.network, link.walk.sample, link.walk.step, link.walk.moment)


def inspected(link: Link, slide: Slide) -> tuple[Location, MapSpot | None]:
    """What the user points at, or else what the caption speaks of. A filter comes with one of its spots."""
    place = place_of(focus, slide.network) if (focus := link.inspection.focus) else slide.subject
    layer, index, _ = place
    if layer > slide.network.layout.convolutions:
        return place, None
    spot = link.inspection.spot_in(slide.passes) if link.inspection.spot else None
    if spot is None and slide.step and slide.moment.phase is Phase.BACKWARD:
        errors = abs(slide.step.errors[layer - 1][index])
        spot = MapSpot(*divmod(int(errors.argmax()), errors.shape[1]))
    return place, spot or strongest_spot(slide.passes, layer, index)
