"""Fetch and run models. Nothing here knows of blocks."""
