"""Sweeps."""


def sweep() -> None:
    raise NotImplementedError
