"""Changing weights: one step, a whole run, and lessons."""
