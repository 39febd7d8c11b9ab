"""Recognise the English courtesies that open and close a generated answer, and claim nothing.

A claim that is skipped goes unchecked, so each clause must be a known phrase with only words that state no fact.
"""

import re

_OPENINGS = (
    "hi|hello|hey|thanks|thank you|cheers|good luck|you're welcome|sorry|i'm sorry"
    "|i apologi[sz]e|(?:best |kind )?regards|(?:that's |what )?(?:an? )?(?:great|good|excellent) question"
    "|(?:i )?hope(?:fully)?|(?:i'm |i'd be |i am )?(?:happy|glad) (?:to|i could) (?:help|assist)"
    "|(?:just )?let me know|feel free|(?:don't|do not) hesitate|if you (?:have|need|want)|if you'd like"
    "|have a (?:great|good|nice) day"
)
_EMPTY_WORDS = (
    "a about again answers any anything ask asking assistance can clarification clears confusion details else explain "
    "for further have help helpful helps i if information is know let like me more much need or other out question "
    "questions reach so that the there there's things this to up useful very want was with would you you'd your"
)
# With more words these would answer a question, as "Of course you can" does.
_ALONE = "sure|certainly|of course|please"
_COURTESY = re.compile(rf"{_ALONE}|(?:please )?(?:{_OPENINGS})(?: (?:{_EMPTY_WORDS.replace(' ', '|')}))*")
_BETWEEN_CLAUSES = re.compile(r"[,.;!…—–]| - ")
_WORD = re.compile(r"[\w']+")


def is_pleasantry(sentence: str) -> bool:
    """Tell whether a sentence is nothing but courtesy, such as "Hope this helps!"."""
    parts = _BETWEEN_CLAUSES.split(sentence.casefold().replace("’", "'"))
    clauses = [" ".join(words) for part in parts if (words := _WORD.findall(part))]
    return bool(clauses) and all(map(_COURTESY.fullmatch, clauses))
