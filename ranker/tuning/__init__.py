"""Train an adapter for the reader or the cross-encoder, on a CPU."""
