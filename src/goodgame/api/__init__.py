"""The Python API. It runs the same session commands as the window does."""
