"""Know a page's navigation, banner and footer by a tag, a role or a usual class name."""

import re

_FURNITURE_TAGS = frozenset(("nav", "footer", "menu", "select", "noscript", "dialog", "title"))
_FURNITURE_ROLES = frozenset(("navigation", "contentinfo", "banner", "search", "menu", "menubar", "dialog"))
_FURNITURE_NAME = re.compile(
    r"(?:^|\s)(?:(?:site|page|main|top|global|primary|mw)[-_]?)?"
    r"(?:nav(?:box|igation)?|(?<=[-_])menu|(?<=site[-_])header|sidebar|toc|masthead|catlinks|pagination"
    r"|(?:footer|navbar|breadcrumbs?|cookie[-_]?(?:banner|consent|notice|bar)|onetrust)(?:[-_]\S*+)?)(?!\S)",
    re.I,
)


def is_furniture(name: str, given: dict[str, str], in_content: bool) -> bool:
    """Say whether an element with these attributes stands around the content, and is no part of it."""
    if name in _FURNITURE_TAGS or given.get("role") in _FURNITURE_ROLES:
        return True
    if name in ("header", "aside") and not in_content:
        return True
    # A section's id is its subject, which may well be "pagination".
    classes = given.get("class", "")
    names = classes if "section" in (name, *classes.split()) else f"{given.get('id', '')} {classes}"
    return _FURNITURE_NAME.search(names) is not None
