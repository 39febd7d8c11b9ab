"""A reviewer's work outlasts other tabs, slips of the hand, new wordings and names, and an upgrade."""

from pathlib import Path

from playwright.sync_api import expect

PAID, LENGTH = "Is leave paid?", "What is its length?"
SENTENCE = "Twelve weeks is its length."
LEAVE = f"# Leave\n\nLeave is paid.\n\nAsk early. {SENTENCE}\n"
STORE_AS_RELEASED = """text => new Promise((resolve) => {
    const revive = (_, value) => value?.Map ? new Map(value.Map) : value?.Blob ? new Blob([value.Blob]) : value;
    const [held, opening] = [JSON.parse(text, revive), indexedDB.open("noulrank", 1)];
    opening.onupgradeneeded = () => {
        for (const [name, all] of Object.entries(held)) {
            const store = opening.result.createObjectStore(name);
            for (const one of all) store.put(one, one.id ?? one.name);
        }
    };
    opening.onsuccess = () => resolve();
})"""


def test_two_tabs_keep_each_others_documents_and_reviews(typist, desk):
    one = typist
    one.visit(desk, "#own=1")
    other = one.in_another_tab(desk, "#own=1")
    for tab, text in ((one, LEAVE), (other, "Leave is not paid.")):
        tab.find("#text").fill(text)
        tab.press("Read this text")
    one.press("Table", "link")
    one.fill(PAID, LENGTH)
    other.press("Table", "link")
    expect(other.find("#questions")).to_have_value(f"{PAID}\n{LENGTH}")
    one.review("Pasted text", 0, "Confirm")
    one.review("Pasted text", 1, "Not stated")
    other.review("Pasted text (2)", 0, "Confirm")
    expect(other.find("#grid .note.reviewed")).to_have_count(3)
    one.reload()
    expect(one.find("#grid td")).to_have_text(["Yes confirmed", "Not stated corrected", "No confirmed", "Not stated"])


def test_typed_words_are_kept_however_the_cell_is_left_and_the_quote_is_chosen_apart(typist, desk, tmp_path):
    for name in ("a.md", "b.md"):
        (desk.folder / name).write_text(f"{LEAVE}\nThe form is blue. Hand it in by May.")
    typist.visit(desk, "#view=table")
    typist.fill(LENGTH)
    typist.cell("a.md", 0).locator("a").click()
    typist.write(typist.find("#wording"), "12 ")
    typist.page.keyboard.type("weeks")
    typist.named("button", "Confirm").dblclick()
    # A click on the second of two sentences.
    typist.find("article p").last.click(position={"x": 200, "y": 12})
    expect(typist.find("article mark")).to_have_text("Hand it in by May.")
    expect(typist.named("button", "Use as the answer")).to_have_count(0)
    typist.press("Use as the quote")
    typist.press("Next cell", "link")
    typist.find("#wording").fill("84 days")
    typist.find("#sentences").select_option("Ask early.")
    expect(typist.find("article mark")).to_have_text("Ask early.")
    typist.press("Use as the quote")
    typist.reload()
    expect(typist.find("article mark")).to_have_text("Ask early.")
    typist.press("Back to Table", "link")
    assert [(row[LENGTH], row[f"{LENGTH} (quote)"]) for row in typist.sheet(tmp_path).values()] == [
        ("12 weeks", "Hand it in by May."),
        ("84 days", "Ask early."),
    ]


def test_editing_removing_and_replacing_ones_own_documents_lose_no_review(typist, desk):
    typist.visit(desk, "#own=1")
    typist.find("#text").fill(LEAVE)
    typist.press("Read this text")
    typist.press("Table", "link")
    typist.add({"lease.md": b"Leave is paid.", "last.md": b"Nothing."})
    typist.fill(PAID)
    typist.review("Pasted text", 0, "Confirm")
    typist.review("lease.md", 0, "No")
    table = typist.in_another_tab(desk, "#view=table&own=1")
    typist.visit(desk, "#own=1")
    typist.press("Edit Pasted text")
    typist.named("button", "Remove lease.md").dblclick()
    expect(table.find("#grid td")).to_have_text(["Yes confirmed", "Not stated"])
    typist.press("Restore lease.md")
    expect(table.find("#grid td")).to_have_text(["Yes confirmed", "No corrected", "Not stated"])

    typist.find("#text").fill("Leave is not paid.")
    typist.press("Save Pasted text")
    typist.add({"renamed.md": b"Leave is paid."})
    typist.add({"lease.md": b"Leave is paid in full."})
    typist.audit()
    typist.press("Replace the old one: lease.md")
    expect(typist.find("#title")).to_have_text("lease.md")
    expect(typist.find("article")).to_have_text("Leave is paid in full.")
    expect(table.find("#grid tbody tr")).to_have_text(
        [
            "Pasted textYes document changed: check again",
            "lease.mdNo document changed: check again",
            "last.mdNot stated",
            "renamed.mdNo file renamed: check again",
        ]
    )


def test_reviews_follow_a_reworded_question_and_a_renamed_file(typist, desk):
    (desk.folder / "a.md").write_text(LEAVE)
    (desk.folder / "b.md").write_text("Leave is paid.")
    typist.visit(desk, "#view=table")
    typist.fill(PAID)
    typist.review("a.md", 0, "No")
    typist.review("b.md", 0, "Not stated")
    typist.fill(LENGTH, "Is the leave paid?")
    expect(typist.find("#notices")).to_contain_text(f"2 reviews of “{PAID}”")
    expect(typist.cell("b.md", 1)).to_have_text("Not stated question reworded: check again")
    typist.review("a.md", 1, "Confirm")
    expect(typist.cell("a.md", 1)).to_have_text("No corrected")

    (desk.folder / "a.md").rename(desk.folder / "c.md")
    (desk.folder / "b.md").rename(desk.folder / "d.md").write_text("Leave is paid, at times.")
    typist.fill()
    expect(typist.find("#grid th bdi")).to_have_text(["c.md", "d.md", "b.md"])
    expect(typist.cell("c.md", 1)).to_have_text("No file renamed: check again")
    typist.audit()
    typist.press("Move the reviews there")
    expect(typist.find("#grid th bdi")).to_have_text(["c.md", "d.md"])
    expect(typist.cell("d.md", 1)).to_have_text("Not stated document changed: check again")


def test_what_the_released_page_stored_opens_whole_and_a_newer_storage_is_refused(typist, desk, tmp_path):
    (desk.folder / "a.md").write_text(LEAVE)
    (desk.folder / "b.md").write_text("# Leave\n\nLeave is not paid.\n")
    held = Path(__file__).with_name("storage-1.json").read_text("utf-8")
    held = held.replace("560bc0b798ce", desk.client.get("/page/offer").json()["collection"]["id"])
    # A tab of the released page keeps its storage open.
    released = typist.context.new_page()
    released.goto(f"{desk.url}/health")
    released.evaluate(STORE_AS_RELEASED, held)
    typist.page.goto(f"{desk.url}/#view=table&own=1")
    expect(typist.find("#notices")).to_contain_text("Close or reload this page's other tabs")
    released.close()
    expect(typist.find("#grid td")).to_have_text(["No", "Not stated confirmed", "Yes confirmed", "12 weeks corrected"])
    expect(typist.find("#questions")).to_have_value(f"{PAID}\n{LENGTH}")
    assert [row["id"] for row in typist.labels("Answer labels (2)", tmp_path)] == ["Pasted text", "a.md"]
    typist.cell("a.md", 1).locator("a").click()
    expect(typist.find("article .current")).to_have_text(f"Ask early. {SENTENCE}")

    typist.visit(desk, "#view=table")
    doubted = [f"{answer} may have changed: check again" for answer in ("Yes", "Not stated")]
    expect(typist.find("#grid td")).to_have_text(["Yes confirmed", "12 weeks corrected", *doubted])

    typist.page.evaluate("void indexedDB.open('noulrank', 1000)")
    expect(typist.find("#notices")).to_contain_text("A newer release")
    typist.reload()
    expect(typist.find("#notices")).to_contain_text("A newer release")
