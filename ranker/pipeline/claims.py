"""Tell a claim from an open question, to choose between a verdict and a quoted answer. No reading depends on it."""

import re

from ranker.base.errors import InputError
from ranker.pipeline.options import Settings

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


def check_claim(claim: object, settings: Settings) -> None:
    """Refuse a claim that is empty, too long, or a question of what, who or when, which no verdict can answer."""
    if not isinstance(claim, str) or not (text := claim.strip()):
        raise InputError('the claim is empty or not text; give one, such as "Refunds are given for unused months."')
    settings.check_question(claim)
    if text.endswith("?") and not asks_yes_or_no(text) and _OPEN.search(text):
        raise InputError(
            f"{text!r:.80} cannot be answered with yes or no; put it as a statement, or use locate or rank"
        )


def is_claim(text: str) -> bool:
    """Say whether English text is a yes/no question or a whole statement, and not a request or a bare topic."""
    text = text.strip()
    states = text.endswith(".") and len(text.split()) > 2 and not _OPEN.match(text) and not _REQUEST.match(text)
    return states or asks_yes_or_no(text)


def asks_yes_or_no(text: str) -> bool:
    """Say whether English text is a question that yes or no answers."""
    text = " ".join(text.split())
    found = _INVERTED.fullmatch(text)
    if found is None or _OPEN.search(found["lead"]):
        return False
    # Without its mark, a question is told from "Do not smoke." and "May is busy." by having no full stop.
    return text.endswith("?") or not (found["lead"] or text.endswith((".", "!")) or found["rest"].startswith("not "))
