"""Count an OpenDocument's lists as they are shown.

A list that goes on below its top level is wrapped in items without text. anydoc counts those, so that 7.3 becomes 8.1.
"""

from collections.abc import Iterable
from typing import Any

from ranker.sources.office.odt_styles import STYLE, TEXT

_LIST, _START = f"{TEXT}list", f"{TEXT}start-value"
_ID = "{http://www.w3.org/XML/1998/namespace}id"


def number_items(body: Any, roots: Iterable[Any]) -> None:
    """Give each item its number as its `start-value`."""
    starts = {
        style.get(f"{STYLE}name"): {int(one.get(f"{TEXT}level", 1)): int(one.get(_START, 1)) for one in style}
        for root in roots
        for style in root.iter(f"{TEXT}list-style")
    }
    by_id: dict[str, list[int]] = {}
    by_style: dict[str, list[int]] = {}
    for listed in body.iter(_LIST):
        if listed.getparent().tag in (f"{TEXT}list-item", f"{TEXT}list-header"):
            continue
        style = listed.get(f"{TEXT}style-name", "")
        if earlier := listed.get(f"{TEXT}continue-list"):
            counts = by_id.get(earlier, [])
        else:
            counts = by_style.get(style, []) if listed.get(f"{TEXT}continue-numbering") == "true" else []
        by_id[listed.get(_ID, "")] = by_style[style] = counts
        _count(listed, 1, counts, starts.get(style, {}))


def _count(listed: Any, level: int, counts: list[int], starts: dict[int, int]) -> None:
    for item in listed.iterchildren(f"{TEXT}list-item"):
        if len(counts) < level:
            counts.append(starts.get(level, 1))
        elif not len(item) or item[0].tag != _LIST:
            counts[level - 1 :] = [counts[level - 1] + 1]
        counts[level - 1] = int(item.get(_START, counts[level - 1]))
        item.set(_START, str(counts[level - 1]))
        for inner in item.iterchildren(_LIST):
            _count(inner, level + 1, counts, starts)
