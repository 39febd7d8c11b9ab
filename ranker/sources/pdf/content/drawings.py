"""Find what a page draws: its pieces of text, the rules of tables, the dots of lists, fills and pictures."""

from collections.abc import Iterator
from ctypes import addressof, c_float, c_int, c_uint
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from ranker.sources.pdf.content import calls
from ranker.sources.pdf.page import Box, Page

_THICKEST_RULE = 3.0
_DOT_SIZES = (1.5, 9.0)
_LARGEST_FIGURE = 22.0
# A path of more segments is a picture, and a page of more paths is a map or a plot.
_MOST_SEGMENTS = 2000
_MOST_PATHS = 20_000
_MOST_DEPTH = 8
_FEWEST_OUTLINED_LETTERS = 100
# One serves all, as PDFium is called by one thread at a time.
_COLOUR = (c_uint * 4)()
_CHANNELS = range(addressof(_COLOUR), addressof(_COLOUR) + 16, 4)

#: Red, green, blue and opacity, from 0 to 255.
Colour = tuple[int, ...]


class Drawn(NamedTuple):
    """One of the page's objects."""

    handle: int
    box: Box
    #: Its place in the order of drawing.
    order: int = 0
    #: The colour of a path's fill.
    fill: Colour | None = None
    #: True for a rectangle that hides all that lies under it.
    is_solid: bool = False


@dataclass(slots=True)
class Drawings:
    texts: list[Drawn] = field(default_factory=list)
    pictures: list[Drawn] = field(default_factory=list)
    #: Whatever else may hide text, or lie behind it.
    patches: list[Drawn] = field(default_factory=list)
    #: Paths about as small as a letter, such as boxes and their ticks.
    figures: list[Drawn] = field(default_factory=list)
    #: The rules, but in their pieces where one path draws several in a line.
    lines: list[Box] = field(default_factory=list)
    #: The share of the page that pictures cover.
    pictured: float = 0.0
    #: True when it has enough paths to be text that was turned into outlines.
    is_outlined: bool = False


def read_drawings(source: Any, page: Page) -> Drawings:
    """Add rules and dots to the page, and return the rest."""
    handle, found, paths = calls.address(source), Drawings(), 0
    top = (calls.page_object(handle, index) for index in range(raw.FPDFPage_CountObjects(source)))
    values = (c_float * 4)()
    at = addressof(values)
    for order, (drawn, kind, outer) in enumerate(_objects(top, None, 0)):
        if kind == raw.FPDF_PAGEOBJ_PATH and (paths := paths + 1) > _MOST_PATHS:
            continue
        calls.object_bounds(drawn, at, at + 4, at + 8, at + 12)
        left, low, right, high = values if outer is None else outer.on_rect(*values)
        if not abs(left) + abs(low) + abs(right) + abs(high) < 1e7:
            continue
        one = Drawn(drawn, Box(left, -high, right, -low), order)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            found.texts.append(one)
        elif kind == raw.FPDF_PAGEOBJ_PATH:
            _read_path(one, outer, page, found)
        else:
            (found.pictures if kind == raw.FPDF_PAGEOBJ_IMAGE else found.patches).append(one)
    found.pictured = sum(one.box.area for one in found.pictures) / max(page.box.area, 1)
    found.is_outlined = paths >= _FEWEST_OUTLINED_LETTERS
    return found


def is_stroke(box: Box) -> bool:
    """Tell whether what was drawn by hand in this box is straight enough to strike out a line of text."""
    short, long = sorted((box.right - box.left, box.bottom - box.top))
    return short < min(8, long / 4)


def fill_of(drawn: int) -> Colour:
    return tuple(_COLOUR[:]) if calls.object_fill(drawn, *_CHANNELS) else (0, 0, 0, 255)


def segments(drawn: int) -> Iterator[tuple[int, float, float]]:
    """Yield the kind and the end of each of a path's segments, before its matrix."""
    point = (c_float * 2)()
    for index in range(min(calls.path_size(drawn), _MOST_SEGMENTS)):
        segment = calls.path_segment(drawn, index)
        calls.segment_point(segment, addressof(point), addressof(point) + 4)
        yield calls.segment_type(segment), point[0], point[1]


def _objects(drawings: Iterator[int], outer: Any, depth: int) -> Iterator[tuple[int, int, Any]]:
    """Yield each object and its kind, with the matrix of the forms that hold it."""
    for drawn in drawings:
        kind = calls.object_type(drawn)
        if kind != raw.FPDF_PAGEOBJ_FORM:
            yield drawn, kind, outer
        elif depth < _MOST_DEPTH:
            inner = (calls.form_object(drawn, index) for index in range(calls.form_size(drawn)))
            yield from _objects(inner, _matrix(drawn, outer), depth + 1)


def _matrix(drawn: int, outer: Any) -> Any:
    values = (c_float * 6)()
    calls.object_matrix(drawn, addressof(values))
    matrix = pypdfium2.PdfMatrix(*values)
    return matrix if outer is None else matrix.multiply(outer)


def _read_path(path: Drawn, outer: Any, page: Page, found: Drawings) -> None:
    drawn, box = path.handle, path.box
    short, long = sorted((box.right - box.left, box.bottom - box.top))
    if long < _DOT_SIZES[0]:
        return
    mode, width, count = (c_int * 2)(), c_float(), calls.path_size(drawn)
    calls.path_mode(drawn, addressof(mode), addressof(mode) + 4)
    is_filled, is_stroked = map(bool, mode)
    is_dot = long <= _DOT_SIZES[1] and short > 0.75 * long
    if short > _THICKEST_RULE:
        if is_filled:
            path = path._replace(fill=fill_of(drawn), is_solid=count == 5 and not calls.object_blends(drawn))
        calls.pen_width(drawn, addressof(width))
        if not is_dot and (is_filled or width.value > _THICKEST_RULE):
            found.patches.append(path)
        if long <= _LARGEST_FIGURE:
            found.figures.append(path)
    if is_dot:
        page.dots.append(box)
    elif short <= _THICKEST_RULE:
        page.rules.append(box)
        is_whole = count == 2 or (count == 5 and is_filled)
        found.lines += [box] if is_whole else _rules(drawn, outer, is_stroked) or [box]
    # One filled rectangle is shading, which Word draws behind each line of a cell, so its edges mean nothing.
    elif count <= _MOST_SEGMENTS and (is_stroked or count > 5):
        rules = _rules(drawn, outer, is_stroked)
        page.rules += rules
        found.lines += [box] if count == 2 and not rules and is_stroke(box) else ()
        # The edge of a frame strikes nothing out.
        found.lines += rules if all(rule.is_flat == rules[0].is_flat for rule in rules) else ()


def _rules(drawn: int, outer: Any, is_stroked: bool) -> list[Box]:
    """Return the upright and level lines of a path that has no curves."""
    outlines: list[list[tuple[float, float]]] = []
    matrix, rules = _matrix(drawn, outer), []
    for kind, x, y in segments(drawn):
        if kind == raw.FPDF_SEGMENT_BEZIERTO:
            return []
        if kind == raw.FPDF_SEGMENT_MOVETO or not outlines:
            outlines.append([])
        outlines[-1].append(matrix.on_point(x, y))
    for points in outlines:
        for part in pairwise(points) if is_stroked else [points]:
            xs, ys = zip(*part, strict=True)
            short, long = sorted((max(xs) - min(xs), max(ys) - min(ys)))
            if short <= (0.5 if is_stroked else _THICKEST_RULE) < long < 1e7:
                rules.append(Box(min(xs), -max(ys), max(xs), -min(ys)))
    return rules
