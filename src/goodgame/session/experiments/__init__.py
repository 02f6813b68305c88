"""Short guided experiments."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Experiment:
    key: str
    title: str
    question: str


EXPERIMENTS = (Experiment("first", "First training", "Can you beat the classic?"),)
