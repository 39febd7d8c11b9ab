"""Find the earlier messages that a reply or a forwarded message carries below its own words, with no quoting marks."""

import re
from collections.abc import Sequence

from splitters.formats.outline import LABEL_CHARS, head
from splitters.span import Span

_FROM = "From|Von|De|Da|Van|Från|Fra|Od|От|Lähettäjä|Kimden|差出人|发件人|寄件者|보낸 사람"
_RULE = r"[-_—]{2,}+"
_TITLE = (
    "original message|forwarded message|ursprüngliche nachricht|weitergeleitete nachricht|message d.origine"
    "|message transféré|mensaje original|messaggio originale|mensagem original|oorspronkelijk bericht"
)
_TITLED = re.compile(rf"{_RULE} ?(?:{_TITLE}) ?{_RULE}|\ABegin forwarded message:", re.I)
_SENDER = re.compile(rf"(?:(?<=\A)|(?<=[-_—] ))\*?(?:{_FROM}) ?[:：]\*? ?([^<\[:：]*+)")
_FIELD = re.compile(r"(?<!\S)\*?[^\W\d_]{1,15}+ ?[:：]")
# "From: Leeds To: York Date: 3 May" is a booking. A message has an address or a time of day, and a subject.
_STAMP = re.compile(r"\w@\w|\d[:.]\d\d")
_SUBJECT = re.compile(
    r"(?<!\w)(?:Subject|Betreff|Objet|Asunto|Oggetto|Assunto|Onderwerp|Ämne|Emne|Temat|Předmět|Тема|Aihe|Konu"
    r"|件名|主题|主旨|제목) ?[:：]"
)
_OPENING_LINE = re.compile(rf"(?m)(?<=\S\n)(?=[ \t]*+(?:_{{8,}}+[ \t]*+$|{_RULE} ?(?:{_TITLE})|(?:{_FROM}) ?:))", re.I)
_WROTE = re.compile(r"On .*\d:\d\d(?: ?[AP]M)?(?: [A-Z]{2,4}\S*?)?,? ([^<>]+?) ?<[^<>@]++@[^<>]++> ?wrote:")
_HEADER_SPANS, _HEADER_CHARS, _WROTE_CHARS = 6, 3000, 250


def parted_at_headers(text: str) -> str:
    """Return plain text with a blank line before each earlier message, so that no paragraph has words of both."""

    def gap(line: re.Match[str]) -> str:
        follows_rule = text[max(0, line.start() - 3) : line.start()].strip().endswith(("--", "__"))
        is_header = _SUBJECT.search(text, line.start(), line.start() + _HEADER_CHARS)
        return "\n" if is_header and not follows_rule else ""

    return _OPENING_LINE.sub(gap, text)


def quote_earlier(spans: Sequence[Span]) -> None:
    """Make quotes of the spans from the first earlier message on, each read with the name of its sender."""
    label, is_marked = None, False
    last_marked = max((at for at, span in enumerate(spans) if span.kind == "quote"), default=-1)
    for at, span in enumerate(spans):
        wrote = _WROTE.fullmatch(span.plain) if at > last_marked and len(span.plain) < _WROTE_CHARS else None
        if (sender := wrote[1] if wrote else _sender(spans, at)) is not None:
            # A message that has quoting marks ends with them, and the reply may stand below it.
            is_marked = span.kind == "quote" and (is_marked or not label)
            said = f"Quoted from an earlier message{sender and ' by '}{head(sender, LABEL_CHARS)}:"
            label = Span(span.start, span.start, "label", "text", said)
        if label and (span.kind == "quote" or not is_marked):
            span.parent = span.parent or label
            span.kind = "quote" if span.kind in ("paragraph", "item") else span.kind


def _sender(spans: Sequence[Span], at: int) -> str | None:
    """Return who wrote the message whose header starts at this span, if one does. The name may be empty."""
    opening = spans[at].plain[:_HEADER_CHARS]
    is_titled, sender = _TITLED.match(opening), _SENDER.search(opening[:200])
    if not sender:
        return "" if is_titled else None
    header = " ".join(span.plain[:_HEADER_CHARS] for span in spans[at : at + _HEADER_SPANS])
    if not is_titled and not (_SUBJECT.search(header) and _STAMP.search(header) and len(_FIELD.findall(header)) > 2):
        return None
    # Without an address, the name runs up to the next field's.
    name = sender[1].rpartition(" ")[0] if opening[sender.end() :].startswith((":", "：")) else sender[1]
    return name.strip(' "*;')
