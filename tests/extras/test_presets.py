"""The presets that need a large download."""

import random
import re
import subprocess

import pytest

import ranker
from ranker.tables.columns import Column
from ranker.tables.filling import SURE, Table
from tests.decisions.contract import JudgeContract
from tests.test_docs import ROOT, examples

BLOCKS = [
    "Dogs and cats stay free.",
    "Breakfast is served from seven.",
    "Smoking is not allowed anywhere in the building.",
    "The pool is heated all year.",
    "Checkout is at eleven.",
    "The pool has a shallow end for children.",
]


@pytest.fixture(scope="module")
def hotel(corpora):
    return (corpora / "hotel.md").read_text("utf-8")


class TestBalanced(JudgeContract):
    @pytest.fixture
    def options(self):
        return {"provider": "local"}


def test_a_paraphrase_reaches_a_short_shortlist_and_wins(hotel):
    question = "Is my puppy welcome?"
    ranking = ranker.rank(question, hotel + "\n\n## Staff\n\nWe hire in May.", provider="local", shortlist=12)
    assert ranking.judged == 12 and ranking.blocks[0].heading.endswith("Pets")
    assert ranking.model.count("+") == ranking.revision.count("+") == 2


def test_a_near_miss_is_told_from_an_answer():
    near_miss, answered = (
        ranker.rank(question, BLOCKS, provider="local").answered
        for question in ("What time does the pool close?", "What time is checkout?")
    )
    assert near_miss < 0.5 < answered


def test_no_is_an_answer():
    ranking = ranker.rank("Can I smoke in my room?", BLOCKS, provider="local")
    assert ranking.blocks[0].id == "b2" and ranking.answered > 0.5


def test_order_and_earlier_questions_change_nothing():
    blocks = BLOCKS + [f"Shelf {number} holds linen." for number in range(40)]
    first, second = (
        ranker.rank("When is breakfast?", order, provider="local", top=0)
        for order in (blocks, random.Random(0).sample(blocks, len(blocks)))
    )
    assert {hit.text: hit.score for hit in first.blocks} == {hit.text: hit.score for hit in second.blocks}
    assert (first.answered, first.usage) == (second.answered, second.usage)
    assert max(hit.score for hit in first.blocks) == first.answered


@pytest.mark.parametrize("ask", [ranker.locate, lambda *a, **k: ranker.rank(*a, granularity="sentence", **k)])
def test_the_answering_sentence_beats_the_one_after_it(ask):
    assert ask("What time is checkout?", " ".join(BLOCKS), provider="local").blocks[0].text == "Checkout is at eleven."


def test_the_multilingual_preset_reads_chinese_without_a_warning(caplog):
    blocks = ["图书馆每天早上九点开门。", "押金会在七个工作日内退还。", "停车场位于大楼北侧。"]
    ranking = ranker.rank("车可以停在哪里？", blocks, provider="local", model="multilingual", language="zh")
    assert ranking.blocks[0].id == "b2" and "another script" not in caplog.text


def test_the_readmes_commands_run(clone):
    printed = subprocess.run(["bash", "-ec", examples("README.md", "sh")[1]], check=True, capture_output=True).stdout
    assert b'"answered": 0.' in printed and b"yes  (yes 0." in printed and b'"context"' in printed


def test_the_demo_finds_an_answer_that_shares_no_word_with_its_question(clone):
    command = re.search(r"/bin/(ranker rank .*)", (ROOT / "Makefile").read_text())[1]
    printed = subprocess.run(command, shell=True, check=True, capture_output=True, encoding="utf-8").stdout
    # int8 arithmetic differs a little between processors.
    shown, printed = (re.sub(r"\d\.\d\d", "N", text) for text in (examples("README.md", "text")[0], printed))
    asked, answer = (set(re.findall(r"\w+", text.lower())) for text in (command.split('"')[1], printed.splitlines()[3]))
    assert shown == printed and "dogs" in answer and not asked & answer


def test_no_sentence_scores_above_the_best_block(hotel):
    for question in ("Do dogs stay free?", "How do I bake sourdough bread?"):
        blocks, sentences = (ask(question, hotel, provider="local") for ask in (ranker.rank, ranker.locate))
        assert sentences.blocks[0].score <= blocks.blocks[0].score <= sentences.answered


@pytest.mark.parametrize("preset", ["balanced", "best"])
def test_a_clause_in_capitals_answers(preset):
    clause = "WE WILL NOT REFUND ANY PAYMENT FOR MONTHS THAT YOU DID NOT USE."
    ranking = ranker.rank("Can I get my money back?", [clause, *BLOCKS], provider="local", model=preset)
    assert ranking.blocks[0].id == "b0" and ranking.answered > 0.5


def test_a_plain_answer_ends_the_reading():
    rivals = [f"Checkout from room {number} is by the side door." for number in range(8)]
    plain, open_ = (
        ranker.rank("What time is checkout?", [first, *rivals], provider="local").usage.input_tokens
        for first in ("The checkout time is eleven.", "The checkout desk is small.")
    )
    assert plain < 0.75 * open_


@pytest.mark.parametrize("granularity", ["block", "sentence"])
def test_a_cell_is_less_sure_among_rivals_although_the_text_surely_answers(granularity):
    plain = ["Checkout time is at eleven.", "The pool is heated all year."]
    contested = [*plain, "Checkout time is at noon.", "Checkout time is at ten."]
    asking = ranker.Ranker(provider="local", granularity=granularity, locate_blocks=1)
    table = Table(asking, [Column.of("What time is checkout?")])
    [alone], [rivalled] = (table.row("a", blocks)["cells"] for blocks in (plain, contested))
    assert asking.rank("What time is checkout?", contested).blocks[0].score > SURE
    assert rivalled["review"] and rivalled["probability"] < alone["probability"] - 0.05
