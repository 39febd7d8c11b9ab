"""Cut HTML into tags and text, with offsets, in linear time.

`html.parser` is quadratic on unclosed tags, raises on `<![x]>` and differs between patch releases.
Guarding it would take this same scan, so the scan is used directly and the tests compare the two.
"""

import re
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple

from splitters.formats.html_marks import before_raised, mark_end
from splitters.in_force import box, left_standing, spelled, struck, with_boxes
from splitters.span import Reading, collapsed, has_words

# The last `>` is optional so that a failed tag is consumed, and never scanned again from within.
_TAG = re.compile(
    r"""<(?:(/?)([A-Za-z][^\s/<>]*+)((?:[^<>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?)*+)(>?)"""
    r"""|(!--)|!\[CDATA\[|[!?][^<>]*+>)"""
)
_ATTRIBUTE = re.compile(r"""([^\s=/"']++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S*+)))?""")
_OPAQUE = {"script": "script", "style": "style", "svg": "inline SVG", "template": "template"}
_CLOSERS = {name: re.compile(rf"</{name}\s*+>", re.I) for name in _OPAQUE} | {"!--": re.compile("--!?>")}
_RESUMES = re.compile(r"<(?:p|div|h[1-6]|/?body|/head|main|article)[\s>]", re.I)
#: All but `ruby` say again what stands beside them: a word's sound, or a formula's source.
_GLOSSES = frozenset(("ruby", "rt", "rp", "annotation"))
#: A box that is never shown, and only lets a style sheet open a menu, an answer or a note.
_UNFOLDS = re.compile(
    r"(?:margin|md|nav|menu)[-_]++toggle|collaps|accordion|drawer|toctree|read-?more|aria-(?:expanded|haspopup)", re.I
)
MAY_BE_BOX = re.compile("checkbox|radio|checked|data-inline-task-id")
_CODE = re.compile(r"<(?:code|tt|kbd|samp)\b", re.I)
_LONG_NUMBER = re.compile(r"&#(?=\d{10})")

#: Stands for each struck character in a masked copy. A browser shows none that a page holds itself.
STRUCK_OUT = "\x00"
_STRUCK_RUN = re.compile(f"{STRUCK_OUT}++")

BLOCK_TAGS = frozenset(
    """address article aside blockquote body button caption center dd details dialog div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html legend li main menu nav
    noscript ol p pre section select summary table tbody td textarea tfoot th thead title tr ul
    """.split()  # noqa: SIM905
)


class Token(NamedTuple):
    """`kind` is text, open, close or opaque. An opaque token's name says why nobody reads it."""

    kind: str
    start: int
    end: int
    name: str = ""
    attributes: str = ""


# This takes a third of the time of `Token()`, and a page has a token for every twenty characters.
_new = tuple.__new__


def tokens(html: str) -> Iterator[Token]:
    """Yield tokens that cover the HTML. A script, style, drawing or comment is one opaque token."""
    done = 0
    never_closed: set[str] = set()
    tags = _TAG.finditer(html)
    while found := next(tags, None):
        start, position = found.span()
        slash, name, attributes, bracket, comment = found.groups()
        name = (name or comment or "").lower()
        if bracket == "":
            continue
        kind = "close" if slash else "open"
        if name in _CLOSERS and not slash and not (attributes or "").endswith("/"):
            if name not in never_closed and (closer := _CLOSERS[name].search(html, start + 2 if comment else position)):
                position = closer.end()
            else:
                never_closed.add(name)
                if comment:
                    continue
                # A browser would drop the rest of the page, but a lost end tag should not cost that.
                resumes = _RESUMES.search(html, position)
                position = resumes.start() if resumes else len(html)
            tags = _TAG.finditer(html, position)
            kind = "opaque"
            name = _OPAQUE.get(name, "comment")
            attributes = ""
        if done < start:
            yield _new(Token, ("text", done, start, "", ""))
        yield _new(Token, (kind, start, position, name, attributes or ""))
        done = position
    if done < len(html):
        yield Token("text", done, len(html))


def attributes(source: str) -> dict[str, str]:
    """Return a tag's attributes by their lower-case names."""
    return {name.lower(): decoded(a or b or c) for name, a, b, c in _ATTRIBUTE.findall(source)[::-1]} if source else {}


def decoded(text: str) -> str:
    """Return the text with its character references resolved."""
    # `unescape` raises on a number of several thousand digits.
    return unescape(_LONG_NUMBER.sub("&amp;#", text)) if "&" in text else text


def box_of(source: str) -> str:
    """Return the box that an element with these attributes shows, if any."""
    given = attributes(source)
    is_input = given.get("type", "").lower() in ("checkbox", "radio")
    if is_input or given.get("role") in ("checkbox", "radio", "switch"):
        if _UNFOLDS.search(" ".join([given.get("class", ""), *given])):
            return ""
        return f" {box('checked' in given or given.get('aria-checked') == 'true')} "
    # The checklists of Notion, Confluence and Quill are drawn by a style sheet.
    classes = given.get("class", "").split()
    if "checkbox-on" in classes or "checkbox-off" in classes or "data-inline-task-id" in given:
        return f" {box('checkbox-on' in classes or 'checked' in classes)} "
    return f" {box(given['data-list'] == 'checked')} " if given.get("data-list") in ("checked", "unchecked") else ""


def read_html(html: str, *, code: bool = False, unmasked: str | None = None) -> Reading:
    """Return a fragment's text, without footnote marks and line numbers, and its first link. Code keeps its spaces.

    Given the fragment as it was before it was masked, the text keeps its boxes, and its struck words in their marks.
    """
    parts: list[str] = []
    url, in_link, linked, unlinked = None, False, False, False
    glosses: list[str] = []
    in_gloss, last_gloss_end = False, max(html.rfind("</ruby"), html.rfind("</annotation"))
    unread_until = 0
    for kind, start, end, name, source in tokens(html):
        if start < unread_until:
            continue
        if kind == "open" and (source or name == "sup") and (stop := mark_end(html, name, source, end, code=code)):
            unread_until = stop
            parts.append(" " * (not code and html[stop : stop + 1].isalnum()))
        elif name in _GLOSSES:
            in_gloss = kind == "open" and name != "ruby" and start < last_gloss_end
        elif kind == "text" and in_gloss:
            glosses.append(decoded(html[start:end]))
        elif kind == "text":
            text = decoded(_with_marks(html[start:end], unmasked[start:end]) if unmasked else html[start:end])
            parts.append(text)
            unlinked = unlinked or (not in_link and any(map(str.isalpha, text)))
        elif name == "a":
            target = attributes(source).get("href") if kind == "open" else None
            in_link = target is not None
            url, linked = url or target, linked or in_link
            if in_link and not code and html.endswith("</a>", 0, start):
                parts.append(" ")  # Only a style sheet parts the links of a minified page.
        elif name == "sup" and kind == "open" and parts:
            parts.append(before_raised(parts[-1], html, end))
        elif name == "img" and (alt := attributes(source).get("alt")):
            parts.append(f" {alt} ")
        elif kind == "open" and (name == "input" or MAY_BE_BOX.search(source)) and (shown := box_of(source)):
            parts.append(shown)
        elif name in ("br", "option") or name in BLOCK_TAGS:
            parts.append("\n")
    plain = "".join(parts)
    if glosses and not has_words(plain):
        plain += "".join(glosses)
    if STRUCK_OUT in plain:
        plain = left_standing(plain.replace(STRUCK_OUT, "").lstrip(), plain.partition(STRUCK_OUT)[0], len(plain))
    if not code:
        plain = collapsed(plain)
        plain = plain if unmasked else spelled(plain if "[" not in plain or _CODE.search(html) else with_boxes(plain))
    return Reading(plain.strip(), url or None, linked and not unlinked)


def _with_marks(text: str, unmasked: str) -> str:
    return _STRUCK_RUN.sub(lambda run: struck(read_html(unmasked[run.start() : run.end()]).plain), text)
