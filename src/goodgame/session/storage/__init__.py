"""Keeping the game on the disk."""
