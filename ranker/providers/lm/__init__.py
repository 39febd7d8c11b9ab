"""Typed decisions from the next-token distribution of a causal language model."""
