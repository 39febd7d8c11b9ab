"""Make a cell of a located sentence: the words of the wanted type that answer, and their value."""

import dataclasses
import math
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from ranker.base.errors import InputError
from ranker.base.judgment import Usage
from ranker.base.ranking import Hit
from ranker.decisions.questions import Choice
from ranker.pipeline.spans import with_words

if TYPE_CHECKING:
    from ranker.pipeline.ranker import Ranker
    from ranker.pipeline.stages import Asked
    from ranker.tables.values_quantities import Quantity

Type = Literal["answer", "number", "money", "duration", "date", "choice"]

# In log-odds: how far words of no type must lead those of the wanted type to be the answer in their place.
_LEAD = 4.0
# A lower sentence needs this share of the best one's score, and these log-odds from the extractor.
_SHARE, _LIKELY = 0.1, -5.0
# A term may be given as the day that it ends, and a deadline as the time that is left.
_STANDS_FOR = (("duration", {"date"}), ("date", {"duration"}))
_DAYS = {"Y": 365, "M": 30, "W": 7, "D": 1, "TH": 1 / 24, "TM": 1 / 1440, "TS": 1 / 86_400}
_FACTORS = {("Y", "M"): 12, ("W", "D"): 7, ("TH", "TM"): 60, ("TM", "TS"): 60}
_NONE = "none of these"

_COSTS = r"fees?|prices?|costs?|charges?|salary|rent|deposit|budget|stipend|allowance"
_ASKS: dict[Type, str] = {
    "date": r"(?:what|which) date\b|what(?: is|'s| was) the (?:\w+ )?date\b",
    "duration": r"how (?:long(?! (?:is|can|may|must|should) (?:an?|my|your) )|soon|far in advance)\b"
    r"|how much (?:\w+ )?(?:time|notice|leave|vacation|holiday|pto)\b"
    r"|how many (?:\w+ )?(?:years|months|weeks|days|hours|minutes|seconds)\b"
    r"|what(?: is|'s| was) the (?:\w+ ){0,2}(?:period|duration)\b",
    "number": r"how (?:many|old)\b|what percent(?:age)?\b",
    "money": r"how much (?:money\b|(?:is|are|was|were) (?!.*\b(?:rate|interest|discount|tax|percent)))"
    rf"|how much .*\b(?:pay|paid|spend|{_COSTS})\b"
    rf"|what(?: is|'s| was) the (?:\w+ ){{0,2}}(?:{_COSTS})(?: (?:for|of|per)\b|\W*$)",
}
# These are values only where the extractor takes them for the whole answer: "feel free" is no price.
_WORDS: dict[Type, dict[str, int | str]] = {
    "money": {r"free(?: of charge)?|(?:at )?no (?:extra |additional )?(?:charge|cost|fee)": 0},
    "number": {"none": 0, "once(?: .*)?": 1, "twice(?: .*)?": 2},
    "duration": {
        "daily|(?:every|each|per) day": "P1D",
        "weekly|(?:every|each|per) week": "P1W",
        "monthly|(?:every|each|per) month": "P1M",
        "quarterly|(?:every|each|per) quarter": "P3M",
        "yearly|annually|(?:every|each|per) year": "P1Y",
    },
}


class Answer(NamedTuple):
    """The sentence that answers, and the cell's `answer`, `span`, `value`, `currency` and `note`."""

    hit: Hit
    fields: dict[str, Any]
    usage: Usage = Usage()


def inferred(question: str) -> Type:
    """Return the type that an open question in English plainly asks for, or else "answer"."""
    text = " ".join(question.lower().replace("’", "'").split())
    return next((kind for kind, asks in _ASKS.items() if re.search(rf"\b(?:{asks})", text)), "answer")


def days(duration: str) -> float:
    """Return an ISO 8601 duration as a number that sorts: in days, with 30 to a month and 365 to a year."""
    parts = zip(("", "T"), duration.partition("T")[::2], strict=True)
    return sum(float(n) * _DAYS[mark + unit] for mark, part in parts for n, unit in re.findall(r"([\d.]+)(\D)", part))


def parse(words: str, kind: Type, language: str = "en") -> dict[str, Any]:
    """Return the `value` of words that are known to be the answer, with any `currency` and `note`."""
    found = _of_type(words, kind, "", language)
    if not found and kind == "money":
        found = [one for one in _of_type(words, "number", "", language) if one.end - one.start == len(words.strip())]
    if len({(one.value, one.currency) for one in found}) == 1:
        return _valued(found[0])
    for pattern, value in _WORDS.get(kind, {}).items():
        if re.fullmatch(pattern, words.strip(), re.IGNORECASE):
            return {"value": value}
    return {"value": None, "note": "more than one value" if found else f"the words do not parse as {kind}"}


def answer(
    ranker: "Ranker", asked: "Asked", hits: Sequence[Hit], kind: Type, options: Sequence[str] = ()
) -> Answer | None:
    """Return the answer of that type in the best of `hits` that has one. None means that the text does not answer."""
    if not hits:
        return None
    if kind == "choice":
        return _chosen(ranker, asked, hits[0], options)
    if kind == "answer":
        return _answer(hits[0], asked.extractor.best(hits[0]), {})
    if not asked.extractor.exists:
        return _unread(asked, hits[0], kind)
    tried = (hit for hit in hits if hit is hits[0] or hit.score >= _SHARE * hits[0].score)
    return next(filter(None, (_typed(asked, hit, kind, is_best=hit is hits[0]) for hit in tried)), None)


def _typed(asked: "Asked", hit: Hit, kind: Type, *, is_best: bool) -> Answer | None:
    from ranker.tables.values_quantities import quantities

    language = asked.settings.split.language
    found = _of_type(_read(asked, hit), kind, asked.extractor.question, language)
    if not (found or is_best) or not (extraction := asked.extractor.read(hit)):
        return None
    # An answer often has more words than its quantity, and sometimes two quantities.
    one = max(
        found, key=lambda q: 4 * extraction.around(q.start, q.end) + extraction.within(q.start, q.end), default=None
    )
    odds = extraction.around(one.start, one.end) if one else -math.inf
    lead = extraction.best()[2]
    # The extractor doubts every paraphrase, so it overrules the reader only by finding another answer.
    is_beaten = lead > max(0, odds + _LEAD)
    if one and not is_beaten and (is_best or odds >= _LIKELY):
        return _answer(hit, (one.start, one.end), _valued(one))
    # "Until either party ends it" answers how long. "From 7 to 10" does not answer how much.
    if is_best and lead > 0 and (place := asked.extractor.best(hit)):
        words = hit.plain[place[0] : place[1]]
        others = {other.kind for other in quantities(words, language)}
        if not others or (kind, others) in _STANDS_FOR or "%" in words:
            return _answer(hit, place, parse(words, kind, language))
    return None


def _unread(asked: "Asked", hit: Hit, kind: Type) -> Answer | None:
    """With no model to choose among a sentence's quantities, a value is given only if there is no choice."""
    language = asked.settings.split.language
    found = _of_type(_read(asked, hit), kind, asked.extractor.question, language)
    # "A month" in "$9 a month" is seldom meant.
    found = [one for one in found if one.figure is not None or one.note] or found
    if len({(one.value, one.currency) for one in found}) == 1:
        return _answer(hit, (found[0].start, found[0].end), _valued(found[0]))
    if found:
        return _answer(hit, None, {"value": None, "note": "more than one value"})
    # Units and months are known in English only.
    return None if language == "en" else _answer(hit, None, {"value": None, "note": f"no {kind} was recognised"})


def _chosen(ranker: "Ranker", asked: "Asked", hit: Hit, options: Sequence[str]) -> Answer:
    """Take the option that the answer's words name. Failing that, the provider decides."""
    named = {" ".join(option.casefold().split()): option for option in options}
    any_option = "|".join(map(re.escape, sorted(named, key=len, reverse=True)))
    place, text = asked.extractor.best(hit), _read(asked, hit)
    start, end = place or (0, len(text))
    found = [
        one
        for one in re.finditer(rf"(?<![\w-])(?:{any_option})(?![\w-])", text, re.IGNORECASE)
        if one.start() < end and start < one.end() and one[0].casefold() in named
    ]
    is_denied = found and re.search(r"(?i)(?:\b(?:not?|never|neither|nor|cannot)|n['’]t)\b", text[: found[0].start()])
    if len({one[0].casefold() for one in found}) == 1 and not is_denied:
        return _answer(hit, found[0].span(), {"value": named[found[0][0].casefold()]})
    place = None if is_denied else place
    try:
        ranker.answerer()
    except InputError:
        return _answer(hit, place, {"value": None, "note": "the words name no one option"})
    offered = [*options] if _NONE in named else [*options, _NONE]
    decision = ranker.decide(hit.context, {"option": Choice(asked.extractor.question, offered)})
    choice = decision.choice("option")
    value = choice.choice if choice.choice in options and not choice.near_uniform else None
    note = "the option is inferred, not named" if value else "none of the options fits"
    return _answer(hit, place, {"value": value, "note": note})._replace(usage=decision.usage)


def _read(asked: "Asked", hit: Hit) -> str:
    return hit.plain[: asked.settings.split.max_block_chars] if hit.truncated else hit.plain


def _of_type(text: str, kind: Type, question: str, language: str) -> list["Quantity"]:
    from ranker.tables.values_quantities import quantities, unit_named

    found = quantities(text, language)
    if kind != "number":
        return [one for one in found if one.kind == kind]
    wanted = unit_named(question) if re.match(r"(?i).*\bhow many (?:\w+ )?\w+s\b", question) else None
    return [
        _counted(one, wanted)
        for one in found
        if one.kind not in ("date", "clock") and (one.figure is not None or one.value is None)
    ]


def _counted(one: "Quantity", wanted: str | None) -> "Quantity":
    """Return a quantity as a bare number, in the unit of time that the question counts."""
    one = one._replace(value=one.figure, currency=None, note=one.note if one.figure is None else None)
    if one.figure is None or not (wanted and one.unit) or wanted == one.unit:
        return one
    if factor := _FACTORS.get((one.unit, wanted)):
        return one._replace(value=one.figure * factor, note="converted to the unit that the question names")
    return one._replace(value=None, note="not in the unit that the question names")


def _valued(one: "Quantity") -> dict[str, Any]:
    return {"value": one.value} | {key: text for key, text in (("currency", one.currency), ("note", one.note)) if text}


def _answer(hit: Hit, place: tuple[int, int] | None, fields: dict[str, Any]) -> Answer:
    hit = with_words(hit, *place) if place else dataclasses.replace(hit, span=None)
    words = " ".join(hit.plain[slice(*place or (None,))].split())
    return Answer(hit, {"answer": words, **({"span": hit.span.to_dict()} if hit.span else {}), **fields})
