import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

# Keep Chromium from contacting anything but the server under test.
QUIET = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)
DOG = "Can I bring my dog?"
ANSWER = "You can bring your dog 🐕 for £10 a night."
PARAGRAPH = f"The garden 👨‍👩‍👧 closes at dusk. {ANSWER} Towels are 𝓯𝓻𝓮𝓮."
SCRIPT = '<script>document.title = "ran"; var settings = {"a": [1, 2, 3]};</script>'
TEXT = f"# Guests 🏨🏨\n\n😀😀 Breakfast is at seven.\n\n{SCRIPT}\n\n{PARAGRAPH}\n\nCheck out by 11."

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "these tests need Chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def visit(browser):
    context, crashes = browser.new_context(), []

    def open_page(server):
        page = context.new_page()
        page.on("pageerror", lambda error: crashes.append(error))
        page.on("console", lambda line: "Content Security" in line.text and crashes.append(line.text))
        page.goto(server.url)
        return page

    yield open_page
    context.close()
    assert crashes == []


def ask(page, question, text=None):
    if text is not None:
        page.get_by_role("textbox", name="Document").fill(text)
    page.get_by_label("Question").fill(question)
    page.get_by_label("Question").press("Enter")


def reaches(page, state):
    expect(page.locator("main")).to_have_attribute("data-state", state)


def set_answered(page, answered):
    """Put a chosen `answered` in each real ranking, so that the page's state does not hang on a model's fit."""
    page.route("**/v1/rank", lambda route: route.fulfill(json=route.fetch().json() | {"answered": answered}))


def test_the_answer_lights_up_in_place_after_emoji(visit, fast):
    page = visit(fast)
    reaches(page, "empty")
    set_answered(page, 0.876)
    ask(page, DOG, TEXT)
    reaches(page, "answered")
    ranking = fast.ask("/v1/rank", question=DOG, text=TEXT)
    best = page.locator("#reading .hit:has(mark)")
    assert page.locator("#reading").text_content() == TEXT
    assert (best.text_content(), best.locator("mark").text_content()) == (PARAGRAPH, ANSWER)
    assert best.get_attribute("data-score") == f"{ranking['blocks'][0]['score']:.2f}"
    assert "answered 0.88" in page.locator("#verdict").inner_text()
    assert "not been checked" in page.locator("#verdict").inner_text()
    [span] = fast.ask("/v1/split", text=TEXT)["skippedSpans"]
    assert page.locator(".skipped").text_content() == TEXT[span["start"] : span["end"]] == SCRIPT
    assert span["reason"] in page.locator(".skipped").evaluate("node => getComputedStyle(node, '::before').content")


def test_a_better_block_is_lit_more_strongly(visit, bm25):
    page = visit(bm25)
    ask(page, "dog garden", "A dog in a long line of other words.\n\nA dog garden.\n\nNothing.")
    reaches(page, "ranked")
    colours = page.locator(".hit").evaluate_all("nodes => nodes.map(node => getComputedStyle(node).backgroundColor)")
    weak, strong = (float(colour.rstrip(")").split(",")[3]) for colour in colours)
    assert 0 < weak < strong
    assert "cannot tell whether" in page.locator("#verdict").inner_text()
    expect(page.locator("#figure")).to_be_hidden()


def test_a_documents_html_stays_text_and_nothing_is_fetched_elsewhere(visit, bm25):
    text = '# Dog <i>&lt;u&gt;</i> `<b>`\n\nA dog <img src="/seen" onerror="document.title=1"> <a href="/x">runs</a>.'
    page, fetched = visit(bm25), []
    page.on("request", lambda request: fetched.append(request.url))
    page.reload()
    ask(page, "dog <b>runs</b>", text)
    reaches(page, "ranked")
    assert page.locator("#reading").text_content() == text
    assert (page.locator("main :is(img, a, b, i, u, script)").count(), page.title()) == (0, "noulrank")
    assert all(url.startswith(bm25.url) and "seen" not in url for url in fetched)
    assert f"{bm25.url}/page.js" in fetched


@pytest.mark.parametrize(
    ("answered", "state", "said", "marks"), [(0.34, "unanswered", "does not seem", 0), (0.35, "unsure", "may be", 1)]
)
def test_a_doubtful_answer_is_not_shown_as_answered(visit, fast, answered, state, said, marks):
    page = visit(fast)
    set_answered(page, answered)
    ask(page, DOG, TEXT)
    reaches(page, state)
    assert said in page.locator("#headline").inner_text()
    assert page.locator("mark").count() == marks


def test_it_works_by_keyboard_alone(visit, bm25):
    page = visit(bm25)
    keys = page.keyboard

    def tab_to(selector, key="Tab"):
        for _ in range(8):
            keys.press(key)
            if page.locator(f"{selector}:focus").count():
                return
        raise AssertionError(f"{selector} cannot be reached")

    expect(page.get_by_label("Question")).to_be_focused()
    keys.press("Enter")
    expect(page.locator("#headline")).to_have_text("Type a question first")
    keys.type("dog\n")
    expect(page.locator("#text")).to_be_focused()
    keys.insert_text("Filler.\n\n" * 200 + "One dog.")
    keys.press("Control+Enter")
    expect(page.locator("#reading")).to_be_focused()
    expect(page.locator(".hit")).to_be_in_viewport()
    tab_to(".card", "Shift+Tab")
    keys.press("Enter")
    expect(page.locator(".hit")).to_be_focused()
    tab_to("#edit", "Shift+Tab")
    keys.press("Enter")
    expect(page.locator("#text")).to_be_focused()
    assert page.locator(".card").count() == 0


def test_it_fits_a_phone(visit, fast):
    page = visit(fast)
    page.set_viewport_size({"width": 320, "height": 640})
    set_answered(page, 0.9)
    page.get_by_role("button", name="Try an example").click()
    expect(page.locator(".card").first).to_be_in_viewport()
    assert "£10 a night" in page.locator("#reading mark").text_content()
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.locator(".card").first.click()
    expect(page.locator("#reading mark")).to_be_in_viewport()


def test_a_dropped_or_opened_file_becomes_the_document(visit, bm25):
    page = visit(bm25)
    make = "text => { const t = new DataTransfer(); t.items.add(new File([text], 'a.md')); return t }"
    dropped = page.evaluate_handle(make, "\ufeff🐕 First.\r\n\r\nOne dog.\r\n")
    page.dispatch_event("#text", "drop", {"dataTransfer": dropped})
    expect(page.locator("#text")).to_have_value("🐕 First.\n\nOne dog.\n")
    ask(page, "dog")
    expect(page.locator(".hit")).to_have_text("One dog.")
    page.set_input_files("#file", {"name": "b.txt", "mimeType": "text/plain", "buffer": "Ünï".encode("utf-16")})
    expect(page.locator("#text")).to_have_value("Ünï")
    page.set_input_files("#file", {"name": "c.pdf", "mimeType": "application/pdf", "buffer": b"%PDF-1.7\n"})
    reaches(page, "error")
    expect(page.locator("#text")).to_have_value("Ünï")


def test_busy_and_failed_states_keep_the_document(visit, serve, upstream):
    server = serve(*upstream.flags)
    page = visit(server)
    ask(page, "fail", TEXT)
    reaches(page, "busy")
    upstream.release.set()
    reaches(page, "error")
    assert "provider could not answer" in page.locator("#detail").inner_text()
    server.stop()
    ask(page, DOG)
    expect(page.locator("#detail")).to_contain_text("could not be reached")
    expect(page.locator("#text")).to_have_value(TEXT)


def test_an_edit_drops_the_answer_that_is_on_its_way(visit, serve, upstream):
    page = visit(serve(*upstream.flags))
    ask(page, DOG, TEXT)
    with page.expect_event("requestfailed") as dropped:
        upstream.reached.wait(60)
        page.locator("#text").fill("Something else.")
    upstream.release.set()
    assert json.loads(dropped.value.post_data)["text"] == TEXT
    reaches(page, "empty")


def test_it_asks_for_the_key(visit, keyed):
    page = visit(keyed)
    page.get_by_label("key").fill("wrong")
    ask(page, "dog", TEXT)
    expect(page.locator("#detail")).to_contain_text("refused that key")
    page.get_by_label("key").fill("open-sesame")
    page.get_by_label("key").press("Enter")
    reaches(page, "ranked")


def test_with_no_document_it_searches_the_index(visit, indexed):
    page = visit(indexed)
    expect(page.locator("#detail")).to_contain_text("collection")
    set_answered(page, 0.9)
    ask(page, "When does check-in begin?")
    expect(page.locator(".card").first).to_contain_text("hotel.md")
    expect(page.locator(".card mark")).to_have_text("Check-in begins at 3 pm.")
