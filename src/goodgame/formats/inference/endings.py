"""What the sums of a network's last layer could stand for: which classes in which order, or numbers in which units."""

import math
from dataclasses import dataclass, replace

import numpy as np

from goodgame.data.classes import class_order
from goodgame.engine.arrays import Floats
from goodgame.engine.layers.outputs import OUTPUTS
from goodgame.engine.network import Network
from goodgame.engine.samples import Samples
from goodgame.files.numbers import parse_number
from goodgame.formats.inference.records import Topic
from goodgame.formats.partial import numbered

UNUSED_OUTPUT = "(unused)"
MAX_MATCHED_CLASSES = 200


@dataclass(frozen=True, eq=False)
class Ending:
    output: str
    classes: tuple[str, ...]
    units: Floats | None = None
    """As `Network.units`."""
    units_name: str = ""

    def outputs(self, sums: Floats) -> Floats:
        if self.units is not None:
            return np.asarray(self.units[0] + sums * self.units[1])
        return OUTPUTS[self.output].apply(sums)


def possible_endings(network: Network, samples: Samples, unstated: frozenset[Topic]) -> list[Ending]:
    """The likeliest comes first. The list is empty if the network cannot be meant for these samples."""
    task, names_open = samples.task, Topic.CLASSES in unstated
    outputs = task.outputs if Topic.OUTPUT in unstated else [network.output]
    if network.sizes[0] != samples.inputs.shape[1] or not (names_open or task is network.task):
        return []
    if task.has_classes:
        orders = _class_orders(network, samples.classes) if names_open else [network.classes]
        fits = outputs[0] in task.outputs and (names_open or samples.can_mark(network))
        return [Ending(outputs[0], order) for order in orders if fits]
    if network.sizes[-1] != len(samples.classes):
        return []
    ending = Ending(outputs[0], samples.classes if names_open else network.classes)
    if task.has_right_answers:
        return [ending]
    endings = [replace(ending, output=output) for output in outputs if output in task.outputs]
    if ending.output == "linear" and Topic.SCALING in unstated:
        values = samples.targets_for(network)
        endings += [
            Ending("linear", ending.classes, np.array(units, np.float32), name)
            for name, units in [
                ("standardised answers", (values.mean(axis=0), values.std(axis=0))),
                ("answers scaled to run from 0 to 1", (values.min(axis=0), np.ptp(values, axis=0))),
            ]
            if units[1].all()
        ]
    return endings


def matched_order(samples: Samples, sums: Floats) -> tuple[str, ...] | None:
    """The order in which each class has the output that it raises most, if no two classes share one."""
    count = len(samples.classes)
    if count != sums.shape[1] or count > MAX_MATCHED_CLASSES or len(np.unique(samples.labels)) != count:
        return None
    if set(samples.classes) == set(numbered(count)):
        return None  # such labels are the outputs' own numbers
    means = np.array([sums[samples.labels == label].mean(axis=0) for label in range(count)])
    places = (means - means.mean(axis=0)).argmax(axis=1)
    return tuple(samples.classes[label] for label in np.argsort(places)) if len(set(places)) == count else None


def _class_orders(network: Network, names: tuple[str, ...]) -> list[tuple[str, ...]]:
    count = network.sizes[-1]
    if names and set(names) <= set(numbered(count)):
        names = numbered(count)
    # PyTorch's folders and scikit-learn's encoders sort names by code point: `Z` before `a`, and `10` before `2`.
    orders = [names, tuple(sorted(names))]
    if names == class_order(names) and any(math.isnan(parse_number(name)) for name in names):
        orders.reverse()
    if count == 2 and names != numbered(2):
        orders.append(orders[0][::-1])
    if count == len(names) + 1 > 2 and UNUSED_OUTPUT not in names:
        # Labels that count from 1, as EMNIST's letters do, leave the first output unused.
        return [(UNUSED_OUTPUT, *order) for order in orders] + [(*order, UNUSED_OUTPUT) for order in orders]
    return list(dict.fromkeys(orders)) if count == len(names) else []
