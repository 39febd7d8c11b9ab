"""Recognise the English courtesies that open and close a generated answer, and claim nothing.

A claim that is skipped goes unchecked, so each clause must be a known phrase with only words that state no fact.
"""

import re

from ranker.pipeline.grounding.clauses import listed, words_in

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


def is_pleasantry(sentence: str) -> bool:
    """Tell whether a sentence is nothing but courtesy, such as "Hope this helps!"."""
    clauses = [" ".join(words) for words in map(words_in, _BETWEEN_CLAUSES.split(sentence)) if words]
    return bool(clauses) and all(map(_COURTESY.fullmatch, clauses))


def is_announcement(lead_in: str) -> bool:
    """Tell whether a lead-in says only that something follows, as "Here is what I found:" does."""
    return _ANNOUNCING.issuperset(words_in(lead_in)) or is_pleasantry(lead_in)
