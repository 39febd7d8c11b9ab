import subprocess
import sys
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

from splitters import split
from splitters.formats.markdown_state import MarkdownState
from splitters.span import collapsed

# ru_maxrss would start from the size of the process that runs the tests.
BLANK_LINES = """
import pathlib, splitters
assert [(block.text, block.line) for block in splitters.split("a" + "\\n" * 3_000_000 + "b")][1] == ("b", 3_000_001)
print(pathlib.Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_three_million_blank_lines_split_in_under_250_megabytes():
    peak_kib = int(subprocess.run([sys.executable, "-c", BLANK_LINES], capture_output=True, check=True).stdout)
    assert peak_kib * 1024 < 250e6


@pytest.mark.parametrize(
    ("around", "input_format", "mode"),
    [
        *(("a{}b", "markdown", mode) for mode in ("auto", "heading", "paragraph", "line")),
        ("```\na{}b\n```", "markdown", "auto"),
        ("    a{}    b", "markdown", "auto"),
        ("<pre>a{}b</pre>", "markdown", "auto"),
        ("---\na: 1{}---\nb", "markdown", "auto"),
        *(("<pre>a{}b</pre>", "html", mode) for mode in ("auto", "line")),
        *(("a{}b", "text", mode) for mode in ("auto", "line")),
    ],
)
def test_a_blank_line_costs_a_few_dozen_bytes(around, input_format, mode):
    # One batch of lines is a fixed cost, which takes more of them to spread.
    lines = 30_000 if "<pre>" in around else 12_000
    split(around.format("\n"), input_format=input_format)
    text = around.format("  \r\n" * lines)
    tracemalloc.start()
    try:
        last = split(text, input_format=input_format, split=mode)[-1]
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert last.end_line > lines
    assert peak / lines < (70 if input_format == "markdown" else 25)


@given(st.text("a \t\n\x0c"))
def test_the_packed_tables_of_lines_equal_the_parsers_own(text):
    parser = MarkdownIt()
    ours, theirs = MarkdownState(text, 0, parser, mdx=False), StateBlock(text, parser, {}, [])
    for table in ("bMarks", "eMarks", "tShift", "sCount", "bsCount"):
        assert list(getattr(ours, table)) == getattr(theirs, table)
    assert ours.lineMax == theirs.lineMax


def test_long_texts_read_in_batches_lose_nothing():
    lines = [f"line {number}" for number in range(20_000)]
    text = "\n".join(lines)
    assert split(f"```\n{text}\n```", max_block_chars=10**6)[0].plain == text
    assert split(text, max_block_chars=10**6)[0].plain == collapsed(f" {text}\n") == " ".join(lines)
