"""The name by which a link reaches a heading: its own id, or else its slug as GitHub makes it."""

import re
import unicodedata

from splitters.formats.tags import BLOCK_TAGS, Token, attributes, tokens

# An anchor is repeated in every block of its section.
_MOST_CHARS = 300
_NOT_PLAIN = re.compile(r"[^a-z0-9_ -]")
# How far from a heading's tag its id is looked for.
_NEARBY_CHARS = 500


def anchor_of(title: str, explicit: str | None, repeats: dict[str, int]) -> str | None:
    """Return the next heading's anchor, unless it is empty. One among a document's `repeats` gets `-1`, `-2`…"""
    if explicit and len(explicit) <= _MOST_CHARS:
        repeats.setdefault(explicit, 0)
        return explicit
    slug = first = _NOT_PLAIN.sub(_kept, title[:_MOST_CHARS].lower()).replace(" ", "-")
    while slug in repeats:
        repeats[first] += 1
        slug = f"{first}-{repeats[first]}"
    repeats[slug] = 0
    return slug or None


def _kept(found: re.Match[str]) -> str:
    category = unicodedata.category(found[0])
    # Circled letters are symbols that have a case.
    is_word = category[0] in "LM" or category in ("Nd", "Nl", "Pc") or found[0].isupper() or found[0].islower()
    return found[0] if is_word else ""


def html_id(html: str, opening: Token) -> str | None:
    """Return the id of a heading's element, or of one inside it, or of the section or empty anchor just before it."""
    if own := attributes(opening.attributes).get("id"):
        return own
    for token in tokens(html[opening.end : opening.end + _NEARBY_CHARS]):
        if token.name == opening.name or token.name in BLOCK_TAGS:
            break
        if token.kind == "open" and (inner := _name(token)):
            return inner
    before, found = html[max(0, opening.start - _NEARBY_CHARS) : opening.start], None
    for token in reversed(list(tokens(before))):
        if token.kind == "text" and before[token.start : token.end].isspace():
            continue
        is_section = token.name == "section" or "section" in attributes(token.attributes).get("class", "").split()
        if token.kind == "open" and is_section:
            return _name(token) or found
        if token.name not in ("a", "span"):
            break
        found = found or _name(token)
    return found


def _name(token: Token) -> str | None:
    given = attributes(token.attributes)
    return given.get("id") or (given.get("name") if token.name == "a" else None)
