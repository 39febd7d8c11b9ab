"""What the page says of a real model's figures. No score is pinned, so each state is looked for among questions."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.extras.server.samples import ANSWER, DOG, GUESTS

HEADLINES = {"answered": "Probably answered", "unsure": "Not sure", "unanswered": "Probably not answered"}


@pytest.fixture(scope="module")
def by_state(fast, hotel, corpora):
    """For each state, an open question over the hotel's handbook, with its ranking from the public route."""
    rows = map(json.loads, (corpora / "questions.jsonl").read_text("utf-8").splitlines())
    asked = [row["question"] for row in rows if row["document"] == "hotel.md"]
    found = {}
    for question in ["When does check-in begin?", "Who painted the Mona Lisa?", *asked]:
        if re.match("Wh|How", question):
            ranking = fast.ask("/v1/rank", question=question, text=hotel, top=20)
            answered, best = ranking["answered"], next(hit for hit in ranking["blocks"] if not hit["pointer"])
            sure = answered >= 0.65 and best["score"] >= 0.5
            found.setdefault("answered" if sure else "unsure" if answered >= 0.35 else "unanswered", ranking)
        if len(found) == len(HEADLINES):
            return found
    raise AssertionError(f"the questions gave only {list(found)}")


def test_the_verdict_is_in_words_with_one_explained_number(user, fast, hotel, by_state):
    user.visit(fast)
    user.write(user.find("#text"), hotel)
    for state, ranking in by_state.items():
        user.ask(ranking["question"])
        expect(user.find("#verdict h2")).to_have_text(HEADLINES[state])
        [number] = re.findall(r"\d+%?", user.find("#verdict").inner_text())
        assert int(number.removesuffix("%")) == pytest.approx(100 * ranking["answered"], abs=1)
        expect(user.find("#verdict")).to_contain_text(f"{number} estimated chance that this document holds an answer")
        expect(user.find("article .current")).to_have_count(int(state != "unanswered"))
        expect(user.find(".hit:visible, article .current:visible").first).to_be_in_viewport()


def test_a_passage_far_down_the_order_can_be_reached(user, fast, corpora):
    terms, question = (corpora / "terms.md").read_text("utf-8"), "How do I get my money back?"
    hits = fast.ask("/v1/rank", question=question, text=terms, top=20)["blocks"]
    eighth = [hit for hit in hits if not hit["pointer"]][7]
    user.visit(fast)
    user.ask(question, terms)
    user.see_list()
    assert user.find(".hit").count() < 8
    user.use(user.named("button", "Show more passages"))
    expect(user.find(".hit .where").nth(7)).to_contain_text(f"line {eighth['line']}")
    user.audit()
    user.use(user.find(".hit a").nth(7))
    expect(user.find("article .current")).to_have_attribute("data-ref", re.compile(f"^{eighth['key']}~"))
    expect(user.find("article .current")).to_be_in_viewport()
    user.use(user.named("button", "Next passage"))
    expect(user.find("#steps")).to_contain_text("Passage 9")


def test_a_yes_or_no_question_gets_the_verdict_of_check_and_its_quote(user, served):
    user.visit(served, "#only=guests.md&doc=guests.md")
    question = "Can I bring a dog?"
    checked = served.ask("/v1/check", claim=question, text=GUESTS)
    user.ask(question)
    assert checked["verdict"] == "yes"
    chance = checked["probabilities"]["yes"]
    expect(user.find("#verdict h2")).to_have_text("Yes, it says so" if chance >= 0.65 else "Not sure, but perhaps yes")
    assert int(user.find(".figure strong").inner_text()[:-1]) == pytest.approx(100 * chance, abs=1)
    expect(user.find("article mark")).to_have_text(ANSWER)
    expect(user.find("article mark")).to_be_in_viewport()
    user.see_list()
    expect(user.find("#verdict blockquote")).to_contain_text(ANSWER)
    expect(user.find("#verdict blockquote")).to_be_in_viewport()
    user.audit()


def test_passages_that_disagree_are_both_shown_and_the_number_names_its_side(user, served):
    sides = {"yes": "Bonfires are allowed on the allotments.", "no": "Bonfires are not allowed on the allotments."}
    question, text = "Are bonfires allowed?", "\n\n".join([*sides.values(), "The taps are off in winter."])
    checked = served.ask("/v1/check", claim=question, text=text)
    assert checked["conflict"]
    user.visit(served, "#own=1")
    user.ask(question, text)
    expect(user.find("#verdict h2")).to_have_text("The passages disagree")
    assert f"chance that this document says {checked['verdict']}." in user.find(".figure").inner_text()
    expect(user.find("article .lit")).to_have_text(list(sides.values()))
    user.see_list()
    for side, words in sides.items():
        expect(user.find(".hit.lit", has_text=f"Says {side}")).to_contain_text(words)
    user.audit()


@pytest.fixture(scope="module")
def strict(serve_for_all):
    return serve_for_all("--model", "fast", "--shortlist", 20, "--threshold", 1)


def test_no_sure_verdict_stands_over_nothing_lit(user, strict, hotel, by_state):
    user.visit(strict)
    user.ask(by_state["answered"]["question"], hotel)
    expect(user.find("#verdict h2")).to_have_text("No passage is strong enough")
    expect(user.find(".lit, .current")).to_have_count(0)
    expect(user.find(".hit").first).to_be_visible()


def test_a_provider_that_only_orders_gives_no_number_and_no_table(typist, bm25):
    typist.visit(bm25)
    typist.ask(DOG, GUESTS)
    expect(typist.find("#verdict")).to_have_text(re.compile(r"^The closest passages\D*cannot tell whether\D*$"))
    typist.ask("Is there a zebra?")
    expect(typist.find("#verdict h2")).to_have_text("No passage matches")
    typist.use(typist.named("link", "Table"))
    expect(typist.find("#grid")).to_contain_text("--provider local")
