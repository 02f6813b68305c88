"""Painting one picture of the stage, for the window and for figures alike."""
