"""What a page holds. Lengths are in points; x runs along the text, and y down the lines."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from splitters.in_force import struck

BY_HEIGHT = attrgetter("y")
BY_ORDER = attrgetter("order")
STYLE = attrgetter("size", "bold", "italic", "mono")


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.bottom - self.top)

    @property
    def sides(self) -> list[float]:
        """Its width and height, the shorter first."""
        return sorted((self.right - self.left, self.bottom - self.top))

    @property
    def is_flat(self) -> bool:
        return self.right - self.left > self.bottom - self.top

    @property
    def middle(self) -> "Box":
        return Box(*((self.left + self.right) / 2, (self.top + self.bottom) / 2) * 2)

    def meets(self, other: "Box") -> bool:
        left, top, right, bottom = other
        return self.left < right and left < self.right and self.top < bottom and top < self.bottom

    def holds(self, other: "Box") -> bool:
        left, top, right, bottom = other
        return self.left <= left and right <= self.right and self.top <= top and bottom <= self.bottom

    def turned(self, turn: int) -> "Box":
        """Return the box as it lies for text that is turned anticlockwise by this many right angles."""
        return Box(-self.bottom, self.left, -self.top, self.right).turned(turn - 1) if turn % 4 else self


NOWHERE = Box(0, 0, 0, 0)


@dataclass(slots=True, eq=False)
class Run:
    """Text on one baseline: a word, or words that stand close together."""

    text: str
    left: float
    right: float
    y: float
    #: Its place in the order of drawing. For a word, that is PDFium's index of its first letter.
    order: int
    #: True when the file has a space before it.
    spaced: bool = True
    size: float = 10.0
    bold: bool = False
    italic: bool = False
    #: True for a font of fixed width.
    mono: bool = False
    #: True when a list's marker hangs before its text.
    hangs: bool = False
    #: True when it holds what was entered in a form.
    entered: bool = False
    #: The depth, from 1, of the bookmark that names it.
    bookmark: int = 0
    #: What it was joined from, if that may be parted again: a few words, a ruled table, or text from the right.
    words: Sequence["Run"] = ()
    #: True when all of it is struck out. Its text then has no marks, so that it is laid out like any other.
    struck: bool = False
    #: The table whose place it holds among the lines.
    table: "Table | None" = None

    @property
    def marked(self) -> str:
        """Its text, with marks around all that is struck out."""
        return struck(self.text) if self.struck else self.text

    @property
    def middle(self) -> Box:
        return Box(self.left, self.y - 0.7 * self.size, self.right, self.y).middle

    def all_words(self) -> list["Run"]:
        """Return the smallest parts that it has kept."""
        return [word for part in self.words for word in part.all_words()] or [self]


@dataclass(slots=True, eq=False)
class Table:
    #: Cells that span the whole table above its header.
    titles: list[Run]
    #: Empty if it has no header.
    names: list[str]
    rows: list[list[str]]
    #: True when its header looks just like its rows, and so may be a row of a table that began earlier.
    doubtful: bool
    #: The size of most of its type.
    size: float
    #: The first cells that are set as a section's name is: across the table, or alone and in bold or italics.
    sections: set[str]
    #: True when its names come from the page before, and do not stand over it.
    is_continued: bool = False
    #: True when it goes on from the page before, whether or not its names are repeated.
    goes_on: bool = False


def between(runs: list[Run], top: float, bottom: float) -> list[Run]:
    """Return the runs whose baselines lie between two heights. They are given from the top down."""
    return runs[bisect_left(runs, top, key=BY_HEIGHT) : bisect_right(runs, bottom, key=BY_HEIGHT)]


class Field(NamedTuple):
    """A form's field that has been filled in, or a tick box."""

    box: Box
    value: str
    name: str = ""


@dataclass(slots=True)
class Page:
    """Boxes are as they lie for upright text. Words are as they lie for their own direction."""

    box: Box
    #: By the right angles that they are turned through.
    words: dict[int, list[Run]] = field(default_factory=dict)
    #: Text that is slanted, or large and faint, as a watermark is.
    stamps: list[Run] = field(default_factory=list)
    rules: list[Box] = field(default_factory=list)
    #: Small shapes, which may be a list's markers.
    dots: list[Box] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)
    #: Why some of its text was not read, if that is so.
    fault: str | None = None


@dataclass(slots=True, eq=False)
class Sheet:
    """A page's text of one direction, turned upright."""

    page: int
    box: Box
    runs: list[Run]
    #: The horizontal rules, from the top down.
    rules: list[Box]
    is_aside: bool
    #: Running headers and footers, page numbers and watermarks, once they are taken out of `runs`.
    furniture: list[str]


class Bookmark(NamedTuple):
    title: str
    depth: int
    page: int
