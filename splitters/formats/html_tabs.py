"""Match each panel of a tabbed box with the label of its tab."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass

from splitters.span import Span

_TOGGLES = ("data-toggle", "data-bs-toggle")
_PANELS = frozenset(("tab-pane", "tab-panel", "tabs-panel", "tabbed-block", "sd-tab-content"))
#: These are the panel where labels and panels alternate, and otherwise hold all the panels.
_PANELS_OR_WRAPPERS = frozenset(("tab-content", "tabbed-content"))


@dataclass(slots=True, eq=False)
class Tab:
    """A tab, with its label once that has been read."""

    is_radio: bool
    label: Span | None = None


class Tabs:
    """A page's tabs. They are matched by the ids that they give, and otherwise in order."""

    def __init__(self) -> None:
        self._by_own_id: dict[str, Tab] = {}
        self._by_panel_id: dict[str, Tab] = {}

    def add(self, name: str, given: Mapping[str, str], waiting: deque[Tab]) -> Tab:
        """Record a tab, among those of its box that are `waiting` for their panels."""
        waiting.append(tab := Tab(is_radio=name == "label"))
        if own := given.get("id"):
            self._by_own_id[own] = tab
        for attribute in ("aria-controls", "data-bs-target", "data-target", "href"):
            if panel := given.get(attribute, "").rpartition("#")[2]:
                self._by_panel_id[panel] = tab
        return tab

    def of_panel(self, given: Mapping[str, str], waiting: deque[Tab]) -> Tab | None:
        """Return the tab that shows this element, if it is a panel."""
        classes = given.get("class", "").split()
        if role(given) == "tabpanel" or not _PANELS.isdisjoint(classes):
            named = self._by_panel_id.get(given.get("id", "")) or self._by_own_id.get(given.get("aria-labelledby", ""))
            if named:
                waiting.clear()
            return named or (waiting.popleft() if waiting else None)
        if len(waiting) == 1 and waiting[0].is_radio and not _PANELS_OR_WRAPPERS.isdisjoint(classes):
            return waiting.popleft()
        return None


def is_tab(name: str, given: Mapping[str, str], outer_classes: str) -> bool:
    """Say whether an element is a tab: by its role, in Bootstrap's way, or as a label in a tabbed box."""
    if name == "label" and "for" in given:
        words = f"{given.get('class', '')} {outer_classes}".replace("-", " ").split()
        if "tab" in words or "tabbed" in words:
            return True
    return role(given) == "tab" or any(given.get(toggle) in ("tab", "pill") for toggle in _TOGGLES)


def role(given: Mapping[str, str]) -> str:
    """Return an element's role. Any after the first are only for old browsers."""
    return given.get("role", "").strip().partition(" ")[0].lower()
