"""Put texts into a chat template, where they stay text whatever special tokens they spell."""

import re
from collections.abc import Sequence
from itertools import groupby

from tokenizers import Tokenizer

from ranker.models.backends import Ids

#: What stands for each text when a template is rendered.
MARKS = ("noulrankfirst", "noulranksecond")
_MARK = re.compile("|".join(MARKS))


class Template:
    """The tokens of a template that was rendered once, with `MARKS` in place of the texts."""

    def __init__(self, rendered: Sequence[int], tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        added = tokenizer.get_added_tokens_decoder()
        runs = ((is_added, tuple(ids)) for is_added, ids in groupby(rendered, added.__contains__))
        # The text around a mark is kept as text, since its tokens depend on what comes next to it.
        self._parts: list[Ids | str] = [
            text if not is_added and _MARK.search(text := tokenizer.decode(ids)) else ids for is_added, ids in runs
        ]
        self.marks = {mark for part in self._parts if isinstance(part, str) for mark in _MARK.findall(part)}

    def fill(self, *texts: Ids) -> Ids:
        """Return the template's tokens around the texts."""
        by_mark = {
            mark: self._tokenizer.decode(ids, skip_special_tokens=False).lstrip()
            for mark, ids in zip(MARKS, texts, strict=False)
        }
        filled: list[int] = []
        for part in self._parts:
            if isinstance(part, str):
                text = _MARK.sub(lambda mark: by_mark[mark[0]], part)
                filled += self._tokenizer.encode(text, add_special_tokens=False).ids
            else:
                filled += part
        return tuple(filled)
