"""Exercises: experiments that a teacher writes, that travel in a game file, and that students hand in."""
