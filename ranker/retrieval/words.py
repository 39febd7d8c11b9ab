"""Find the words of a text, and the forms under which each can be searched."""

import unicodedata
from collections.abc import Iterator
from itertools import pairwise

import regex

_SYLLABIC = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ーｰﾞﾟ"
_CLUSTERED = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_UNSPACED = rf"[[{_SYLLABIC}{_CLUSTERED}]&&[\p{{L}}\p{{Nl}}]]"
# Soft hyphens, joiners, variation selectors and the Arabic tatweel change only how a word is drawn.
_INVISIBLE = r"\xad\u0640\u200c\u200d\u2060\ufe00-\ufe0f\U000e0100-\U000e01ef"
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}]"
_RUN = rf"{_LETTER}[{_LETTER}\p{{M}}{_INVISIBLE}]*+"
_JOINER = r"(?:_++|::|[-‐‑.'’]|(?<=\d),(?=\d{3}(?!\d)))"

WORD = regex.compile(
    r"\x1b\[[\d;]{0,20}m(*SKIP)(*FAIL)"  # A log's colour code would stick to the word after it.
    rf"|(?P<unspaced>{_UNSPACED}[{_UNSPACED}\p{{M}}{_INVISIBLE}]*+)"
    rf"|{_RUN}(?:{_JOINER}{_RUN}){{0,15}}(?:\+\+|(?<=\b\pL)#(?!\pL))?"
    r"|\p{Emoji_Presentation}",
    regex.V1,
)

_HIDDEN = regex.compile(rf"[{_INVISIBLE}]+|(?<=\d),(?=\d)")
# No script stacks eight marks, and normalising a taller stack takes quadratic time.
_STACK = regex.compile(r"([\pMﾞﾟ]{8})[\pMﾞﾟ]++")
# A point between digits belongs to a number or a version, and separates nothing.
_PIECE = regex.compile(r"(?:[\pL\pM\pN']++|(?<=\d)\.(?=\d))++(?:\+\+|#)?|\p{Emoji_Presentation}")
_HUMP = regex.compile(r"(?<=[\p{Ll}\d])(?=\p{Lu}\p{Ll})|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})")
_NAME_AND_NUMBER = regex.compile(r"(?|(\pL{3,}+)([\d.]++)|([\d.]++)(\pL++))")
_VERSION = regex.compile(r"v?((\d++\.\d++)[\d.]*+)")
_CLUSTER = regex.compile(r"\PM\pM*+")
_IS_CLUSTERED = regex.compile(rf"[{_CLUSTERED}]").match
_IS_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}ー]").match
# In other scripts a mark is a vowel or makes another letter, as in Devanagari or the Russian й.
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Arabic}\p{Hebrew}])\p{Mn}++|(?<=е)\u0308")
_OTHER_DIGIT = regex.compile(r"[^\D0-9]")
_PLAIN_LETTERS = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ħ": "h", "ı": "i"}
)
_LONG_ELISIONS = frozenset("all coll dall dell nell quell quest sull jusqu lorsqu puisqu quoiqu".split())  # noqa: SIM905
_APOSTROPHES = str.maketrans("’ʼ", "''")


def forms(word: str) -> list[str]:
    """Return a spaced word's searchable forms in lower case: the whole, then the parts of an identifier.

    The whole has no separators, so `max_size`, `maxSize` and `max-size` find one another.
    """
    if word.isascii() and word.isalpha() and (word.islower() or word.istitle()):
        return [word.lower()]
    pieces = [_without_clitics(piece) for piece in _PIECE.findall(_normal(word).translate(_APOSTROPHES))]
    whole = "".join(f"{a}-" if a[-1:].isdigit() and b[:1].isdigit() else a for a, b in pairwise([*pieces, ""]))
    if len(pieces) > 1 and whole.isalpha() and len(whole) == len(pieces):
        return [whole.casefold()]  # An abbreviation such as U.S.
    found = [whole.casefold(), *(part for piece in pieces for part in _parts(piece))]
    return [form for form in dict.fromkeys(_without_dot_above(form) for form in found) if form]


def grams(run: str) -> list[str]:
    """Return the overlapping n-grams of a run in a script that puts no spaces between words."""
    units: list[str] = _CLUSTER.findall("".join(_normal(run).split()))
    if len(units) == 1:
        return units
    # One ideograph or Hangul syllable can be a word; one kana or Thai letter says nothing.
    singles = [unit for unit in units if not _IS_KANA(unit) and not _IS_CLUSTERED(unit)]
    pairs = [a + b for a, b in pairwise(units)]
    triples = [pair + c for pair, c in zip(pairs, units[2:], strict=False) if _IS_CLUSTERED(c)]
    return singles + pairs + triples


def unaccented(form: str) -> str:
    """Return a lower-case form as it is typed on a keyboard without accents."""
    if form.isascii():
        return form
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", form))
    bare = _OTHER_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0], digit[0])), bare)
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def _normal(word: str) -> str:
    if word.isascii() and "," not in word:
        return word
    return unicodedata.normalize("NFKC", _STACK.sub(r"\1", _HIDDEN.sub("", word)))


def _without_dot_above(form: str) -> str:
    # Case folding turns the Turkish İ into i and a combining dot, which no stemmer knows.
    return form.replace("i\u0307", "i")


def _without_clitics(piece: str) -> str:
    """Give `user` for user's, `eau` for l'eau, and `dont` for don't."""
    if "'" not in piece or piece.lower().endswith("n't"):
        return piece.replace("'", "")
    parts = piece.split("'")
    if parts[-1].lower() in ("s", "d", "m", "ll", "re", "ve"):
        parts.pop()
    if parts[0].lower() in _LONG_ELISIONS:
        return parts[-1]
    # What follows a whole word is a suffix, as in Turkish, and may be the longer of the two.
    return parts[0] if len(parts[0]) > 2 else max(parts, key=len)


def _parts(piece: str) -> Iterator[str]:
    yield piece.casefold()
    if piece.endswith("++") and len(piece) > 4:
        yield piece[:-2].casefold()
    for hump in _HUMP.split(piece):
        part = hump.casefold()
        yield part
        if match := _VERSION.fullmatch(part) or _NAME_AND_NUMBER.fullmatch(part):
            yield from match.groups()
