"""Obsidian's comments, which stand between double percent signs.

Other text has those signs too, as in `100%%`, `%%time` and `%%NAME%%`, so whatever is doubtful is kept.
"""

import re

#: A pattern for a comment within one paragraph. It does not look for code spans.
COMMENT = (
    r"%%(?<![\d%\\]%%)(?!%|[A-Z][A-Z\d_]*+%%|[.,;:)\"'”’])(?:[^%`]++|`[^`]*+`|`|%(?!%)){1,100}+"
    r"%%(?<!\\%%)(?!%|(?<=\s%%)\w)"
)
_CODE_OR_COMMENT = re.compile(rf"(`(?<![`\\]`)(`*+)(?:[^`]++|(?!`\2(?!`))`++){{1,20}}+`\2)|{COMMENT}")


def without_comments(content: str) -> str:
    """Return inline Markdown without its comments."""
    return _CODE_OR_COMMENT.sub(lambda found: found[1] or "", content).strip() if "%%" in content else content
