"""Make text fit for whatever takes only valid Unicode: a tokenizer, a service, a file."""

import re

_SURROGATE = re.compile("[\ud800-\udfff]")


def without_surrogates(text: str) -> str:
    """Return the text, as long as before, with U+FFFD for each half of a pair that a cut emoji or a stray byte left."""
    return _SURROGATE.sub("\ufffd", text)
