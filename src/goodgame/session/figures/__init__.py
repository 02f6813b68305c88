"""Asking for a figure, which the window, the API and the command line all do alike. `ui/figures/` paints it."""
