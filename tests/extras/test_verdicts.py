"""Verdicts and tables with the real local models, and real spreadsheets."""

import json
import subprocess
from pathlib import Path

import openpyxl
import pytest

import ranker
from ranker.pipeline.ranker import Ranker
from ranker.sources.options import ReadOptions
from ranker.tables import sheets
from ranker.tables.columns import Column
from ranker.tables.filling import Table
from ranker.tables.layout import failed_row
from ranker.tables.workbooks import workbook_sheets
from tests.extras.pdf import files as pdfs
from tests.extras.word import files as word
from tests.test_docs import examples
from tests.verdicts.conftest import command, inns, no_real_service, server, service  # noqa: F401

TERMS = """# Terms

The customer may end this agreement with 30 days' notice.

Fees are not refunded for unused months.

The service is hosted in Ireland.
"""


@pytest.mark.parametrize(
    ("claim", "verdict", "quote"),
    [
        ("Can the customer cancel the agreement?", "yes", "may end"),
        ("Refunds are given for unused months.", "no", "not refunded"),
        ("The service is hosted in Brazil.", "no", "Ireland"),
        ("Is there a student discount?", "unstated", ""),
    ],
)
def test_the_default_preset_tells_the_three_apart(claim, verdict, quote):
    result = ranker.check(claim, TERMS, provider="local")
    assert result.verdict == verdict and quote in result.blocks[0].text
    assert sum(result.probabilities.values()) == pytest.approx(1)


def test_cells_filled_side_by_side_are_those_of_lone_calls():
    claims = ["Is it hosted in Ireland?", "Are fees refunded?", "Is there a trial?"]
    table = Table(Ranker.of({"provider": "local", "threads": 2}), list(map(Column.of, claims)))
    alone = [ranker.check(claim, TERMS, provider="local").probabilities for claim in claims]
    assert [cell["probabilities"] for cell in table.row("terms", TERMS)["cells"]] == alone


def test_the_manual_of_verdicts_runs(clone):
    exec(*examples("docs/verdicts.md", "python"), {})
    script = "".join(examples("docs/verdicts.md", "sh")[:2])
    done = subprocess.run(["bash", "-ec", script], capture_output=True, text=True)
    assert done.returncode == 0 and done.stdout.endswith("1 of 2 claims are supported\n")


def test_the_recipe_goes_from_pdf_and_docx_to_a_spreadsheet(clone):
    (folder := clone / "contracts").mkdir()
    law = "This agreement is governed by the law of Scotland."
    renewal = pdfs.text(700, "This agreement renews automatically each year.")
    (folder / "a.pdf").write_bytes(pdfs.pdf(renewal + pdfs.text(640, law)))
    ending = word.paragraph("This agreement ends after one year and does not renew.")
    (folder / "b.docx").write_bytes(word.zipped(word.members(ending)))
    subprocess.run(["bash", "-ec", *examples("docs/verdicts.md", "sh", "Tables")], check=True)
    _, first, second = openpyxl.load_workbook("review.xlsx").active.values
    assert first[:2] == ("contracts/a.pdf", "yes") and "Scotland" in first[2]
    assert second[:3] == ("contracts/b.docx", "no", "not stated")


@pytest.mark.parametrize("text", ["=1+1", "#N/A", "007", "bell\x07 _x000D_", "- a\n- b"])
def test_text_stays_text_in_a_workbook(tmp_path, text):
    (path := tmp_path / "t.xlsx").write_bytes(b"".join(sheets.encoded("t.xlsx", ["q"], [failed_row(text, "e")])))
    assert openpyxl.load_workbook(path).active["A2"].data_type == "s"
    assert text in workbook_sheets(str(path), ReadOptions())[0].lines[1][1]


def test_a_corrected_workbook_is_a_set_of_labels(command, service, inns):  # noqa: F811
    command("table", "questions.txt", "inns", *service, "--output", "out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    book.active["B3"], book.active["B4"] = "Yes", None
    book.save("out.xlsx")
    report = json.loads(command("eval", Path("out.xlsx"), *service).stdout)
    assert (report["claims"], report["confusion"]["yes"]) == (2, {"yes": 1, "no": 1, "unstated": 0})


@pytest.mark.parametrize("text", ["Subletting is forbidden.", "Late payment is not accepted."])
def test_a_ban_on_something_else_is_no_verdict(text):
    assert ranker.check("Are pets allowed?", text, provider="local").verdict == "unstated"


@pytest.mark.parametrize(
    ("verdict", "wordings"),
    [
        ("no", ["Do I get a refund if I cancel?", "If I cancel, do I get a refund?", "Unused months are refunded."]),
        ("yes", ["Is it hosted in Ireland?", "is the service hosted in ireland", "The service is hosted in Ireland."]),
        ("unstated", ["Is there a student discount?", "As a student, do I get a discount?", "Students pay less."]),
    ],
)
def test_every_wording_gets_one_verdict_which_answered_agrees_with(verdict, wordings):
    for wording in wordings:
        checked, ranked = (ask(wording, TERMS, provider="local") for ask in (ranker.check, ranker.rank))
        assert checked.verdict == verdict and (ranked.answered > 0.5) == (verdict != "unstated")
        assert checked.probabilities["unstated"] == pytest.approx(1 - ranked.answered)


def test_a_claim_that_needs_two_blocks_rests_on_both():
    result = ranker.check(
        "The service is hosted in Ireland, and unused months are not refunded.", TERMS, provider="local"
    )
    assert result.verdict == "yes" and len(result.rests_on) == 2


def test_a_later_exception_beats_its_rule():
    text = "Members may bring a guest at no charge.\n\nThis does not apply to student members."
    assert ranker.check("Can a student member bring a guest for free?", text, provider="local").verdict == "no"
