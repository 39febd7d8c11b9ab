"""A step that fails, a server that hangs or starts again, and a key."""

import pytest
from playwright.sync_api import expect

from tests.extras.server.samples import ANSWER, DOG, GUESTS, PARAGRAPH


@pytest.mark.parametrize(("step", "question"), [("sentence", DOG), ("check", "Does it cost £10 to bring a dog?")])
def test_a_later_step_that_fails_keeps_the_passages(user, served, step, question):
    user.visit(served, "#only=guests.md&doc=guests.md")
    user.page.route(f"**/page/{step}", lambda route: route.abort())
    user.ask(question)
    expect(user.find("#verdict .notice")).to_contain_text("could not be reached")
    expect(user.find("#verdict")).to_contain_text("holds an answer")
    expect(user.find("article .current")).to_have_text(PARAGRAPH)
    user.page.unroute_all()
    user.use(user.named("button", "Try again"))
    expect(user.find("article mark")).to_have_text(ANSWER)
    expect(user.find(".notice")).to_have_count(0)
    assert sum(url.endswith("/page/ask") for url in user.fetched) == 1


def test_a_hung_server_can_be_cancelled_and_a_failed_one_asked_again(user, serve, upstream):
    server = serve(*upstream.flags)
    user.visit(server)
    user.ask("What fails?", GUESTS, wait=False)
    expect(user.find("#verdict h2")).to_have_text("Searching…")
    expect(user.named("button", "Cancel")).to_be_in_viewport()
    user.audit()
    assert upstream.reached.wait(60)
    with user.page.expect_event("requestfailed", lambda request: request.url.endswith("/page/ask")):
        user.use(user.named("button", "Cancel"))
    expect(user.find("#verdict h2")).to_have_text("Cancelled")
    upstream.release.set()
    user.ask("fail")
    expect(user.find("#verdict")).to_contain_text("provider could not answer")
    user.audit()
    server.stop()
    user.ask(DOG)
    expect(user.find("#verdict")).to_contain_text("could not be reached")
    # The new server has never seen the document.
    serve("--provider", "bm25", "--port", server.url.rpartition(":")[2])
    user.use(user.find("#verdict").get_by_role("button", name="Try again"))
    expect(user.find("article .current")).to_have_text(PARAGRAPH)


def test_it_asks_for_the_key(user, keyed):
    user.visit(keyed)
    expect(user.find("#key")).to_be_focused()
    user.page.keyboard.type("wrong\n")
    expect(user.find("#notices")).to_contain_text("refused that key")
    user.audit()
    user.write(user.find("#key"), "open-sesame")
    user.page.keyboard.press("Enter")
    user.ask(DOG, GUESTS)
    user.reload()
    expect(user.find("article .current")).to_have_text(PARAGRAPH)
    assert not any("sesame" in url for url in [*user.fetched, user.page.url])


def test_it_says_what_is_missing_before_it_asks(typist, bm25):
    typist.visit(bm25)
    expect(typist.find("#question")).to_be_focused()
    typist.page.keyboard.press("Enter")
    expect(typist.find("#notices")).to_contain_text("Type a question first")
    typist.page.keyboard.type("dog\n")
    expect(typist.find("#notices")).to_contain_text("Add a document first")
    expect(typist.find("#text")).to_be_focused()
