"""Comparing models."""


def compare() -> None:
    raise NotImplementedError
