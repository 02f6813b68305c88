"""A neural network you can put your hands in."""

__version__ = "1.0.0"
