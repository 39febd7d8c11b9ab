"""Providers that are reached over HTTP: one file a format, and the operation that they share."""
