"""Write a document's parts as Markdown, in which none of its own words can be taken for markup."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ranker.sources.composing import piped
from ranker.sources.docx.numbering import Number

# Only what Markdown would take for markup is escaped, so that ordinary prose stays as it was typed.
_INLINE_MARKUP = re.compile(
    r"[`*]|\\(?![^!-/:-@\[-`{-~\n])|(?<!\w)_|<(?=[\w/!?])|&(?=#?\w+;)|\](?=[(\[:])|~(?=~)|\[(?=\^)|\{(?=[#%/])|%(?=%)"
)
_LINE_MARKUP = re.compile(
    r"^(?:(\d{1,9})(?=[.)](?: |$))|(?=[#>|]|[-+](?: |$)|[-=:!?+/]{3}|[-=][-=:| ]*+$|:-|\[!\w++\](?!\()))",
    re.MULTILINE,
)
#: A number that Markdown's own lists can carry.
_LIST_MARKER = re.compile(r"\d{1,9}[.)]")
_LONGEST_BOLD_LINE = 100


class Look(NamedTuple):
    """What all of a paragraph's words have in common. Of two looks, the greater stands out more."""

    #: The smallest size, or 0 where the document does not say.
    half_points: int = 0
    is_bold: bool = False
    is_capitals: bool = False
    is_centred: bool = False


@dataclass(slots=True)
class Part:
    """A paragraph, a table, a listing or a note."""

    #: Its words, as inline Markdown.
    text: str
    #: For anything but a paragraph, its own lines of Markdown.
    source: str = ""
    #: A heading's level, from 1.
    level: int = 0
    is_title: bool = False
    number: Number | None = None
    look: Look = Look()  # noqa: RUF009
    #: False for a caption, a line of the contents or the inside of a box, which heads no section however it looks.
    may_head: bool = False
    #: A table's head, then its rows.
    grid: Sequence[Sequence[str]] = ()


def escaped(text: str) -> str:
    """Return text as inline Markdown."""
    return _INLINE_MARKUP.sub(r"\\\g<0>", text)


def joined(pieces: Iterable[str]) -> str:
    """Return pieces of inline Markdown as one, so that no picture or link is made where two of them meet."""
    parts = [""]
    for piece in filter(None, pieces):
        if parts[-1].endswith("!") and piece[0] == "[":
            parts[-1] = f"{parts[-1][:-1]}\\!"
        parts.append(f"\\{piece}" if parts[-1].endswith("]") and piece[0] == "(" else piece)
    return "".join(parts)


def link(label: str, target: str) -> str:
    """Return a link whose label is inline Markdown."""
    if not label.strip():
        return label
    label = re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", label)
    target = re.sub(r"[\x00-\x20()<>|\\]", lambda match: f"%{ord(match[0]):02X}", target)
    return f"[{label}]({target})"


def table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> Part:
    """Return a table of cells in inline Markdown. Its head may be empty."""
    width = max(map(len, [head, *rows]))
    every_row = ([*head, *[""] * (width - len(head))], ["---"] * width, *rows)
    words = " ".join(cell for cells in (head, *rows) for cell in cells if cell)
    return Part(words, "\n".join(map(piped, every_row)), grid=(head, *rows))


def labelled(part: Part) -> str:
    """Return a paragraph's text after its number, if it has one."""
    return f"{escaped(part.number.label)} {part.text}" if part.number and part.number.label else part.text


def flat(parts: Iterable[Part]) -> str:
    """Return the parts on one line, for a cell or a note."""
    return " ".join(" ".join(map(labelled, parts)).split())


def set_aside(parts: Iterable[Part]) -> Iterator[Part]:
    """Yield parts that stand beside the text, and so head none of it."""
    for part in parts:
        part.may_head = False
        yield part


def written(parts: Iterable[Part]) -> Iterator[str]:
    """Yield each part's Markdown, with a blank line after it."""
    # The depth, and the indent of the content, of each open list item.
    items: list[tuple[int, int]] = []
    for part in parts:
        if not part.number or part.level:
            items.clear()
            yield f"{part.source or _paragraph(part)}\n\n"
            continue
        depth, label = part.number
        marker, text = (f"{label} ", part.text) if _LIST_MARKER.fullmatch(label) else ("- ", labelled(part))
        items = [item for item in items if item[0] < depth][:8]
        indent = items[-1][1] if items else 0
        items.append((depth, indent + len(marker)))
        text = _LINE_MARKUP.sub(r"\1\\", text).replace("\n", "\n" + " " * (indent + len(marker)))
        yield f"{' ' * indent}{marker}{text}\n\n"


def _paragraph(part: Part) -> str:
    if part.level:
        return f"{'#' * min(part.level, 6)} " + re.sub(r" (?=#++$)", r" \\", " ".join(labelled(part).split()))
    text = _LINE_MARKUP.sub(r"\1\\", part.text)
    if text.startswith(("import ", "export ")):
        return f" {text}"  # At the margin, this could be MDX.
    return f"**{text}**" if part.look.is_bold and len(text) <= _LONGEST_BOLD_LINE and "\n" not in text else text
