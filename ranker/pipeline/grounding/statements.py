"""Find what each sentence of a text claims. Only what plainly claims nothing goes unchecked."""

import re
from itertools import zip_longest
from typing import NamedTuple

import splitters
from ranker.base.errors import InputError
from ranker.base.support import Unchecked
from ranker.pipeline.claims import asks_yes_or_no
from ranker.pipeline.grounding.clauses import Clause, clauses, has_verb, is_negated, is_open_ended, listed, words_in
from ranker.pipeline.options import Settings
from splitters.block import Block, Document
from splitters.clauses import number_of
from splitters.formats.outline import head

# A citation mark, such as [2], [1, 3] or [^note], is no part of what a sentence claims.
_CITATION = re.compile(r"\s?\[(?:\d+(?:\s*[-–,]\s*\d+)*|\^\w+)\]")
_COLONS = (":", "：")
_TRUE = re.compile(r"\b(?:true|correct|accurate|the case)\b", re.I)
_FALSE = re.compile(r"\b(?:are|is)(?: all)? (?:false|untrue|incorrect|wrong)\b|\b(?:myth|misconception)s?\W*$", re.I)
_YES_OR_NO = re.compile(r"(?:yes|no)\b", re.I)
_ASKING = re.compile(r"(?:how|what|why|when|where|who|which)\b", re.I)

# A claim that is skipped goes unchecked, so a courtesy must be a known phrase with only words that state no fact.
_OPENINGS = (
    "hi|hello|hey|thanks|thank you|cheers|good luck|you're welcome|sorry|i'm sorry"
    "|i apologi[sz]e|(?:best |kind )?regards|(?:that's |what )?(?:an? )?(?:great|good|excellent) question"
    "|(?:i )?hope(?:fully)?|(?:i'm |i'd be |i am )?(?:happy|glad) (?:to|i could) (?:help|assist)"
    "|(?:i|we) appreciate|good (?:morning|afternoon|evening)"
    "|(?:just )?let (?:me|us) know|feel free|(?:don't|do not) hesitate|if you (?:have|need|want)|if you'd like"
    "|have a (?:great|good|nice) day"
)
_EMPTY_WORDS = (
    "a about again and answers any anything ask asking assistance back can clarification clears concern concerns "
    "confusion contact contacting delay details else email explain for further getting have hear help helpful helps i "
    "if in inconvenience information inquiry interest is know let like me message more much need or other out patience "
    "question questions reach reaching so that the there there's things this to today touch trouble understanding up "
    "us useful very want was we with would writing you you'd your"
)
# With more words these would answer a question, as "Of course you can" does.
_ALONE = "sure|certainly|of course|please"
_COURTESY = re.compile(rf"{_ALONE}|(?:and )?(?:please )?(?:{_OPENINGS})(?: (?:{_EMPTY_WORDS.replace(' ', '|')}))*")
_ANNOUNCING = listed(
    """a according all also an and answer are as based below brief details documents example facts few find findings
    follow following follows for found here here's i important in information instance is keep key know main mind more
    namely need note notes on overview please points quick references remember see short should so some source sources
    specifically summarize summary that the these things this to what you your"""
)
_BETWEEN_CLAUSES = re.compile(r"[,.;!…—–]| - ")


class Statement(NamedTuple):
    """A sentence that claims something."""

    unit: Block
    #: Its words, and the parts that must all hold.
    claim: str
    parts: list[Clause]
    #: The lead-in, or the question, that each part is read after.
    lead: str
    #: True if the text says that it is false.
    denied: bool


def statements_in(document: Document, settings: Settings) -> tuple[list[Statement], list[Unchecked]]:
    """Return each sentence that claims something, and those that do not, with the reason."""
    found: list[Statement] = []
    left_out: list[Unchecked] = []
    split = settings.split
    before = ""
    for block, following in zip_longest(document.blocks, document.blocks[1:]):
        units = splitters.sentences(block, language=split.language, segmenter=split.segmenter)
        for unit in [block] if len(units) == 1 else units:
            words = unit.plain.removeprefix(number_of(unit.plain)) if block.kind == "item" else unit.plain
            claim = _CITATION.sub("", " ".join(words.split())).strip()
            # A short reply says nothing without its question.
            question, before = before if _is_question(before) and len(claim.split()) < 4 else "", claim
            lead = _lead(block)
            denied = is_denial(lead)
            if is_denial(opening := claim.partition(": ")[0]) and opening != claim:
                denied, claim = True, claim.partition(": ")[2]
            lead = "" if denied or (unit.sentence and not is_negated(lead)) else lead
            parts = []
            if not (reason := _why_no_claim(block, claim, lead)):
                settings.check_question(claim)
                parts = [Clause(claim, claim)] if denied or block.kind == "row" else clauses(claim)
                if question and _YES_OR_NO.match(claim) and asks_yes_or_no(question):
                    parts, denied = [Clause(claim, question)], is_negated(claim)
                elif question and not has_verb(claim):
                    lead = question
                elif claim.endswith(_COLONS):
                    parts[-1:] = _claimed_by(parts[-1], following)
            if parts := [part for part in parts if _has_words(part.text) and not is_pleasantry(part.text)]:
                found.append(Statement(unit, claim, parts, head(lead), denied))
            else:
                left_out.append(Unchecked(unit.id, reason or "lead-in", unit.start, unit.end, unit.text))
    if not found:
        raise InputError("the text to check has no sentence that claims anything; give one with statements")
    return found, left_out


def is_pleasantry(sentence: str) -> bool:
    """Tell whether a sentence is nothing but courtesy, such as "Hope this helps!"."""
    clauses = [" ".join(words) for words in map(words_in, _BETWEEN_CLAUSES.split(sentence)) if words]
    return bool(clauses) and all(map(_COURTESY.fullmatch, clauses))


def _is_announcement(lead_in: str) -> bool:
    """Tell whether a lead-in says only that something follows, as "Here is what I found:" does."""
    return _ANNOUNCING.issuperset(words_in(lead_in)) or is_pleasantry(lead_in)


def is_denial(lead: str) -> bool:
    """Tell whether a lead-in says that what follows is false."""
    return bool(_TRUE.search(lead) if is_negated(lead) else _FALSE.search(lead))


def _lead(block: Block) -> str:
    """Return what a block completes. The sentence before a list is a claim of its own, unless it ends in a colon."""
    lines = [line.removeprefix(number_of(line)) for line in (block.lead or "").splitlines()]
    lasts = (clauses(line)[-1].text for line in lines if line and not line.endswith((".", "!", "?", "？", "。")))
    leads = [last.rstrip(":： ") + ":" for last in lasts if is_denial(last) or not _is_announcement(last)]
    if not lines and block.headings and block.kind != "heading":
        title = block.headings[-1]
        is_bare = block.kind == "item" and not has_verb(block.plain) and not _is_announcement(title)
        return f"{title}:" if is_bare or is_denial(title) else ""
    return " ".join(leads)


def _claimed_by(part: Clause, following: Block | None) -> list[Clause]:
    """Return what the end of a lead-in claims by itself, beyond what is read with the block that follows."""
    said = part.whole.rstrip(":： ")
    if _is_announcement(said) or is_denial(said):
        return []
    if _is_announcement((rest := said.rpartition(", "))[2]) and has_verb(rest[0]):
        said = rest[0]
    is_completed = following is not None and following.lead is not None and following.kind != "heading"
    return [] if is_completed and is_open_ended(said) else [Clause(part.text, said + ".")]


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def _is_question(text: str) -> bool:
    return text.rstrip("\"'”’)").endswith(("?", "？"))


def _why_no_claim(block: Block, claim: str, lead: str) -> str | None:
    if block.kind in ("code", "definition", "markup") or (block.kind == "row" and block.pointer and not block.url):
        return "code" if block.kind == "code" else "pointer"
    if _is_question(claim) or not _has_words(claim):
        return "question" if _has_words(claim) else "no words"
    if (block.kind == "heading" or block.pointer) and not claim.endswith(_COLONS):
        # A title or a link's label names a topic, but a sentence is a claim however it is dressed.
        is_sentence = has_verb(claim) and len(claim.split()) > 2 and not _ASKING.match(claim)
        if not (is_sentence or claim.endswith((".", "!", "。")) or (lead and block.kind == "item")):
            return "heading" if block.kind == "heading" else "pointer"
    return "pleasantry" if is_pleasantry(claim) else None
