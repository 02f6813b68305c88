"""What the parts of the window share, and the background work that keeps it up to date."""
