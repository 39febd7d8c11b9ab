"""How a document is split."""

from dataclasses import dataclass

from splitters.declared import first_fault, option
from splitters.errors import SplitError
from splitters.formats.by_lines import READERS
from splitters.languages import language_code

#: The values of `input_format`. A package that reads files adds the names of its own formats.
INPUT_FORMATS = ["auto", "markdown", "html", "text", *READERS]


@dataclass(frozen=True, slots=True, kw_only=True)
class SplitOptions:
    """The settings that decide which blocks a text gives."""

    split: str = option("auto", "what makes a block", choices=("auto", "heading", "paragraph", "line"))
    granularity: str = option("block", "the unit that is returned", choices=("block", "sentence"))
    max_block_chars: int = option(1500, "cut longer spans, at sentence ends where possible", least=1)
    keep_machine_data: bool = option(False, "keep JSON payloads, scripts, minified code and base64")
    input_format: str = option("auto", "how the input is read", choices=INPUT_FORMATS)
    language: str = option("en", "the text's language, for stems and sentences", metavar="CODE")
    segmenter: str = option("auto", "the library that finds sentences", choices=("auto", "pysbd", "sentencex"))
    merge: int = option(0, "pack neighbours of one section up to N characters, or tokens with --tokenizer", least=0)
    tokenizer: str | None = option(None, "count tokens with this hub name, folder or file", metavar="NAME")

    def __post_init__(self) -> None:
        if fault := first_fault(self):
            raise SplitError(fault)
        object.__setattr__(self, "language", language_code(self.language))
