"""Exercises in the window: the student's card, the teacher's editor, and the table of a class."""
