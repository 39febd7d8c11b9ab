"""The page says what was searched and what was not, and asks only what was meant."""

import threading

from playwright.sync_api import expect
from starlette.requests import Request

from tests.extras.pdf.files import pdf
from tests.extras.server.page.test_keeping import LEAVE, LENGTH, PAID
from tests.verdicts.literal import literal_service


def test_what_went_unread_is_named_with_a_remedy_that_needs_no_flag(typist, desk):
    binary = bytes(range(256)) * 4
    (desk.folder / "a.md").write_text(LEAVE)
    (desk.folder / "broken.pdf").write_bytes(b"%PDF-1.7\n")
    typist.visit(desk)
    typist.ask(PAID)
    expect(typist.find("#verdict .warning")).to_contain_text("Not searched: broken.pdf is damaged")
    typist.add({"scan.pdf": pdf(b""), "notes.txt": binary})
    expect(typist.find("#notices span")).to_contain_text(["save it with a layer of text", "save it as UTF-8"])
    expect(typist.find("#notices")).not_to_contain_text("--")


def test_a_question_goes_where_the_page_says_and_gets_a_verdict_only_if_it_can_have_one(typist, desk):
    typist.visit(desk, "#own=1")
    typist.add({"a.md": LEAVE.encode(), "b.md": b"Leave is unpaid."})
    typist.find("#text").fill("Some words left over.")
    expect(typist.find("#scope option:checked")).to_have_text("The text in the box")
    typist.reload()
    expect(typist.find("#scope option:checked")).to_have_text("Your 2 documents")
    typist.ask(LENGTH)
    expect(typist.find(".group h3").first).to_have_text("a.md")
    typist.ask("Is the leave paid or unpaid?")
    expect(typist.find("#verdict h2")).to_have_text("Probably answered")
    typist.ask("???")
    expect(typist.find("#verdict")).to_contain_text("no letter or digit")

    typist.visit(desk, "#own=1")
    typist.press("Read this text")
    expect(typist.find("article")).to_have_text("Some words left over.")
    expect(typist.find("#verdict")).to_be_hidden()


def test_a_row_is_shown_and_copied_with_its_column_names_where_the_header_has_plain_cells(typist, desk):
    rows = [
        "<td>Service<td>Engineers<td>Analysts",
        "<td>New<td>$90k<td>$80k",
        "<td>Veterans<td>$120k<td>$100k",
    ]
    (desk.folder / "pay.html").write_text(f"<h1>Pay</h1><table>{''.join(f'<tr>{row}' for row in rows)}</table>")
    typist.visit(desk)
    typist.ask("What is paid to veterans?")
    hit = typist.find(".hit").first
    expect(hit.locator(".pair")).to_have_text(["Service Veterans", "Engineers $120k", "Analysts $100k"])
    hit.get_by_role("button", name="Copy").click()
    expect(typist.named("button", "Copied")).to_be_visible()
    copied = typist.page.evaluate("navigator.clipboard.readText()")
    assert copied.startswith("“Service: Veterans; Engineers: $120k; Analysts: $100k”")


def test_a_failed_request_leaves_the_document_and_cancel_stops_the_servers_work(typist, desk, monkeypatch):
    (desk.folder / "a.md").write_text(LEAVE)
    typist.visit(desk, "#only=a.md&doc=a.md")
    typist.page.route("**/page/*", lambda route: route.abort())
    typist.ask(LENGTH)
    expect(typist.find("#verdict")).to_contain_text("could not be reached")
    expect(typist.find("article")).to_contain_text("Leave is paid.")
    typist.page.unroute_all()

    async def watched(request, is_disconnected=Request.is_disconnected):
        if (gone := await is_disconnected(request)) and request.url.path == "/page/cell":
            noticed.set()
        return gone

    monkeypatch.setattr(Request, "is_disconnected", watched)
    # A cell takes one request for the blocks, and then one for their sentences.
    reached, noticed, release = (threading.Event() for _ in range(3))
    desk.service.answer = lambda request: (reached.set(), release.wait(60), literal_service(request))[-1]
    typist.visit(desk, "#view=table")
    typist.find("#questions").fill(LENGTH)
    typist.named("button", "Fill in").click()
    expect(typist.cell("a.md", 0)).to_have_text("Reading…")
    assert reached.wait(60)
    typist.press("Cancel")
    assert noticed.wait(60)
    desk.client.get("/health")
    release.set()
    desk.await_under_way(0)
    assert len(desk.service.received) == 1
