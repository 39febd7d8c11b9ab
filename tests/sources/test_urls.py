import gzip
import json
import tracemalloc
from pathlib import Path

import pytest

import ranker
from ranker.sources.options import ReadOptions
from ranker.sources.web import open_url
from splitters.options import SplitOptions
from tests.sources.site import Site

PAGE = '<h2 id="pets">Pets</h2><p>Dogs stay <a href="../fees?a=1&amp;b">free</a>.</p><p>Cats pay.</p>'


@pytest.fixture
def site():
    with Site() as site:
        yield site


def blocks(url, **options):
    return open_url(url, SplitOptions(), ReadOptions(**options)).document().blocks


def test_a_url_is_ranked_beside_files_and_cited_by_a_link(cli, site, tmp_path):
    url = site.put("/rules", PAGE, content_type="text/html")
    (tmp_path / "a.md").write_text("Dogs bark.")
    done = cli("rank", "dogs free", f"{url}#top", "a.md", url, cwd=tmp_path)
    first, second = json.loads(done.stdout)["blocks"]
    assert (first["source"], first["link"], first["url"]) == (url, f"{url}#pets", "../fees?a=1&b")
    assert cli("split", url, "--extractedText").stdout[first["start"] : first["end"]] == first["text"]
    assert second["source"] == "a.md"


@pytest.mark.parametrize(
    ("path", "kind", "body", "last"),
    [
        ("/a.md", "Text/HTML; charset=utf-8", "Hi <b>you</b>\n\n# all", "Hi you # all"),
        ("/a.html", "text/markdown", "<p>Hi</p>\n\n*you*", "you"),
        ("/export", "text/csv", "Room,Price\nLoft,90\n", "Room: Loft; Price: 90"),
        ("/a.csv", "text/plain", "Room,Price\nLoft,90\n", "Room: Loft; Price: 90"),
        ("/a.csv.gz", "application/gzip", gzip.compress(b"Room,Price\nLoft,90\n"), "Room: Loft; Price: 90"),
        ("/a", "", "<!doctype html><p>Hi <b>you</b>", "Hi you"),
        ("/a", "text/plain; charset=koi8-r", "Да".encode("koi8-r"), "Да"),
        ("/a", "text/plain; charset=ISO-8859-1", "5 €".encode("cp1252"), "5 €"),
        ("/a", "text/plain; charset=ISO-8859-1", "Café", "Café"),
        ("/a", "text/plain; charset=klingon", "Café".encode("cp1252"), "Café"),
    ],
)
def test_the_content_type_chooses_the_reader_and_the_encoding(site, path, kind, body, last):
    assert blocks(site.put(path, body, content_type=kind) + "?as=b.pdf")[-1].plain == last


def test_a_compressed_page_behind_redirects_is_read_by_its_last_path(site):
    site.put("/b.csv", gzip.compress(b"Room,Price\nLoft,90\n"), content_encoding="gzip")
    url = site.put("/a", "", 301, location="b.csv")
    assert [(block.source, block.kind) for block in blocks(url)] == [(url, "row")] * 2


def trickling(start):
    def reply(handler):
        handler.wfile.write(start)
        while not handler.server.closing.wait(0.05):
            handler.wfile.write(b"a")

    return reply


def to_another_scheme(handler):
    handler.wfile.write(f"HTTP/1.0 302 Found\r\nLocation: ftp://{handler.server.host}/a\r\n\r\n".encode())


def endless(handler):
    handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
    while not handler.server.closing.is_set():
        handler.wfile.write(b"a" * 65536)


@pytest.mark.parametrize(
    ("body", "more", "message"),
    [
        (lambda handler: handler.server.closing.wait(), {}, "did not arrive within 1 s"),
        (trickling(b"HTTP/1.0 200 OK\r\nX-Slow: "), {}, "did not arrive within 1 s"),
        (trickling(b"HTTP/1.0 200 OK\r\n\r\n"), {}, "did not arrive within 1 s"),
        (endless, {}, "larger than the limit of 1 MiB"),
        ("a", {"content_length": 2**40}, "larger than the limit of 1 MiB"),
        ("", {"status": 302, "location": "/a"}, "redirects more than 10 times"),
        (to_another_scheme, {}, "only http and https"),
        ("", {"status": 404}, "answered 404 Not Found"),
        ("", {"status": 304}, "answered 304"),
        ("Tea", {"status": 206}, "answered 206"),
        ("Tea", {"content_length": 50}, "cut short"),
        (gzip.compress(b"Tea" * 99)[:-9], {"content_encoding": "gzip"}, "incomplete gzip"),
        ("Tea", {"content_encoding": "gzip, gzip"}, "came compressed as"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), {"content_type": "image/png"}, "is not text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_reply_gets_one_sentence_without_the_query(site, body, more, message):
    # The server goes on until the test ends, so the test ends only if the limit holds.
    seconds = 1 if "arrive" in message else 60
    with pytest.raises(ranker.InputError, match=message) as raised:
        blocks(site.put("/a", body, **more) + "?key=hush", fetch_timeout=seconds, max_document_bytes=2**20)
    assert "hush" not in str(raised.value) and "\n" not in str(raised.value)


def test_a_small_reply_that_expands_is_refused_before_it_fills_memory(site):
    url = site.put("/a", gzip.compress(bytes(2**20)) * 200, content_encoding="gzip")
    blocks(site.put("/warm", "Tea."))
    tracemalloc.start()
    with pytest.raises(ranker.InputError, match="decompressed, is larger than the limit"):
        blocks(url, max_document_bytes=2**20)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * 2**20


def test_the_command_ends_with_status_2_while_the_server_goes_on(cli, site):
    done = cli("split", site.put("/a", trickling(b"HTTP/1.0 200 OK\r\n\r\n")), "--fetchTimeout", "0.5")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


@pytest.mark.parametrize("url", ["http://me:hush@HOST/a", "http://HOST:x/a", "http:///a", "http://HOST/\0"])
def test_a_url_that_cannot_be_used_is_not_sent_or_repeated(site, url):
    with pytest.raises(ranker.InputError) as raised:
        blocks(url.replace("HOST", site.host))
    assert "hush" not in str(raised.value) and site.seen == []


def test_every_redirect_must_lead_to_an_allowed_host(site):
    with Site() as other:
        url = site.put("/a", "", 307, location=other.put("/b", "Tea."))
        for hosts in ([site.host], [other.host], ["127.0.0.1"]):
            with pytest.raises(ranker.InputError, match="is not an allowed host"):
                blocks(url, allow_host=hosts)
        assert (site.seen, other.seen) == ([("/a", 307)], [])
        assert blocks(url, allow_host=[site.host, other.host])[0].text == "Tea."


def test_a_pattern_covers_whole_names_only():
    hosts = ["inn.test", "INN.test.", "www.inn.test", "badinn.test", "inn.test.other.test"]
    own, below = ReadOptions(allow_host="Inn.test"), ReadOptions(allow_host="*.inn.test")
    assert [own.allows(host, None) for host in hosts] == [
        True,
        True,
        False,
        False,
        False,
    ]
    assert [below.allows(host, None) for host in hosts] == [
        False,
        False,
        True,
        False,
        False,
    ]
    assert ReadOptions(allow_host="[::1]:81").allows("::1", 81)
    assert not ReadOptions(allow_host="inn.test:81").allows("inn.test", None)
    with pytest.raises(ranker.InputError, match="takes a host alone"):
        ReadOptions(allow_host="https://inn.test/")


@pytest.mark.parametrize("validator", ["etag", "last_modified", "x_none"])
def test_an_index_refreshes_a_url_without_fetching_what_has_not_changed(site, tmp_path, validator):
    index = ranker.Index(tmp_path / "index")
    url = site.put("/a", PAGE, **{validator: '"1"'})
    assert index.add(url)["added"] == 1
    assert (index.add()["unchanged"], index.add(url)["unchanged"]) == (1, 1)
    site.put("/a", PAGE, **{validator: '"2"'})
    assert (index.add()["unchanged"], index.add()["unchanged"]) == (1, 1)
    if validator != "x_none":
        assert [status for _, status in site.seen] == [200, 304, 304, 200, 304]
    site.put("/a", PAGE.replace("Cats pay", "Cats sing"), **{validator: '"3"'})
    assert index.add(fetch_timeout=60)["updated"] == 1
    [hit] = ranker.rank("cats", index, where={"source": url}).blocks
    assert (hit.to_row(), hit.stale) == (blocks(url)[-1].to_row() | {"score": hit.score}, False)


def test_a_url_outlasts_updates_of_folders_and_a_failed_refresh(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    index, url = ranker.Index("index"), site.put("/a", PAGE)
    Path("a.md").write_text("Tea.")
    index.add([url, "."])
    assert index.add(".")["removed"] == 0
    site.pages.clear()
    Path("a.md").write_text("Cats drink.")
    with pytest.raises(ranker.InputError, match=r"answered 404.*old blocks stay"):
        index.add()
    assert {hit.source for hit in ranker.rank("cats", index).blocks} == {url, "a.md"}
    assert (index.remove(url), index.add()["unchanged"], index.info()["files"]) == ({"removed": 1}, 1, 1)
    with pytest.raises(ranker.InputError, match="does not hold"):
        index.remove(url)
