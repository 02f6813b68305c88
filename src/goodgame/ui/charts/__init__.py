"""Widgets that draw numbers as plots and pictures. They know nothing of the session."""
