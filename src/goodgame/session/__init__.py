"""The game without a window: its state, commands, undo, shelf, autosave and worker."""
