"""PyTorch files and other pickles, read as data. Nothing that a file names is ever imported or called."""
