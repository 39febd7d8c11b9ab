"""Quarto's boxes and Obsidian's comments."""

import pytest

from splitters import split
from splitters.assemble import split_document
from splitters.options import SplitOptions


def contexts(text, **options):
    return [block.context for block in split(text, **options) if not block.pointer]


@pytest.mark.parametrize(
    ("opening", "lead"),
    [
        ("::: {.callout-note}\n## Wind", "Note\nWind"),
        (':::{#tip-a .callout-tip collapse="true"}\n\n# Wind {.unlisted}\n', "Tip\nWind"),
        (":::: callout-warning\nWind\n----", "Warning\nWind"),
        ('::: {.callout-note title="Wind"}', "Note: Wind"),
        ("::: {.callout}\n## Wind", "Wind"),
    ],
)
def test_a_callouts_title_leads_its_body_and_nothing_after_it(opening, lead):
    text = f"## Birds\n\n{opening}\nStay in.\n::::\n\nCount them."
    assert contexts(text) == [f"Birds\n{lead}\nStay in.", "Birds\nCount them."]
    assert len(split(text, split="heading")) == 1


def test_the_headings_of_a_tabset_are_the_labels_of_its_tabs():
    text = (
        "# Kit\n::: {.panel-tabset}\n## Lake\n### Oars\nTwo.\n\n## Sea\n::: {.x}\n### Sails\nOne.\n:::\nWet.\n:::\nDry."
    )
    assert contexts(text) == ["Kit\nLake\nOars\nTwo.", "Kit\nSea\nX\nSails\nOne.", "Kit\nSea\nWet.", "Kit\nDry."]


def test_a_heading_in_any_other_box_or_an_unclosed_one_is_still_a_heading():
    for text in ("::: {.column}\n## Wind\n:::\nBody", "::: {.callout-note}\n## Wind\nBody"):
        assert split(text)[-1].heading == "Wind"


@pytest.mark.parametrize(
    "text",
    [
        "Row %%not yet. Or soon?%% out.",
        "Row%% see `a%%b`\nfirst %% out.",
        "Row out. %%secret\n%%",
        "Row out.\n%%\nsecret\n\n# Secret\n\n```\nsecret\n```\n%%",
        "%% secret\n\nsecret %%\nRow out.",
        "%%secret%% Row out. %%secret%%",
        "> %%\n> secret\n>\n> secret\n> %%\n> Row out.",
        "- %%secret%%\n- Row out.",
    ],
)
@pytest.mark.parametrize("granularity", ["block", "sentence"])
def test_a_comment_is_not_read(text, granularity):
    assert contexts(f"# Boats %%secret%%\n{text}", granularity=granularity) == ["Boats\nRow out."]


def test_a_comment_on_its_own_lines_is_counted_as_skipped():
    document = split_document("Row %%a\n%%\n\nSail.\n\n%%\nb\n%%\n\n%%c%%", SplitOptions())
    assert [block.plain for block in document.blocks] == ["Row", "Sail."]
    assert [(one.reason, one.line) for one in document.skipped] == [("comment", 6), ("comment", 10)]


@pytest.mark.parametrize(
    "text",
    [
        "Write `%%` or ``a `%%` b``, then `%%`.",
        "From 50%% to 80%% full.",
        "Use %%time or %%timeit here.",
        "Dear %%FIRST_NAME%% and %%LAST%%, hello.",
        "Write \\%%a\\%% here.",
        "%%time\n\nruns a cell\n\n%%bash",
        "%%\n\nnever closed",
        "%%\n\nprose\n\n```\n%%\n```",
        "```\n%% a %%\n%%\nb\n%%\n```",
    ],
)
def test_other_percent_signs_are_text(text):
    assert "".join(block.plain for block in split(text)).count("%") == text.count("%")
