"""A neural network you can put your hands in."""
