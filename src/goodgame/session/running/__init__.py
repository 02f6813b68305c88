"""What a session does between commands: training, scoring and background jobs."""
