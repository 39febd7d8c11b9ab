"""The routes behind the page, without a browser."""

import gzip
import json
import logging
import threading
import time

import pytest
from starlette.testclient import TestClient

from ranker.base.waiting import check_wanted
from ranker.evaluation.questions import read_question_set
from ranker.retrieval.embedding import _report
from ranker.retrieval.memory import Corpus
from ranker.server.app import create_app
from ranker.server.desk import preparing
from ranker.server.desk.labels import as_markdown
from ranker.server.desk.passages import position, reference
from ranker.server.desk.pieces import pieces
from ranker.server.desk.routes import POSTS
from ranker.server.metrics import Progress
from ranker.server.options import ServerOptions
from ranker.server.service import Service
from ranker.sources.options import ReadOptions
from ranker.sources.reading import read_bytes
from splitters import split
from splitters.options import SplitOptions
from tests.extras.server import samples
from tests.test_docs import ROOT

CORPORA = {path.name: path.read_bytes() for path in sorted((ROOT / "corpora").glob("*.md"))}
HEADER, ROW = ["Boat", "Rate"], ["Canoe; red", "14,50"]
TABLES = {
    "a.md": "| Boat | Rate |\n|---|---|\n| **Canoe**; red | 14,50 |",
    "a.csv": 'Boat,Rate\nCanoe; red,"14,50"',
    "b.csv": 'Boat;Rate\r\n"Canoe; red";14,50',
    "a.tsv": "Boat\tRate\nCanoe; red\t14,50",
    "a.html": "<table><tr><th>Boat<th>Rate<tr><td><a href=x>Canoe</a>; red<td>14,50</table>",
    "a.rst": "==========  =====\nBoat        Rate\n==========  =====\nCanoe; red  14,50\n==========  =====\n",
    "a.adoc": "|===\n|Boat |Rate\n\n|Canoe; red\n|14,50\n|===\n",
}


def blocks_of(name, content, **options):
    data = content.encode() if isinstance(content, str) else content
    return read_bytes(data, name, SplitOptions(**options), ReadOptions()).blocks


def words(piece):
    return "".join(run if isinstance(run, str) else run[0] for run in piece["runs"])


def client_of(*paths, keywords=None, **options):
    service = Service(ServerOptions(**options), keywords or {"provider": "bm25"}, [str(path) for path in paths])
    return TestClient(create_app(service), base_url="http://localhost")


def send(client, name, data):
    return client.post("/page/file", params={"name": name}, content=data)


@pytest.mark.parametrize("name", TABLES)
def test_a_row_has_its_cells_and_their_columns_in_every_format(name):
    header, row = pieces(blocks_of(name, TABLES[name]))
    assert (header["header"], [cell[0] for cell in header["cells"]]) == (True, HEADER)
    assert ("header" in row, [cell[:2] for cell in row["cells"]]) == (
        False,
        [*map(list, zip(ROW, HEADER, strict=True))],
    )


@pytest.mark.parametrize("name", [*CORPORA, *samples.files()])
def test_what_is_shown_and_what_is_labelled_is_what_a_judge_read(name):
    blocks = [b for b in blocks_of(name, (CORPORA | samples.files())[name]) if b.kind not in ("definition", "markup")]
    text, spans = as_markdown(blocks)
    again = split(text, keep_machine_data=True, max_block_chars=10_000)
    for block, piece, labelled in zip(blocks, pieces(blocks), again, strict=True):
        assert piece["ref"] == reference(block)
        if block.kind != "row":
            assert block.plain in (words(piece), f"{piece.get('number')}. {words(piece)}")
        assert (labelled.plain, labelled.heading, labelled.title) == (block.plain, block.heading, block.title)
        assert [labelled.start, labelled.end] == spans[piece["ref"]]


def test_emphasis_falls_on_the_right_one_of_two_equal_words():
    [markdown], [html] = (
        pieces(split("fee, **fee** and `*x*`")),
        pieces(split("<p>fee, <b>fee</b> and <tt>*x*</tt></p>")),
    )
    assert markdown["runs"] == html["runs"] == ["fee, ", ("fee", "strong"), " and ", ("*x*", "code")]


def test_marks_that_stay_among_the_words_are_no_emphasis_and_nested_ones_are():
    [text], [nested] = pieces(blocks_of("a.txt", "a *b* c", input_format="text")), pieces(split("**a `b`** c"))
    assert (text["runs"], nested["runs"]) == (["a *b* c"], [("a", "strong"), " ", ("b", "strong", "code"), " c"])


@pytest.mark.parametrize("options", [{"split": "heading"}, {"merge": 500}])
def test_a_block_of_several_paragraphs_keeps_its_structure(options):
    def kinds(blocks):
        return [(piece["kind"], piece.get("depth"), piece.get("level")) for piece in pieces(blocks)]

    assert kinds(blocks_of("a.md", samples.GUESTS, **options)) == kinds(blocks_of("a.md", samples.GUESTS))


def test_a_reference_outlasts_any_edit_but_one_to_its_own_words():
    def blocks(title, said="None."):
        return split(f"# {title}\n\n## Fees\n\nNone.\n\n## Fines\n\nNone.\n\n{said}\n\nPay at once.")

    before = blocks("Terms")
    assert [position(blocks("Rules"), reference(block)) for block in before] == [None, *range(1, 7)]
    assert [position(before, block.key) for block in before] == [*range(7)]
    assert position(blocks("Rules", "Some."), reference(before[5])) is None


def test_a_quote_is_found_while_its_sentence_stands_and_a_digest_is_of_the_text_alone(tmp_path):
    client, text = client_of(tmp_path), "Ask early. Paid leave is given."
    for name, content in {"a.md": text, "b.md": f"{text}\r\n", "c.md": "Ask late. Paid leave is given."}.items():
        (tmp_path / name).write_text(content)
    (tmp_path / "d.md").write_text("Ask early. No Paid leave is given.")
    (tmp_path / "e.pdf").write_bytes(b"%PDF-1.7\n")
    names = ["a.md", "b.md", "c.md", "d.md", "e.pdf", "gone.md"]
    a, b, c, _, *others = client.post("/page/digests", json={"sources": names}).json()["digests"]
    assert (a == b != c, others) == (True, ["", None])
    part = client.post("/page/part", json={"source": "a.md"}).json()
    assert part["digest"] == a == send(client, "other.txt", text).json()["digest"]
    quotes = [{"ref": part["pieces"][0]["ref"], "text": "Paid leave is given."}]
    found = [client.post("/page/quotes", json={"source": name, "quotes": quotes}).json() for name in names[:4]]
    assert [bool(reply["passages"][0]) for reply in found] == [True, True, True, False]


def test_a_long_document_is_embedded_only_while_someone_waits(monkeypatch):
    ended = threading.Event()

    def embed(self, store):
        try:
            while True:
                check_wanted()
                time.sleep(0.01)
        finally:
            ended.set()

    monkeypatch.setattr(Service, "rehearse", embed)
    monkeypatch.setattr(preparing, "_PATIENCE_SECONDS", 0.05)
    client = client_of(keywords={"provider": "hybrid"})
    handles = [send(client, "a.md", "a\n\n" * 1001).json()["handle"]]
    assert client.post("/page/prepared", json={"handles": handles}).json() == {"prepared": False}
    assert ended.wait(60)
    assert client.post("/page/prepared", json={"handles": handles}).json() == {"prepared": False}


def test_the_parts_of_a_long_document_leave_nothing_out():
    client, lines = client_of(max_blocks=40), [f"Line {number}." for number in range(100)]
    handles = [send(client, "a.md", "\n\n".join(lines)).json()["handle"]]
    parts = [client.post("/page/part", json={"handles": handles, "part": part}).json() for part in range(3)]
    assert [words(piece) for part in parts for piece in part["pieces"]] == lines
    last = parts[2]["pieces"][0]["ref"]
    assert client.post("/page/part", json={"handles": handles, "at": last}).json() == parts[2] | {"at": last}


def test_only_the_collection_is_given_out(served):
    outside = served.folder.parent / "outside.md"
    for source in ("../outside.md", str(outside), "link.md", ".private.md", "notes", "notes/../../outside.md", "*", ""):
        for route, more in (("part", {}), ("ask", {"question": "words"}), ("labels", {"type": "answer", "labels": []})):
            reply = served.post(f"/page/{route}", source=source, **more)
            assert (reply.status_code, "is not in the collection" in reply.text) == (404, True)
    found = served.ask("/v1/rank", question="Hidden words from outside?", top=0)["blocks"]
    assert {hit["source"] for hit in found} <= set(served.ask("/page/list")["names"]) - {"link.md", ".private.md"}
    assert str(served.folder) not in served.post("/page/part", source="broken.pdf").text


def test_a_folder_is_searched_as_it_is_now(tmp_path):
    client = client_of(tmp_path, keywords={"provider": "bm25", "exclude": ("b.md",)})
    for text in ("One dog.", "Two dogs."):
        for name in ("a.md", "b.md"):
            (tmp_path / name).write_text(text)
        found = client.post("/page/ask", json={"question": "dog"}).json()["passages"]
        assert [(hit["source"], hit["text"]) for hit in found] == [("a.md", text)]


def test_paths_that_cannot_be_served_are_refused_at_the_start(command, indexed, tmp_path):
    for arguments, said in (
        ([tmp_path / "nowhere"], "does not exist"),
        ([indexed.index], "pass it as --index"),
        ([tmp_path, "--index", indexed.index], "one or the other"),
    ):
        done = command("serve", "--port", 0, "--provider", "bm25", *arguments)
        assert (done.returncode, said in done.stderr) == (2, True)


def test_a_dropped_file_is_only_for_whoever_has_its_handle(tmp_path):
    (tmp_path / "a.md").write_text("Cats.")
    one, other = client_of(tmp_path), client_of(tmp_path)
    handle = send(one, "mine.md", "My dog.").json()["handle"]
    assert handle != send(other, "mine.md", "My dog.").json()["handle"]
    assert one.post("/page/ask", json={"question": "dog", "handles": [handle]}).json()["passages"]
    assert one.post("/page/ask", json={"question": "dog"}).json()["passages"] == []
    assert one.post("/page/part", json={"source": "mine.md"}).status_code == 404
    assert [path.name for path in tmp_path.iterdir()] == ["a.md"]


def test_dropped_files_are_bounded_and_the_oldest_makes_room():
    client = client_of(max_blocks=2, max_file_bytes=1000, keywords={"provider": "bm25", "max_document_bytes": 2000})
    for data, status, flag in (
        (b"a" * 1001, 413, "--maxFileBytes"),
        (b"a\n\n" * 21, 413, "--maxBlocks"),
        (gzip.compress(b"a " * 2000), 422, "--maxDocumentBytes"),
        (b" \n", 422, "no text"),
    ):
        reply = send(client, "a.md", data)
        assert (reply.status_code, flag in reply.text) == (status, True)
    handles = [send(client, f"{name}.md", "a\n\n" * 15).json()["handle"] for name in "abc"]
    asked = [client.post("/page/ask", json={"question": "a", "handles": some}) for some in (handles[:1], handles[1:])]
    assert [reply.status_code for reply in asked] == [410, 413]
    assert client.post("/page/part", json={"handles": handles[2:]}).status_code == 200


def test_a_dropped_file_of_blocks_can_be_opened_whatever_sources_it_names():
    client = client_of()
    rows = [{"id": 1, "source": source, "text": f"A dog of {source}."} for source in "xy"]
    handles = [send(client, "a.jsonl", "\n".join(map(json.dumps, rows))).json()["handle"]]
    found = client.post("/page/ask", json={"question": "dog", "handles": handles}).json()["passages"]
    shown = client.post("/page/part", json={"handles": handles}).json()["pieces"]
    assert {(hit["source"], hit["ref"], hit["text"]) for hit in found} == {
        ("a.jsonl", p["ref"], words(p)) for p in shown
    }
    assert len({piece["ref"] for piece in shown}) == 2


def test_the_key_and_the_rule_for_other_sites_guard_the_pages_routes(keyed, bm25):
    for path in (*POSTS, "/page/file"):
        assert keyed.client.post(path, json={}).status_code == 401
        assert bm25.client.post(path, content="{}", headers={"Origin": "http://site.example"}).status_code == 403
    assert {keyed.client.get(path).status_code for path in ("/page/offer", "/page/progress")} == {401}


def test_cells_are_those_of_the_command(served, command, tmp_path):
    questions = ["Can I bring a dog?", samples.DOG, "Who painted the Mona Lisa?"]
    (tmp_path / "questions.txt").write_text("\n".join(questions))
    flags = ("--provider", "local", "--model", "fast")
    row = json.loads(command("table", tmp_path / "questions.txt", served.folder / "guests.md", *flags).stdout)
    for question, wanted in zip(questions, row["cells"], strict=True):
        cell = served.ask("/page/cell", question=question, source="guests.md")
        assert (cell["answer"], cell.get("miss", cell)["quote"]) == (wanted["answer"], wanted["quote"])
        assert cell["probability"] == pytest.approx(wanted["probability"], abs=1e-6)


def test_calibrate_reads_both_kinds_of_label(served, command, tmp_path):
    def download(type, label):
        lines = []
        for week in range(15):
            source = f"notes/week-{week:02}.md"
            ref = served.ask("/page/part", source=source)["pieces"][1]["ref"]
            lines.append(served.post("/page/labels", source=source, type=type, labels=label(week, ref)).text)
        (path := tmp_path / f"{type}.jsonl").write_text("".join(lines))
        return path

    def verdicts(week, ref):
        other = ("Nobody checked it.", "no", [ref]) if week % 2 else ("It rains.", "unstated", [])
        claims = ("The boiler was checked.", "yes", [ref]), other
        return [dict(zip(("question", "verdict", "evidence"), claim, strict=True)) for claim in claims]

    def answers(week, ref):
        return [{"question": "Who checked it?", "evidence": [ref]}, {"question": "What is lunch?", "evidence": []}]

    paths = download("verdict", verdicts), download("answer", answers)
    first = read_question_set(paths[1])[0]
    assert [[first.text[a:b] for a, b in q.evidence] for q in first.questions] == [
        ["The boiler was checked by crew 0."],
        [],
    ]
    for path in paths:
        output = path.with_suffix(".calibration.json")
        done = command("calibrate", path, "--provider", "local", "--model", "fast", "--output", output)
        assert output.exists(), done.stderr


def test_dropped_files_are_embedded_once_whichever_are_asked_together(monkeypatch):
    embedded, embed = [], Corpus._embed
    monkeypatch.setattr(
        Corpus, "_embed", lambda self, texts, *rest: embedded.extend(texts) or embed(self, texts, *rest)
    )
    client = client_of(keywords={"provider": "hybrid"})
    handles = [send(client, f"{name}.md", f"One {name}.").json()["handle"] for name in ("dog", "cat")]
    for some in (handles[:1], handles, handles[1:]):
        assert client.post("/page/ask", json={"question": "pet", "handles": some}).json()["passages"]
    assert len(embedded) == 2


def test_progress_is_that_of_the_work_under_way(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("ranker"), "handlers", [progress := Progress()])
    caplog.set_level(logging.INFO, "ranker")
    with progress.followed():
        _report(128, 900, "")
        assert progress.counts() == (128, 900)
    assert progress.counts() == (0, 0)
