"""The side bars and tabs. A panel is one file that reads snapshots and sends commands."""
