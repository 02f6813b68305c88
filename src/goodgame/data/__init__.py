"""Samples and data sets: reading them from files, and preparing handwriting."""
