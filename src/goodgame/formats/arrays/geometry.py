"""The paddings, strides and poolings with which a file's filters leave as many values as its dense layers take.

Each choice has a rarity: roughly, minus the logarithm of how often people make it.
"""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import count, islice, product

from goodgame.engine.layers.convolution import Convolution
from goodgame.engine.layers.pooling import AveragePooling, MaxPooling, Pooling
from goodgame.engine.layers.resizing import Resizing
from goodgame.engine.layers.sliding import Sliding
from goodgame.formats.arrays.outline import owner_of
from goodgame.formats.arrays.stack import PYTORCH_AXES, STATED, Stack

MAX_GEOMETRIES, MAX_STEPS = 150, 20_000
CHANGE_OF_PADDING, CHANGE_OF_POOLING = 0.9, 1.5
_POOLINGS: dict[Pooling, float] = {
    MaxPooling(window=(2, 2), stride=2): 0,
    MaxPooling(window=(3, 3), stride=3): 2.5,
    MaxPooling(window=(2, 2), stride=2, padding="same"): 3,
    MaxPooling(window=(3, 3), stride=2): 2.3,
    MaxPooling(window=(3, 3), stride=2, padding=1): 3,
    MaxPooling(window=(2, 2), stride=2, padding=1): 4.5,
    MaxPooling(window=(2, 2), stride=1): 4.5,
    MaxPooling(window=(4, 4), stride=4): 5,
}

Size = tuple[int, ...]
Step = tuple[Sliding, ...]
"""A convolution and the pooling after it."""


@dataclass(frozen=True, eq=False)
class Geometry:
    resizing: Resizing | None
    steps: tuple[Step, ...]
    rarity: float = 0.0

    def distance(self, other: Geometry) -> int:
        return sum(
            a is not b and a != b
            for a, b in zip((self.resizing, *self.steps), (other.resizing, *other.steps), strict=True)
        )


def usual_resizings(picture: Size) -> dict[Resizing | None, float]:
    larger: dict[Resizing | None, float] = {Resizing((32, 32)): 1.5, Resizing((32, 32), padded=True): 2.2}
    others = {Resizing((side, side)): 7.0 for side in (14, 16, 20, 28, 64) if (side, side) != picture}
    return {None: 0.0, **(larger if max(picture) < 32 else {}), **others}  # type: ignore[dict-item]


def geometries(stack: Stack, picture: Size, resizings: dict[Resizing | None, float]) -> list[Geometry]:
    """The likeliest first."""
    return list(islice(_best_first(stack, picture, resizings), MAX_GEOMETRIES))


def _best_first(stack: Stack, picture: Size, resizings: dict[Resizing | None, float]) -> Iterator[Geometry]:
    depth = len(stack.convolutions)
    choices = [(_convolutions(stack, at), _poolings(stack, at)) for at in range(depth)]

    @cache
    def onwards(at: int, size: Size) -> list[tuple[float, float, Step, Size]]:
        """Each step that can lead to the end, as (least rarity up to the end, own rarity, step, size left)."""
        steps = _steps(*choices[at], size)
        if at == depth - 1:
            return [(rarity, rarity, step, ()) for rarity, step in _last_steps(steps, stack)]
        return [
            (rarity + rest, rarity, step, left)
            for rarity, step, left in steps
            if (rest := least(at + 1, left)) < math.inf
        ]

    @cache
    def least(at: int, size: Size) -> float:
        return min((each[0] for each in onwards(at, size)), default=math.inf)

    turns, queue = count(), list[tuple[float, int, Geometry, Size]]()
    for resizing, rarity in resizings.items():
        size = resizing.size if resizing else picture
        heapq.heappush(queue, (rarity + least(0, size), next(turns), Geometry(resizing, (), rarity), size))
    while queue and next(turns) < MAX_STEPS * depth:
        _, _, begun, size = heapq.heappop(queue)
        if len(begun.steps) == depth:
            yield begun
            continue
        for total, rarity, step, left in onwards(len(begun.steps), size):
            so_far = begun.rarity + _inconsistency(begun.steps, step)
            longer = Geometry(begun.resizing, (*begun.steps, step), so_far + rarity)
            heapq.heappush(queue, (so_far + total, next(turns), longer, left))


def _inconsistency(steps: tuple[Step, ...], step: Step) -> float:
    """People tend to pool alike throughout, and to pad alike, most of all where the windows are equal."""
    alike = [each for each in steps if each[0].window == step[0].window]
    rarity = CHANGE_OF_PADDING * bool(alike and alike[-1][0].padding != step[0].padding)
    poolings = [each[1] for each in (*steps, step) if len(each) > 1 and isinstance(each[1], MaxPooling)]
    rarity += CHANGE_OF_POOLING * (len(step) > 1 and step[1] in poolings and len(set(poolings[-2:])) > 1)
    return rarity + CHANGE_OF_PADDING / 2 * bool(not alike and steps and steps[-1][0].padding != step[0].padding)


def _convolutions(stack: Stack, at: int) -> dict[Sliding, float]:
    layer = stack.convolutions[at]
    if stated := stack.outline.sliding.get(owner_of(layer.name)):
        return {stated: 0}
    filters, _, height, width = layer.weights.shape
    plain = Convolution(filters, window=(height, width))
    if height == width == 1:
        return {plain: 0}
    options: dict[Sliding, float] = {plain: 0, replace(plain, padding="same"): 0}
    stride_rarity = (0.7 if stack.pooling_odds(at) < 0 else 2.2) + (0.7 if _keeps_width(stack, at) else -0.7)
    options[replace(plain, stride=2)] = stride_rarity + 0.5
    if stack.axes == PYTORCH_AXES:  # it takes any padding, and puts the same on both sides
        half = (height - 1) // 2
        options |= {replace(plain, padding=each): 2.0 + each / 2 for each in (1, 2) if 2 * each != height - 1}
        options |= {replace(plain, stride=2, padding=each): stride_rarity + 2 * (each != half) for each in (1, 2, 3)}
    if stack.axes != PYTORCH_AXES:
        options[replace(plain, stride=2, padding="same")] = stride_rarity
    return options | {replace(plain, stride=3): 6}


def _poolings(stack: Stack, at: int) -> dict[Step, float]:
    stated = [each for each in stack.outline.sliding.values() if isinstance(each, Pooling)]
    usual = _POOLINGS | {MaxPooling(window=each.window, stride=each.stride, padding=each.padding): 0 for each in stated}
    odds = stack.pooling_odds(at)
    without, extra = (0.0, 0.5) if _keeps_width(stack, at) else (0.7, 0.0)
    options: dict[Step, float] = {(each,): rarity + extra + max(0, -odds) for each, rarity in usual.items()}
    return {(): without + max(0, odds), **options}


def _keeps_width(stack: Stack, at: int) -> bool:
    """Maps usually shrink where the number of filters is about to change, and not where it stays."""
    return at + 1 < len(stack.convolutions) and stack.sizes[at + 1] == stack.sizes[at + 2]


def _steps(
    convolutions: dict[Sliding, float], poolings: dict[Step, float], size: Size
) -> list[tuple[float, Step, Size]]:
    steps = []
    for (convolution, rarity), (pooling, more) in product(convolutions.items(), poolings.items()):
        left = maps = _leaves(convolution, size)
        if pooling and min(maps) > 0:
            left = _leaves(pooling[0], maps)
            if pooling[0].padding == "same" and not any(side % 2 for side in maps):
                continue  # there is nothing to pad
        if min(left) > 0:
            shrinks_twice = bool(pooling) and convolution.stride > 1
            steps.append((rarity + more + 1.5 * shrinks_twice, (convolution, *pooling), left))
    return steps


def _last_steps(steps: list[tuple[float, Step, Size]], stack: Stack) -> Iterator[tuple[float, Step]]:
    """Those that leave this many spots, by themselves or with a global or adaptive pooling after them."""
    side, odds = math.isqrt(spots := stack.spots), stack.pooling_odds(len(stack.convolutions) - 1)
    # Global pooling fits any geometry, so that it fits is no evidence for it.
    whole = STATED * (odds == -STATED) + (0.5 if stack.outline.mentions("avg|average|gap|global") else 2)
    for rarity, step, (height, width) in steps:
        if height * width == spots:
            yield rarity, step
        elif spots == 1:
            yield rarity + whole + height / 8, (*step, AveragePooling(window=(height, width), stride=height))
            if len(step) == 1:
                yield rarity + whole + 2.5, (*step, MaxPooling(window=(height, width), stride=height))
        elif side * side == spots and height == width > side:
            stride = height // side
            window = height - (side - 1) * stride
            if (window, len(step)) != (2, 1) or stride != 2:  # that one is the usual pooling
                yield rarity + 5.5, (*step, AveragePooling(window=(window, window), stride=stride))


@lru_cache(maxsize=4096)
def _leaves(layer: Sliding, size: Size) -> Size:
    return replace(layer, incoming=(1, *size)).map_size
