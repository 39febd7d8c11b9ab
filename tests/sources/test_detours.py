"""Pages that stand in another's place, downloads, and URLs with keys."""

import json

import pytest

import ranker
from ranker.retrieval.index import addresses
from ranker.sources import web
from ranker.sources.signed import link_of, public_url
from tests.index.looking import changes, stored_words, texts
from tests.sources.site import Site
from tests.sources.test_urls import blocks

HTML = {"content_type": "text/html"}
RULES, PROSE = "<p>Dogs stay free in every room.</p>", "<p>The quay is long and the boats are many.</p>" * 60
SHELL = '<div id="root">Loading</div><script defer src="/app.js"></script>'
FORM = '<form>Please sign in. <input name="user"><input type="password"></form>'


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.mark.parametrize(
    ("page", "moves"),
    [
        ('<meta http-equiv="refresh" content="0; url=new/?a=1&amp;b#top"><p>Redirecting...', True),
        ("<META CONTENT=\"3;URL='/new/'\" HTTP-EQUIV=Refresh><p>This page has moved.", True),
        ('<noscript><meta http-equiv="refresh" content="0; new/"></noscript><p>Redirecting...', True),
        (f'<meta http-equiv="refresh" content="0; url=new/">{PROSE}', True),
        (f'<noscript><meta http-equiv="refresh" content="0; url=new/"></noscript>{PROSE}', False),
        ('<meta http-equiv="refresh" content="1800; url=new/"><p>Tea.', False),
        ('<meta http-equiv="refresh" content="5"><p>Tea.', False),
        ('<meta http-equiv="refresh" content="5; url=old"><p>Tea.', False),
        ('<!-- <meta http-equiv="refresh" content="0; url=new/"> --><p>Tea.', False),
    ],
    ids=range(9),
)
def test_a_page_that_sends_its_reader_on_is_followed(site, page, moves):
    site.put("/new/", RULES, **HTML)
    found = blocks(url := site.put("/old", page, **HTML))
    assert (found[-1].source, "Dogs" in found[-1].text) == (url, moves)


def test_a_refresh_element_is_bound_like_any_redirect(site):
    def to(address):
        return f'<meta http-equiv="refresh" content="0; url={address}">'

    with Site() as other:
        with pytest.raises(ranker.InputError, match="not an allowed host"):
            blocks(site.put("/a", to(other.put("/b", RULES)), **HTML), allow_host=site.host)
        assert other.seen == []
    with pytest.raises(ranker.InputError, match="more than 10 times"):
        blocks(site.put("/a", to(site.put("/b", to("a"), **HTML)), **HTML))


def test_an_index_asks_the_page_and_not_its_stub_whether_it_changed(site, tmp_path):
    index, stub = ranker.Index(tmp_path / "index"), '<meta http-equiv="refresh" content="0; url=new">'
    site.put("/new", RULES, etag="1", **HTML)
    index.add(site.put("/old", stub, etag="1", **HTML))
    assert (index.add(), site.seen[-1]) == (changes(unchanged=1), ("/new", 304))
    site.put("/new", "<p>Cats pay.</p>", etag="2", **HTML)
    assert (index.add(), texts(index)) == (changes(updated=1), ["Cats pay."])


@pytest.mark.parametrize("kind", ["application/octet-stream", "text/html", "application/vnd.ms-excel"])
@pytest.mark.parametrize("name", ['filename="rooms; 2.CSV"', "filename*=UTF-8''r%C3%A4ume.csv"])
def test_a_download_is_read_by_the_name_that_it_is_saved_under(site, kind, name):
    url = site.put("/get.php", "Room,Price\nLoft,90\n", content_type=kind, content_disposition=f"attachment; {name}")
    assert blocks(url)[-1].plain == "Room: Loft; Price: 90"


@pytest.mark.parametrize(
    ("path", "page"),
    [("/gate", FORM), ("/sso/start", "<p>One moment.</p>"), ("/home", PROSE), (None, FORM), (None, SHELL)],
    ids=["form", "provider", "home page", "form in place", "shell"],
)
def test_a_refresh_that_meets_a_stand_in_keeps_the_page(site, tmp_path, path, page):
    index = ranker.Index(tmp_path / "index")
    index.add(url := site.put("/rules", RULES, **HTML))
    site.put(path or "/rules", page, **HTML)
    if path:
        site.put("/rules", "", 302, location=f"{path}?next=/rules")
    for paths in (None, url):
        with pytest.raises(ranker.InputError, match=r"sign-in page|little of its text"):
            index.add(paths)
    assert texts(index) == ["Dogs stay free in every room."]


def test_a_page_that_leaves_its_text_to_scripts_is_named_as_unread(site, tmp_path):
    index = ranker.Index(tmp_path / "index")
    index.add([url := site.put("/app", SHELL, **HTML), site.put("/whole", SHELL + PROSE, **HTML)])
    assert [one.source for one in ranker.rank("Dogs?", index).unread] == [url]


def test_a_page_that_has_really_moved_is_refreshed(site, tmp_path):
    index = ranker.Index(tmp_path / "index")
    index.add(site.put("/rules", RULES, **HTML))
    site.put("/rules", "", 301, location=site.put("/v2/rules", RULES + PROSE + FORM, **HTML))
    assert index.add() == changes(updated=1)


@pytest.mark.parametrize(
    ("query", "link"),
    [
        ("X-Amz-Date=1&X-Amz-Credential=hush&versionId=7&X-Amz-Signature=hush", "?versionId=7"),
        ("sv=2020&se=2031&sr=b&sp=r&sig=hush", ""),
        ("Expires=1&Signature=hush&Key-Pair-Id=hush", ""),
        ("alt=media&token=hush", "?alt=media"),
        ("id=7&api-key=hush&Access_Token=hush", "?id=7"),
        ("key=hush0123456789abcdef", ""),
        ("t=eyJhush.e30.hush", ""),
    ],
)
def test_a_key_is_in_neither_source_nor_link(site, query, link):
    url = site.put("/a.md", "Tea.")
    [block] = blocks(f"{url}?{query}")
    assert "hush" not in json.dumps(block.to_row()) and site.seen == [(f"/a.md?{query}", 200)]
    assert (block.link, public_url(block.source)) == (url + link, block.source)


@pytest.mark.parametrize(
    "query", ["", "id=7&sp=2", "key=PROJ-1", "key=reports/first-quarter.pdf", "pageToken=b", "a&b="]
)
def test_a_query_that_names_the_page_stays_as_it_is(query):
    url = f"https://inn.test/get?{query}"
    assert public_url(url) == link_of(url) == url


def test_an_index_stores_no_key_and_keeps_pages_apart(site, tmp_path):
    index, url = ranker.Index(tmp_path / "index"), site.put("/a", "Tea.")
    assert (
        index.add([f"{url}?{one}" for one in ("id=1", "id=2", "token=hush1", "token=hush2", "sig=hush")])["added"] == 5
    )
    site.put("/a", "Buns.")
    assert (index.add(), index.add(f"{url}?sig=hush2")) == (changes(updated=2), changes(updated=1))
    assert b"hush" not in stored_words(index)
    assert index.remove([f"{url}?token=hush1", public_url(f"{url}?token=hush2")]) == {"removed": 2}
    with pytest.raises(ranker.InputError, match="does not hold") as raised:
        index.remove(f"{url}?token=hush1")
    assert "hush" not in str(raised.value)


def test_a_key_that_an_earlier_format_stored_goes_at_the_next_update(site, tmp_path, monkeypatch):
    index, url = ranker.Index(tmp_path / "index"), site.put("/a", "# Food\n\nTea.")
    with monkeypatch.context() as before:
        for module, name in ((addresses, "public_url"), (web, "public_url"), (web, "link_of")):
            before.setattr(module, name, str)
        index.add(f"{url}?sig=hush")
    assert b"hush" in stored_words(index)
    index.add()
    [hit] = ranker.rank("Tea?", index).blocks
    assert (hit.source, hit.link) == (url, f"{url}#food") and b"hush" not in stored_words(index)
