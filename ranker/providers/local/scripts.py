"""Tell text that an English model cannot read at all."""

import unicodedata
from collections.abc import Iterable


def in_another_script(texts: Iterable[str]) -> bool:
    """Say whether most letters at the start of the texts are not Latin."""
    letters = [letter for text in texts for letter in text[:100] if letter.isalpha()]
    foreign = sum(not letter.isascii() and "LATIN" not in unicodedata.name(letter, "") for letter in letters)
    return foreign > len(letters) / 2
