"""Divide spans and blocks into sentences. The name is singular because `splitters.sentences` is a function."""
