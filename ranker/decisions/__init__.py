"""Typed questions about a state, and their answers. Nothing here knows of a provider."""
