"""Find the blocks of text that answer a question."""
