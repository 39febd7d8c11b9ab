"""Find where sentences end."""

import re
from collections.abc import Iterator

from splitters.sentence import segmenters
from splitters.sentence.prose import Prose

#: Stops that end a sentence and nothing else, in the scripts that have them.
_FULL_STOPS = "。！？।॥؟۔።։။។"
_STOP = f"[.!?…．{_FULL_STOPS}]"
# Wherever a sentence might end: after a stop, or before the next entry of a list run into one line.
_CANDIDATE = re.compile(
    rf"{_STOP}(?<!{_STOP}{_STOP}){_STOP}*+[\"'”’»)\]」』）]*+(?!\s*+\Z)(?:(?<![ -~])|(?![a-z0-9=/,;:.-]))"
    r"|\)(?:(?<=\s[a-z\d]\))|(?<=\s\d\d\)))(?=\s)|[•⁃]"
)
_GREEK_CANDIDATE = re.compile(rf"{_CANDIDATE.pattern}|[;\u037e](?=\s++\S)")
_LAST_WORD = re.compile(r"(?<!\S)[^\W\d_]{3,30}+\Z")
_SHORT_WORD = re.compile(r"\b([^\W\d_]{1,4})\.\Z")
_TITLES = frozenset("dhr dr dra drs mevr mgr mlle mme mr mrs prof sr sra sres srta".split())  # noqa: SIM905
_ITEM_NUMBER = re.compile(r"\s*+\d++[.)]")
_NEXT_WORD = re.compile(r"\s++([^\W\d_])(?![.)])")
_QUOTES = re.compile(r"[\"“”„«»()\[\]「」『』（）‘]|'(?<!\w')")
_PAIRS = ("()", "[]", "“”", "«»", "「」", "『』", "（）")
_CLOSING = re.compile(r"(?:</[^<>]*+>|[*_~]++(?!\w)|[\"'”’»)」』）]++(?!\w)|\[\^?\w{1,9}\](?![(:]))*+")
_WORD_CHARACTER = re.compile(r"[^\W_]")

# Both libraries are quadratic or worse in the stops of one call, so a call sees only so many.
_WINDOW_CHARS, _WINDOW_STOPS = 1500, 16
#: A full window with fewer characters a stop than this is not prose, and no library is asked about it.
_LEAST_CHARS_A_STOP = 5


def may_hold_sentences(text: str) -> bool:
    """Say, cheaply, whether the text could be more than one sentence."""
    return _GREEK_CANDIDATE.search(text) is not None


def sentence_ends(source: str, prose: Prose, language: str, segmenter: str) -> list[int]:
    """Return the offsets inside the source at which one sentence ends and another follows."""
    text = prose.text
    previous = 0
    ends: list[int] = []
    last_word = next((index for index in range(len(text) - 1, -1, -1) if text[index].isalnum()), 0)
    for end in _ends(text, language, segmenters.chosen(segmenter, language)):
        if end <= previous or end > last_word or not _WORD_CHARACTER.search(text, previous, end):
            continue
        # pysbd's Arabic and Persian rules end a sentence at every comma and colon.
        if text[end - 1] in ",،:" or (end < 12 and _ITEM_NUMBER.fullmatch(text, 0, end)):
            continue
        if language != "en" and _is_abbreviation(text, end):
            continue
        previous, offset = end, prose.after(end)
        if text[end].isspace():
            # Whatever was hidden before the space, such as a closing mark or a citation, stays behind.
            offset = prose.after(end + 1) - 1
            offset = mark[0] if (mark := prose.mark_at(offset)) else offset
        elif closing := _CLOSING.match(source, offset):
            offset = closing.end()
        if offset < len(source) and (not ends or offset > ends[-1]):
            ends.append(offset)
    return ends


def _is_abbreviation(text: str, end: int) -> bool:
    """Say whether a title ends here, or a short word that a small letter follows. Only English rules know these."""
    word, following = _SHORT_WORD.search(text, max(0, end - 6), end), _NEXT_WORD.match(text, end)
    return word is not None and (word[1].lower() in _TITLES or (following is not None and following[1].islower()))


def _ends(text: str, language: str, library: str) -> Iterator[int]:
    """Take the stops that leave no doubt, and ask the library about the stretches between them."""
    start = 0
    doubtful: list[int] = []
    for stop in (_GREEK_CANDIDATE if language == "el" else _CANDIDATE).finditer(text):
        if stop.end() < 12 and _ITEM_NUMBER.fullmatch(text, 0, stop.end()):
            continue
        if _is_certain(text, start, stop, language, library):
            yield from _asked(text, start, stop.end(), doubtful, language, library)
            yield stop.end()
            start, doubtful = stop.end(), []
        else:
            doubtful.append(stop.end())
    yield from _asked(text, start, len(text), doubtful, language, library)


def _is_certain(text: str, start: int, stop: re.Match[str], language: str, library: str) -> bool:
    if stop[0] not in _FULL_STOPS:
        # pysbd reads 0.17 million characters a second, so it is spared the plain cases. sentencex needs no help.
        if library != "pysbd" or stop[0] != ".":
            return False
        word = _LAST_WORD.search(text, max(0, stop.start() - 30), stop.start())
        following = _NEXT_WORD.match(text, stop.end())
        if not (word and following and following[1].isupper()) or word[0].lower() in segmenters.abbreviations(language):
            return False
    since = text[max(start, stop.start() - _WINDOW_CHARS // 3) : stop.start()]
    marks = "".join(_QUOTES.findall(since))
    return not marks or (
        not marks.count('"') % 2
        and not any(mark in marks for mark in "'‘„")
        and all(marks.count(left) == marks.count(right) for left, right in map(tuple, _PAIRS))
    )


def _asked(text: str, start: int, end: int, stops: list[int], language: str, library: str) -> Iterator[int]:
    """Ask about `stops` in bounded windows, each of which starts where the last one found an end."""
    ask = segmenters.pysbd_ends if library == "pysbd" else segmenters.sentencex_ends
    first = 0
    while first < len(stops):
        start = max(start, stops[first] - _WINDOW_CHARS // 2)
        window = [stop for stop in stops[first : first + _WINDOW_STOPS] if stop <= start + _WINDOW_CHARS]
        after = first + len(window)
        limit = min(end if after == len(stops) else stops[after], window[-1] + 200)
        if len(window) == _WINDOW_STOPS and window[-1] - window[0] < _LEAST_CHARS_A_STOP * _WINDOW_STOPS:
            found = [stop for stop in window if text[stop].isspace()]
        else:
            found = [start + offset for offset in ask(text[start:limit], language) if offset]
            found = [one for one in found if one < limit and one <= window[-1] + 2 and _may_end(text, one)]
        yield from found
        # The stops after the last end are asked about again, with more of what follows them.
        again = [stop for stop in window if found and stop > found[-1]]
        first = after - (len(again) if after < len(stops) and len(again) < len(window) // 2 else 0)
        start = found[-1] if found else max(start, window[-1] - 200)


def _may_end(text: str, end: int) -> bool:
    """Refuse an end inside a word, as in `?q=1` or `file.Name`, but not one that lacks only its space."""
    return text[end].isspace() or not text[end - 1].isascii() or (text[end - 1] in ".!?" and text[end].isupper())
