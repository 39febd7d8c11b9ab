"""What a reader is given to read."""

from dataclasses import dataclass

from splitters.block import Block


@dataclass(frozen=True, slots=True)
class Passage:
    """One or more blocks of a document that are read together, in the document's order."""

    blocks: tuple[Block, ...]

    @property
    def text(self) -> str:
        """The blocks as they are read. What several share, such as their heading or lead-in, is said once."""
        if len(self.blocks) == 1:
            return self.blocks[0].context
        lines: dict[str, str] = {}
        for block in self.blocks:
            above, _, own = block.context.rpartition(block.plain) if block.plain else ("", "", block.context)
            lines |= {line: line for line in (above + own).splitlines() if not any(line in said for said in lines)}
            # A reader's tokenizer drops line ends, so that short items would run together.
            lines[block.plain] = block.plain + ";" * block.plain[-1:].isalnum()
        return "\n".join(filter(None, lines.values()))
