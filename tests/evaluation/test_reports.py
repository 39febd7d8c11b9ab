import json
import math
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ranker
from ranker.base.judgment import Judgment
from ranker.evaluation.asking import ask_questions, question_report
from ranker.evaluation.questions import read_question_set, sample_questions
from ranker.evaluation.reports import mean, resampling_groups, score_figures

TEXT = "Apples grow.\n\nBees hum. Cats nap.\n\nDogs dig."
SCORES = {"Apples grow.": 0.9, "Bees hum. Cats nap.": 0.6, "Dogs dig.": 0.1, "Bees hum.": 0.2, "Cats nap.": 0.95}
ANSWERED = {"first": 0.85, "second": 0.25, "both": 0.95, "never": 0.75}


class FixedJudge:
    name, model, scale = "fixed", "m", "estimate"

    def judge(self, question, blocks):
        return Judgment(scores=[SCORES[block.text] for block in blocks], answered=ANSWERED[question])


def write_lines(path, rows):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))


def succeeding(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture
def documents(tmp_path):
    quotes = {"first": "Apples", "second": "Cats nap.", "both": ["Apples", "Dogs"], "never": None}
    rows = [{"question": q, "document": TEXT, "quote": quote, "kind": q, "id": q} for q, quote in quotes.items()]
    write_lines(tmp_path / "set.jsonl", rows)
    return read_question_set(tmp_path / "set.jsonl")


def test_figures_equal_those_worked_out_on_paper(documents):
    report = question_report(list(ask_questions(documents, {"provider": FixedJudge()})))
    assert {name: figure["value"] for name, figure in report["ranking"].items()} == pytest.approx(
        {
            "hit@1": 2 / 3,
            "hit@5": 1,
            "mrr": 2.5 / 3,
            "map": (1 + 1 / 2 + 5 / 6) / 3,
            "shortlistRecall": 1,
            "sentenceHit@1": 1 / 3,
        }
    )
    answered = report["answered"]
    assert answered["auroc"]["value"] == pytest.approx(2 / 3)
    assert answered["brier"]["value"] == pytest.approx((0.15**2 + 0.75**2 + 0.05**2 + 0.75**2) / 4)
    assert answered["ece"]["value"] == pytest.approx((0.15 + 0.75 + 0.05 + 0.75) / 4)
    assert answered["thresholds"][7] == {"threshold": 0.8, "kept": 2, "coverage": 0.5, "precision": 1, "recall": 2 / 3}
    assert (report["blocks"]["cases"], report["blocks"]["positives"]) == (12, 4)
    assert (report["byKind"]["second"]["mrr"], report["byKind"]["second"]["auroc"]) == (0.5, 0)
    assert {name: [miss["id"] for miss in misses] for name, misses in report["misses"].items()} == {
        "wrongBlock": ["second"],
        "falselyAnswered": ["never"],
        "falselyUnanswered": ["second"],
    }


def test_a_right_block_off_the_shortlist_counts_as_missed(documents):
    report = question_report(list(ask_questions(documents, {"provider": FixedJudge(), "shortlist": 1})))
    assert report["ranking"]["shortlistRecall"]["value"] == report["ranking"]["map"]["value"] == pytest.approx(1 / 3)


@pytest.mark.parametrize("locating", [False, True])
def test_what_is_measured_is_what_rank_and_locate_return(corpora, locating):
    documents = sample_questions(read_question_set(corpora / "questions.jsonl")[:2], 12)
    paths = {document.id: document.path for document in documents}
    for trial in ask_questions(documents, {}, locating=locating):
        question, path = trial.question, paths[trial.document]
        sentences = ranker.locate(question.question, path, top=0).blocks
        hits = sentences if locating else ranker.rank(question.question, path, top=0).blocks
        assert trial.scores == tuple(hit.score for hit in hits)
        assert bool(trial.sentence_right) == any(question.is_answered_by(s.start, s.end) for s in sentences[:1])


def test_an_interval_has_the_textbook_width_and_widens_when_documents_agree_within():
    values = [0, 1] * 200
    alone = mean(resampling_groups([None] * 400), values)
    assert alone["high"] - alone["low"] == pytest.approx(2 * 1.96 * math.sqrt(0.25 / 400), rel=0.1)
    together = mean(resampling_groups([f"d{n % 16}" for n in range(400)]), values)
    assert together["high"] - together["low"] > 0.4


def test_the_interval_of_ece_holds_its_value_and_one_class_has_no_auroc():
    scores = np.repeat(np.arange(10) / 10 + 0.05, 20)
    labels = np.concatenate([np.arange(20) <= 2 * step for step in range(10)])
    groups = resampling_groups([None] * 200)
    ece = score_figures(groups, scores, labels, relative=False)["ece"]
    assert ece["low"] <= ece["value"] < 1e-9 < ece["high"]
    assert score_figures(groups[:2], [0.1, 0.9], [True, True], relative=False)["auroc"] is None


def test_the_command_is_repeatable_and_gives_bm25_no_calibration_figures(command, corpora):
    arguments = ("eval", corpora / "questions.jsonl", "--sample", 30, "--seed", 3)
    report = succeeding(command(*arguments))
    assert report == succeeding(command(*arguments))
    assert (report["questions"], report["scale"], report["answered"]["ece"]) == (30, "relative", None)
    assert report["byKind"]["literal"]["hit@1"] > report["byKind"]["paraphrase"]["hit@1"]


def test_the_real_small_model_finds_a_paraphrase_that_bm25_misses(command):
    text = "Dogs and cats stay free.\n\nCheck-in begins at 3 pm.\n\nBreakfast is served from seven."
    write_lines(
        "set.jsonl",
        [
            {"question": "Can I bring my pet?", "document": text, "quote": "Dogs and cats"},
            {"question": "Who won the World Cup?", "document": text, "quote": None},
        ],
    )
    report = succeeding(command("eval", "set.jsonl", "--provider", "local", "--model", "fast"))
    assert report["ranking"]["hit@1"]["value"] == report["answered"]["auroc"]["value"] == 1
    assert succeeding(command("eval", "set.jsonl"))["ranking"]["hit@1"]["value"] == 0


def test_a_terminal_gets_a_progress_bar_and_the_report_stays_clean(corpora):
    ours, theirs = os.openpty()
    arguments = [sys.executable, "-m", "ranker", "eval", corpora / "questions.jsonl", "--sample", "2"]
    done = subprocess.run(arguments, stdout=subprocess.PIPE, stderr=theirs, check=True)
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        assert b"0/2" in terminal.read(4096)
    assert json.loads(done.stdout)["questions"] == 2


def test_the_view_for_people_shows_control_characters_as_text(command):
    write_lines("set.jsonl", [{"question": "Owls\x1b[2J?", "document": TEXT, "quote": "Dogs", "kind": "\x1b]0;"}])
    done = command("eval", "set.jsonl", "--format", "pretty")
    assert "Owls\\x1b[2J?" in done.stdout and "Hit@1" in done.stdout
    assert "\x1b" not in done.stdout


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--run", "out.run"], "--run does not apply to a file"),
        (["--reorder"], "--reorder does not apply"),
        (["--plot", "out.gif"], "end the name with .png"),
        (["--sample", "0"], "--sample must be at least 1"),
    ],
)
def test_a_flag_that_cannot_work_is_refused(command, corpora, flags, message):
    done = command("eval", corpora / "questions.jsonl", *flags)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


@pytest.fixture
def beir(command):
    Path("set/qrels").mkdir(parents=True)
    texts = {"a": "Owls hunt owls.\n\nOwls sleep.", "b": "Owls hunt mice at night.", "c": "Fish swim."}
    write_lines("set/corpus.jsonl", [{"_id": id, "title": "", "text": text} for id, text in texts.items()])
    write_lines("set/queries.jsonl", [{"_id": n, "text": text} for n, text in enumerate(["owls", "zebra", "fish"])])
    Path("set/qrels/test.tsv").write_text("query-id\tcorpus-id\tscore\n0\tb\t2\n0\tc\t1\n1\ta\t1\n")
    Path("set/qrels/train.tsv").write_text("2 0 c 1\n")


def test_a_beir_folder_is_ranked_by_document(command, beir):
    report = succeeding(command("eval", "set", "--run", "out.run"))
    assert report["ranking"]["ndcg@10"]["value"] == pytest.approx(2 / math.log2(3) / (2 + 1 / math.log2(3)) / 2)
    assert report["ranking"]["recall@100"]["value"] == 0.25
    lines = [line.split()[:4] for line in Path("out.run").read_text().splitlines()]
    assert lines == [["0", "Q0", "a", "1"], ["0", "Q0", "b", "2"]]
    assert command("index", "add", "index", "set/corpus.jsonl").returncode == 0
    assert succeeding(command("eval", "set", "--index", "index")) == report


def test_judgements_are_chosen_by_split(command, beir):
    assert succeeding(command("eval", "set", "--qrels", "train"))["ranking"]["ndcg@10"]["value"] == 1
    assert "give --qrels one of test, train" in command("eval", "set", "--qrels", "dev").stderr


def test_questions_over_a_collection_count_evidence_in_its_own_file_only(tmp_path):
    files = [{"path": "a.md", "text": "Apples grow."}, {"path": "b.md", "text": "Dogs dig."}]
    questions = [
        {"id": name, "question": name, "answerable": True, "evidence": [{"path": path, "start": 0, "end": 4}]}
        for name, path in (("first", "a.md"), ("second", "b.md"))
    ]
    write_lines(tmp_path / "sites.jsonl", [{"id": "site", "documents": files, "questions": questions}])

    def figures(**options):
        trials = ask_questions(read_question_set(tmp_path / "sites.jsonl"), {"provider": FixedJudge(), **options})
        ranking = question_report(list(trials))["ranking"]
        return [ranking[name]["value"] for name in ("hit@1", "hit@5", "shortlistRecall")]

    assert figures() == [0.5, 1, 1]
    assert figures(shortlist=1) == [0.5, 0.5, 0.5]
