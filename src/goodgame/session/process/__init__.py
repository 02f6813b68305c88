"""The worker process in which the session of a window lives, and the pipe between the two."""
