"""Find what a page draws: its pieces of text, the rules of tables, the dots of lists, fills and pictures."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise
from typing import Any

from pypdfium2 import PdfMatrix, raw

from ranker.sources.pdf.content import calls
from ranker.sources.pdf.page import Box, Page

_THICKEST_RULE = 3.0
_SMALLEST_DOT = 1.5
_LARGEST_DOT = 9.0
_LARGEST_FIGURE = 22.0
# A path of more segments is a picture, and a page of more paths is a map or a plot.
_MOST_SEGMENTS = 2000
_MOST_PATHS = 20_000
_MOST_DEPTH = 8
_FEWEST_OUTLINED_LETTERS = 100


@dataclass(slots=True, eq=False)
class Drawn:
    """One of the page's objects."""

    handle: int
    box: Box
    #: Its place in the order of drawing.
    order: int
    #: The red, green, blue and opacity of a path's fill, from 0 to 255.
    fill: Sequence[int] = ()
    #: True for a rectangle that hides all that lies under it.
    is_solid: bool = False


class Drawings:
    """A page's objects, by what they may mean. Its rules and dots go to the page itself."""

    def __init__(self, source: Any, page: Page) -> None:
        self.texts: list[Drawn] = []
        self.pictures: list[Drawn] = []
        #: Whatever else may hide text, or lie behind it.
        self.patches: list[Drawn] = []
        #: Paths about as small as a letter, such as boxes and their ticks.
        self.figures: list[Drawn] = []
        #: What may strike text out: the rules, in their pieces where one path draws several in a line.
        self.lines: list[Box] = []
        #: The areas that an annotation says are struck out.
        self.struck: list[Box] = []
        paths = 0
        kept = {raw.FPDF_PAGEOBJ_TEXT: self.texts, raw.FPDF_PAGEOBJ_IMAGE: self.pictures}
        top = map(partial(calls.page_object, source), range(raw.FPDFPage_CountObjects(source)))
        for order, (drawn, kind, outer) in enumerate(_objects(top, None, 0)):
            if kind == raw.FPDF_PAGEOBJ_PATH and (paths := paths + 1) > _MOST_PATHS:
                continue
            left, low, right, high = outer.on_rect(*calls.bounds(drawn)) if outer else calls.bounds(drawn)
            if -1e7 < left <= right < 1e7 and -1e7 < low <= high < 1e7:
                one = Drawn(drawn, Box(left, -high, right, -low), order)
                if kind == raw.FPDF_PAGEOBJ_PATH:
                    self._add_path(one, outer, page)
                else:
                    kept.get(kind, self.patches).append(one)
        #: The share of the page that pictures cover.
        self.pictured = sum(one.box.area for one in self.pictures) / max(page.box.area, 1)
        #: True when it has enough paths to be text that was turned into outlines.
        self.is_outlined = paths >= _FEWEST_OUTLINED_LETTERS

    def _add_path(self, path: Drawn, outer: Any, page: Page) -> None:
        drawn = path.handle
        box = path.box
        short, long = path.box.sides
        if long < _SMALLEST_DOT:
            return
        is_filled, is_stroked = calls.path_mode(drawn)
        count = calls.FPDFPath_CountSegments(drawn)
        is_dot = long <= _LARGEST_DOT and short > 0.75 * long
        if short > _THICKEST_RULE:
            if is_filled:
                path.fill = calls.colour(drawn)
                path.is_solid = count == 5 and not calls.FPDFPageObj_HasTransparency(drawn)
            if not is_dot and (is_filled or calls.pen_width(drawn)[0] > _THICKEST_RULE):
                self.patches.append(path)
            if long <= _LARGEST_FIGURE:
                self.figures.append(path)
        if is_dot:
            page.dots.append(box)
        elif short <= _THICKEST_RULE:
            page.rules.append(box)
            is_whole = count == 2 or (count == 5 and is_filled)
            self.lines += [box] if is_whole else _rules(drawn, outer, is_stroked) or [box]
        # One filled rectangle is shading, which Word draws behind each line of a cell, so its edges mean nothing.
        elif count <= _MOST_SEGMENTS and (is_stroked or count > 5):
            rules = _rules(drawn, outer, is_stroked)
            page.rules += rules
            if count == 2 and not rules and is_stroke(box):
                self.lines.append(box)
            # The edge of a frame strikes nothing out.
            if all(rule.is_flat == rules[0].is_flat for rule in rules):
                self.lines += rules


def is_stroke(box: Box) -> bool:
    """Tell whether what was drawn by hand in this box is straight enough to strike out a line of text."""
    return box.sides[0] < min(8, box.sides[1] / 4)


def segments(drawn: int) -> Iterator[tuple[int, list[float]]]:
    """Yield the kind and the end of each of a path's segments, before its matrix."""
    for index in range(min(calls.FPDFPath_CountSegments(drawn), _MOST_SEGMENTS)):
        segment = calls.FPDFPath_GetPathSegment(drawn, index)
        yield calls.FPDFPathSegment_GetType(segment), calls.segment_end(segment)


def _objects(drawings: Iterable[int], outer: Any, depth: int) -> Iterator[tuple[int, int, Any]]:
    """Yield each object and its kind, with the matrix of the forms that hold it."""
    for drawn in drawings:
        if (kind := calls.FPDFPageObj_GetType(drawn)) != raw.FPDF_PAGEOBJ_FORM:
            yield drawn, kind, outer
        elif depth < _MOST_DEPTH:
            inner = map(partial(calls.FPDFFormObj_GetObject, drawn), range(calls.FPDFFormObj_CountObjects(drawn)))
            yield from _objects(inner, _matrix(drawn, outer), depth + 1)


def _matrix(drawn: int, outer: Any) -> Any:
    return PdfMatrix(*calls.matrix(drawn)).multiply(outer or PdfMatrix())


def _rules(drawn: int, outer: Any, is_stroked: bool) -> list[Box]:
    """Return the upright and level lines of a path that has no curves."""
    outlines: list[list[tuple[float, float]]] = []
    matrix = _matrix(drawn, outer)
    for kind, end in segments(drawn):
        if kind == raw.FPDF_SEGMENT_BEZIERTO:
            return []
        if kind == raw.FPDF_SEGMENT_MOVETO or not outlines:
            outlines.append([])
        outlines[-1].append(matrix.on_point(*end))
    parts = [line for points in outlines for line in pairwise(points)] if is_stroked else outlines
    boxes = (calls.around(*chain(*points)) for points in parts)
    return [box for box in boxes if box.sides[0] <= (0.5 if is_stroked else _THICKEST_RULE) < box.sides[1]]
