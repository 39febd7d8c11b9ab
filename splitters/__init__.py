"""Split text into blocks with exact offsets."""

from splitters.assemble import split
from splitters.block import Block
from splitters.errors import SplitError
from splitters.sentence.units import sentences

__all__ = ["Block", "SplitError", "sentences", "split"]
