"""What is known of an element while it is open."""

from collections import deque
from dataclasses import dataclass, field

from splitters.formats.html_lists import Count
from splitters.formats.html_tables import Table
from splitters.formats.html_tabs import Tab, Tabs, is_tab, role
from splitters.formats.tags import Token
from splitters.span import Span


@dataclass(slots=True)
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

    def follow_tabs(self, tabs: Tabs, given: dict[str, str], outer: "Element") -> None:
        """Note whether it is a tab, or the panel that one shows."""
        if role(given) == "tablist":
            self.waiting.clear()
        elif is_tab(self.name, given, outer.classes):
            self.tab = outer.tab or tabs.add(self.name, given, self.waiting)
        elif tab := tabs.of_panel(given, self.waiting):
            self.parent, self.item = tab.label or self.parent, None
            self.tab, self.waiting = None, deque()
            self.kind = "paragraph" if self.kind == "item" else self.kind
