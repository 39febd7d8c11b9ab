"""Measurements of speed and quality. Run one with `python -m benchmarks.NAME`."""
