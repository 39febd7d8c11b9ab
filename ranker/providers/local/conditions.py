"""Find what a question asks, apart from the circumstances that it names."""

import re

_CONDITION = r"(?:if|when|once|after|before|while|unless) (?:i|we|you|they|it|my|our|an?|the|someone)\b"
_LEADING = re.compile(rf"{_CONDITION}[^,]*, (.*)", re.IGNORECASE)
_TRAILING = re.compile(rf"(.*?),? (?:even )?{_CONDITION}[^.?!]*[.?!]?", re.IGNORECASE)
# "What happens" and "How do I know" say nothing without their clause.
_FEWEST_WORDS = 5
_LONGEST_CHARS = 300


def main_clause(question: str) -> str | None:
    """Return an English question without its "if" or "when" clause, or None if it has none to spare."""
    text = " ".join(question.split())
    found = len(text) <= _LONGEST_CHARS and (_LEADING.fullmatch(text) or _TRAILING.fullmatch(text))
    if not found or len(found[1].split()) < _FEWEST_WORDS:
        return None
    return f"{found[1][0].upper()}{found[1][1:].rstrip('?')}?"
