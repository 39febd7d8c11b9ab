"""What the MCP server's tools do. The protocol itself needs an extra, and is tested with those."""

import dataclasses
import json
import os
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ranker
from ranker.mcp import replies
from ranker.mcp.replies import Budget
from ranker.mcp.service import McpOptions, Service
from ranker.retrieval import sections
from splitters import split
from splitters.tokens import counter
from tests.sources.site import Site
from tests.verdicts.literal import literal

INN = "# Inn\n\n## Pets\n\nDogs stay free.\n\n### Walks\n\nA park is near.\n\n## Pets\n\nCats pay.\n\n## Food\n\nTea.\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "docs" / "more").mkdir(parents=True)
    (tmp_path / "docs" / "inn.md").write_text(INN)
    (tmp_path / "docs" / "more" / "c#.md").write_text("Dogs like tea.")
    (tmp_path / "wages.md").write_text("The cook earns nine pounds.")
    monkeypatch.chdir(tmp_path / "docs")
    return tmp_path / "docs"


def over(*paths, index=None, **keywords):
    return Service(list(map(str, paths)), McpOptions(index=index), {"provider": "bm25", **keywords})


@pytest.fixture(params=["files", "index"])
def service(request, folder):
    if request.param == "files":
        return over(folder, link_base="https://example.com")
    ranker.Index(folder.parent / "index").add(".")
    return over(index=str(folder.parent / "index"), link_base="https://example.com")


def test_a_citation_holds_what_read_takes(service):
    found = service.search("park")
    assert "[1] inn.md:9 (Inn > Pets > Walks) section=walks block=b4 https://example.com/inn.md#walks score=" in found
    around = service.read("inn.md", block="b4", neighbours=1)
    cited = "inn.md:7-11 (Inn > Pets > Walks) https://example.com/inn.md#walks"
    assert around == f"{cited}\n\n### Walks\n\nA park is near.\n\n## Pets"
    assert service.read("inn.md#walks") == service.read("inn.md", section="WALKS")
    assert service.read("more/c#.md").endswith("Dogs like tea.")


def test_a_citations_lines_can_be_read_and_a_cut_reply_cites_only_what_it_shows(service, folder):
    assert service.read("inn.md:9", neighbours=1) == service.read("inn.md", block="b4", neighbours=1)
    assert service.read("inn.md:4-7").endswith("\n\nDogs stay free.\n\n### Walks")
    assert service.read("inn.md:6").endswith("\n\n### Walks")
    with pytest.raises(ranker.InputError, match="no text from line 99"):
        service.read("inn.md:99")
    (folder / "long.md").write_text("Tea is served.\n\n" * 200)
    cut = over(folder).read("long.md", budget=100)
    assert cut.startswith(f"long.md:1-{2 * cut.count('Tea') - 1}\n") and "There is more" in cut


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
@pytest.mark.parametrize("name", [b"caf\xe9.md", b"log:12"])
def test_a_file_is_read_by_the_name_that_list_gives(folder, name):
    (path := folder / os.fsdecode(name)).write_text("Zebras graze.")
    service = over(path)
    [listed] = service.list().splitlines()[1:]
    assert service.read(listed).endswith("Zebras graze.") and "Zebras graze." in service.search("zebras", listed)


def test_a_section_on_pages_is_listed_by_the_title_that_reads_it_whole():
    blocks = [dataclasses.replace(block, page=1 + (block.line > 5)) for block in split(INN)[:5]]
    assert replies.sections(sections.outline(blocks))[1] == "Inn > Pets (page 1)"
    assert (sections.section(blocks, "Inn > Pets"), sections.section(blocks, "page=1")) == (blocks[1:], blocks[:3])


def test_documents_and_sections_are_listed(service):
    assert service.list().splitlines()[1:] == ["inn.md", "more/c#.md"]
    assert service.list("more").splitlines()[1:] == ["more/c#.md"]
    assert service.list("inn.md").splitlines()[-2:] == ["Inn > Pets section=pets-1", "Inn > Food section=food"]


def test_a_source_narrows_a_search_and_one_that_names_nothing_is_an_error(service):
    assert "inn.md" not in service.search("dogs", "more") and service.search("sauna").startswith("[not here]")
    for call in (lambda: service.search("dogs", "less"), lambda: service.read("inn.md", section="spa")):
        with pytest.raises(ranker.InputError, match="list"):
            call()


@pytest.mark.parametrize(("name", "ids"), [("pets", "b1 b2 b3 b4"), ("pets-1", "b5 b6"), ("pets > walks", "b3 b4")])
def test_a_section_holds_its_subsections_and_not_its_namesake(name, ids):
    assert [block.id for block in sections.section(split(INN), name)] == ids.split()


@pytest.mark.parametrize(
    ("name", "first"), [("Fees", 3), ("late", 2), ("terms > late", 2), ("1.1. Fees", 1), ("Map", 4)]
)
def test_a_title_is_found_without_its_number_unless_a_heading_has_just_that_title(name, first):
    blocks = split("# 1 Terms\n\n## 1.1. Fees\n\n## 1.2 Late\n\n# Fees\n\n# A. Map\n")
    assert sections.section(blocks, name) == [blocks[first]]


def test_changed_files_are_picked_up_even_with_the_same_size_and_time(folder):
    service, path = over(folder), folder / "inn.md"
    assert "Cats pay." in service.search("cats")
    before = path.stat()
    path.write_text(INN.replace("Cats pay", "Cats nap"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    (folder / "more" / "c#.md").unlink()
    (folder / "new.md").write_text("Dogs bark.")
    (folder / "broken.pdf").write_text("%PDF-1.4")
    assert "Cats nap." in service.search("cats") and "Cats nap." in service.read("inn.md")
    assert set(re.findall(r"\] (\S+):", service.search("dogs"))) == {"inn.md", "new.md"}


def test_an_index_is_not_written_to_and_a_changed_file_is_said_to_be(folder):
    ranker.Index(folder.parent / "index").add(".")
    service = over(index=str(folder.parent / "index"))
    (folder / "inn.md").write_text("Cats nap.")
    assert "has changed" in service.search("cats") and "has changed" in service.read("inn.md")
    ranker.Index(folder.parent / "index").add()
    assert service.read("inn.md") == "inn.md:1\n\nCats nap."


def test_nothing_outside_the_roots_or_hidden_in_them_is_read(folder):
    wages = folder.parent / "wages.md"
    (folder / "link.md").symlink_to(wages)
    (folder / "up").symlink_to(folder.parent)
    (folder / ".env").write_text("The cook's key.")
    (folder.parent / "menus").mkdir()
    service = over(folder, folder.parent / "menus")
    assert service.search("cook").startswith("[not here]")
    listed, _, unread = service.list().partition("\n\n")
    assert listed.splitlines()[1:] == ["docs/inn.md", "docs/more/c#.md"]
    assert "link.md" in unread and "wages" not in unread and ".env" not in unread
    for name in (
        "wages.md",
        "docs/link.md",
        "docs/up/wages.md",
        "docs/../wages.md",
        str(wages),
        "docs/.env",
        "\0",
        "/\0",
    ):
        with pytest.raises(ranker.InputError, match=r"is not read|leads out of the folder"):
            service.read(name)
    assert service.read(str(folder / "inn.md")) == service.read("docs/inn.md")


def test_a_named_file_that_becomes_a_link_is_not_followed(folder):
    service = over(folder / "inn.md")
    (folder / "inn.md").unlink()
    (folder / "inn.md").symlink_to(folder.parent / "wages.md")
    with pytest.raises(ranker.InputError, match="no longer there"):
        service.read("inn.md")


def test_a_url_is_fetched_only_from_an_allowed_host(folder):
    with Site() as site, Site() as other:
        url = site.put("/inn.md", INN)
        with pytest.raises(ranker.InputError, match="fetches no URL"):
            over(folder).search("park", url)
        service = over(folder, allow_host=[site.host])
        with pytest.raises(ranker.InputError, match="not an allowed host"):
            service.read(site.put("/away", "", 302, location=other.put("/a", "Tea.")))
        assert (site.seen, other.seen) == ([("/away", 302)], [])
        assert f"{url}#walks" in service.search("park", url) and service.read(f"{url}#food").endswith("## Food\n\nTea.")


def test_a_long_document_and_a_long_list_are_read_whole_in_parts(folder):
    (folder / "long.md").write_text("".join(f"# Room {number}\n\nIt has a view.\n\n" for number in range(60)))
    service = over(folder)
    for call, parse, wanted in ((service.read, str, r"# Room (\d+)"), (service.list, int, r"=room-(\d+)")):
        parts = [call("long.md", budget=100)]
        while more := re.search(r"start=(\w+)$", parts[-1]):
            parts.append(call("long.md", budget=100, start=parse(more[1])))
        assert re.findall(wanted, "".join(parts)) == list(map(str, range(60)))
        assert len(parts) > 3 and max(map(counter(None), parts)) <= 100


pieces = st.lists(st.sampled_from(["word ", "押金", "\ud800", "\n", "x" * 300]), max_size=40).map("".join)


@given(pieces, st.lists(pieces, max_size=8), st.integers(100, 400))
def test_no_reply_passes_its_budget(head, entries, tokens):
    reply = Budget(tokens, counter(None)).fitted(head, entries, lambda shown: f"There is more after {shown}.")
    assert counter(None)(reply) <= tokens and reply.encode().decode() == reply


def test_without_the_extra_the_command_names_it():
    code = "import sys; sys.modules['mcp'] = None; from ranker.cli.main import main; sys.exit(main(['mcp', '.']))"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 2 and 'pip install ".[mcp]"' in done.stderr


@pytest.mark.parametrize(
    "line", ["Tea is served in the lounge.", "Чай подают в гостиной.", '"\\"\\" ' + " " * 200 + "a"]
)
def test_no_reply_is_longer_than_codex_keeps(folder, line):
    (folder / "long.md").write_text(f"{line}\n\n" * 2500, encoding="utf-8")
    reply = over(folder).read("long.md", budget=20_000)
    assert "There is more" in reply and counter(None)(reply) <= 10_000
    assert len(json.dumps([{"type": "text", "text": reply}], ensure_ascii=False).encode()) <= 4 * 10_000


def test_every_reply_names_what_went_unread_within_its_budget(folder):
    (folder / "scan.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(40))
    service = over(folder, provider=literal)
    for reply in (
        service.search("sauna"),
        service.search("park", budget=150),
        service.check("There is a sauna."),
        service.check("There is a sauna.", each=True),
        service.list(),
    ):
        assert reply.splitlines()[-1].startswith("[unread] scan.png is a picture")
    assert "unread" not in service.search("sauna", "more") + service.read("inn.md")
    for call in (lambda: service.search("sauna", "scan.png"), lambda: service.read("scan.png")):
        with pytest.raises(ranker.InputError, match="is a picture"):
            call()
    for number in range(30):
        (folder / f"scan{number}.png").write_bytes((folder / "scan.png").read_bytes())
    reply = service.search("sauna", budget=200)
    assert reply.startswith("[not here]") and "[unread] scan.png" in reply and counter(None)(reply) <= 200


def test_a_whole_text_is_checked_and_its_failures_come_first(folder):
    reply = over(folder, provider=literal).check("Thanks! There is a park. The inn has a sauna and a park.", each=True)
    head, failed, passed, skipped = reply.split("\n\n")
    assert (head, skipped) == ("1 of 2 claims are supported.", "not checked (pleasantry): Thanks!")
    assert failed == "unstated: The inn has a sauna and a park.\nnot stated: The inn has a sauna"
    assert passed.startswith("yes: There is a park.\ninn.md:9 ")


def test_the_agent_is_told_when_a_search_was_by_words_alone(folder):
    ranker.Index(folder.parent / "index").add(".")
    assert "--embed" in over(index=str(folder.parent / "index"), provider="local", model="fast").search("hounds")


def test_no_reply_repeats_a_urls_key(folder):
    with Site() as site:
        url, service = site.put("/inn.md", INN) + "?token=hush-hush", over(folder, allow_host=[site.host])
        for reply in (service.search("park", url), service.read(url), service.list(url)):
            assert "/inn.md" in reply and "hush-hush" not in reply


def test_a_verdict_quotes_what_it_rests_on_and_marks_the_deciding_sentence(folder):
    (folder / "spa.md").write_text("Guests may use:\n\n- The gym. The sauna.\n- The pool.\n")
    reply = over(folder, provider=literal).check("Guests may use the sauna.")
    assert "\nThe deciding sentence: The sauna.\n\nRead with spa.md:1 block=b0\nGuests may use:" in reply


def test_every_passage_can_be_asked_for(folder):
    (folder / "more" / "rooms.md").write_text("".join(f"Room {number} has a view.\n\n" for number in range(8)))
    service = over(folder, provider=literal)
    reply = service.search("view", "more", every=True)
    assert reply.startswith("8 passages in 1 document") and reply.count("has a view.") == 8
    assert service.search("view", "inn.md", every=True).startswith("[not here]")
