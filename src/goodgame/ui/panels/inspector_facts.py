"""What the inspector says about a neuron, a weight or a class."""

import math
from dataclasses import dataclass

import numpy as np

from goodgame.data.dataset import Dataset
from goodgame.engine.analysis.layers import affordable_rows, layer_name
from goodgame.engine.analysis.maps import weight_shape
from goodgame.engine.analysis.neurons import Profile, Terms, dropped_neurons, profile
from goodgame.engine.analysis.tracing import TRACED_ON, input_weights
from goodgame.engine.arrays import Floats, Ints
from goodgame.engine.network import Network
from goodgame.engine.samples import Samples
from goodgame.session.sample import Part
from goodgame.ui.link import Link
from goodgame.ui.state.focus import ClassFocus, NeuronFocus
from goodgame.ui.widgets.lettering import amount, figure, percent

MOST_SAMPLES = 10_000
MULTIPLICATIONS = 6e9
PENDING = "…"


@dataclass(frozen=True, eq=False)
class NeuronStatistics:
    """The facts about a neuron that are measured over many samples."""

    profile: Profile
    part: Part
    samples: Samples
    favourites: Ints
    """Rows of `samples`."""
    at_inputs: Floats
    measured_on: str


def study(network: Network, dataset: Dataset, focus: NeuronFocus | ClassFocus) -> NeuronStatistics:
    (layer, index), test_set = focus.place(network), dataset.scored_part
    rows = affordable_rows(network, len(test_set), MOST_SAMPLES, MULTIPLICATIONS)
    found = profile(network, test_set if len(rows) == len(test_set) else test_set.select(rows), layer, index)
    at_inputs = input_weights(network, dataset.train.spread(TRACED_ON).inputs, layer, slice(index, index + 1))[0]
    which = ("" if len(rows) == len(test_set) else "of the ") + ("samples" if dataset.test is None else "test samples")
    part = Part.TRAIN if dataset.test is None else Part.TEST
    return NeuronStatistics(found, part, test_set, rows[found.favourites], at_inputs, f"On {len(rows):,} {which}")


def neuron_title(network: Network, layer: int, index: int) -> str:
    if layer == len(network.sizes) - 1:
        return f"Output · {network.classes[index]}"
    return f"{layer_name(network, layer)} · {network.layout.weighted[layer - 1].unit_name} {index + 1:,}"


def source_name(network: Network, dataset: Dataset, layer: int, source: int) -> str:
    """What feeds a weight into this layer. A pixel goes by its row and column."""
    if shape := weight_shape(network.layout, layer):
        unit, line, across = (int(each) + 1 for each in np.unravel_index(source, shape))
        return f"map {unit} · {line},{across}" if layer > 1 else f"pixel {line},{across}"
    if layer > 1:
        return f"neuron {source + 1:,}"
    if dataset.train.picture:
        line, across = divmod(source, dataset.train.picture[1])
        return f"pixel {line + 1},{across + 1}"
    return dataset.input_names[source] if source < len(dataset.input_names) else f"x{source + 1}"


def neuron_facts(link: Link, layer: int, index: int, found: NeuronStatistics | None) -> dict[str, str]:
    network = link.snapshot.network
    is_muted = network.ids[layer - 1][index] in network.muted
    is_dropped = dropped_neurons(link.shown.passes, layer)[index]
    name = "Activation, scaled for dropout" if link.shown.dropout and not (is_muted or is_dropped) else "Activation"
    firing = "Would fire on" if is_muted else "Fires on"
    facts = {
        name: "muted" if is_muted else "dropped" if is_dropped else figure(link.shown.neurons[layer][index]),
        firing: f"{percent(found.profile.firing)} of samples" if found else PENDING,
    }
    return facts | worth_facts(link, layer, index, found)


def worth_facts(link: Link, layer: int, index: int, found: NeuronStatistics | None) -> dict[str, str]:
    """What the network would score if this neuron or filter were muted, or if it were heard again."""
    facts, is_muted = {}, link.snapshot.network.ids[layer - 1][index] in link.snapshot.network.muted
    if link.snapshot.dataset.labelled:
        task = link.snapshot.dataset.train.task
        name, text = f"{task.figure_name.capitalize()} {'with' if is_muted else 'without'} it", PENDING
        if found:
            heard, silenced = found.profile.accuracy_with, found.profile.accuracy_without
            now, then = (silenced, heard) if is_muted else (heard, silenced)
            text = (
                f"{then:.2%} ({100 * (then - now):+.2f})"
                if task.has_right_answers
                else f"{then:.3f} ({then - now:+.3f})"
            )
            text = "–" if math.isnan(now) else text.replace("-", "−")
        facts[name] = text
    return facts


def class_facts(link: Link, index: int) -> dict[str, str]:
    snapshot, outputs = link.snapshot, link.shown.neurons[-1]
    task, classes, wanted = snapshot.dataset.train.task, snapshot.network.classes, link.shown.sample.targets
    if not task.has_right_answers:
        values = {f"Predicted {classes[index][:16]}": outputs} | (
            {} if wanted is None else {"True": wanted, "Error": outputs - wanted}
        )
        facts = {name: amount(each[index]) for name, each in values.items()}
        if (units := snapshot.network.units) is not None and snapshot.network.output == "linear":
            facts["Output"] = f"{amount(units[0, index])} + sum × {amount(units[1, index])}"
        return facts
    facts = {"Output": f"{outputs[index]:.1%}"} | ({} if wanted is None else {"Wanted": f"{wanted[index]:.1%}"})
    if task.has_classes and len(classes) > 1:
        rival = next(each for each in np.argsort(-outputs, kind="stable") if each != index)
        facts["Strongest rival"] = f"{classes[rival]} ({outputs[rival]:.1%})"
    return facts


def weight_facts(link: Link, layer: int, source: int, target: int, terms: Terms) -> dict[str, str]:
    network, dataset, order = link.snapshot.network, link.snapshot.dataset, terms.order
    ranks = np.flatnonzero(order == source)
    return {
        "From": neuron_title(network, layer - 1, source)
        if layer > network.layout.convolutions + 1
        else source_name(network, dataset, layer, source),
        "To": neuron_title(network, layer, target),
        "Input": figure(terms.inputs[source]),
        "Weight": figure(terms.weights[source]),
        "Contribution": figure(terms.contributions[source], signed=True),
        "Rank by size": f"{ranks[0] + 1:,} of {len(order):,}" if len(ranks) else "–",
    }


def answer_facts(link: Link, answer: int) -> dict[str, str]:
    snapshot = link.snapshot
    is_choice = snapshot.dataset.train.task.has_classes and not link.shown.sample.is_blank
    return ({"Answer": snapshot.network.classes[answer]} if is_choice else {}) | class_facts(link, answer)
