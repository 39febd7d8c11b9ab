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
# "Or" that offers a choice. In "Is data sold or shared?" it means either, and yes answers.
_CHOICE = re.compile(
    r"\b(?P<word>\w{3,40}) or (?:un|non-?)(?P=word)\b|\b(?:un|non-?)(?P<same>\w{3,40}) or (?P=same)\b"
    rf"|, or (?:{_AUXILIARY}) (?!not\b)",
    re.IGNORECASE,
)
# These may mean either. Unless told otherwise they get a quote, which misleads less than a yes to a choice does.
_PERIOD = r"(?:hour|dai|week|month|quarter|year|annual)ly"
_LIKELY_CHOICE = re.compile(
    r"^(?:is|are|was|were) (?!there\b)(?:(?!(?:any|either|for|to|of|from|with|against) )\S+ )+?"
    r"(?!\w+ed or \w+ed\b|sold |kept )\S+ or (?:an? |the )?(?!(?:not|more|less|later|earlier|older|over|under)\b)\S+$"
    rf"|\b{_PERIOD} or {_PERIOD}\b|\bbefore or after\b|^(?:do|does|did) the \w+ or the \w+ "
    r"|\d%?(?: \w{1,20})?,? or [$€£]?\d",
    re.IGNORECASE,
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
    if asks_yes_or_no(text) and _CHOICE.search(" ".join(text.split())):
        raise InputError(f"{text!r:.80} offers a choice, which yes or no cannot settle; ask about one, or use locate")


def is_claim(text: str) -> bool:
    """Say whether English text is a yes/no question or a whole statement, not a choice, request or topic."""
    text = " ".join(text.split())
    states = text.endswith(".") and len(text.split()) > 2 and not _OPEN.match(text) and not _REQUEST.match(text)
    return states or (asks_yes_or_no(text) and not _CHOICE.search(text) and not _LIKELY_CHOICE.search(text))


def asks_yes_or_no(text: str) -> bool:
    """Say whether English text is a question that yes or no answers."""
    text = " ".join(text.split())
    found = _INVERTED.fullmatch(text)
    if found is None or _OPEN.search(found["lead"]):
        return False
    # Without its mark, a question is told from "Do not smoke." and "May is busy." by having no full stop.
    return text.endswith("?") or not (found["lead"] or text.endswith((".", "!")) or found["rest"].startswith("not "))
