import copy
import csv
import functools
import json
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.remote.scripted import KEY, Server
from tests.verdicts.literal import literal_service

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
# Fewer processes and threads, so that fonts are loaded and scripts compiled once.
LEAN = (
    "--process-per-site",
    "--in-process-gpu",
    "--disable-software-rasterizer",
    "--disable-smooth-scrolling",
    "--enable-features=NetworkServiceInProcess2",
)
SCREENS = {
    "desktop-keyboard": {"viewport": {"width": 1280, "height": 800}},
    "phone-touch": {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True},
}

expect.set_options(timeout=60_000)


class User:
    """Someone at a desktop who has only a keyboard, or someone who touches a phone."""

    def __init__(self, context, screen):
        self.context, self.on_phone = context, screen == "phone-touch"
        self.faults, self.fetched, self._origins = [], [], set()
        self._open_tab()

    def _open_tab(self):
        self.page = self.context.new_page()
        self.find = self.page.locator
        self.page.on("request", lambda request: self.fetched.append(request.url))
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.on("console", lambda line: "Content Security" in line.text and self.faults.append(line.text))

    def in_another_tab(self, server, address=""):
        other = copy.copy(self)
        other._open_tab()
        other.visit(server, address)
        return other

    def come_back(self):
        """Return from another program. A headless browser never loses the focus, so its event is sent."""
        self.page.evaluate("dispatchEvent(new Event('focus'))")

    def visit(self, server, address=""):
        self.origin = server.url
        self._origins.add(server.url)
        self.page.goto(f"{server.url}/{address}")
        self.wait()

    def reload(self):
        self.page.reload()
        self.wait()

    def wait(self):
        """Wait until nothing is under way."""
        expect(self.find("main:not([data-layout=waiting]) > #activity[hidden]")).to_be_attached()

    def named(self, role, name):
        return self.page.get_by_role(role, name=name, exact=isinstance(name, str))

    def reach(self, target):
        """Move the focus to the target with Tab or Shift+Tab."""
        expect(target).to_be_visible()
        node = target.element_handle()
        for _ in range(100):
            if not (order := node.evaluate("node => document.activeElement.compareDocumentPosition(node)")):
                return
            self.page.keyboard.press("Shift+Tab" if order & 2 else "Tab")
        raise AssertionError(f"the keyboard cannot reach {target}")

    def use(self, target, *, wait=True):
        if self.on_phone:
            target.tap()
        else:
            self.reach(target)
            self.page.keyboard.press("Enter")
        if wait:
            self.wait()

    def write(self, target, text):
        target.tap() if self.on_phone else self.reach(target)
        self.page.keyboard.press("Control+A")
        self.page.keyboard.insert_text(text)

    def ask(self, question, text=None, *, wait=True):
        if text is not None:
            self.write(self.find("#text"), text)
        self.write(self.find("#question"), question)
        self.page.keyboard.press("Enter")
        if wait:
            self.wait()

    def add(self, files):
        with self.page.expect_file_chooser() as opened:
            self.use(self.named("button", "Add files"))
        opened.value.set_files([{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()])
        self.wait()

    def press(self, name, role="button"):
        """Click, which is quicker than the keyboard's way there."""
        self.named(role, name).click()
        self.wait()

    def fill(self, *questions):
        if questions:
            self.find("#questions").fill("\n".join(questions))
        self.press("Fill in")

    def cell(self, name, column):
        return self.find("#grid tr", has=self.find("th bdi").get_by_text(name, exact=True)).locator("td").nth(column)

    def review(self, name, column, *buttons):
        self.cell(name, column).locator("a").click()
        for button in buttons:
            self.press(button)
        self.press("Back to Table", "link")

    def sheet(self, folder):
        rows = csv.DictReader(self.download("CSV", folder).read_text("utf-8-sig").splitlines(keepends=True))
        return {row["document"]: row for row in rows}

    def labels(self, name, folder):
        return [json.loads(line) for line in self.download(name, folder).read_text("utf-8").splitlines()]

    def see_list(self):
        """On a phone, the passages take the document's place."""
        if self.on_phone and self.find("#reader").is_visible():
            self.use(self.named("link", "List"))

    def download(self, name, folder):
        with self.page.expect_download() as started:
            self.use(self.named("button", name))
        started.value.save_as(path := folder / started.value.suggested_filename)
        return path

    def audit(self):
        """Nothing spills sideways, and axe-core finds nothing serious in either scheme of colours."""
        assert self.find("html, main").evaluate_all("all => all.every(one => one.scrollWidth <= one.clientWidth)")
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(Axe().axe_script)
        for scheme, rules in (("dark", {"runOnly": ["color-contrast", "link-in-text-block"]}), ("light", {})):
            self.page.emulate_media(color_scheme=scheme)
            options = {"resultTypes": ["violations"], "selectors": False, **rules}
            found = self.page.evaluate("async options => (await axe.run(options)).violations", options)
            serious = [one for one in found if one["impact"] in ("serious", "critical")]
            assert [(one["id"], [node["html"] for node in one["nodes"]]) for one in serious] == []

    def leave(self):
        """Close every tab but the first, and forget what was stored."""
        first, *others = self.context.pages
        for page in others:
            page.close()
        session = self.context.new_cdp_session(first)
        for origin in self._origins:
            session.send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "all"})
        session.detach()
        assert self.faults == []
        assert [url for url in self.fetched if not url.removeprefix("blob:").startswith(f"{self.origin}/")] == []


# Playwright runs an event loop in this thread, which must end before other tests start their own.
@pytest.fixture(scope="package")
def browser():
    # The shell is the same engine without a window's toolbars, which cost more than the page does.
    path = next(filter(None, map(shutil.which, ("chromium-headless-shell", "chromium", "chromium-browser"))), None)
    assert path, "these tests need Chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET + LEAN)


@pytest.fixture(scope="package")
def literal_server(serve_for_all, tmp_path_factory):
    with Server() as service:
        folder = tmp_path_factory.mktemp("policies")
        flags = "--provider", "jev", "--baseUrl", service.url, "--apiKey", KEY, "--model", "literal", "--retries", 0
        server = serve_for_all(folder, *flags)
        server.folder, server.service, server.flags = folder, service, flags
        yield server


@pytest.fixture
def desk(literal_server):
    """A server whose answers can be foreseen, as `literal` gives them, on an empty folder that the test may fill."""
    for path in literal_server.folder.iterdir():
        path.unlink()
    literal_server.service.answer, literal_server.service.received = literal_service, []
    return literal_server


@pytest.fixture(scope="package")
def profile(browser, bm25):
    """Each person's own profile in the browser. Its first tab stays open, which keeps its process for all tests."""

    @functools.cache
    def of(person, screen):
        # A spinner would be drawn sixty times a second for as long as a test waits.
        settings = {"permissions": ["clipboard-read", "clipboard-write"], "reduced_motion": "reduce"}
        context = browser.new_context(**SCREENS[screen], **settings)
        context.new_page().goto(f"{bm25.url}/health")
        return context

    return of


@pytest.fixture(params=SCREENS)
def user(profile, request):
    yield (made := User(profile("user", request.param), request.param))
    made.leave()


@pytest.fixture
def typist(profile):
    """The desktop's user alone, for what is the same on every screen."""
    yield (made := User(profile("typist", "desktop-keyboard"), "desktop-keyboard"))
    made.leave()


@pytest.fixture(scope="package")
def fast(serve_for_all):
    """No test looks further down the order, so the model need not read more."""
    return serve_for_all("--model", "fast", "--shortlist", 20)
