import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ranker
from ranker.pipeline.claims import is_claim
from ranker.providers.custom import CallableDecider
from tests.remote.scripted import KEY
from tests.verdicts.literal import literal

INN = "# Inn\n\nWe welcome dogs.\n\nWe do not allow smoking.\n\nBreakfast is at seven.\n"


@pytest.mark.parametrize(
    ("claim", "verdict", "quote"),
    [("May I bring dogs?", "yes", "We welcome dogs."), ("There is smoking.", "no", "We do not allow smoking.")],
)
def test_the_deciding_block_comes_first_and_is_verbatim(claim, verdict, quote):
    result = ranker.check(claim, INN, provider=literal)
    first = result.blocks[0]
    assert (result.verdict, first.verdict, result.conflict) == (verdict, verdict, False)
    assert first.text == INN[first.start : first.end] == quote
    assert result.probabilities[verdict] == 0.8


def test_silence_is_not_a_no():
    result = ranker.check("Is there parking?", INN, provider=literal)
    assert result.verdict == "unstated" and {block.verdict for block in result.blocks} == {"unstated"}
    assert not any(block.pointer for block in result.blocks)


def test_an_empty_text_is_unstated_and_nobody_is_asked():
    result = ranker.check("Is there parking?", "", provider=lambda *_: 1 / 0)
    assert (result.verdict, result.probabilities["unstated"], result.blocks) == ("unstated", 1, ())


def test_a_rule_and_its_exception_are_both_shown():
    text = "We welcome dogs.\n\nWe love dogs.\n\nTea is free.\n\nThe pool is not for dogs."
    result = ranker.check("May I bring dogs?", text, provider=literal, top=2)
    assert result.conflict and [block.verdict for block in result.blocks] == ["no", "yes"]


@given(st.integers(0, 6), st.permutations(INN.split("\n\n")[1:]))
def test_neither_top_nor_order_changes_a_verdict(top, blocks):
    result = ranker.check("There is smoking.", list(blocks), provider=literal, top=top)
    assert (result.verdict, result.blocks[0].text) == ("no", "We do not allow smoking.")
    assert len(result.blocks) == min(top or 3, 3)


def test_an_index_and_its_files_give_one_verdict(tmp_path):
    (folder := tmp_path / "docs").mkdir()
    (folder / "inn.md").write_text(INN)
    (folder / "other.md").write_text("Tea is free.")
    (index := ranker.Index(tmp_path / "index")).add(folder)
    asker = ranker.Ranker(provider=literal)
    assert asker.check("There is smoking.", index).to_dict() == asker.check("There is smoking.", folder).to_dict()


def test_a_decider_of_choices_alone_will_do():
    decider = CallableDecider(literal, None)
    decider.limits = ranker.Limits(types=("choice",), max_questions=2)
    assert ranker.check("There is smoking.", INN, provider=decider).verdict == "no"


def test_a_callers_own_verdict_field_is_kept_apart():
    [block] = ranker.check("Any dogs?", [{"text": "Dogs stay.", "verdict": "guilty"}], provider=literal).to_dict()[
        "blocks"
    ]
    assert (block["verdict"], block["inputVerdict"]) == ("yes", "guilty")


def test_a_shared_rankers_threshold_hides_no_evidence():
    asker = ranker.Ranker(provider=literal, threshold=0.99, by="document")
    assert asker.check("There is smoking.", INN).verdict == "no"
    with pytest.raises(ranker.InputError, match="threshold is an option of a ranking"):
        asker.check("There is smoking.", INN, threshold=0.5)


@pytest.mark.parametrize("provider", ["bm25", "hybrid", "rerank"])
def test_a_provider_that_only_orders_is_refused(cli, provider):
    done = cli("check", "Dogs stay.", "--text", INN, "--provider", provider, "--expect", "no")
    assert done.returncode == 2 and "--provider local" in done.stderr


@pytest.mark.parametrize(("claim", "said"), [(" ", "empty"), (None, "empty"), ("When is breakfast?", "yes or no")])
def test_what_is_no_claim_is_refused(claim, said):
    with pytest.raises(ranker.InputError, match=said):
        ranker.check(claim, INN, provider=literal)


def test_a_service_is_guarded_budgeted_and_replayed(cli, server, tmp_path):
    base = ["check", "Dogs stay.", "--text", INN]
    jev = [*base, "--provider", "jev", "--baseUrl", server.url, "--apiKey", KEY]
    counted = json.loads(cli(*jev, "--estimate").stdout)
    assert counted["requests"] == 2
    assert cli(*jev, "--maxInputTokens", 150).returncode == 2
    live = json.loads(cli(*jev, "--record", tmp_path / "calls.jsonl").stdout)
    assert (live["scale"], live["model"], live["usage"]["input_tokens"]) == ("probability", "jev-1.14.0", 200)
    replay = [*base, "--provider", "static", "--recording", tmp_path / "calls.jsonl"]
    met = cli(*replay, "--expect", live["verdict"])
    assert met.returncode == 0 and json.loads(met.stdout) == live | {"provider": "static"}
    unmet = cli(*replay, "--expect", "no" if live["verdict"] == "yes" else "yes", "--format", "pretty")
    assert unmet.returncode == 1 and unmet.stdout.startswith(live["verdict"])


@pytest.mark.parametrize(
    "text", ["can't we  cancel", "When I leave, is my data deleted?", "Do not smoke.", "Who we are is public"]
)
def test_a_question_of_yes_or_no_and_a_statement_are_checked(text):
    assert ranker.check(text, INN, provider=literal).claim == text


@pytest.mark.parametrize("text", ["How long is it?", "If I cancel, what do I pay?", "In which city is it?"])
def test_an_open_question_is_no_claim(text):
    assert not is_claim(text)
    with pytest.raises(ranker.InputError, match="yes or no"):
        ranker.check(text, INN, provider=literal)


@pytest.mark.parametrize(
    "text",
    [
        "Is the leave paid or unpaid?",
        "is the licence non-exclusive or exclusive",
        "Does it renew, or does it end?",
    ],
)
def test_a_choice_is_no_claim(text):
    assert not is_claim(text)
    with pytest.raises(ranker.InputError, match="offers a choice"):
        ranker.check(text, INN, provider=literal)


@pytest.mark.parametrize(
    ("text", "claims"),
    [
        ("Is the notice 30 or 60 days?", False),
        ("Is the fee fixed or variable?", False),
        ("Is it a lease or a licence?", False),
        ("Do I pay monthly or annually?", False),
        ("Does the tenant or the landlord pay?", False),
        ("Is the leave paid or not?", True),
        ("Is the notice 30 days or more?", True),
        ("Is data sold or shared?", True),
        ("Is there a fee or a fine?", True),
        ("Are dogs or cats allowed?", True),
        ("Is the vendor liable for loss or damage?", True),
        ("Can I bring a dog or a cat?", True),
        ("Leave may be paid or unpaid.", True),
    ],
)
def test_or_may_mean_either_so_a_verdict_can_always_be_asked_for(text, claims):
    assert is_claim(text) == claims
    assert ranker.check(text, INN, provider=literal).claim == text


def test_a_clause_that_is_struck_out_is_read_by_nobody():
    result = ranker.check("May I bring dogs?", "~~We welcome dogs.~~", provider=lambda *_: 1 / 0)
    assert (result.verdict, result.blocks) == ("unstated", ())


def test_a_clause_is_cited_by_its_line_and_its_number():
    context = ranker.rank("dogs", "8. Tea is free.\n9. Dogs stay.", top=1).to_context()
    assert context.startswith("[1] input:2 item 9")


def test_a_verdict_rests_on_a_list_with_its_lead_in_and_marks_the_deciding_sentence():
    text = "# Inn\n\nTea is free.\n\nWe take these:\n\n- Cats\n- Small ones. Dogs too.\n\nBreakfast is at seven."
    result = ranker.check("May I bring dogs?", text, provider=literal)
    assert [block.text for block in result.rests_on] == ["We take these:", "- Cats", "- Small ones. Dogs too."]
    sentence = result.to_dict()["sentence"]
    assert text[sentence["start"] : sentence["end"]] == sentence["text"] == "Dogs too."
    assert not {"restsOn", "sentence"} & ranker.check("Is there parking?", text, provider=literal).to_dict().keys()
