"""Recognise text that was written for machines: payloads, scripts, minified code and base64.

Dropping an answer costs more than ranking some noise, so every test here leans towards keeping.
"""

import re
from collections.abc import Iterator

from splitters.formats.tags import read_html, tokens

Found = tuple[int, int, str]

#: Nothing shorter is machine data, unless a tag says so.
_LEAST_CHARS = 120
#: A program's one-line output is far longer than a line that somebody wrote as an example.
_LINE_CHARS, _EXAMPLE_LINE_CHARS = 200, 1000

_ELEMENT = re.compile(r"`(?<!``)(`*+)[^`]*+`\1|<(script|style)\b[^<>]*+>", re.I)
_ELEMENT_ENDS = {name: re.compile(rf"</{name}\s*+>", re.I) for name in ("script", "style")}
_DATA_URI = re.compile(r"data:[\w.+-]++/[\w.+-]++(?:;[\w=.+-]++)*+,[^\s\"'<>)]{64,}+")
_URI_OPENING = re.compile(r"(?:!?\[[^\[\]]*+\]\(<?|<\w++\s[^<>]*+)\Z")
_URI_CLOSINGS = {"<": re.compile(r"[^<>]{0,300}+>"), "[": re.compile(r""">?(?:\s++"[^"]{0,300}+")?\)""")}
_BASE64 = re.compile(
    r"(?<![A-Za-z0-9+/_-])[A-Za-z0-9+/_-]{60,}+(?:[ \t]*+(?:\r\n?|\n)[ \t>]*+[A-Za-z0-9+/_-]{60,}+)*+"
    r"(?:(?:\r\n?|\n)[ \t>]*+[A-Za-z0-9+/]++(?==*+[ \t]*+(?:[\r\n]|\Z)))?=*+"
)
_ALL_AS_A = re.sub(rb"[A-Za-z0-9+/_-]", b"A", bytes(range(256)))
_CASE_CHANGE = re.compile(r"[a-z][A-Z0-9]|[0-9][A-Za-z]")
_LONG_LINE = re.compile(rf"(?<![^\r\n])[^\r\n]{{{_LINE_CHARS},}}+")
_JSON_START = re.compile(r'(?:\[\s*+){0,9}\{\s*+\\?"[^"\r\n]{0,200}+"\s*+:')
_JSON_KEY = re.compile(r'"\s*+:\s*+(?:[\[{"\\\d-]|true|false|null)')
_JSON_PART = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]', re.S)
_JSON_ARRAY = re.compile(r'\[(?:[-+\d.eE\s,\[\]]++|"[^"]*+"(?=\s*+[,\]]))++;?')
_ASSIGNMENT = re.compile(r"(?:(?:var|let|const) )?[\w$.]++ ?[=(] ?\Z")
_PLACEHOLDER = re.compile(r"\{\{[^{}]*+\}\}|\$\{[^{}]*+\}|&#?\w++;")
_WORD = re.compile(r"[^\W\d_]{2}")


def reason(text: str) -> str | None:
    """Return why the whole text is machine data, or None if any of it is meant for people."""
    if not (found := find(text, code=text.lstrip().startswith(("```", "~~~")))):
        return None
    edges = [0, *(edge for start, end, _ in found for edge in (start, end)), len(text)]
    rest = " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    if _WORD.search(re.sub(r"(?:```|~~~)\w*|-----[A-Z ]+-----", "", read_html(rest).plain)):
        return None
    return max(found, key=lambda one: one[1] - one[0])[2]


def find(text: str, *, code: bool = False) -> list[Found]:
    """Return the start, end and reason of each piece of machine data, in order and without overlaps.

    In `code`, scripts and readable JSON are examples, and are kept.
    """
    found = list(_elements(text)) if not code and "<" in text else []
    if len(text) >= _LEAST_CHARS:
        if "data:" in text:
            found += _data_uris(text)
        if '":' in text or '" :' in text:
            found += _json_objects(text, code)
        is_long_list = text[0] == "[" and not code and len(text) >= _LINE_CHARS and text.count(",") >= 20
        if is_long_list and _JSON_ARRAY.fullmatch(text):
            found.append((0, len(text), "JSON payload"))
        if "{" in text:
            found += _dense_lines(text, _EXAMPLE_LINE_CHARS // 2 if code else _LINE_CHARS)
        # This finds a long run of base64's characters many times as fast as the pattern does.
        if b"A" * 60 in text.encode("ascii", "replace").translate(_ALL_AS_A):
            found += _base64(text)
    kept: list[Found] = []
    for start, end, why in sorted(found, key=lambda one: (one[0], -one[1])):
        if not kept or start >= kept[-1][1]:
            kept.append((start, end, why))
        elif end > kept[-1][1]:
            kept[-1] = (kept[-1][0], end, kept[-1][2])
    return kept


def _elements(text: str) -> Iterator[Found]:
    position, never_closed = 0, set()
    while opening := _ELEMENT.search(text, position):
        position, name = opening.end(), (opening[2] or "").lower()
        if not name or name in never_closed:
            continue
        if closing := _ELEMENT_ENDS[name].search(text, position):
            body, position = text[position : closing.start()], closing.end()
            # "Put it between <script> and </script>" is prose.
            if not body.strip() or not all(word.isalpha() for word in body.split()):
                yield opening.start(), position, name
        elif opening.start() == 0 and any(mark in text[position:] for mark in "{;="):
            yield 0, next(tokens(text)).end, name
        else:
            never_closed.add(name)


def _data_uris(text: str) -> Iterator[Found]:
    for uri in _DATA_URI.finditer(text):
        start, end = uri.span()
        # The image or tag around it goes too, so that no half of one is left in the prose.
        opening = _URI_OPENING.search(text, max(0, start - 300), start)
        if opening and (closing := _URI_CLOSINGS["<" if opening[0][0] == "<" else "["].match(text, end)):
            start, end = opening.start(), closing.end()
        yield start, end, "data URI"


def _base64(text: str) -> Iterator[Found]:
    for run in _BASE64.finditer(text):
        sample = run[0][:2000]
        # Random base64 changes case or turns to a digit at a third of its places; names and paths rarely do.
        mixed = len(_CASE_CHANGE.findall(sample)) * 10 > len(sample) or (
            sample.count("AAAA") * 8 > len(sample) and not sample.isupper()
        )
        size = len("".join(run[0].split()))
        mixed = mixed or (size >= 400 and size % 4 == 0 and len(set(sample)) > 2 and sample != sample.lower())
        word_start = text.rfind(" ", max(0, run.start() - 500), run.start()) + 1
        in_address = "://" in text[max(word_start, run.start() - 500) : run.start()].rpartition("\n")[2]
        is_digests = "\n" in sample and not re.search("[G-Zg-z]", sample)
        if len(run[0]) >= _LINE_CHARS - 40 and mixed and not in_address and not is_digests:
            yield run.start(), run.end(), "base64"


def _json_objects(text: str, code: bool) -> Iterator[Found]:
    position = 0
    while opening := _JSON_START.search(text, position):
        start, position = opening.start(), _json_end(text, opening.start())
        size, line_count = position - start, text.count("\n", start, position) + text.count("\r", start, position)
        if code:
            is_payload = size > _EXAMPLE_LINE_CHARS * (line_count + 1) // (2 if line_count else 1)
        else:
            is_payload = size >= (_LINE_CHARS if size > 80 * line_count else _EXAMPLE_LINE_CHARS)
        if is_payload and len(_JSON_KEY.findall(text, start, min(position, start + 100_000))) >= 3:
            assignment = _ASSIGNMENT.search(text, max(0, start - 60), start)
            after = text[position : position + 2]
            end = position + len(after) - len(after.lstrip(");"))
            yield assignment.start() if assignment else start, end, "JSON payload"


def _json_end(text: str, start: int) -> int:
    depth = 0
    for part in _JSON_PART.finditer(text, start):
        depth += (part[0] in "[{") - (part[0] in "]}")
        if depth == 0:
            return part.end()
    return len(text)


def _dense_lines(text: str, least_chars: int) -> Iterator[Found]:
    for line in _LONG_LINE.finditer(text):
        sample = _PLACEHOLDER.sub("x", line[0][:20_000])
        statements = sample.count(";") + sample.count("function(") + sample.count("=>")
        is_code = len(sample) >= least_chars and statements >= 3 and sample.count("{") >= 2
        is_bracketed = len(sample) >= 2 * least_chars and line[0][0] in '{["' and line[0][-1] in "}],"
        if is_code and sample.count(" ") < len(sample) * 0.07 < sum(map(sample.count, "{}();=:,")):
            yield line.start(), line.end(), "minified code"
        elif is_bracketed and len(_JSON_KEY.findall(line[0], 0, 2000)) * 25 > len(line[0][:2000]):
            yield line.start(), line.end(), "JSON payload"
