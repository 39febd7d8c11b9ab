"""Read what lies over a sheet's cells: tick boxes, text boxes, charts and comments."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from ranker.sources.office.charts import chart_tables, chart_title
from ranker.sources.office.converting import link_id, related
from ranker.sources.office.shapes import drop_hidden, is_hidden, lines
from ranker.sources.zipped import Package
from splitters.in_force import box
from splitters.span import collapsed

_ROW_PIXELS = 20
_SHEET = re.compile(r"\(?(?:'((?:[^']|'')++)'|([^'!]++))!")


def tick_boxes(package: Package, path: str, controls: Iterable[str]) -> Iterator[tuple[int, int, str]]:
    """Yield the row, the column, and the state and caption of each tick box or option button in a legacy drawing.

    `controls` are the members that hold the settings of the sheet's controls.
    """
    # Excel leaves <br> unclosed here.
    boxes = [one for one in package.xml(path, lenient=True).iter("{*}ClientData") if _is_box(one.get("ObjectType"))]
    ticks = [(one.findtext("{*}Checked") or "").strip() == "1" for one in boxes]
    # LibreOffice saves a box's state only among those settings.
    settings = (package.xml(member) for member in controls if member in package)
    saved = [one.get("checked") == "Checked" for one in settings if _is_box(one.get("objectType"))]
    found = []
    for data, is_ticked in zip(boxes, ticks if any(ticks) or len(saved) != len(ticks) else saved, strict=True):
        anchor, shape = re.findall(r"-?\d{1,7}", data.findtext("{*}Anchor") or ""), data.getparent()
        if len(anchor) == 8 and not is_hidden(shape):
            column, left, top, down, _, _, bottom, further = map(int, anchor)
            # A box often starts in the row above its own, so its middle counts.
            middle = (top + bottom + (min(down, _ROW_PIXELS - 1) + min(further, _ROW_PIXELS - 1)) / _ROW_PIXELS) / 2
            caption = " ".join(word for one in shape.iterfind("{*}textbox") for word in one.itertext())
            found.append((int(middle) + 1, column + 1, left, collapsed(f"{box(is_ticked)} {caption}")))
    return ((row, column, text) for row, column, _, text in sorted(found))


def drawn(
    package: Package, path: str, sheets: Collection[str], controls: Collection[str]
) -> Iterator[tuple[int, str, list[list[list[str]]]]]:
    """Yield the paragraphs in a drawing, each after the row in which it starts. A chart's title has its tables.

    A chart's data is left out where it stands in the named sheets, whose rows are read anyway, and so are
    the shapes with the ids of `controls`.
    """
    drop_hidden(root := package.xml(path))
    links = related(package, path)
    for fallback in list(root.iter("{*}Fallback")):
        fallback.clear()
    for anchor in root:
        row = int(anchor.findtext(".//{*}from/{*}row") or 0) + 1
        shapes = (one for one in anchor.iter("{*}sp") if all(n.get("id") not in controls for n in one.iter("{*}cNvPr")))
        bodies = [body for shape in shapes for body in shape.iterfind("{*}txBody")]
        for diagram in anchor.iter("{*}relIds"):
            if (member := links.get(link_id(diagram, "dm"), "")) in package:
                bodies += package.xml(member).iterfind("{*}ptLst/{*}pt/{*}t")
        yield from ((row, line, []) for body in bodies for line in lines(body))
        for member in (links.get(link_id(one), "") for one in anchor.iter("{*}chart")):
            if member in package:
                chart = package.xml(member)
                yield row, chart_title(chart), [] if _is_drawn_from(chart, sheets) else chart_tables(chart)


def _is_box(kind: str | None) -> bool:
    return (kind or "").lower() in ("checkbox", "radio")


def _is_drawn_from(chart: Any, sheets: Collection[str]) -> bool:
    named = [_SHEET.match(formula.text or "") for formula in chart.iter("{*}f")]
    return bool(named) and all(one and (one[2] or one[1].replace("''", "'")) in sheets for one in named)
