"""Tell a yes/no question from an open one, and put it as the statement that a "yes" would confirm."""

import re

_AUXILIARY = r"is|are|was|were|am|do|does|did|can|could|may|might|must|shall|should|will|would|has|have|had"
_NEGATED = rf"(?:{_AUXILIARY})n['’]t|can['’]t|won['’]t|shan['’]t"
# A condition or a topic may come first: "If I cancel, do I get a refund?"
_INVERTED = re.compile(
    rf"(?P<lead>(?:.*?[,:;.]\s+)??)(?P<verb>{_NEGATED}|{_AUXILIARY})\s+"
    r"(?!you (?:please )?(?:tell|explain|show|list|describe|know)\b)(?P<rest>\S.*)",
    re.IGNORECASE,
)
_OPEN = re.compile(
    r"(?:^|[,:;.]\s+)(?:(?:in|on|at|for|to|by|from|under|with|until|after|within) )?"
    r"(?:what|which|who|whom|whose|where|why|how"
    r"|when(?= (?:is|are|was|were|do|does|did|can|may|must|should|will)\b))\b",
    re.IGNORECASE,
)
_REQUEST = re.compile(
    r"(?:please|list|name|state|give|describe|explain|identify|find|quote|summari[sz]e|specify|provide|tell|show)\b",
    re.I,
)
_PRONOUN = re.compile(r"(?:i|we|you|he|she|it|they|there|someone|anyone|everyone|one)\b(?!['’-])", re.IGNORECASE)
_DETERMINER = re.compile(r"(?:the|an?|my|our|your|their|its|his|her|this|that|these|those|any|all|each|either)\b", re.I)


def _inverted(text: str) -> re.Match[str] | None:
    text = " ".join(text.split())
    found = _INVERTED.fullmatch(text)
    if found is None or _OPEN.search(found["lead"]):
        return None
    # Without its mark, a question is told from "Do not smoke." and "May is busy." by having no full stop.
    if not text.endswith("?") and (found["lead"] or text.endswith((".", "!")) or found["rest"].startswith("not ")):
        return None
    return found


def asks_yes_or_no(text: str) -> bool:
    """Say whether a text is a question that yes or no answers. It reads English."""
    return _inverted(text) is not None


def asks_openly(text: str) -> bool:
    """Say whether a text is a question of what, who, when, how and the like, which no verdict can answer."""
    text = text.strip()
    return text.endswith("?") and not asks_yes_or_no(text) and _OPEN.search(text) is not None


def is_statement(text: str) -> bool:
    """Say whether a text reads as a whole statement, and not as a question, a request or a bare topic."""
    text = text.strip()
    return text.endswith(".") and len(text.split()) > 2 and not _OPEN.match(text) and not _REQUEST.match(text)


def as_statement(claim: str) -> str:
    """Return a yes/no question in a statement's word order, near enough for a reader. Other text stays as it is."""
    found = _inverted(claim)
    if found is None:
        return claim.strip()
    # "Can't I…?" asks the same as "Can I…?".
    verb = re.sub(r"n['’]t$", "", found["verb"].lower())
    verb, rest = {"ca": "can", "wo": "will", "sha": "shall"}.get(verb, verb), found["rest"].rstrip("? ")
    words = rest.split()
    if verb not in ("do", "does", "did"):
        # With no parser, a subject is taken to be one word, or a determiner and one word.
        words.insert(1 if _PRONOUN.match(rest) or not _DETERMINER.match(rest) else 2, verb)
    statement = found["lead"] + " ".join(words)
    return f"{statement[:1].upper()}{statement[1:]}."
