"""What is known of an element while it is open: its kind, its place on the page, its tab and its list's count."""

import re
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field

from splitters.clauses import counted
from splitters.formats.html_tables import Table
from splitters.formats.tags import Token
from splitters.span import Span

HEADINGS = {f"h{level}": level for level in range(1, 7)}
_LEVELS = {str(level): level for level in range(1, 10)}
_KINDS = {"li": "item", "pre": "code", "blockquote": "quote"}
_KINDS |= dict.fromkeys(("title", "summary", "dt", "caption", "legend"), "label")

_FURNITURE_TAGS = frozenset(("nav", "footer", "menu", "select", "noscript", "dialog", "title"))
_FURNITURE_ROLES = frozenset(("navigation", "contentinfo", "banner", "search", "menu", "menubar", "dialog"))
_FURNITURE_NAME = re.compile(
    r"(?:^|\s)(?:(?:site|page|main|top|global|primary|mw)[-_]?)?"
    r"(?:nav(?:box|igation)?|(?<=[-_])menu|(?<=site[-_])header|sidebar|toc|masthead|catlinks|pagination"
    r"|(?:footer|navbar|breadcrumbs?|cookie[-_]?(?:banner|consent|notice|bar)|onetrust)(?:[-_]\S*+)?)(?!\S)",
    re.I,
)

_PANELS = frozenset(("tab-pane", "tab-panel", "tabs-panel", "tabbed-block", "sd-tab-content"))
#: These are the panel where labels and panels alternate, and otherwise hold all the panels.
_PANELS_OR_WRAPPERS = frozenset(("tab-content", "tabbed-content"))

_STYLE = re.compile(r"(?:list-style(?:-type)?\s*+:[^;]{0,60}?|\b)(none|(?:lower|upper)-?(?:alpha|latin|roman))\b", re.I)
_LIST_TAG = re.compile(r"<(/?)(ol|ul|li)\b", re.I)
_WHOLE_NUMBER = re.compile(r"\s*+(-?[0-9]{1,9})\s*+")
#: How far the items of a reversed list are sought.
_MOST_REVERSED_CHARS = 50_000


@dataclass(slots=True, eq=False)
class Tab:
    """A tab, with its label once that has been read."""

    is_radio: bool
    label: Span | None = None


class Count:
    """Counts the items of an `ol` with these attributes, as a browser does."""

    def __init__(self, given: Mapping[str, str], html: str, after_tag: int) -> None:
        self._style = _style(given, "1")
        self._step = -1 if "reversed" in given else 1
        if start := _WHOLE_NUMBER.fullmatch(given.get("start", "")):
            self._next = int(start[1])
        elif "reversed" in given:
            self._next = _items(html, after_tag)
        else:
            self._next = 1

    def take(self, given: Mapping[str, str]) -> str:
        """Return what is shown beside the next item, which has these attributes."""
        value = _WHOLE_NUMBER.fullmatch(given.get("value", ""))
        number = int(value[1]) if value else self._next
        style = _style(given, self._style)
        self._next = number + self._step
        return style and f"{counted(number, style)}."


@dataclass
class Element:
    """An open block element, with what it inherits."""

    name: str = ""
    kind: str = "paragraph"
    level: int = 0
    #: The tag that opened the heading that this is, or lies in.
    heading_tag: Token | None = None
    parent: Span | None = None
    furniture: bool = False
    in_content: bool = False
    table: Table | None = None
    #: The item that is still waiting for its first words.
    item: "Element | None" = None
    count: Count | None = None
    #: What a browser shows beside an item.
    number: str = ""
    classes: str = ""
    #: How many elements of the same name are open inside it, without being on the stack.
    namesakes: int = 0
    tab: Tab | None = None
    #: The tabs whose panels are still to come. Each panel starts afresh, for the tabs inside it.
    waiting: deque[Tab] = field(default_factory=deque)
    #: All the page's tabs, by the attribute and value with which a panel would name them.
    named_tabs: dict[tuple[str, str | None], Tab] = field(default_factory=dict)

    def inner(self, token: Token, given: Mapping[str, str]) -> "Element":
        """Return the element that a tag with these attributes opens inside this one."""
        name = token.name
        element = Element(**vars(self))
        element.name = name
        element.kind = _KINDS.get(name, self.kind)
        element.namesakes = 0
        element.parent = (self.item or self).parent
        element.classes = given.get("class", "")
        if name in HEADINGS or (given and role(given) == "heading"):
            element.kind = "heading"
            element.heading_tag = token
            element.level = _LEVELS.get(given.get("aria-level", "").strip(), HEADINGS.get(name, 2))
        elif given:
            element._follow_tabs(given, self.classes)
        if name in ("main", "article") or given.get("role") == "main":
            # A wrapper called "sidebar" may hold the whole page.
            element.in_content = True
            element.furniture = self.furniture and name == "article"
        elif name not in ("html", "body") and element.kind != "heading":
            element.furniture = self.furniture or _is_furniture(name, given, self.in_content)
            element.in_content = self.in_content or name == "section"
        if name == "li" and not element.level:
            element.item = element
            element.number = self.count.take(given) if self.count else ""
        return element

    def is_namesake(self, token: Token) -> bool:
        """Count the tags inside the element that have its name, so that only its own end tag closes it."""
        is_inside = token.kind == "open" or self.namesakes > 0
        self.namesakes += 1 if token.kind == "open" else -is_inside
        return is_inside

    def _follow_tabs(self, given: Mapping[str, str], outer_classes: str) -> None:
        """Note whether it is a tab or a panel. They are matched by the ids that they give, and otherwise in order."""
        tab = None
        classes = self.classes.split()
        if role(given) == "tablist":
            self.waiting.clear()
        elif is_tab(self.name, given, outer_classes):
            self.tab = self.tab or self._new_tab(given)
        elif role(given) == "tabpanel" or not _PANELS.isdisjoint(classes):
            named = (self.named_tabs.get((name, given.get(name))) for name in ("id", "aria-labelledby"))
            if tab := next(filter(None, named), None):
                self.waiting.clear()
            elif self.waiting:
                tab = self.waiting.popleft()
        elif len(self.waiting) == 1 and self.waiting[0].is_radio and not _PANELS_OR_WRAPPERS.isdisjoint(classes):
            tab = self.waiting.popleft()
        if tab:
            self.parent = tab.label or self.parent
            self.item = None
            self.tab = None
            self.waiting = deque()
            self.kind = "paragraph" if self.kind == "item" else self.kind

    def _new_tab(self, given: Mapping[str, str]) -> Tab:
        tab = Tab(is_radio=self.name == "label")
        self.waiting.append(tab)
        if own := given.get("id"):
            self.named_tabs["aria-labelledby", own] = tab
        for attribute in ("aria-controls", "data-bs-target", "data-target", "href"):
            if panel := given.get(attribute, "").rpartition("#")[2]:
                self.named_tabs["id", panel] = tab
        return tab


def role(given: Mapping[str, str]) -> str:
    """Return an element's role. Any after the first are only for old browsers."""
    return given["role"].strip().partition(" ")[0].lower() if "role" in given else ""


def is_tab(name: str, given: Mapping[str, str], outer_classes: str) -> bool:
    """Say whether an element is a tab: by its role, in Bootstrap's way, or as a label in a tabbed box."""
    is_label = name == "label" and "for" in given
    words = f"{given.get('class', '')} {outer_classes}".replace("-", " ").split() if is_label else ()
    toggles = given.get("data-toggle"), given.get("data-bs-toggle")
    return role(given) == "tab" or "tab" in toggles or "pill" in toggles or "tab" in words or "tabbed" in words


def _is_furniture(name: str, given: Mapping[str, str], in_content: bool) -> bool:
    """Know a page's navigation, banner and footer by a tag, a role or a usual class name."""
    is_aside = name in ("header", "aside") and not in_content
    # A section's id is its subject, which may well be "pagination".
    classes = given.get("class", "")
    names = classes if "section" in (name, *classes.split()) else f"{given.get('id', '')} {classes}"
    is_named_so = bool(given) and (given.get("role") in _FURNITURE_ROLES or _FURNITURE_NAME.search(names) is not None)
    return name in _FURNITURE_TAGS or is_aside or is_named_so


def _style(given: Mapping[str, str], inherited: str) -> str:
    """Return the first sign of a list's or an item's numbers, which is empty if it shows none."""
    if given.get("data-list", "ordered") != "ordered" or "list-unstyled" in given.get("class", ""):
        return ""  # Quill writes every list as an `ol`.
    _, declared, style = given.get("style", "").partition("list-style")
    # Asciidoctor and Sphinx name the style in a class.
    if found := _STYLE.search(declared + style.partition(";")[0]) or _STYLE.search(given.get("class", "")):
        name = found[1].lower()
        sign = "" if name == "none" else "i" if name.endswith("roman") else "a"
        return sign.upper() if name.startswith("upper") else sign
    return given["type"] if given.get("type") in ("1", "a", "A", "i", "I") else inherited


def _items(html: str, after_tag: int) -> int:
    count = depth = 0
    for tag in _LIST_TAG.finditer(html, after_tag, after_tag + _MOST_REVERSED_CHARS):
        if tag[2].lower() == "li":
            count += not tag[1] and not depth
        elif (depth := depth + (-1 if tag[1] else 1)) < 0 or depth > 8:
            break
    return count
