"""Find the shortest words of a hit that answer, and their place in the document."""

import dataclasses
import html
import logging
import re
from difflib import SequenceMatcher
from typing import TYPE_CHECKING

from ranker.base.errors import ProviderError, StorageError
from ranker.base.notices import say_once
from ranker.base.ranking import Hit, Span, origin_of
from ranker.models import published
from ranker.pipeline.claims import asks_yes_or_no
from ranker.pipeline.options import Settings
from ranker.retrieval.passages import as_read
from splitters.in_force import struck_ranges

if TYPE_CHECKING:
    from ranker.models.extractor import Extraction

# The extractor doubts every paraphrase: right words get log-odds down to -15. Under -10, most of its choices are
# wrong unless they outweigh all the other runs together.
_LEAST_ODDS, _SURE = -10.0, 0.5

_TOKEN = re.compile(r"&#?\w{1,32};|[^\W\d_]+|\d+|\S")
_UNSEEN = re.compile(
    r"<(del|s|strike)\b[^<>]*+>(?:[^<]++|<(?!/?\1\b))*+</\1>|</?[a-z][^<>]*+>|(?<=\])\((?:[^()\s]++|\([^()]*+\))*+[^()]*+\)",
    re.IGNORECASE,
)
# A caller's block may be of any length. Past this, words are not looked for.
_MARKUP_CHARS = 20_000


class Extractor:
    """Reads hits for one question, each once. Only the local presets for English have the model."""

    def __init__(self, question: str, settings: Settings) -> None:
        self.question, self._settings = " ".join(question.split()), settings
        self._read: dict[str, Extraction | None] = {}
        self.exists = self._is_default = False
        if settings.provider.provider == "local":
            from ranker.providers.local.presets import preset_for

            preset = preset_for(settings.provider)
            self.exists = preset.english_only
            # Those who chose a small download, or a chat server's reading, fetch it only for a table.
            self._is_default = self.exists and preset.reads and settings.provider.chat_reader is None

    def with_span(self, hit: Hit) -> Hit:
        """Return the hit with its span, where the preset gives one unasked."""
        try:
            place = self.best(hit) if self._is_default else None
        except (ProviderError, StorageError) as error:
            # The ranking is whole without it, as on a machine that holds only the models that rank.
            say_once(f"the answer gets no span, since {error}")
            return hit
        return with_words(hit, *place) if place else hit

    def read(self, hit: Hit) -> "Extraction | None":
        """Return the odds of each run of `hit.plain`, or None if there is no model or no text."""
        if not self.exists:
            return None
        block = as_read(hit, self._settings.split.max_block_chars)
        if block.context not in self._read:
            from ranker.models.extractor import extract

            # The model was trained on running prose and whole questions.
            lines = block.context.removesuffix(block.plain).splitlines()
            lead = "".join(f"{line}{'.' * line[-1].isalnum()} " for line in lines if line)
            question = self.question + "?" * self.question[-1].isalnum()
            loader = self._settings.provider.model_loader()
            if not loader.has(published.EXTRACTOR):
                say_once("first use: finding an answer's own words downloads up to 0.3 GB", logging.INFO)
            self._read[block.context] = extract(loader.load(published.EXTRACTOR), question, lead, block.plain)
        return self._read[block.context]

    def best(self, hit: Hit) -> tuple[int, int] | None:
        """Return where in `hit.plain` the answer stands, if some words answer."""
        # "Dogs" of "Dogs are not allowed" would say the opposite of the sentence.
        if asks_yes_or_no(self.question) and " or " not in self.question:
            return None
        if not (extraction := self.read(hit)):
            return None
        start, end, odds = extraction.best()
        is_clear = odds >= _LEAST_ODDS or extraction.sureness >= _SURE
        return _whole_words(hit.plain, start, end) if is_clear else None


def with_words(hit: Hit, start: int, end: int) -> Hit:
    """Return the hit with the span that reads as `hit.plain[start:end]`, or with none if its text lacks those words."""
    if not (found := _in_text(hit, start, end)):
        return dataclasses.replace(hit, span=None)
    return dataclasses.replace(hit, span=Span(hit.text[found[0] : found[1]], *(origin_of(hit) + at for at in found)))


def _whole_words(text: str, start: int, end: int) -> tuple[int, int] | None:
    """Finish a word or a number that tokens cut, and drop the marks that only join it to the rest."""
    for word in re.finditer(r"[^\W_]++(?:(?<=\d)[.,:]\d++)*+", text):
        if word.start() < end and start < word.end():
            start, end = min(start, word.start()), max(end, word.end())
    words = text[start:end]
    start, end = end - len(words.lstrip(" \n,;:")), start + len(words.rstrip(" \n,;:."))
    return (start, end) if any(map(str.isalnum, words)) else None


def _in_text(hit: Hit, start: int, end: int) -> tuple[int, int] | None:
    """Line up what is read with what is written, token by token. A row's column names are read and not written."""
    if hit.text == hit.plain:
        return start, end
    text = hit.text[:_MARKUP_CHARS]
    unseen = struck_ranges(text) + [one.span() for one in _UNSEEN.finditer(text) if one[0] not in hit.plain]
    for left, right in unseen:
        text = text[:left] + " " * (right - left) + text[right:]
    read = list(_TOKEN.finditer(hit.plain, 0, _MARKUP_CHARS))
    written = [token for token in _TOKEN.finditer(text) if not html.unescape(token[0]).isspace()]
    ours, theirs = ([html.unescape(token[0]) for token in tokens] for tokens in (read, written))
    places: list[tuple[int, int]] = []
    changes = SequenceMatcher(None, ours, theirs, autojunk=len(read) > 1000).get_opcodes()
    for change, first, last, left, right in changes:
        for at in (at for at in range(first, last) if read[at].start() < end and start < read[at].end()):
            if change == "equal":
                places.append(written[left + at - first].span())
            elif change == "replace":
                # Markup inside a word, as in "**un**paid".
                pieces = [token for token in written[left:right] if token[0].isalnum()]
                if "".join(token[0] for token in pieces) == read[at][0]:
                    places.append((pieces[0].start(), pieces[-1].end()))
    return (places[0][0], places[-1][1]) if any(text[left].isalnum() for left, _ in places) else None
