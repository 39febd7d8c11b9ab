"""Find what a page draws besides text: the rules of tables, the dots of lists, and pictures."""

from collections.abc import Iterator
from ctypes import addressof, c_float, c_int
from itertools import pairwise
from typing import Any

import pypdfium2
from pypdfium2 import raw

from ranker.sources.pdf.content import calls
from ranker.sources.pdf.page import Box, Page

_THICKEST_RULE = 3.0
_DOT_SIZES = (1.5, 9.0)
# A path of more segments is a picture, and a page of more paths is a map or a plot.
_MOST_SEGMENTS = 2000
_MOST_PATHS = 20_000
_MOST_DEPTH = 8


def read_drawings(source: Any, page: Page) -> tuple[float, int]:
    """Add rules and dots to the page. Return the area of its pictures, and the number of its paths."""
    handle, area, paths = calls.address(source), 0.0, 0
    top = (calls.page_object(handle, index) for index in range(raw.FPDFPage_CountObjects(source)))
    for drawn, kind, outer in _objects(top, None, 0):
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            box = _bounds(drawn, outer)
            area += (box.right - box.left) * (box.bottom - box.top)
        elif (paths := paths + 1) <= _MOST_PATHS:
            _read_path(drawn, outer, page)
    return area, paths


def _objects(drawings: Iterator[int], outer: Any, depth: int) -> Iterator[tuple[int, int, Any]]:
    """Yield each path and picture, with the matrix of the forms that hold it."""
    for drawn in drawings:
        kind = calls.object_type(drawn)
        if kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
            yield drawn, kind, outer
        elif kind == raw.FPDF_PAGEOBJ_FORM and depth < _MOST_DEPTH:
            inner = (calls.form_object(drawn, index) for index in range(calls.form_size(drawn)))
            yield from _objects(inner, _matrix(drawn, outer), depth + 1)


def _matrix(drawn: int, outer: Any) -> Any:
    values = (c_float * 6)()
    calls.object_matrix(drawn, addressof(values))
    matrix = pypdfium2.PdfMatrix(*values)
    return matrix if outer is None else matrix.multiply(outer)


def _bounds(drawn: int, outer: Any) -> Box:
    values = (c_float * 4)()
    at = addressof(values)
    calls.object_bounds(drawn, at, at + 4, at + 8, at + 12)
    left, bottom, right, top = values if outer is None else outer.on_rect(*values)
    return Box(left, -top, right, -bottom)


def _read_path(drawn: int, outer: Any, page: Page) -> None:
    box = _bounds(drawn, outer)
    short, long = sorted((box.right - box.left, box.bottom - box.top))
    if not sum(map(abs, box)) < 1e7 or long < _DOT_SIZES[0]:
        return
    if long <= _DOT_SIZES[1] and short > 0.75 * long:
        page.dots.append(box)
    elif short <= _THICKEST_RULE:
        page.rules.append(box)
    elif (count := calls.path_size(drawn)) <= _MOST_SEGMENTS:
        mode = (c_int * 2)()
        calls.path_mode(drawn, addressof(mode), addressof(mode) + 4)
        # One filled rectangle is shading, which Word draws behind each line of a cell, so its edges mean nothing.
        if mode[1] or count > 5:
            for points in _outlines(drawn, count, _matrix(drawn, outer)):
                for part in pairwise(points) if mode[1] else [points]:
                    xs, ys = zip(*part, strict=True)
                    short, long = sorted((max(xs) - min(xs), max(ys) - min(ys)))
                    if short <= (0.5 if mode[1] else _THICKEST_RULE) < long < 1e7:
                        page.rules.append(Box(min(xs), -max(ys), max(xs), -min(ys)))


def _outlines(drawn: int, count: int, matrix: Any) -> list[list[tuple[float, float]]]:
    """Return the corners of each part of a path that has only straight lines."""
    outlines: list[list[tuple[float, float]]] = []
    point = (c_float * 2)()
    for index in range(count):
        segment = calls.path_segment(drawn, index)
        kind = calls.segment_type(segment)
        if kind == raw.FPDF_SEGMENT_BEZIERTO:
            return []
        calls.segment_point(segment, addressof(point), addressof(point) + 4)
        if kind == raw.FPDF_SEGMENT_MOVETO or not outlines:
            outlines.append([])
        outlines[-1].append(matrix.on_point(*point))
    return outlines
