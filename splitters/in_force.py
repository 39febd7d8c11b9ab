"""Text that is not in force: words that are struck out, and what stands beside an empty box.

Every format writes these the same way in a block's `text`, and `in_force` makes its `plain` of that.
"""

import re
from collections.abc import Sequence

from splitters.span import Range, collapsed, has_words

EMPTY_BOX, TICKED_BOX = "☐", "☒"
#: These are bullets, unless a box stands in the same line.
SQUARES = "□◻❏❐❑❒"
#: A pattern for struck words. More than two tildes are a rule or a fence.
STRUCK = r"~~(?<![~\\]~~)(?![\s~])(?:[^~\\]++|\\.|~(?!~)|~~~~(?![\s~]))++(?<!\s)~~(?!~)"
#: A pattern for a code span, which is its first group. Whatever marks it holds are text.
CODE_SPAN = r"(`(?<![`\\]`)(`*+)(?:[^`]++|(?!`\2(?!`))`++){1,20}+`\2)"

_STRUCK = re.compile(STRUCK, re.S)
# Typed right after a word, tildes are a flourish or part of a name: `thanks~~see you~~`, `a~~b~~c`.
_TYPED_STRUCK = re.compile(rf"(?<![\w=]){STRUCK}", re.S)
CODE_OR_STRUCK = re.compile(f"{CODE_SPAN}|{STRUCK}", re.S)
_MARKER = r"(?:[-*+•◦▪▫‣●○■–]|\(?(?:\d{1,4}|[a-zA-Z]|[ivx]{2,4})[.)]|\d{1,3}(?:\.\d{1,3})++\.?)"
_ONLY_MARKER = re.compile(rf"\s*+{_MARKER}\s++")
_PRICE_CHARS = 16
_OPENING = re.compile(rf"\s*+(?:{_MARKER}\s++)?")
_MAY_BE_BOX = re.compile(r"\[[ xX✓✔]\]")
_BRACKETS = re.compile(r"`[^`]++`|(?<!\S)\[([ xX✓✔])\](?![^\s,;.])")
_TICKED, _UNTICKED = "yes, ticked", "not ticked"
_ONLY_STATE = re.compile(r"\W*+(?:done|status|state|complete|completed|ok|check|checked|tick|ticked|x)?\W*+", re.I)
_BOX = re.compile("([☐☑☒🗹🗷])[\ufe0e\ufe0f]?")
AS_BOXES = str.maketrans(dict.fromkeys(SQUARES, EMPTY_BOX))


def struck(text: str) -> str:
    """Return the text marked as struck out, each line by itself and with white space outside the marks."""
    return re.sub(r"[^\s~](?:[^\r\n]*[^\s~])?", r"~~\g<0>~~", text.replace("~~", ""))


def box(is_ticked: bool) -> str:
    """Return the character that stands for a tick box."""
    return TICKED_BOX if is_ticked else EMPTY_BOX


def in_force(text: str, *, is_typed: bool = False) -> str:
    """Return text without markup as it is read: on one line, without struck words, and with its boxes in words.

    `is_typed` says that any tildes are a person's own, and not the marks of a reader.
    """
    marked = _TYPED_STRUCK if is_typed else _STRUCK
    if "~~" in text and (first := marked.search(text)):
        text = left_standing(marked.sub("", text), text[: first.start()], len(text))
    return spelled(collapsed(with_boxes(text)))


def left_standing(rest: str, opening: str = "", length: int = 0) -> str:
    """Return what striking left of a text, or nothing if that is only punctuation, boxes and a clause's number.

    `opening` is what stood before the first struck word, and `length` that of the whole text.
    """
    # In "6.50 ~~9.00~~" the number is a price.
    is_numbered = length - len(opening) > _PRICE_CHARS and _ONLY_MARKER.fullmatch(opening)
    return rest if has_words(rest.removeprefix(opening.strip()) if is_numbered else rest) else ""


def struck_ranges(source: str) -> list[Range]:
    """Return where the source has struck words, with their marks. Code spans have none."""
    return [found.span() for found in CODE_OR_STRUCK.finditer(source) if not found[1]] if "~~" in source else []


def with_boxes(text: str) -> str:
    """Turn `[ ]` and `[x]` into boxes. One that stands alone inside a sentence is more likely notation."""
    found = [one for one in _BRACKETS.finditer(text) if one[1]] if "[" in text and _MAY_BE_BOX.search(text) else []
    if not found:
        return text
    opens = _OPENING.fullmatch(text, 0, found[0].start()) is not None
    is_empty = [one[1] == " " for one in found]
    closes = found[-1].end() == len(text.rstrip()) and (is_empty[-1] or text[: found[-1].start()].endswith(": "))
    is_blank = not opens and _is_in_sentence(text[: found[0].start()], text[found[0].end() :])
    if opens or (not is_blank and (closes or (len(found) > 1 and any(is_empty)))):
        return _BRACKETS.sub(lambda one: box(one[1] != " ") if one[1] else one[0], text)
    return text


def _is_in_sentence(before: str, after: str) -> bool:
    """Tell boxes that a sentence speaks of, or leaves as blanks to fill, from those that record a choice."""
    is_bracketed = before.endswith("(") and after.startswith(")")
    before, after = before.rstrip(" ("), after.strip().lstrip("), ")
    goes_on = before[-1:].isalpha() and (after[:1].islower() or after[:1].isdigit())
    return goes_on and (after.endswith(".") or len(before.split()) > 2 or is_bracketed)


def spelled(plain: str) -> str:
    """Say each box's state in words, since to a model the characters are all alike."""
    if plain.isascii() or not _BOX.search(plain):
        return plain
    opening, *rest = (part.strip(" ,;/|") for part in _BOX.split(plain.translate(AS_BOXES)))
    ticks, labels = [mark != EMPTY_BOX for mark in rest[::2]], rest[1::2]
    if len(set(ticks)) == 1 and _is_in_sentence(opening, " ".join(labels)):
        return plain
    if are_after_labels := not left_standing(labels[-1]):
        asked = max(map(opening.rfind, ":?")) + 1
        opening, labels = opening[:asked], [opening[asked:].strip(), *labels[:-1]]
    elif len(labels) > 1 and opening[-1:].isalpha():
        opening += ":"
    boxes = list(zip(labels, ticks, strict=True))
    if len(boxes) == 1 or not opening.endswith((":", "?")):
        said = [_answered(label, is_ticked) for label, is_ticked in boxes]
        return " ".join([opening, *(f"{one.rstrip('.')}." for one in said[:-1]), said[-1]]).strip()
    if any(":" in label or "?" in label for label in labels):
        # The line has several questions, and each answer must stay by its own.
        starts = [max(map(label.rfind, ":?")) + 1 if are_after_labels else 0 for label in labels]
        said = [f"{one[:at]}{' not' * (not tick)} {one[at:]}" for (one, tick), at in zip(boxes, starts, strict=True)]
        return collapsed(" ".join([opening, *(one + "," * (one[-1] not in ":?") for one in said[:-1]), said[-1]]))
    chosen, others = ([label for label, tick in boxes if label and tick == state] for state in (True, False))
    return f"{opening} {', '.join([*chosen, *(f'not {label}' for label in others)])}".strip()


def with_box_applied(columns: Sequence[str], cells: Sequence[str]) -> Sequence[str]:
    """Deny what a checklist's row says if its one box is empty, where the box's column does not say of what."""
    if cells.count(_UNTICKED) != 1 or _TICKED in cells:
        return cells
    at = cells.index(_UNTICKED)
    others = [place for place, cell in enumerate(cells) if place != at and any(map(str.isalpha, cell))]
    if not others or (at < len(columns) and not _ONLY_STATE.fullmatch(columns[at])):
        return cells
    task = max(others, key=lambda place: len(cells[place].split()))
    return [_answered(cell, False) if place == task else cell for place, cell in enumerate(cells)]


def _answered(label: str, is_ticked: bool) -> str:
    if not label:
        return _TICKED if is_ticked else _UNTICKED
    # The default reader takes "Not done: Tyres replaced" and "Tyres replaced: no" to say that they were.
    return f"Ticked: {label}" if is_ticked else f"It is not true that {label}"
