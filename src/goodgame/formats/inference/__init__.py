"""Inferring what a file does not state, by trying the usual choices on training samples."""
