"""The review table: filling it, correcting it, and taking it away."""

import csv
import json
import re

import openpyxl
from playwright.sync_api import expect

from tests.extras.server.samples import ANSWER, DOG, GUESTS, ferries
from tests.verdicts.literal import literal_service

ALLOWED = "Can I bring a dog?"
FILES = {"guests.md": GUESTS.encode(), "=inn.md": b"# Inn\n\nA dog is not allowed.\n\nThe bar closes at ten."}


def test_a_table_is_filled_corrected_and_downloaded(user, desk, command, tmp_path):
    user.visit(desk)
    user.use(user.named("link", "Table"))
    user.add(FILES)
    user.write(user.find("#questions"), f"1. {ALLOWED}\n\n2. {DOG}\n")
    user.use(user.named("button", "Fill in"))
    expect(user.find("#tally")).to_contain_text("4 of 4 cells filled, 0 reviewed")
    expect(user.cell("guests.md", 0).locator(".tag")).to_have_text("Yes")
    expect(user.cell("guests.md", 1).locator(".answer")).to_have_text(ANSWER)

    user.use(user.cell("guests.md", 0).locator("a"))
    expect(user.find("article mark")).to_have_text(ANSWER)
    expect(user.find("article mark")).to_be_in_viewport()
    user.use(user.named("button", "No"))
    expect(user.find("#reviewed")).to_contain_text("corrected by you")
    user.use(user.named("link", "Next cell"))
    user.see_list()
    user.use(user.find(".hit:not(.lit) a").first)
    chosen = user.find("article .current").get_attribute("data-ref")
    user.audit()
    user.use(user.named("button", "Use as the answer"))
    user.write(user.find("#wording"), "=Free")
    user.use(user.named("link", "Next cell"))
    user.use(user.named("button", "Confirm"))
    user.use(user.named("link", "Back to Table"))
    user.reload()
    expect(user.find(".note.reviewed")).to_have_text(["corrected", "corrected", "confirmed"])
    user.audit()

    rows = list(csv.DictReader(user.download("CSV", tmp_path).read_text("utf-8-sig").splitlines()))
    assert [row["document"] for row in rows] == ["guests.md", "'=inn.md"]
    assert (rows[0][ALLOWED], rows[0][f"{ALLOWED} (probability)"], rows[0][DOG]) == ("no", "", "'=Free")
    assert (rows[0][f"{ALLOWED} (place)"], ANSWER in rows[0][f"{ALLOWED} (quote)"]) == (
        "Guests 🏨🏨 > Animals, line 7",
        True,
    )
    assert 0 < float(rows[1][f"{DOG} (probability)"]) <= 1
    sheet = openpyxl.load_workbook(user.download("XLSX", tmp_path)).active
    assert [(one.value, one.data_type) for one in (sheet["B2"], sheet["C2"])] == [("no", "s"), ("=Free", "s")]

    verdicts, answers = (user.download(name, tmp_path) for name in ("Yes/no labels (2)", "Answer labels (1)"))
    labelled = [json.loads(line) for line in verdicts.read_text("utf-8").splitlines()]
    assert [(row["id"], row["verdict"]) for row in labelled] == [("guests.md", "no"), ("=inn.md", rows[1][ALLOWED])]
    [document] = map(json.loads, answers.read_text("utf-8").splitlines())
    [[start, end]] = document["questions"][0]["evidence"]
    [block] = [block for block in desk.ask("/v1/split", text=GUESTS)["blocks"] if block["key"] in chosen]
    assert [*filter(str.isalpha, document["text"][start:end])][-4:] == [*filter(str.isalpha, block["text"])][-4:]
    if not user.on_phone:
        for path, kind in ((verdicts, "verdict"), (answers, "ranking")):
            done = command("eval", path, *desk.flags)
            assert (done.returncode, json.loads(done.stdout)["kind"]) == (0, kind)


def test_cells_appear_as_they_come_and_filling_can_stop_and_go_on(typist, desk):
    user, held = typist, []
    for name, content in {"broken.pdf": b"%PDF-1.7\n", "ferries.pdf": ferries(), "notes.md": b"Notes."}.items():
        (desk.folder / name).write_bytes(content)
    user.visit(desk, "#view=table")
    # The first two requests are for the file that cannot be read and for the first cell. The third is held up.
    user.page.route("**/page/cell", lambda route: held.append(route) or len(held) == 3 or route.continue_())
    user.write(user.find("#questions"), "What is the adult fare to the Island?\nWho opens the gates?")
    user.write(user.find("#table-named"), ".pdf")
    user.use(user.named("button", "Fill in"), wait=False)
    expect(user.cell("ferries.pdf", 1)).to_have_text("Reading…")
    expect(user.cell("ferries.pdf", 0).locator("a")).to_be_visible()
    expect(user.cell("broken.pdf", 0)).to_contain_text("damaged")
    user.use(user.named("button", "Cancel"))
    expect(user.cell("ferries.pdf", 1)).to_have_text("Not asked yet")
    user.use(user.named("button", "Fill in"))
    expect(user.find("#tally")).to_contain_text("2 of 4 cells filled")
    asked = [route.request.post_data_json for route in held[3:]]
    assert [body["question"] for body in asked if body["source"] == "ferries.pdf"] == ["Who opens the gates?"]


def test_a_cell_whose_passages_disagree_says_so_until_it_is_reviewed(typist, served):
    yes, no = b"Bonfires are allowed on the allotments.", b"Bonfires are not allowed on the allotments."
    typist.visit(served)
    typist.add({"both.md": yes + b"\n\n" + no, "one.md": yes})
    typist.use(typist.named("link", "Table"))
    typist.write(typist.find("#questions"), "Are bonfires allowed?")
    typist.use(typist.named("button", "Fill in"))
    typist.use(typist.find("tr", has_text="both.md").locator("a"))
    expect(typist.find("#reviewed")).to_contain_text("The passages disagree")
    typist.use(typist.named("button", "Confirm"))
    expect(typist.find("#reviewed")).not_to_contain_text("disagree")
    typist.use(typist.named("link", "Next cell"))
    expect(typist.find("#title")).to_have_text("one.md")
    expect(typist.find("#reviewed")).not_to_contain_text("disagree")


def test_a_doubtful_cell_needs_review_and_a_silent_one_has_its_nearest_miss(typist, desk, tmp_path):
    def doubtful(request):
        reply = literal_service(request)
        for answer in reply["answers"].values():
            if answer.get("choice") == "yes":
                answer["probabilities"] = {"yes": 0.5, "no": 0.3, "unstated": 0.2}
        return reply

    desk.service.answer = doubtful
    (desk.folder / "a.md").write_text("Bring a dog.")
    typist.visit(desk, "#view=table")
    typist.press("nda")
    expect(typist.find("#questions")).to_have_value(re.compile("confidential"))
    typist.fill(ALLOWED, "Who may bring cats?")
    expect(typist.find("#grid td")).to_have_text(["Yes needs review", "Not stated"])
    [row] = typist.sheet(tmp_path).values()
    assert (row[f"{ALLOWED} (review)"], row["Who may bring cats? (place)"]) == ("needs review", "nearest miss: line 1")
    typist.cell("a.md", 1).locator("a").click()
    expect(typist.find(".hit")).to_contain_text("Nearest miss")
    typist.press("Confirm")
    typist.press("Back to Table", "link")
    [document] = typist.labels("Answer labels (1)", tmp_path)
    assert document["questions"] == [{"question": "Who may bring cats?", "answerable": False, "evidence": []}]


def test_a_typed_column_lights_its_words_and_a_reviewers_answer_gets_its_value(typist, desk, tmp_path):
    question = "How long is the notice?"
    for name in ("a.md", "b.md"):
        (desk.folder / name).write_text("Write to us. We need **thirty** (30) days of notice.")
    typist.visit(desk, "#view=table")
    typist.fill(question)
    expect(typist.find("#grid .answer")).to_have_text(["thirty (30) days"] * 2)
    typist.cell("b.md", 0).locator("a").click()
    expect(typist.find("article mark .span")).to_have_text(["thirty", "(30) days"])
    typist.find("#wording").fill("two weeks")
    typist.press("Back to Table", "link")
    assert [row[f"{question} (value)"] for row in typist.sheet(tmp_path).values()] == ["P30D", "P2W"]
