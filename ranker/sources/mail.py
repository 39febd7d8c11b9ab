"""Read a message, or a mailbox of them: the subject as the heading, who wrote to whom, the body and its files."""

import codecs
import dataclasses
import email
import email.policy
import io
import mimetypes
import re
from collections.abc import Iterator
from contextlib import suppress
from email.message import Message
from itertools import groupby

from ranker.base.errors import InputError
from ranker.sources.composing import Composer, Place
from ranker.sources.decoding import HEAD_BYTES, decode, is_wide
from ranker.sources.formats import format_of
from ranker.sources.reading import extracted_from, unpacked
from ranker.sources.replies import parted_at_headers, quote_earlier
from splitters.assemble import suffix
from splitters.formats.html_looks import masked
from splitters.formats.plain import plain_spans
from splitters.formats.tags import STRUCK_OUT, read_html
from splitters.lines import with_line_feeds
from splitters.span import collapsed

_SEPARATOR = re.compile(rb"(?:\A|(?<=\n))From \S[^\n]*\n(?=[!-9;-~]++:)")
_ESCAPED_FROM = re.compile(rb"(?<=\n)>(?=>*+From )")
# Relays and editors pad lines, which stops the standard library from joining those of quoted-printable text.
_PADDED = re.compile(rb"(?m)=[ \t]++$")
_SHOWN_HEADERS = ("From", "To", "Cc", "Date")
# The standard library's parser of headers is quadratic.
_HEADER_CHARS = 2000
_NAME_CHARS = 200
#: Each attachment may unpack to the size limit before it is refused, so their number bounds a message's time.
_MOST_FILES = 100
#: How deep attached messages lie in one another.
_MOST_DEPTH = 10
_QUOTE_MARKS = re.compile(r"^(?:> ?)++", re.M)
_HEAD = re.compile(r"<title\b[^<>]*+>[^<>]*+</title>", re.I)
_SUPERSETS = {"iso8859-1": "cp1252", "gb2312": "gb18030", "gbk": "gb18030", "euc_kr": "cp949", "shift_jis": "cp932"}


def read(data: bytes, composer: Composer) -> None:
    data = _normalised(data, composer.name)
    if not _SEPARATOR.match(data):
        _Letter(composer, composer.name).add(data)
        return
    for number, message in enumerate(_messages(data), 1):
        composer.move_to(Place("message", number))
        try:
            _Letter(composer, f"message {number} of {composer.name}").add(message)
        except _UnreadableError as error:
            composer.unread.append(f"passed over: {error}")


def _normalised(data: bytes, name: str) -> bytes:
    if is_wide(data[:HEAD_BYTES]):
        data = decode(data, name).encode(errors="replace")
    return _PADDED.sub(b"=", re.sub(rb"\r\n?", b"\n", data.removeprefix(codecs.BOM_UTF8).lstrip()))


def _messages(data: bytes) -> list[bytes]:
    return [_ESCAPED_FROM.sub(b"", one) for one in _SEPARATOR.split(data)[1:]] if _SEPARATOR.match(data) else [data]


class _UnreadableError(InputError):
    """One message cannot be read, which need not stop the rest of a mailbox."""


class _ShortHeaders(email.policy.Compat32):
    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        name, value = super().header_source_parse(sourcelines)
        return name, value[:_HEADER_CHARS].rstrip()


class _Letter:
    def __init__(self, composer: Composer, name: str) -> None:
        self._composer = composer
        self._name = name
        self._attached = 0

    def add(self, data: bytes, level: int = 1) -> None:
        try:
            message = email.message_from_bytes(data, policy=_ShortHeaders())
            if not any(name in message for name in (*_SHOWN_HEADERS, "Subject", "Content-Type")):
                raise _UnreadableError(f"{self._name} is damaged or is not a mail message; save it again as .eml")
            self._add_message(message, level)
        except RecursionError as error:
            raise _UnreadableError(f"{self._name} has parts nested too deeply; save its text alone") from error
        if any("Boundary" in type(defect).__name__ for defect in message.defects):
            self._composer.unread.append(
                f"{self._name} is cut short or damaged, so some of it may be missing; save it again"
            )

    def _add_message(self, message: Message, level: int) -> None:
        parts = list(self._parts(message))
        headers = {name: self._header(_raw(message, name)) for name in _SHOWN_HEADERS}
        attached = (part.get_filename() or "" for part in parts if not _is_body(part))
        headers["Attachments"] = ", ".join(filter(None, map(self._header, attached)))
        self._composer.add(self._header(_raw(message, "Subject")) or "No subject", "heading", level=level)
        self._composer.add("\n".join(f"{name}: {value}" for name, value in headers.items() if value))
        first = len(self._composer.spans)
        for part in filter(_is_body, parts):
            if part.get_content_subtype() == "html":
                for span in self._composer.add_html(_HEAD.sub("", self._text(part))):
                    span.level += level if span.level else 0
            else:
                self._add_plain(part)
        quote_earlier(self._composer.spans[first:])
        for part in parts:
            if part.get_content_type() == "message/rfc822":
                for forwarded in _inner(part):
                    self._add_message(forwarded, level + 1)
            elif not _is_body(part) and _may_hold_text(part):
                self._add_file(part, level + 1)

    def _add_file(self, part: Message, level: int) -> None:
        content = part.get_payload(decode=True)
        if not isinstance(content, bytes) or not content.strip():
            return
        name = self._header(part.get_filename() or "")[:_NAME_CHARS] or "unnamed"
        name += "" if "." in name else mimetypes.guess_extension(part.get_content_type()) or ""
        called, encoding = f"the attachment {name} of {self._name}", None
        self._attached += 1
        is_media = part.get_content_maintype() in ("image", "audio", "video")
        faults = {
            "is a picture or a recording, which is not read; save its words as text or PDF": is_media,
            f"lies over {_MOST_DEPTH} messages deep, and was not read; save it apart": level > _MOST_DEPTH,
            f"follows {_MOST_FILES} others, and was not read; save it apart": self._attached > _MOST_FILES,
        }
        if fault := next((fault for fault, holds in faults.items() if holds), None):
            self._composer.unread.append(f"{called} {fault}")
            return
        if part.get_content_maintype() == "text" and part.get_content_charset():
            with suppress(InputError):
                content, encoding = self._text(part).encode(errors="replace"), "utf-8"
        self._attach(content, name, called, level, encoding)

    def _attach(self, content: bytes, name: str, called: str, level: int, encoding: str | None) -> None:
        """Add a file by the reader of its own format, or note why not."""
        options = dataclasses.replace(self._composer.options, encoding=encoding)
        try:
            content = unpacked(content, called, options)
            found = format_of(io.BytesIO(content), called, "auto", claimed=suffix(name))
            file = None if found.name == "mail" else extracted_from(found, content, called, options)
            # Half of the room is left for the messages that follow.
            if file and len(file.text) > self._composer.room // 2:
                raise options.too_large(f"with the text before it, {called}")
        except InputError as error:
            self._composer.unread.append(str(error))
            return
        if file:
            self._composer.attach(file, name, level, is_parsed=bool(found.reader))
            return
        try:
            for message in _messages(_normalised(content, called)):
                self.add(message, level)
        except _UnreadableError as error:
            self._composer.unread.append(f"{called} was not read: {error}")

    def _parts(self, part: Message) -> Iterator[Message]:
        """Yield the parts in order, and of several forms of the same text only one."""
        kind = part.get_content_type()
        is_armoured = kind == "text/plain" and str(part.get_payload()).lstrip().startswith("-----BEGIN PGP MESSAGE")
        if is_armoured or "pkcs7-mime" in kind or kind == "multipart/encrypted":
            raise _UnreadableError(f"{self._name} is encrypted; decrypt it in a mail program and save that copy")
        if part.get_content_maintype() != "multipart" or not part.is_multipart():
            yield part
            return
        forms = [list(self._parts(inner)) for inner in _inner(part)]
        if kind == "multipart/alternative" and forms:
            # The plain form comes first and is the cleaner, unless it only says to look at the other.
            sizes = [sum(map(self._size, form)) for form in forms]
            full = [form for form, size in zip(forms, sizes, strict=True) if 2 * size >= max(sizes)]
            # It also shows as standing what the other strikes out, and lacks the files that lie inside that.
            chosen = next((form for form in forms if any(map(self._strikes, form))), full[0])
            files = [one for form in forms if form is not chosen for one in form if one.get_filename()]
            forms = [chosen, [one for one in files if not _is_body(one)]]
        for form in forms:
            yield from form

    def _strikes(self, part: Message) -> bool:
        return _is_body(part) and part.get_content_subtype() == "html" and STRUCK_OUT in masked(self._text(part))[0]

    def _size(self, part: Message) -> int:
        if not _is_body(part):
            return 0
        text = self._text(part)
        return len(read_html(masked(text)[0]).plain if part.get_content_subtype() == "html" else collapsed(text))

    def _add_plain(self, part: Message) -> None:
        text = with_line_feeds(self._text(part))
        for is_quoted, lines in groupby(text.split("\n"), key=lambda line: line.startswith(">")):
            run = _QUOTE_MARKS.sub("", "\n".join(lines))
            if str(part.get_param("format")).lower() == "flowed":
                joint = "" if str(part.get_param("delsp")).lower() == "yes" else " "
                run = re.sub(r"(?<!^--) \n(?=.)", joint, run, flags=re.M)
            spans = plain_spans(run := parted_at_headers(run).strip(), is_typed=True)
            for span in spans:
                span.kind = "quote" if is_quoted else span.kind
            if spans:
                self._composer.add_parsed(run, spans)

    def _text(self, part: Message) -> str:
        content = part.get_payload(decode=True)
        return self._decoded(content, part.get_content_charset()) if isinstance(content, bytes) else ""

    def _decoded(self, content: bytes, declared: str | None) -> str:
        try:
            encoding = codecs.lookup(self._composer.options.encoding or declared or "utf-8").name
            return content.decode(_SUPERSETS.get(encoding, encoding))
        except (LookupError, ValueError):
            # Mail programs often declare what they do not send.
            return decode(content, self._name)

    def _header(self, raw: str) -> str:
        raw = self._decoded(raw[:_HEADER_CHARS].encode(errors="surrogateescape"), None)
        return collapsed(str(email.policy.default.header_factory("Subject", collapsed(raw))))


def _raw(message: Message, name: str) -> str:
    return ", ".join(value for key, value in message.raw_items() if key.lower() == name.lower())


def _inner(part: Message) -> list[Message]:
    return [inner for inner in part.get_payload() if isinstance(inner, Message)] if part.is_multipart() else []


def _is_body(part: Message) -> bool:
    kind = part.get_content_type()
    # A part that claims to have several and has none is read as the text that it is.
    is_text = kind in ("text/plain", "text/html") or kind.startswith("multipart/")
    return is_text and part.get_content_disposition() != "attachment"


def _may_hold_text(part: Message) -> bool:
    """A signature holds none, and a picture that is shown in the body is most often a logo."""
    if part.get_content_maintype() == "image":
        return part.get_content_disposition() == "attachment" and "Content-ID" not in part
    return not part.get_content_type().endswith(("-signature", "pgp-keys"))
