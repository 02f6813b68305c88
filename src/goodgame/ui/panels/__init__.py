"""The bars around the stage. A panel is one file that reads snapshots and sends commands."""
