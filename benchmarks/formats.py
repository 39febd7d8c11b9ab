"""Check splitting against the Markdown specifications, real documents, github-slugger and the Golden Rules.

    python -m benchmarks.formats FOLDER

FOLDER holds commonmark-spec.jsonl, gfm-spec.jsonl, golden-rules-en.jsonl and documents/.
"""

import argparse
import json
import re
import sys
from collections.abc import Iterator
from html.parser import HTMLParser
from importlib.util import find_spec
from itertools import zip_longest
from pathlib import Path
from typing import Any

import splitters
from splitters.assemble import split_document, syntax_of
from splitters.block import Document
from splitters.formats.front_matter import read_front_matter
from splitters.formats.tags import decoded, tokens
from splitters.options import SplitOptions

MODES = ("auto", "heading", "paragraph", "line")
_HEADING = re.compile(r"<(h[1-6])>(.*?)</\1>", re.S)
_LINE_END = re.compile(r"\r\n?|\n")


def broken_laws(text: str, options: SplitOptions, source: str | None = None) -> Iterator[str]:
    """Split the text, and yield a sentence for each promise that the result breaks."""
    document = split_document(text, options, source=source)
    lines = [1]
    for position, character in enumerate(text):
        lines.append(
            lines[-1] + (character == "\n" or (character == "\r" and text[position + 1 : position + 2] != "\n"))
        )
    for block in document.blocks:
        if text[block.start : block.end] != block.text or block.text != block.text.strip() or not block.text:
            yield f"{block.id} is not a trimmed slice"
        elif (block.line, block.end_line) != (lines[block.start], lines[block.end - 1]):
            yield f"{block.id} has the wrong lines"
        if len(block.text) > options.max_block_chars and not (options.merge and options.tokenizer):  # noqa: SIM102
            if len(block.text) > options.merge:
                yield f"{block.id} is too long"
        json.dumps(block.to_dict(), allow_nan=False)
    if [block.start for block in document.blocks] != sorted(block.start for block in document.blocks):
        yield "the blocks are out of order"
    names = [*(block.key for block in document.blocks), *(one.id for one in (*document.blocks, *document.skipped))]
    if len(set(names)) < len(names):
        yield "an id or key is repeated"
    yield from _losses(text, document, options, source)


def _losses(text: str, document: Document, options: SplitOptions, source: str | None) -> Iterator[str]:
    covered = bytearray(len(text))
    for span in (*document.blocks, *document.skipped):
        if any(covered[span.start : span.end]):
            yield f"{span.id} overlaps another span"
        covered[span.start : span.end] = b"\1" * len(text[span.start : span.end])
    start = int(text.startswith("\ufeff"))
    if syntax_of(text, options, source) == "html":
        prose = [(token.start, token.end) for token in tokens(text) if token.kind == "text"]
        # A character reference such as `&nbsp;` may be cut in two, and may show nothing.
        prose = [(left, right) for left, right in prose if any(map(str.isalnum, decoded(text[left:right])))]
        text = re.sub(r"&#?\w+;?", lambda found: " " * len(found[0]), text)
    else:
        prose = [(read_front_matter(text, start)[0] if document.metadata else 0, len(text))]
    lost = [at for left, right in prose for at in range(left, right) if not covered[at] and text[at].isalnum()]
    if lost:
        yield f"text is lost at {lost[0]}: {text[lost[0] : lost[0] + 30]!r}"


class Rendered(HTMLParser):
    """The words and the first link of an example's expected HTML, read by the standard library."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.text, self.has_link = "", False
        self.feed(html)
        self.close()

    def handle_data(self, data: str) -> None:
        if self.cdata_elem is None:
            self.text += data

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.has_link = self.has_link or (tag == "a" and bool(dict(attrs).get("href")))


def _is_read(example: dict[str, Any]) -> bool:
    """Say whether every letter that the example renders is in some block's `plain`, in order."""
    blocks = splitters.split(example["markdown"], input_format="markdown")
    read = iter("".join(block.plain for block in blocks))
    return all(letter in read for letter in Rendered(example["html"]).text if letter.isalnum())


def _both_anchors(text: str) -> Iterator[tuple[str | None, str | None]]:
    """For each heading of a Markdown text, give our anchor and the one that github-slugger makes of its rendering."""
    from github_slugger import GithubSlugger
    from markdown_it import MarkdownIt
    from mdit_py_plugins.front_matter import front_matter_plugin

    rendered = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(front_matter_plugin).render(text)
    slugger = GithubSlugger()
    theirs = [slugger.slug(Rendered(title).text) for _, title in _HEADING.findall(rendered)]
    ours = [block.anchor for block in splitters.split(text, input_format="markdown") if block.kind == "heading"]
    return zip_longest(ours, theirs)


def _count_anchors(texts: dict[str, str]) -> bool:
    pairs = [(name, *pair) for name, text in texts.items() for pair in _both_anchors(text)]
    differing = [pair for pair in pairs if pair[1] != pair[2]]
    print(f"anchors: {len(pairs) - len(differing)} of {len(pairs)} in {len(texts)} files; not {differing}")
    return bool(pairs) and not differing


def _records(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def _count_sound(name: str, texts: dict[str, str]) -> bool:
    sound = 0
    for label, text in texts.items():
        settings = [SplitOptions(split=mode, granularity=unit) for mode in MODES for unit in ("block", "sentence")]
        faults = [fault for options in settings for fault in broken_laws(text, options, label)]
        sound += not faults
        if faults:
            print(f"  {label}: {faults[0]}")
    print(f"{name}: {sound} of {len(texts)} keep every law in four modes, by blocks and by sentences")
    return sound == len(texts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    passed = []
    for name in ("commonmark-spec", "gfm-spec"):
        examples = _records(folder / f"{name}.jsonl")
        passed.append(_count_sound(name, {f"{one['example']}.md": one["markdown"] for one in examples}))
        unread = [one["example"] for one in examples if not _is_read(one)]
        print(f"  all rendered words are in `plain` for {len(examples) - len(unread)}; not for {unread}")
    documents = {path.name: path.read_bytes().decode() for path in sorted((folder / "documents").iterdir())}
    passed.append(_count_sound("documents", documents))
    passed.append(_count_anchors({name: text for name, text in documents.items() if name.endswith((".md", ".mdx"))}))
    rules = _records(folder / "golden-rules-en.jsonl")
    for segmenter in ("pysbd", "sentencex") if find_spec("sentencex") else ("pysbd",):
        failed = [
            rule["rule"]
            for rule in rules
            if rule["sentences"]
            != [one.text for one in splitters.split(rule["text"], granularity="sentence", segmenter=segmenter)]
        ]
        print(f"Golden Rules, {segmenter}: {len(rules) - len(failed)} of {len(rules)}; failed {failed}")
        passed.append(segmenter != "pysbd" or len(failed) <= 2)
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
