"""Measurements of speed, memory and accuracy. `scripts/benchmark` runs them; docs/performance.md has the figures."""
