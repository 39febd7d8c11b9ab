"""Divide an English sentence into parts that can be checked alone.

A part that makes no sense would fail a true sentence, so whatever is doubtful stays whole.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple


def listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


_AUXILIARIES = listed(
    "am is are was were has have had do does did can cannot could may might must shall should will would"
)
_VERBS = listed(
    """accept accrue add allow apply approve arrive ask award become begin belong bring build call cancel carry charge
    check choose close collect come comply contain continue cost count cover create decide default delete depend earn
    encourage end expect expire feature follow get give go guarantee handle help hold host include increase keep last
    leave let lose made maintain make manage match mean meet need offer open own paid pay permit prohibit provide raise
    reach receive recommend refund reimburse remain renew require reserve return review run say sell send serve set
    share ship show sign sit start stay stop store submit suggest support take tell use vary vest want welcome work
    write"""
)
_DETERMINERS = listed("a an the your our their its his her my any all each every some no")
_PREPOSITIONS = listed("at by for from in into of on to with without within under over per after before")
_SUBORDINATORS = listed("if when unless that which who where because until once while since although as")
_PERSONS = listed("i you we he she it they there this these")
_NEGATION = re.compile(r"\b(?:not|no|none|never|nothing|neither|cannot)\b|n['’]t\b", re.I)
_WORD = re.compile(r"[\w$€£][\w'’.%$€£-]*(?<![.'’])")
_ASIDE = re.compile(r"\([^()]*\)|\"[^\"]*\"|“[^“”]*”")
_JOINT = re.compile(r";\s+(?:(?:and|but|however,)\s)?|(?:,\s(?:while|whereas|so|yet|(?:al)?though)|,?\s(?:and|but))\s")
_LEANING = re.compile(r"(?:its?|they|their|he|she|his|her|this|that|these|those|(?:\S+\s){1,4}(?:it|them))\b", re.I)
_SUBJECT_PRONOUN = re.compile(r"(?:(?P<owner>its|their|his|her)|it|they|he|she)(?:['’](?P<short>s|re|ll))?(?=\s)", re.I)
_DUMMY_IT = re.compile(r"it(?:['’]s|\s(?:is|was|takes))\s(?:\S+\s){1,3}(?:to|that)\s", re.I)


class Clause(NamedTuple):
    """Some words of a sentence, and the same with what they share with the words before."""

    text: str
    whole: str


def clauses(sentence: str) -> list[Clause]:
    """Return the parts of a sentence that must all hold. An opening condition goes with each."""
    masked = _ASIDE.sub(lambda aside: "_" * len(aside[0]), sentence)
    start = len(_opening(masked))
    opening = sentence[:start]
    found: list[Clause] = []
    shared = ""
    for joint in _JOINT.finditer(masked, start):
        right = _JOINT.split(masked[joint.end() :], 1)[0]
        if (taken := _shared(shared + masked[start : joint.start()], joint[0], right)) is not None:
            whole = shared + sentence[start : joint.start()]
            found.append(Clause(sentence[start : joint.start()], whole))
            shared, start = whole[:taken], joint.end()
    found.append(Clause(sentence[start:], shared + sentence[start:]))
    return [Clause(opening * (not at) + one.text, _ended(opening + one.whole)) for at, one in enumerate(found)]


def has_verb(text: str) -> bool:
    """Tell whether some words have a subject and a verb that we know."""
    return _verb_at(words_in(text)) is not None


def is_open_ended(text: str) -> bool:
    """Tell whether some words wait for more, as "The price includes" does."""
    words = words_in(text)
    waits = {"following", "follows", "below", "here", "here's", "these", "this"}
    return not has_verb(text) or _is_verb(words[-1]) or words[-1] in _PREPOSITIONS or not waits.isdisjoint(words)


def is_negated(text: str) -> bool:
    return bool(_NEGATION.search(text))


def leans(text: str) -> bool:
    """Tell whether a sentence opens by referring to what came before it."""
    main = text[len(_opening(text)) :]
    return bool(_LEANING.match(main)) and not _DUMMY_IT.search(main)


def with_subject(text: str, before: str) -> str | None:
    """Return a sentence with the subject of the one before in place of its opening pronoun, if it has one."""
    before, opening = before.rpartition(": ")[2], _opening(text)
    before = before[len(_opening(before)) :]
    words = words_in(before)
    pronoun = _SUBJECT_PRONOUN.match(text, len(opening))
    if pronoun is None or not (at := _verb_at(words)) or at > 8 or words[0] in _PERSONS:
        return None
    ending = "'s" if pronoun["owner"] else {"s": " is", "re": " are", "ll": " will"}.get(pronoun["short"], "")
    return opening + before[: _starts(before)[at]].rstrip(" ,") + ending + text[pronoun.end() :]


def _shared(left: str, joint: str, right: str) -> int | None:
    """Return how many characters of `left` the words after a joint need, or None if they cannot stand apart."""
    before, after = words_in(left), words_in(right)
    verb = _verb_at(before)
    if joint.startswith(";"):
        return 0 if has_verb(right) or right.endswith(":") else None
    # Without a comma, "and" may lie within a condition, or under a "not".
    is_within = "," not in joint and not {*_SUBORDINATORS, "between"}.isdisjoint(before[verb:])
    if verb is None or is_within or not after or after[0] in _SUBORDINATORS:
        return None
    if right.endswith(":") and "," in joint:
        return 0
    rest = after[after[0] in ("also", "then") :]
    if rest[1:] and (_is_auxiliary(rest[0]) or _continues(before[verb], rest)):
        return _starts(left)[verb]
    if _is_clause(after) or ("," in joint and "," not in left and has_verb(right) and not _is_verb(after[0])):
        return 0
    # "has a pool and a gym": the last takes the place of the one that is like it.
    like = [at for at in range(verb + 1, len(before)) if _kind(before[at]) and _kind(before[at]) == _kind(after[0])]
    if like and (len(like) == 1 or (like[0] == verb + 1 and "," in left)) and not is_negated(left) and "and" in joint:
        return None if "between" in before or before[like[0] - 1] in _PREPOSITIONS else _starts(left)[like[0]]
    return None


def _continues(verb: str, words: Sequence[str]) -> bool:
    """Tell whether words go on with a second verb, in the form of the first. Many verbs are nouns too."""
    same_form = verb.endswith("s") == words[0].endswith("s") and not _is_clause(words)
    takes_object = words[1] not in _PREPOSITIONS and (words[0].endswith("s") or not _verb_at(words))
    return _is_verb(words[0]) and (_kind(words[1]) != "" or (same_form and takes_object))


def _is_clause(words: Sequence[str]) -> bool:
    """Tell "breakfast costs $5" from "hotel costs for the trip": an object follows its verb."""
    if words[0] in _PREPOSITIONS or not _SUBORDINATORS.isdisjoint(words[: _verb_at(words)]):
        return False
    verbs = (word for word, then in pairwise(words[1:]) if _kind(then) and word not in _PREPOSITIONS)
    has_object = any(_is_verb(word) or words[0] == "the" for word in verbs)
    return words[0] in _PERSONS or any(map(_is_auxiliary, words[1:])) or has_object


def _kind(word: str) -> str:
    return "determiner" if word in _DETERMINERS else "number" if word.lstrip("$€£")[:1].isdigit() else ""


def _verb_at(words: Sequence[str]) -> int | None:
    for at, word in enumerate(words):
        before, after = words[at - 1] if at else "the", words[at + 1] if words[at + 1 :] else ""
        if re.fullmatch(r"(?:it|that|there|here)'s|\w+'(?:re|ll|ve)", word) or (at and _is_auxiliary(word)):
            return at
        is_noun = before in _DETERMINERS or before in _PREPOSITIONS or _is_auxiliary(after) or after == "of"
        if _is_verb(word) and not is_noun and before not in ("and", "or"):
            return at
    return None


def _is_auxiliary(word: str) -> bool:
    return word in _AUXILIARIES or word.endswith("n't")


def _is_verb(word: str) -> bool:
    stems = {word, word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word)}
    return _is_auxiliary(word) or not _VERBS.isdisjoint(stems)


def _opening(text: str) -> str:
    """Return a condition or a place that comes before the subject, with its comma."""
    words = words_in(text)
    head, comma, _ = text.partition(", ")
    opens = words and (words[0] in _PREPOSITIONS or words[0] in _SUBORDINATORS - {"that"} or " " not in head)
    return head + comma if opens and comma else ""


def words_in(text: str) -> list[str]:
    return [word.casefold().replace("’", "'") for word in _WORD.findall(text)]


def _starts(text: str) -> list[int]:
    return [word.start() for word in _WORD.finditer(text)]


def _ended(text: str) -> str:
    return text + "." * (text[-1:].isalnum() or text.endswith((")", "%")))
