"""A served folder or index."""

import re

from playwright.sync_api import expect

FARE = "What is the adult fare to the Island?"


def test_a_folder_comes_first_and_can_be_browsed(user, served):
    user.visit(served)
    expect(user.named("heading", "handbook")).to_be_in_viewport()
    expect(user.find("#collection-count")).to_have_text("28 documents")
    user.audit()
    user.use(user.named("link", "Next"))
    expect(user.find("#listing li")).to_have_count(8)
    user.write(user.find("#named"), "BROKEN")
    expect(user.find("#listing bdi")).to_have_text(["broken.pdf"])
    user.use(user.named("link", "broken.pdf"))
    expect(user.find("#reader-note")).to_contain_text("broken.pdf is damaged")
    user.add({"mine.md": b"My own words."})
    expect(user.find("article")).to_have_text("My own words.")
    user.use(user.named("link", "Collection"))
    expect(user.named("heading", "handbook")).to_be_in_viewport()
    expect(user.find("#scope")).to_have_value("collection")


def test_a_hit_has_its_header_and_page_and_opens_in_place_with_a_way_back(user, served):
    user.visit(served)
    user.ask(FARE)
    hit = user.find(".group", has=user.named("heading", "ferries.pdf")).locator(".hit", has_text="Island")
    expect(hit).to_be_in_viewport()
    expect(hit.locator(".pair")).to_have_text(["Route Island", "Adult 9.00"])
    expect(hit.locator(".where")).to_have_text("Ferries · page 2")
    user.audit()
    user.use(hit.locator("a"))
    expect(user.find("tr.current")).to_contain_text("Island")
    expect(user.find("tr.current")).to_be_in_viewport(ratio=1)
    expect(user.find("tr.current")).to_be_focused()
    user.audit()
    user.use(user.named("link", "Back to Results"))
    expect(user.find("#reader")).to_be_hidden()
    expect(hit.locator("a")).to_be_focused()
    user.page.go_back()
    expect(user.find("tr.current")).to_be_in_viewport()
    assert sum(url.endswith("/page/ask") for url in user.fetched) == 1


def test_hits_are_grouped_and_paged_and_their_address_can_be_shared(user, typist, served):
    user.visit(served)
    user.ask("Who checked the boiler?")
    first = user.find(".group h3").all_inner_texts()
    user.use(user.named("link", "Next"))
    second = user.find(".group h3").all_inner_texts()
    assert len(set(first + second)) == len(first + second) == 10
    expect(user.find(".group").first).to_be_in_viewport()
    user.use(user.find(".hit a").first)
    typist.visit(served, user.page.url.removeprefix(f"{served.url}/"))
    expect(typist.find("#question")).to_have_value("Who checked the boiler?")
    expect(typist.find(".group h3")).to_have_text(second)
    expect(typist.find("article .current")).to_have_text(user.find("article .current").inner_text())


def test_a_copied_hit_has_a_citation_that_leads_back_to_it(user, served):
    user.visit(served)
    user.ask(FARE)
    user.use(user.find(".hit", has_text="Island").get_by_role("button", name="Copy"))
    expect(user.named("button", "Copied")).to_be_visible()
    quote, cited, address = user.page.evaluate("navigator.clipboard.readText()").split("\n")
    assert (quote, cited) == ("“Route: Island; Adult: 9.00”", "— ferries.pdf, Ferries, page 2")
    user.page.goto(address)
    expect(user.find("tr.current")).to_contain_text("Island")


def test_an_index_is_shown_and_read_like_a_folder(typist, indexed):
    typist.visit(indexed)
    expect(typist.find("#listing bdi").first).to_have_text("hotel.md")
    typist.ask("When does check-in begin?")
    shown = typist.find(".hit").count()
    typist.use(typist.named("button", "More from hotel.md"))
    expect(typist.find(".hit a").nth(shown)).to_be_focused()
    typist.use(hit := typist.find(".hit a", has_text="Check-in begins").first)
    expect(typist.find("article mark")).to_have_text("Check-in begins at 3 pm.")
    typist.page.keyboard.press("Escape")
    expect(hit).to_be_focused()
    typist.reach(typist.find("#contents"))
    typist.page.keyboard.press("End")
    expect(typist.find("article :is(h3, h4, h5).current")).to_be_in_viewport()


def test_an_address_that_leads_nowhere_says_so(typist, served):
    for address, said in (
        ("#doc=../outside.md", "is not in the collection"),
        ("#doc=guests.md&at=gone", "no longer in this document"),
        ("#q=Why&own=1&only=theirs.pdf", "added in another browser"),
    ):
        typist.visit(served, address)
        expect(typist.find(".notice:visible")).to_have_text(re.compile(said))


def test_a_file_that_changed_after_it_was_indexed_says_so(typist, serve, command, tmp_path):
    (tmp_path / "gate.md").write_text("The gate opens at six.")
    (tmp_path / "shed.md").write_text("The shed is behind the gate.")
    assert command("index", "add", "index", "gate.md", "shed.md").returncode == 0
    server = serve("--model", "fast", "--index", tmp_path / "index")
    (tmp_path / "gate.md").write_text("The gate opens at half past nine.")
    typist.visit(server)
    typist.ask("When does the gate open?")
    changed, kept = (typist.find(".group", has=typist.named("heading", name)) for name in ("gate.md", "shed.md"))
    expect(changed.locator(".tag")).to_have_text("File has changed")
    expect(kept.locator(".tag")).to_have_count(0)
    typist.use(changed.locator("a"))
    expect(typist.find("article")).to_have_text("The gate opens at six.")
    expect(typist.find("#reader-note")).to_contain_text("has changed since it was indexed")
    expect(typist.find("#reader-note")).to_be_in_viewport()
    typist.use(typist.named("link", "Back to Results"))
    typist.use(kept.locator("a"))
    expect(typist.find("article")).to_have_text("The shed is behind the gate.")
    expect(typist.find("#reader-note")).to_be_empty()
