"""What a block is read with besides its own section, and which lead-ins give way to their lists."""

import pytest

import ranker
from splitters import split
from splitters.assemble import given_block

BODY = "Ask first.\n\n## Length\n\nIt lasts a year. It may be split.\n"


@pytest.mark.parametrize(
    ("text", "source", "title"),
    [
        ("---\ntitle: Parental  leave\n---\n" + BODY, "hr/policy-7.md", "Parental leave"),
        ('+++\nTitle = "Parental leave"\n+++\n# Overview\n' + BODY, None, "Parental leave"),
        ("---\ntitle: Parental leave\n---\n# Parental Leave\n" + BODY, "policy.md", None),
        ("---\ntitle: [1, 2]\n---\n" + BODY, "parental_leave.md", "parental leave"),
        (BODY, "hr/parental-leave.md.gz", "parental leave"),
        (BODY, "C:\\hr\\Parental leave.TXT", "Parental leave"),
        ("# Time off\n" + BODY, "parental-leave.md", None),
        (BODY, "leave/README.md", None),
        (BODY, "Untitled document (2).md", None),
        (BODY, "2031-04.md", None),
        (BODY, "ticket-4711", None),
    ],
)
def test_a_document_is_named_by_its_title_or_else_its_file(text, source, title):
    for granularity in ("block", "sentence"):
        blocks = split(text, source=source, granularity=granularity)
        assert {block.title for block in blocks} == {title}
        assert all(block.context.startswith(title or "") for block in blocks)


def test_the_title_leads_the_heading_path_in_what_is_read_only():
    blocks = split(BODY, source="leave.md")
    assert [block.context for block in blocks] == [
        "leave\nAsk first.",
        "leave > Length",
        "leave > Length\nIt lasts a year. It may be split.",
    ]
    assert [block.heading for block in blocks] == [None, "Length", "Length"]
    assert [given_block(b.text, id=b.id, fields=b.to_row()).context for b in blocks] == [b.context for b in blocks]


@pytest.mark.parametrize("granularity", ["block", "sentence"])
def test_a_file_is_found_by_its_name_whatever_path_leads_to_it(tmp_path, monkeypatch, granularity):
    (tmp_path / "deals").mkdir()
    for name, days in (("alder-mills", 30), ("birch-farms", 90)):
        (tmp_path / "deals" / f"{name}.md").write_text(f"Notice is {days} days.")
    index = ranker.Index(tmp_path / "deals.index")
    index.add(tmp_path / "deals", granularity=granularity)
    monkeypatch.chdir(tmp_path / "deals")
    sources = (index, tmp_path / "deals", type(tmp_path)())
    rankings = [ranker.rank("notice for birch", source, granularity=granularity) for source in sources]
    first, *others = ([(hit.text, hit.score) for hit in ranking.blocks] for ranking in rankings)
    assert first[0][0] == "Notice is 90 days." and first[0][1] > first[1][1] and others == [first, first]


@pytest.mark.parametrize(
    ("text", "is_pointer"),
    [
        ("Bring these:\n\n- Boots\n- A hat", True),
        ("<p>Bring these:</p><ul><li>Boots</li></ul>", True),
        ("The fees are:\n\n| Boat | Fee |\n|---|---|\n| Skiff | 4 |", True),
        ("The walk takes a day. Bring these:\n\n- Boots", False),
        ("Bring good things.\n\n- Boots", False),
        ("Bring these:", False),
        ("Pass `None` to wait for ever:\n\n```\nget(timeout=None)\n```", False),
    ],
)
def test_a_lead_in_that_says_nothing_else_is_a_pointer(text, is_pointer):
    assert split(text)[0].pointer == is_pointer


def test_an_item_beats_its_lead_in():
    assert ranker.rank("What should I bring?", "You should bring:\n\n- Strong boots").blocks[0].kind == "item"
