"""Find the numbers, dates and names of a claim that its evidence lacks. A reader takes 99.9% for 99.99%."""

import re
from collections.abc import Callable, Hashable, Iterator
from decimal import Decimal
from typing import NamedTuple

from ranker.pipeline.grounding.clauses import listed
from ranker.retrieval.stop_words import is_stop_word
from ranker.retrieval.terms import terms
from splitters.block import Block

_TOKEN = re.compile(r"\d+(?:[.,:]\d+)*\w*|[^\W\d]\w*(?:\.\w+)*|[%$€£.!?:;\n]")
_NUMBER = re.compile(r"(\d+(?:[.,:]\d+)*)(|st|nd|rd|th|[ap]m|[kmgt]b|[kmc]?[gm]|ms|min|hrs?|[kxhs])")
# Names that have a form, and no capital: of a channel, an account, a mailbox and a variable.
_HANDLES = [re.compile(rf"(?<![\w.-]){form}\b") for form in (r"#[\w-]+", r"@[\w-]+", r"[\w.-]+@[\w.-]+", r"\w+_\w+")]
_ONES = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_SPELT = {word: at for at, word in enumerate(f"{_ONES} seventeen eighteen nineteen".split())}
_SPELT |= {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90}
_SPELT |= {"first": 1, "second": 2, "third": 3, "fourth": 4, "fifth": 5}
_SPELT |= {"once": 1, "twice": 2, "dozen": 12, "noon": 12, "midnight": 12}
_VAGUE, _COUNTED = ("one", "once", "first", "second"), ("way", "option", "type", "kind", "step", "thing", "main")
_TIMES = {"hundred": 100, "thousand": 10**3, "k": 10**3, "million": 10**6, "billion": 10**9}
_MINUTES = {"minute": 1, "min": 1, "hour": 60, "hr": 60, "day": 1440, "week": 10_080, "month": 43_200, "year": 525_600}
_CURRENCIES = {"$": "$", "dollar": "$", "usd": "$", "€": "€", "euro": "€", "eur": "€", "£": "£", "gbp": "£"}
_MEASURES = {"%": "%", "percent": "%", **{unit: unit for unit in listed("am pm kb mb gb tb kg km")}, **_CURRENCIES}
_BEFORE_LENGTH = listed("to or business working calendar full consecutive")
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]


class _Quantity(NamedTuple):
    text: str
    #: The number, in each way that it may be meant.
    values: set[int | Decimal | str]
    #: "time", a measure, or else the word that follows.
    unit: str
    #: For a length of time, that length in each way that it may be counted.
    lengths: set[Hashable]

    def is_like(self, other: "_Quantity") -> bool:
        if self.lengths and other.lengths:
            return bool(self.lengths & other.lengths)
        differ = self.unit != other.unit and {self.unit, other.unit} <= {"time", *_MEASURES.values()}
        return bool(self.values & other.values) and not differ


class _Name(NamedTuple):
    text: str
    before: str
    after: str
    #: A sentence's first word has a capital whether or not it is a name.
    is_first: bool


def changed_numbers(claim: str, evidence: str, nearby: str) -> list[str]:
    """Return the claim's numbers and dates that the evidence gives otherwise, or that stand nowhere near it."""
    claimed, given = list(_quantities(claim)), list(_quantities(evidence, articles=True))
    rivals = {one.unit for one in given if not any(map(one.is_like, claimed)) and one.text not in ("a", "an")}
    near = list(_quantities(nearby, articles=True))

    def is_changed(one: _Quantity) -> bool:
        # A number in words may be the writer's own count, as in "two ways", or no number, as in "at first".
        is_exact = one.text.casefold() not in _VAGUE and one.unit not in _COUNTED and bool(rivals)
        is_elsewhere = any(map(one.is_like, near))
        return one.unit in rivals - {""} or (not is_elsewhere and (is_exact or not one.text[0].isalpha()))

    changed = [one.text for one in claimed if not any(map(one.is_like, given)) and is_changed(one)]
    for names in (_MONTHS, _DAYS):
        said, held = _dates(claim, names), _dates(evidence, names, ranges=True)
        changed += [name for name in said if name not in held] if held else []
    return changed


def changed_names(claim: str, topic: str, evidence: list[Block], holders: Callable[[str], list[Block]]) -> list[str]:
    """Return the names for which the evidence has another, or that head a part of the sources which it is not in.

    `topic` is what the claim was said of, and `holders` gives the sources' blocks that have a name. A name that is
    merely absent is no fault: a handbook says "we" where an answer says whose it is.
    """
    read = "\n".join(block.context for block in evidence)
    present, said = set(terms(read, "en")), set(terms(f"{topic} {claim}", "en"))
    initials = "".join(word[0] for word in read.casefold().split())
    rivals = [name for name in _names(read) if not said.issuperset(terms(name.text, "en"))]
    own, changed = list(_names(claim)), []
    for form in _HANDLES:
        held = form.findall(read.casefold())
        changed += [handle for handle in form.findall(claim) if held and handle.casefold() not in held]
    for name in (*own, *_names(topic)):
        is_short_for = name.text.isupper() and len(name.text) > 2 and name.text.casefold() in initials
        if is_short_for or present.issuperset(terms(name.text, "en")):
            continue
        blocks = holders(name.text)
        if name.is_first and not any(name.text == n.text and not n.is_first for b in blocks for n in _names(b.context)):
            continue
        # A subject, "Acme's" or "at Acme" is often whose the documents are.
        may_own = claim.startswith(name.text) or name.after == "s" or name.before == "at"
        is_invented = not blocks and name in own and not may_own
        in_place = any(_same_place(name, rival) or (is_invented and not rival.is_first) for rival in rivals)
        if in_place or any(_heads_another(name.text, block, evidence[0]) for block in blocks):
            changed.append(name.text)
    return list(dict.fromkeys(changed))


def _same_place(name: _Name, other: _Name) -> bool:
    after = name.after == other.after and name.after.isalpha() and not is_stop_word(name.after, "en")
    return after or (name.before == other.before and name.before.isalpha() and name.before not in ("the", "a", "an"))


def _heads_another(name: str, block: Block, evidence: Block) -> bool:
    """Tell whether a name is the title or the lead-in of a block that stands beside the evidence, not above it."""
    if block.source != evidence.source:
        return False
    pairs = [*zip(block.headings, evidence.headings, strict=False), (block.lead or "", evidence.lead or "")]
    theirs, ours = next((pair for pair in pairs if pair[0] != pair[1]), ("", ""))
    # "Pro" and "Team", or "Pro plan" and "Team plan", but not "Working at Acme" and "Holidays".
    return bool(ours) and name in theirs.split() and set(theirs.split()) - {name} <= set(ours.split())


def _names(text: str) -> Iterator[_Name]:
    tokens = [".", *_TOKEN.findall(text), "."]
    for before, word, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if word == word.lower() or _NUMBER.fullmatch(word.lower()) or is_stop_word(word.lower(), "en"):
            continue
        if not (_dates(word, _MONTHS) or _dates(word, _DAYS) or word in ("AM", "PM")):
            yield _Name(word, before.casefold(), after.casefold(), before in ".!?:\n" and word.istitle())


def _dates(text: str, names: list[str], *, ranges: bool = False) -> list[str]:
    """Return the months or the weekdays that a text names. With `ranges`, also those that it spans."""
    one = "|".join(f"{name[:3]}(?:{name[3:]}s?)?" for name in names)
    place = {name[:3]: at for at, name in enumerate(names)}
    found = []
    for first, last in re.findall(rf"\b({one})\b(?:[\s\d.,]*(?:to|through|until|[-–])[\s\d]*({one})\b)?", text):
        start, end = place[first[:3]], place[(last or first)[:3]]
        steps = range((end - start) % len(names) + 1) if ranges else {0, end - start}
        found += [names[(start + step) % len(names)] for step in steps]
    return found


def _quantities(text: str, *, articles: bool = False) -> Iterator[_Quantity]:
    """With `articles`, "a year" is one year, and a month has its number, as evidence for a claim's digits."""
    written, at = _TOKEN.findall(text), 0
    words = [*(word.casefold() for word in written), "", "", "", ""]
    while at < len(written):
        start = at
        word = words[at]
        at += 1
        suffix = ""
        if digits := _NUMBER.fullmatch(word):
            number, suffix = _value(digits[1]), digits[2]
        elif _SPELT.get(word, 0) >= 20 and _SPELT.get(words[at], 10) < 10:
            number, at = _SPELT[word] + _SPELT[words[at]], at + 1
        elif word in _SPELT or (articles and word in ("a", "an") and words[at].removesuffix("s") in _MINUTES | _TIMES):
            number = _SPELT.get(word, 1)
        else:
            continue
        while words[at] in _TIMES and not isinstance(number, str):
            number, at = number * _TIMES[words[at]], at + 1
        following = [re.sub("(?<!s)s$", "", one) for one in (suffix, *words[at : at + 3]) if one] or [""]
        unit = _CURRENCIES.get(words[start - 1]) or _MEASURES.get(following[0])
        values = {number}
        lengths: set[Hashable] = set()
        if not isinstance(number, str):
            values.add(number * {"k": 10**3, "m": 10**6}.get(suffix, 1))
            # A word or two may come before a unit of time: "thirty (30) working days".
            length = next((one for one in following if not (one.isdigit() or one in _BEFORE_LENGTH)), "")
            if not unit and length in _MINUTES:
                months = {"month": 1, "year": 12}.get(length)
                lengths = {number * _MINUTES[length], *([("months", number * months)] if months else [])}
        noun = following[0] if following[0].isalpha() and not is_stop_word(following[0], "en") else ""
        shown = words[start - 1] * (words[start - 1] in "$€£") + " ".join(written[start:at]) + "%" * (words[at] == "%")
        yield _Quantity(shown, values, "time" if lengths else unit or noun, lengths)
    for month in _dates(text, _MONTHS) if articles else ():
        yield _Quantity(month, {_MONTHS.index(month) + 1}, "", set())


def _value(digits: str) -> int | Decimal | str:
    """Return a number, a time of day on a clock of twelve hours, or else the text, as of a version."""
    if clock := re.fullmatch(r"(\d\d?):(\d\d)", digits):
        hour = int(clock[1]) % 12 or 12
        return f"{hour}:{clock[2]}" if int(clock[2]) else hour
    plain = re.sub(r",(?=\d{3}(?!\d))", "", digits).replace(",", ".")
    return Decimal(plain) if re.fullmatch(r"\d{1,30}(?:\.\d{1,30})?", plain) else digits
