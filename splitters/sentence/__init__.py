"""Divide spans and blocks into sentences."""
