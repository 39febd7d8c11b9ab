"""Read the data that a chart of Word, Excel or PowerPoint keeps for drawing itself."""

import re
from contextlib import suppress
from datetime import date, timedelta
from typing import Any

#: What a number format writes as it stands, and its colours and locales.
LITERAL = re.compile(r'"[^"]*+"|[\\_*].|\[[^\]]*+\]')
Rows = list[list[str]]
_LONGEST_NAME = 200
#: In one table, whose empty cells would otherwise grow with the square of the input.
_MOST_SERIES = 64


def chart_title(chart: Any) -> str:
    return _title(chart.find("{*}chart"))


def chart_tables(chart: Any) -> list[Rows]:
    """Return the data as tables whose first row names the columns. Series that share their categories share a table."""
    is_1904 = any(one.get("val", "1") in ("1", "true") for one in chart.iterfind("{*}date1904"))
    first_day = date(1904, 1, 1) if is_1904 else date(1899, 12, 30)
    axes = {_value(axis, "axId"): _title(axis) for axis in chart.iterfind("{*}chart/{*}plotArea/*[{*}axId]")}
    # The kinds of chart that came with Office 2016 keep their data apart from their series.
    data = {one.get("id"): one for one in chart.iterfind("{*}chartData/{*}data")}
    tables: dict[tuple[str, tuple[tuple[int, str], ...], int], list[tuple[str, dict[int, str]]]] = {}
    plots: dict[Any, list[str]] = {}
    for count, series in enumerate(chart.iter("{*}ser", "{*}series")):
        # A series that was filtered out is kept in an extension.
        if next(series.iterancestors("{*}extLst"), None) is not None or series.get("hidden") in ("1", "true"):
            continue
        if (plot := series.getparent()) not in plots:
            plots[plot] = [*(axes.get(one.get("val"), "") for one in plot.iterfind("{*}axId")), "", ""]
        across, up = plots[plot][:2]
        holder = data.pop(_value(series, "dataId"), series)
        parts = {one.tag.rpartition("}")[2]: one for one in holder}
        x, y, size = (
            next((_points(parts[name], first_day) for name in names if name in parts), {})
            for names in (("cat", "xVal", "strDim"), ("val", "yVal", "numDim"), ("bubbleSize",))
        )
        name = " ".join(one.text or "" for one in series.iterfind("{*}tx//{*}v"))[:_LONGEST_NAME]
        name = f"{name} ({up})" if name and up and name != up else name or up
        columns = tables.setdefault((across or "x" * ("xVal" in parts), tuple(x.items()), count // _MOST_SERIES), [])
        columns += [(name, y), (f"{name} size", size)] if size else [(name, y)]
    found = []
    for (across, points, _), columns in tables.items():
        columns.insert(0, (across, dict(points)))
        rows: dict[int, list[str]] = {}
        for at, (_, values) in enumerate(columns):
            for index, value in values.items():
                row = rows.setdefault(index, [])
                row += [*[""] * (at - len(row)), value]
        if rows:
            found.append([[name for name, _ in columns], *(rows[index] for index in sorted(rows))])
    return found


def _points(holder: Any, first_day: date) -> dict[int, str]:
    """Return values by their index, as the axes show them: 37261 may be a day, and 0.25 a percentage."""
    levels = holder.findall(".//{*}lvl")
    code = holder.findtext(".//{*}formatCode") or next((one.get("formatCode", "") for one in levels), "")
    form = LITERAL.sub("", code[:_LONGEST_NAME]).lower()
    is_numeric = holder.tag.endswith("}numDim") or next(holder.iter("{*}numCache", "{*}numLit"), None) is not None
    points: dict[int, str] = {}
    for depth, level in enumerate(levels[:4] or [holder]):
        own = {int(one.get("idx", 0)): " ".join("".join(one.itertext()).split()) for one in level.iter("{*}pt")}
        # An outer level names a group only at its first point.
        group = ""
        for index in sorted(points) if depth else ():
            group = own.get(index, group)[:_LONGEST_NAME]
            points[index] = f"{group} {points[index]}".strip()
        points = points if depth else own
    for index, text in points.items() if is_numeric else ():
        with suppress(ValueError, OverflowError):
            if "y" in form or "d" in form:
                points[index] = (first_day + timedelta(float(text))).isoformat()
            else:
                points[index] = f"{float(text) * 100:.12g}%" if "%" in form else f"{float(text):.15g}"
    return points


def _title(holder: Any) -> str:
    title = None if holder is None else holder.find("{*}title")
    lines = () if title is None else title.iter("{*}p", "{*}v")
    words = " ".join("".join(one.text or "" for one in line.iter("{*}t", "{*}v")) for line in lines).split()
    return " ".join(words)[:_LONGEST_NAME]


def _value(holder: Any, name: str) -> str | None:
    return next((one.get("val") for one in holder.iterfind(f"{{*}}{name}")), None)
