"""Find the blocks that are worth a judge's time."""
