"""Check a whole text, such as a generated answer. English wording decides what is asked, and never a reading."""
