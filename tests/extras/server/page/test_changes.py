"""What was made on an earlier text is never shown, or given out, as current."""

import csv

from playwright.sync_api import expect

from tests.extras.server.page.test_keeping import LEAVE, LENGTH, PAID, SENTENCE


def test_a_cell_whose_document_changed_is_asked_again_or_marked_everywhere(typist, desk, tmp_path):
    for name, text in {"a.md": LEAVE, "b.md": "Nothing yet.", "c.md": LEAVE}.items():
        (desk.folder / name).write_text(text)
    typist.visit(desk, "#view=table")
    typist.fill(PAID, LENGTH)
    for name in ("a.md", "b.md", "c.md"):
        typist.review(name, 0, "Confirm")
    (desk.folder / "a.md").write_text("Leave is not paid.")
    (desk.folder / "b.md").write_text("Leave is paid.")

    # The page has had no cause to look yet.
    rows = typist.sheet(tmp_path)
    shown = [rows["a.md"][heading] for heading in (PAID, f"{PAID} (review)", f"{PAID} (quote)", LENGTH)]
    assert shown == ["yes", "needs review; document changed", "", ""]
    assert [row["id"] for row in typist.labels("Yes/no labels (1)", tmp_path)] == ["c.md"]
    expect(typist.find("#notices")).to_contain_text(f"a.md, “{PAID}” (document changed); b.md, “{PAID}”")
    typist.reload()
    expect(typist.cell("a.md", 0)).to_have_text("Yes document changed: check again")
    expect(typist.cell("a.md", 1)).to_contain_text("document changed: ask again")
    typist.audit()

    typist.cell("a.md", 0).locator("a").click()
    expect(typist.find("#reviewed")).to_contain_text("Its quote is no longer there")
    expect(typist.find("#reviewed")).to_contain_text("The model now saysNo")
    typist.press("No")
    typist.press("Back to Table", "link")
    desk.service.received.clear()
    typist.fill()
    expect(typist.find("#tally")).to_contain_text("6 of 6 cells filled, 2 reviewed, 1 to check again.")
    expect(typist.cell("a.md", 1)).to_have_text("Not stated")
    assert not any(SENTENCE in str(request.body) for request in desk.service.received)
    typist.review("b.md", 0, "Use the model's answer")
    rows = typist.sheet(tmp_path)
    assert [(row[PAID], row[f"{PAID} (quote)"]) for row in rows.values()] == [
        ("no", "Leave is not paid."),
        *[("yes", "Leave is paid.")] * 2,
    ]


def test_the_list_the_document_and_its_verdict_follow_the_files_and_an_address_outlasts_a_title(typist, desk):
    (policy := desk.folder / "a.md").write_text(LEAVE)
    typist.visit(desk)
    (desk.folder / "b.md").write_text("The office has a kitchen.")
    expect(typist.find("#listing bdi")).to_have_text(["a.md", "b.md"])
    typist.ask(PAID)
    typist.find(".hit.lit").get_by_role("button", name="Copy").click()
    expect(typist.named("button", "Copied")).to_be_visible()
    address = typist.page.evaluate("navigator.clipboard.readText()").split("\n")[-1]

    policy.write_text(LEAVE.replace("# Leave", "# Time off"))
    typist.come_back()
    expect(typist.find("#verdict h2")).to_have_text("The collection has changed")
    typist.press("Ask again")
    expect(typist.find("#verdict h2")).to_have_text("Yes, it says so")
    typist.page.goto(address)
    expect(typist.find("article .current")).to_have_text("Leave is paid.")
    expect(typist.find("#reader-note")).to_be_empty()
    expect(typist.find("#scope")).to_have_value("collection")

    typist.find("#scope").select_option("only")
    typist.ask(PAID)
    policy.write_text("Leave is not paid.")
    typist.come_back()
    expect(typist.find("#verdict h2")).to_have_text("No, it says otherwise")
    expect(typist.find("article")).to_have_text("Leave is not paid.")


def test_a_revision_is_compared_and_every_passage_that_answers_is_found(user, desk, tmp_path):
    fees = [f"Room {number} has a cleaning fee." for number in range(7)]
    user.visit(desk, "#own=1")
    user.add({"lease.md": "\n\n".join(["The rent is 900 a month.", "No smoking.", *fees]).encode()})
    user.add({"lease.md": "\n\n".join(["The rent is 950 a month.", *fees]).encode()})
    user.use(user.named("link", "See what changed"))
    expect(user.find("#verdict h2")).to_have_text("2 changes")
    expect(user.find(".hit :is(del, ins)")).to_have_text(["900", "950", "No smoking."])
    user.audit()
    user.use(user.find(".hit a"))
    expect(user.find("article .current")).to_have_text("The rent is 950 a month.")
    user.press("Replace the old one: lease.md")

    user.find("#question").fill("Where is there a fee?")
    user.press("Find all")
    expect(user.find("#verdict h2")).to_have_text("7 passages found")
    expect(user.find("article .lit")).to_have_text(fees)
    expect(user.find(".hit .tag")).to_have_text(["90%"] * 7)
    desk.service.received.clear()
    rows = csv.DictReader(user.download("CSV", tmp_path).read_text("utf-8-sig").splitlines())
    assert ([row["quote"] for row in rows], desk.service.received) == (fees, [])
