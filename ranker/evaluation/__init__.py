"""Measure providers on labelled data."""
