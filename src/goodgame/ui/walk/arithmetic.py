"""The arithmetic of one neuron or weight at a moment of the walk, with its real numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from goodgame.data.dataset import Dataset
from goodgame.engine.analysis.maps import MapSpot, maps_at, strongest_spot, weight_shape
from goodgame.engine.analysis.neurons import Terms, terms
from goodgame.engine.analysis.one_step import OneStep
from goodgame.engine.arrays import Floats
from goodgame.engine.passes import Passes
from goodgame.ui.charts.figures import Figure
from goodgame.ui.panels.inspector_facts import source_name
from goodgame.ui.state.shown import sample_passes
from goodgame.ui.state.walk import Phase
from goodgame.ui.walk.captions import before_and_after
from goodgame.ui.walk.slide import Slide
from goodgame.ui.widgets.lettering import amount, equals, figure, fine


@dataclass(frozen=True, eq=False)
class Working:
    """One calculation, written out. Each part is optional."""

    heading: str
    facts: dict[str, str] = field(default_factory=dict)
    terms: Terms | None = None
    name_of: Callable[[int], str] = str
    """Names a term."""
    is_error: bool = False
    """Whether the terms are slopes of the loss, of which a positive one means that something should fall."""
    figure: Figure | None = None
    source: str = ""
    """Ends the heading. It keeps its case, since it may be the name of a column."""


class Arithmetic:
    """The calculations of one unit. `row` picks one of its weights, and `spot` a spot of a filter's map."""

    def __init__(
        self, slide: Slide, dataset: Dataset, layer: int, index: int, row: int | None, spot: MapSpot | None
    ) -> None:
        self._slide, self._layer, self._index, self._row = slide, layer, index, row
        self._source_name = partial(source_name, slide.network, dataset, layer)
        self._shape = weight_shape(slide.network.layout, layer) or (dataset.train.picture if layer == 1 else None)
        self._spot = strongest_spot(slide.passes, layer, index, spot)[:2] if spot else None
        self._where = f" at row {self._spot[0] + 1}, column {self._spot[1] + 1}" if self._spot else ""

    def workings(self) -> list[Working]:
        slide, step, (phase, reached, _) = self._slide, self._slide.step, self._slide.moment
        is_output = self._layer == slide.last
        if step and phase is Phase.AGAIN:
            return [self._before_and_after(step), self._sum(sample_passes(step.updated, slide.sample, 0))]
        if step and phase is Phase.UPDATE:
            return [*self._weight(step), self._all_weights("The change of its weights", step.changes)]
        if step and phase is Phase.BACKWARD and self._layer >= reached:
            return [self._output_error(step) if is_output else self._error(step), *self._weight(step)]
        if is_output and phase is not Phase.FORWARD:
            loss = [self._loss(step)] if step and phase is Phase.LOSS else []
            return [*loss, self._output(), self._sum(slide.passes)]
        return [self._sum(slide.passes), self._all_weights("Incoming weights", slide.network.weights)]

    def _all_weights(self, caption: str, matrices: Sequence[Floats]) -> Working:
        values = matrices[self._layer - 1][:, self._index]
        return Working("All its weights", figure=Figure(caption, values, self._shape, self._row, self._source_name))

    def _sum(self, passes: Passes) -> Working:
        facts, summed, row = {}, terms(passes, self._layer, self._index, self._spot), self._row
        if self._layer < self._slide.last:
            facts[f"After {passes.layers[self._layer - 1].activation.label}"] = figure(self._value(passes))
        if row is not None:
            product = f"{figure(summed.inputs[row])} × {figure(summed.weights[row])}"
            facts[self._source_name(row)] = f"{product} {equals(figure(summed.contributions[row]))}"
        return Working(f"Its sum{self._where or ': input × weight'}", facts, summed, self._source_name)

    def _value(self, passes: Passes) -> float:
        outputs = passes.layers[self._layer - 1].outputs[0]
        return float(maps_at(passes, self._layer)[self._index][self._spot] if self._spot else outputs[self._index])

    def _output(self) -> Working:
        slide, index = self._slide, self._index
        facts, output = {"Sum": figure(slide.sums[index])}, float(slide.outputs[index])
        if slide.network.output == "softmax":
            facts["e to the power of that"] = figure(slide.exponentials[index])
            facts[f"÷ the total of all {len(slide.sums):,}"] = figure(slide.exponentials.sum())
            return Working("Its share", facts | {"= share": figure(output)})
        if slide.network.output == "sigmoid":
            return Working("Its output", facts | {"1 ÷ (1 + e^−sum)": figure(output)})
        if (units := slide.network.units) is not None:
            facts |= {"× standard deviation": amount(units[1, index]), "+ mean": amount(units[0, index])}
        return Working("Its prediction", facts | {"= prediction": amount(output)})

    def _output_text(self, value: float) -> str:
        return figure(value) if self._slide.network.task.has_right_answers else amount(value)

    def _loss(self, step: OneStep) -> Working:
        only = np.arange(len(step.before)) == self._index
        is_softmax = step.network.output == "softmax"
        targets = step.targets * only if is_softmax else np.where(only, step.targets, step.before)
        part = abs(float(step.network.output_function.loss(step.before[None], targets[None])[0]))
        rule = (
            "−wanted × ln output" if is_softmax else "½ × miss²" if step.network.units is None else "½ × scaled miss²"
        )
        facts = {"Output": self._output_text(step.before[self._index]), "Wanted": amount(step.targets[self._index])}
        return Working("Its part of the loss", facts | {rule: figure(part), "Loss of all outputs": figure(step.loss)})

    def _output_error(self, step: OneStep) -> Working:
        index, network = self._index, step.network
        facts = {"Output": self._output_text(step.before[index]), "− wanted": amount(step.targets[index])}
        if network.output == "sigmoid":
            facts["× the sigmoid's slope"] = figure(step.slopes(self._layer)[index])
        elif network.output == "linear" and network.units is not None:
            facts["÷ standard deviation"] = amount(network.units[1, index])
        return Working("Its error", facts | {"= error": figure(step.errors[-1][index], True)})

    def _error(self, step: OneStep) -> Working:
        layer, at = self._layer, (self._index, *(self._spot or ()))
        arriving, activation = float(step.arriving(layer)[at]), step.passes.layers[layer - 1].activation.label
        facts = {f"× slope of {activation}": figure(step.slopes(layer)[at])}
        facts["= error"] = figure(step.errors[layer - 1][at], True)
        if self._spot:
            errors = step.errors[layer - 1][self._index]
            marked = self._spot[0] * errors.shape[1] + self._spot[1]
            whole = Figure("The errors of its whole map", -errors.ravel(), (1, *errors.shape), marked)
            return Working(
                f"Its error{self._where}", {"Handed back to it": figure(arriving, True)} | facts, figure=whole
            )
        reader = step.passes.layers[layer]
        if reader.before or (reader.heard is not None and not reader.heard[self._index]):
            facts = {"After rescaling" if reader.before else "It is muted": figure(arriving, True)} | facts
        names = partial(self._slide.unit_name, layer + 1)
        return Working("Its error: next errors × weights", facts, step.error_terms(layer, self._index), names, True)

    def _weight(self, step: OneStep) -> list[Working]:
        """The gradient and update of the chosen weight, or else of the one with the largest gradient."""
        layer, index = self._layer, self._index
        gradients = step.gradients[layer - 1][:, index]
        row = int(np.abs(gradients).argmax()) if self._row is None else self._row
        heading, source = "Its weight from", self._source_name(row)
        parts = step.gradient_terms(layer, row, index)
        if self._spot:
            width = step.errors[layer - 1].shape[2]
            facts = {"Gradient: Σ input × error": figure(gradients[row], True)}
            gradient = Working(
                heading, facts, parts, lambda at: f"spot {at // width + 1},{at % width + 1}", True, source=source
            )
        else:
            facts = {"Input": figure(parts.inputs[0]), "× error": figure(parts.weights[0], True)}
            gradient = Working(heading, facts | {"= gradient": figure(gradients[row], True)}, source=source)
        old, new = (float(each.weights[layer - 1][row, index]) for each in (step.network, step.updated))
        is_frozen = layer - 1 in step.network.frozen
        move = "Frozen, so no change" if is_frozen else f"− {step.learning_rate:g} × gradient"
        facts = {
            "Old weight": fine(old),
            move: fine(step.changes[layer - 1][row, index], True),
            "= new weight": fine(new),
        }
        if step.bias_gradients and self._row is None:
            biases = (float(each.biases[layer - 1][index]) for each in (step.network, step.updated))
            facts["Its bias"] = " → ".join(map(fine, biases))
        return [gradient, Working("The update", facts)]

    def _before_and_after(self, step: OneStep) -> Working:
        values = [self._value(each) for each in (step.passes, sample_passes(step.updated, self._slide.sample, 0))]
        is_output = self._layer == self._slide.last
        texts = before_and_after(self._slide, step, self._index) if is_output else map(figure, values)
        facts = {"Its output": " → ".join(texts), "The loss": f"{figure(step.loss)} → {figure(step.loss_after)}"}
        return Working("Before and after", facts)
