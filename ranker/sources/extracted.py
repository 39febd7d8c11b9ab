"""What a format's reader is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ranker.sources.options import ReadOptions
from splitters.block import Document
from splitters.span import Span


@dataclass(frozen=True, slots=True)
class Extracted:
    """A file's text, which its blocks' offsets refer to."""

    text: str
    #: How the text is split: an `--inputFormat` that the splitters know.
    syntax: str = "markdown"
    #: Adds to the split text what only the reader knows, such as each block's page.
    finish: Callable[[Document], Document] | None = None
    #: The text's structure, where the reader knows it already.
    spans: Sequence[Span] | None = None
    #: For each part that may hold text and gave none: what it is, why, and the remedy, as one sentence.
    unread: Sequence[str] = ()


#: Takes a file's content, already gunzipped, and the name that messages call it. A fault is an InputError.
Reader = Callable[[bytes, str, ReadOptions], Extracted]
