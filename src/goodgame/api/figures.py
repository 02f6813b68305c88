"""Figures for slides and notebooks. docs/figures.md is the manual."""

import base64
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from numbers import Integral
from pathlib import Path

from goodgame.api.arguments import checked, whole_pair
from goodgame.api.editing import Editing
from goodgame.api.inputs import ClassName, FilePath, Input, row_of
from goodgame.engine.analysis.layers import check_place
from goodgame.engine.analysis.morphing import MOST_STOPS
from goodgame.engine.errors import GoodgameError
from goodgame.engine.speed.threads import helpers
from goodgame.files.sources import refuse_to_overwrite
from goodgame.session.figures import drawing
from goodgame.session.figures.reel import film_run
from goodgame.session.figures.views import MOVING, Compared, FigureFormat, Look, Subject, View
from goodgame.session.sample import Part, Sample

THEMES = ("light", "dark")
PARTS = (Part.TEST, Part.TRAIN, Part.MINE)
SHOWN_WIDTH = 800


@checked
class ModelFigure:
    """A view of a model as it was when the figure was asked for. A notebook shows it."""

    def __init__(self, subject: Subject, look: Look, animated: bool) -> None:
        self._subject, self._look, self._animated = subject, look, animated

    def __repr__(self) -> str:
        return f"Figure({self._subject.view} of {self._subject.network.layout})"

    def save(self, path: FilePath) -> None:
        """Write the format that the suffix names: .svg, .pdf or .png or, for a view that moves, .gif or .webp."""
        refuse_to_overwrite(path := Path(path).expanduser(), [self._subject.dataset.source])
        drawing.save(self._subject, self._look, path)

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, str], dict[str, object]]:
        """Notebooks do not all show image/gif, but they do show it inside HTML."""
        if self._animated:
            return {"text/html": f'<img alt="{self._subject.view}" src="data:image/gif;base64,{self._shown}">'}, {}
        width = min(SHOWN_WIDTH, self._look.size_as(FigureFormat.PNG)[0])
        return {"image/png": self._shown}, {"image/png": {"width": width}}

    @cached_property
    def _shown(self) -> str:
        kind = FigureFormat.GIF if self._animated else FigureFormat.PNG
        return base64.b64encode(drawing.draw(self._subject, self._look, kind)).decode()


@checked
class Illustrating(Editing):
    """The part of `Model` that draws figures."""

    def figure(
        self,
        view: str,
        *samples: int | Input,
        size: tuple[int, int] | None = None,
        theme: str = "light",
        blue_and_orange: bool = False,
        title: str | None = None,
        part: str | None = None,
        layer: int | None = None,
        moment: int | None = None,
        label: ClassName | None = None,
        neighbours: bool = False,
        beside: Mapping[str, Editing] | None = None,
        animated: bool = False,
    ) -> ModelFigure:
        """One of the window's views as a figure, such as "stage", "curves" or "confusion".

        A sample is a row of `part`, an array or a picture file. `beside` names other models to draw with this one.
        """
        chosen, session = View.named(view), self._fitting_session()
        chosen.check(self.data)
        if theme not in THEMES:
            raise GoodgameError(f"The theme must be “light” or “dark”, not “{theme}”.")
        if part not in (None, *PARTS):
            raise GoodgameError(f"The part must be “test”, “train” or “mine”, not “{part}”.")
        if animated and chosen not in MOVING:
            raise GoodgameError(f"The view “{chosen}” does not move. Those that do are {', '.join(MOVING)}.")
        if layer is not None:
            check_place(self.learner.network, layer, first_layer=int(chosen is not View.MAP))
        look = Look(
            None if size is None else whole_pair(size, "the size", "(width, height)"),
            theme == "dark",
            blue_and_orange,
            title,
        )
        where = Part(part or (Part.TRAIN if chosen in (View.DATA, View.STEP) or self.data.test is None else Part.TEST))
        subject = Subject(chosen, session.snapshot(), part=where, layer=layer, moment=moment, neighbours=neighbours)
        if not len(subject.samples):
            raise GoodgameError(f"There is nothing to draw, since the part “{where}” is empty.")
        shown = [self._shown_sample(subject, each) for each in samples or [0] * (chosen not in (View.MORPH, View.STEP))]
        if label is not None:
            self.learner.network.class_index(str(label))
            is_aim = chosen in (View.FOOL, View.FIT)  # there the label is what to aim at, not the right answer
            subject = replace(subject, target=str(label))
            shown = shown if is_aim else [replace(each, label=str(label)) for each in shown]
        _check_count(chosen, len(shown))
        subject = replace(subject, shown=tuple(shown), compared=self._compared(beside or {}))
        if chosen is View.RUN:
            with helpers():
                subject = replace(subject, stills=film_run(self.learner, self.data, self.mine))
        return ModelFigure(subject, look, animated or chosen is View.RUN)

    def _shown_sample(self, subject: Subject, sample: int | Input) -> Sample:
        if not isinstance(sample, Integral):
            name = Path(sample).name if isinstance(sample, str | Path) else "Your sample"
            return Sample(row_of(sample, self.inputs), file=name)
        if not 0 <= int(sample) < len(subject.samples):
            raise GoodgameError(f"There is no such sample: the part “{subject.part}” has {len(subject.samples):,}.")
        return Sample.of(subject.samples, subject.part, int(sample))

    def _compared(self, others: Mapping[str, Editing]) -> tuple[Compared, ...]:
        for name, other in others.items():
            if not isinstance(other, Editing):
                raise GoodgameError(f"`beside` takes a model for each name, but “{name}” has none.")
            self.data.scored_part.check_fits(other.learner.network)
        own = {} if not others or self in others.values() else {str(self.learner.network.layout): self}
        return tuple(Compared.of(str(name), each.learner) for name, each in (*own.items(), *others.items()))


def _check_count(view: View, count: int) -> None:
    if view is View.MORPH and (count == 1 or count > MOST_STOPS):
        raise GoodgameError(f"A morph goes through 2 to {MOST_STOPS} samples.")
    if view not in (View.MORPH, View.RUN) and count > 1:
        raise GoodgameError(f"The view “{view}” takes one sample, not {count}.")
