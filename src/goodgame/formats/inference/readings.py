"""Readings of a convolutional network whose file states its layers, but perhaps for pictures of another size."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from goodgame.engine.layers.resizing import Resizing
from goodgame.engine.network import Network
from goodgame.formats.inference.corrections import UNCHANGED, Corrections
from goodgame.formats.inference.records import Inference, Topic
from goodgame.formats.partial import Arrangement, Reading


@dataclass(frozen=True)
class StatedReading(Reading):
    arrangement: Arrangement
    order: int = 0

    @property
    def rarity(self) -> float:
        return self.order

    @property
    def usual_activations(self) -> tuple[str, ...]:
        return self.arrangement.network.activations

    def arranged(self) -> Arrangement:
        return self.arrangement


def stated_readings(arrangement: Arrangement, picture: tuple[int, int], corrections: Corrections) -> list[Reading]:
    """The ways to give the network grey pictures of this size."""
    network = arrangement.network
    colours, height, width = network.layout.incoming
    if (colours, height, width) == (1, *picture):
        return [StatedReading(arrangement)]
    if colours > 1 and (colours != 3 or network.layout.fixed_after(0)):
        return []
    resizings: list[Resizing | None] = [None]
    if (height, width) != picture:
        can_pad = height >= picture[0] and width >= picture[1]
        resizings = [Resizing((height, width), padded) for padded in (False, True)[: 1 + can_pad]]
    if corrections.picture is not None:
        resizings = [each for each in resizings if each == corrections.resizing(picture)]
    return [
        StatedReading(
            Arrangement(_fitted(network, picture, each), (*arrangement.inferences, *picture_inferences(each, colours))),
            order,
        )
        for order, each in enumerate(resizings)
    ]


def picture_inferences(resizing: Resizing | None, colours: int) -> Iterator[Inference]:
    if resizing:
        typed = f"{'padded' if resizing.padded else 'resized'}:{'x'.join(map(str, dict.fromkeys(resizing.size)))}"
        yield Inference(Topic.PICTURE, (f"the picture {resizing}",), typed=typed)
    else:
        yield Inference(Topic.PICTURE, ("the picture at its own size",), typed=UNCHANGED)
    if colours > 1:
        yield Inference(Topic.COLOURS, ("the same grey in red, green and blue",))


def _fitted(network: Network, picture: tuple[int, int], resizing: Resizing | None) -> Network:
    layout, (first, *others) = network.layout, network.weights
    grey = layout.weighted[0].rows_of(first).sum(axis=0)
    layout = replace(layout, incoming=(1, *picture), layers=(*filter(None, [resizing]), *layout.layers))
    parameters = Network.from_weights(layout, [grey, *others], network.biases).parameters
    return replace(network, layout=layout, parameters=parameters, inputs=None)
