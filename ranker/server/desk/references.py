"""Name a block, and a document's text, so that the page can tell after an edit what is still the same."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b

from splitters.block import Block


def digest(texts: Iterable[str], size: int = 12) -> str:
    """Return a hash of the words, whatever white space parts them."""
    words = " ".join(word for text in texts for word in text.split())
    return blake2b(words.encode(errors="surrogatepass"), digest_size=size).hexdigest()


def text_digest(blocks: Iterable[Block]) -> str:
    """Return what stands for a document's text. Its file's name plays no part."""
    return digest(block.plain for block in blocks)


def reference(block: Block) -> str:
    """Return what the page calls a block: its key, then hashes of its words and of its nearest heading."""
    return f"{block.key or block.id}~{digest([block.plain], 5)}~{digest(block.headings[-1:], 2)}"


def position(blocks: Sequence[Block], wanted: str) -> int | None:
    """Return where the block with this reference stands, if it still does. A key alone is a reference too."""
    key, _, hashes = wanted.partition("~")
    words = hashes.partition("~")[0]
    for at, block in enumerate(blocks):
        if (block.key or block.id) == key and words in ("", digest([block.plain], 5)):
            return at
    # A key changes with any heading above its block, the title included.
    alike = [at for at, block in enumerate(blocks) if words and digest([block.plain], 5) == words]
    if len(alike) > 1:
        copy = key.partition("-")[2]
        alike = [at for at in alike if reference(blocks[at]).endswith(hashes)]
        alike = [at for at in alike if (blocks[at].key or "").partition("-")[2] == copy]
    return alike[0] if len(alike) == 1 else None
