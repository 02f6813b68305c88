"""The last word on a network's activations, since some are so alike that a search may pick one by chance."""

from dataclasses import replace

from goodgame.formats.inference.trials import MARGIN, Candidate, TrialData

SMOOTH_RELUS = ("gelu", "silu")
WIDE_MARGIN = 0.15
"""Lowering the loss by this share, and by luck on top of it, is enough in itself."""
REFITTED_MARGIN = 0.02
"""Of a smaller gain, this share must remain once both trials are refitted."""
STANDARD_ERRORS = 3
"""How far beyond luck a relative of ReLU must be. Networks that were trained with ReLU often gain a little from one."""


def with_settled_activations(best: Candidate, data: TrialData) -> Candidate:
    """The usual activations stand unless another for all layers does clearly better, and so in turn does a mixture."""
    usual = best.arrangement.network.activations
    kinds = [name for name, old in zip(best.activations, usual, strict=True) if old != "linear"]
    kinds += SMOOTH_RELUS * any(map(_is_like_relu, kinds))
    uniform = [tuple(old if old == "linear" else name for old in usual) for name in kinds]
    trials = {names: data.run(replace(best, activations=names)) for names in {usual, *uniform, best.activations}}

    def is_clearly_better(new: tuple[str, ...], old: tuple[str, ...]) -> bool:
        trial, other = trials[new], trials[old]
        if trial.beats(other, WIDE_MARGIN):
            return True
        are_alike = all(a == b or (_is_like_relu(a) and _is_like_relu(b)) for a, b in zip(new, old, strict=True))
        margin = max(REFITTED_MARGIN, are_alike * STANDARD_ERRORS * trial.refitted.luck(other.refitted))
        return other.log_loss - trial.log_loss > MARGIN and other.refitted.log_loss - trial.refitted.log_loss > margin

    chosen = usual
    for challengers in (uniform, [best.activations]):
        better = [names for names in challengers if is_clearly_better(names, chosen)]
        chosen = min(better, key=lambda names: trials[names].log_loss + trials[names].refitted.log_loss, default=chosen)
    return replace(best, activations=chosen)


def _is_like_relu(name: str) -> bool:
    return name.partition(":")[0] in ("relu", "leaky_relu", *SMOOTH_RELUS)
