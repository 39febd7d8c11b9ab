"""Adding documents, reading them, and finding them again."""

from playwright.sync_api import expect

from tests.extras.server import samples
from tests.extras.server.samples import ANSWER, DOG, GUESTS, PARAGRAPH


def test_a_document_is_set_as_one_with_the_answer_lit_above_the_fold(user, fast):
    user.visit(fast)
    user.audit()
    user.ask(DOG, GUESTS.replace("## Animals", "Nothing here matters.\n\n" * 40 + "## Animals"))
    shown = user.find("article")
    expect(shown.locator(".current")).to_have_text(PARAGRAPH)
    expect(shown.locator("mark")).to_have_text(ANSWER)
    expect(shown.locator("mark")).to_be_in_viewport(ratio=1)
    expect(user.find("#verdict h2")).to_be_in_viewport(ratio=1)
    expect(shown.locator("h3, h4")).to_have_text(["Guests 🏨🏨", "Animals", "Arriving"])
    expect(shown.locator("strong, em, code")).to_have_text(["seven", "old", "kitchen"])
    expect(shown.locator("ol > li[value='3'] > ul > li")).to_have_text("Bring a pen.")
    expect(shown.locator("th, td")).to_have_text(["Room", "Sleeps", "Loft", "2"])
    assert shown.locator("pre").text_content() == "book --nights 2\n  --room loft"
    user.audit()
    user.page.set_viewport_size({"width": 600, "height": 700})
    expect(shown.locator("mark")).to_be_in_viewport(ratio=1)


def test_nested_emphasis_has_each_of_its_styles(user, fast):
    user.visit(fast)
    user.ask(DOG, "**No dogs in the *old* wing.**")
    expect(user.find("article").locator("strong > em")).to_have_text("old")


def test_files_of_any_format_are_read_several_at_a_time(user, fast):
    user.visit(fast)
    user.add(samples.files() | {"broken.pdf": b"%PDF-1.7\n"})
    expect(user.find("#notices")).to_contain_text("broken.pdf is damaged")
    expect(user.find("#files bdi")).to_have_text(list(samples.files()))
    user.audit()
    for name, selector, words in (
        ("ferries.pdf", "h3, .sheet, th", ["Page 1", "Ferries", "Page 2", "Route", "Adult", "Child"]),
        ("lease.docx", "h3, li", ["Lease", "Keep the gutters clear."]),
        ("kiln.html", "h3, strong, li li, th", ["Kiln", "fired", "Celadon", "Cone", "Heat"]),
        ("cafe.txt", "p", [samples.CAFE]),
    ):
        user.use(user.named("link", name))
        expect(user.find("article").locator(selector)).to_have_text(words)
        user.use(user.named("link", "Back to Documents"))
        expect(user.named("link", name)).to_be_focused()
    user.ask("When is the rent due?")
    expect(user.find(".group h3").first).to_have_text("lease.docx")
    expect(user.find("#verdict")).to_contain_text("one of your documents")


def test_a_refused_file_leaves_no_verdict_and_loses_nothing(user, fast):
    user.visit(fast)
    user.ask(DOG, GUESTS)
    expect(user.find("#verdict")).to_be_visible()
    user.add({"old.doc": b"\xd0\xcf\x11\xe0" + bytes(100)})
    expect(user.find("#notices")).to_contain_text("save it as .docx")
    expect(user.find("#verdict")).to_be_hidden()
    expect(user.find("#question")).to_have_value(DOG)
    expect(user.find("#files bdi")).to_have_text(["Pasted text"])


def test_dropped_files_with_one_name_are_both_kept(typist, bm25):
    typist.visit(bm25)
    make = """texts => {
        const held = new DataTransfer();
        for (const text of texts) held.items.add(new File([text], "a.md"));
        return held;
    }"""
    dropped = typist.page.evaluate_handle(make, ["\ufeffOne dog.\r\n", "Two cats.", "Two cats."])
    typist.page.dispatch_event("h1", "drop", {"dataTransfer": dropped})
    expect(typist.find("#files bdi")).to_have_text(["a.md", "a (2).md"])
    typist.use(typist.named("button", "Remove a.md"))
    typist.reload()
    expect(typist.find("#files bdi")).to_have_text(["a (2).md"])


def test_nothing_in_a_document_or_its_name_runs_or_loads(typist, bm25):
    tag = '<img src="/seen" onerror="document.title=1">'
    files = {
        f"{tag.replace('/', '')}.md": f"# Dog `{tag}`\n\nA dog {tag} ![](/seen) [runs](javascript:alert(1)).",
        "b.html": '<link rel="stylesheet" href="/seen"><script src="/seen"></script><meta http-equiv="refresh" '
        f'content="0;/seen"><p style="background:url(/seen)">A dog &lt;b&gt; {tag}</p><iframe src="/seen"></iframe>',
    }
    typist.visit(bm25)
    typist.add({name: text.encode() for name, text in files.items()})
    typist.ask(f"dog {tag}")
    assert sorted(typist.find(".group h3").all_inner_texts()) == sorted(files)
    shown = []
    for place in range(2):
        typist.use(typist.find(".group").nth(place).locator("a").first)
        shown += typist.find("article > *").all_inner_texts()
        assert typist.find("main :is(img, script, iframe, link, meta, b, [style]), article a").count() == 0
    assert sorted(shown) == ["A dog <b>", "A dog runs.", f"Dog {tag}"]
    assert [url for url in typist.fetched if url.endswith("/seen")] == []
    assert typist.page.title() == f"dog {tag} – noulrank"


def test_a_reload_keeps_the_document_and_the_question(user, fast):
    user.visit(fast)
    user.write(user.find("#text"), GUESTS)
    user.reload()
    expect(user.find("#text")).to_have_value(GUESTS)
    user.ask(DOG)
    user.reload()
    expect(user.find("#question")).to_have_value(DOG)
    expect(user.find("article mark")).to_have_text(ANSWER)
    user.use(user.named("link", "Documents"))
    user.use(user.named("button", "Edit Pasted text"))
    expect(user.find("#text")).to_have_value(GUESTS)


def test_the_example_asks_its_own_question(user, fast):
    user.visit(fast)
    user.write(user.find("#question"), "Where do I park?")
    user.use(user.named("button", "Try an example"))
    expect(user.find("#question")).to_have_value(DOG)
    expect(user.find("article mark")).to_contain_text("£10 a night")


def test_a_document_of_2_mb_is_shown_a_part_at_a_time(user, fast, corpora):
    terms = (corpora / "terms.md").read_text("utf-8")
    # Equal blocks are embedded once, which keeps this test short.
    text = "\n\n".join(f"# Copy {number}\n\n{terms}" for number in range(2**21 // len(terms) + 1))
    user.visit(fast)
    user.add({f"long-{user.on_phone}.md": f"{text}\n\n# Animals\n\n{PARAGRAPH}".encode()})
    user.use(user.page.get_by_role("button", name="Read on: part 2 of"))
    expect(user.page.get_by_role("button", name="Earlier: part 1 of")).to_be_in_viewport()
    held = []
    user.page.route("**/page/prepared", lambda route: held.append(route))
    with user.page.expect_request("**/page/prepared"):
        user.ask(DOG, wait=False)
    expect(user.find("#verdict h2")).to_have_text("A first look")
    expect(user.find("article mark")).to_have_text(ANSWER)
    user.page.route("**/page/prepared", lambda route: route.continue_())
    held[0].continue_()
    expect(user.find("#verdict")).to_contain_text("holds an answer")
    expect(user.find("article mark")).to_be_in_viewport()
    # What keeps it responsive: the page holds a bounded share, and the file is sent once.
    assert len(user.find("article").text_content()) < 250_000
    assert user.find("body *").count() < 5000
    assert sum("/page/file" in url for url in user.fetched) == 1
