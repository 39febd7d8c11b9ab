import dataclasses
import io
import os
import zlib
from dataclasses import dataclass, field

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ranker
import splitters
from ranker.sources import loading
from splitters.tokens import counter

GUIDE = """\
# Inn

- [Cancellation](#cancellation)
- [Breakfast](#breakfast)

## Cancellation

Plans change. Cancellation is free until noon. Later it costs one night.

## Breakfast

Porridge is served from seven.

Coffee is free all day.

## Pets

Dogs sleep in the barn.
"""
PAYLOAD = "".join(f"{zlib.crc32(bytes([n])):08x}" for n in range(200))


@dataclass
class ByText:
    """A caller's own judge. Its scores are arbitrary, but depend on the text alone."""

    name: str = "own"
    model: str | None = None
    scale: str = "estimate"
    liked: str | None = None
    calls: list = field(default_factory=list)

    def judge(self, question, blocks):
        self.calls.append(blocks)
        scores = [zlib.crc32(block.context.encode()) / 2**32 for block in blocks]
        if self.liked is not None:
            scores = [0.9 if self.liked in block.plain else 0.1 for block in blocks]
        return ranker.Judgment(scores=scores, answered=max(scores) / len(self.calls), usage=ranker.Usage(len(blocks)))


def scores(ranking):
    return {hit.text: hit.score for hit in ranking.blocks}


words = st.sampled_from(["refund", "refunds", "price", "pets", "noon", "free", "barn", "the"])
block_lists = st.lists(st.lists(words, min_size=1, max_size=6).map(" ".join), max_size=12, unique=True)
providers = st.sampled_from([lambda: "bm25", ByText])


@given(block_lists, st.randoms(), providers, st.integers(0, 5))
def test_shuffling_changes_no_score_even_at_the_edge_of_the_shortlist(blocks, random, provider, shortlist):
    first, second = (
        ranker.rank("free refund", order, provider=provider(), top=0, shortlist=shortlist)
        for order in (blocks, random.sample(blocks, len(blocks)))
    )
    assert (scores(first), first.answered) == (scores(second), second.answered)


@given(block_lists, st.integers(0, 5), st.floats(0, 1), st.sampled_from([ranker.rank, ranker.locate]))
def test_top_and_threshold_only_select(blocks, top, threshold, ask):
    everything = ask("free refund", blocks, provider=ByText(), top=0)
    some = ask("free refund", blocks, provider=ByText(), top=top, threshold=threshold)
    assert list(some.blocks) == [hit for hit in everything.blocks if hit.score >= threshold][: top or None]
    assert some.answered == everything.answered


def test_the_json_has_the_documented_shape():
    result = ranker.rank("porridge", GUIDE).to_dict()
    [hit] = result.pop("blocks")
    assert result == {
        "provider": "bm25",
        "model": None,
        "scale": "relative",
        "question": "porridge",
        "answered": None,
        "candidates": 10,
        "judged": 0,
        "skipped": 0,
        "windows": 0,
        "usage": {"input_tokens": 0, "output_tokens": 0},
    }
    assert GUIDE[hit["start"] : hit["end"]] == hit["text"] == "Porridge is served from seven."
    assert (hit["id"], hit["heading"], hit["line"], hit["kind"]) == ("b6", "Inn > Breakfast", 12, "paragraph")


@pytest.mark.parametrize("provider", ["bm25", ByText(liked="Cancellation")])
def test_pointers_rank_below_the_text_they_point_to(provider):
    texts = [hit.text for hit in ranker.rank("cancellation", GUIDE, provider=provider).blocks]
    assert texts[0].startswith("Plans change.")
    assert set(texts[1:3]) == {"## Cancellation", "- [Cancellation](#cancellation)"}


def test_spare_places_go_to_blocks_with_no_shared_term():
    judge = ByText()
    ranking = ranker.rank("porridge", GUIDE, provider=judge, shortlist=4)
    assert (ranking.judged, ranking.candidates) == (4, 10)
    assert [block.bm25 > 0 for block in judge.calls[0]] == [True, False, False, False]
    assert not any(block.pointer for block in judge.calls[0])


def test_ties_go_by_bm25_and_then_by_position():
    ranking = ranker.rank("tea", ["rain", "tea and cake and jam", "snow", "tea"], provider=ByText(liked="none"))
    assert [hit.id for hit in ranking.blocks] == ["b3", "b1", "b0", "b2"]


@pytest.mark.parametrize("ask", [ranker.rank, ranker.locate])
@pytest.mark.parametrize("source", ["", " \n", []])
def test_with_no_candidates_no_judge_is_called(ask, source):
    judge = ByText()
    ranking = ask("pets", source, provider=judge)
    assert (ranking.blocks, ranking.answered, ranking.windows, judge.calls) == ((), 0, 0, [])


def test_a_callers_block_comes_back_whole_with_its_fields_and_says_when_it_was_cut():
    judge, block = ByText(), {"id": 7, "text": "tea " * 50, "score": 3, "line": "ours lose", "tags": [1]}
    [hit] = ranker.rank("tea", [block], provider=judge, max_block_chars=20).to_dict()["blocks"]
    assert len(judge.calls[0][0].context) == 20
    assert hit.pop("score") < 1 and hit.pop("truncated") is True
    assert hit == {"id": 7, "text": "tea " * 50, "inputScore": 3, "line": "ours lose", "tags": [1]}


def test_a_callers_skipped_block_is_always_named():
    ranking = ranker.rank("tea", ["tea", {"id": "blob", "text": PAYLOAD}]).to_dict()
    assert (ranking["skipped"], ranking["skippedSpans"][0]["id"]) == (1, "blob")


def test_explain_shows_terms_what_was_read_and_skipped_spans():
    ranking = ranker.rank("dog", f"{GUIDE}\n{PAYLOAD}\n", explain=True)
    assert ranking.blocks[0].explain.terms == ("dog",)
    assert ranking.blocks[0].explain.read == "Inn > Pets\nDogs sleep in the barn."
    assert [span.line for span in ranking.skipped_spans] == [20]


@pytest.mark.parametrize("provider", [lambda: "bm25", lambda: ByText(liked="noon")])
def test_locate_returns_a_sentence_of_the_best_block(provider):
    hit = ranker.locate("free until noon", GUIDE, provider=provider()).blocks[0]
    assert GUIDE[hit.start : hit.end] == hit.text == "Cancellation is free until noon."
    assert (hit.id, hit.block, hit.offset) == ("b4.s1", "b4", GUIDE.index("Plans"))


def test_locate_keeps_the_first_answered_and_adds_up_the_usage():
    judge = ByText(liked="noon")
    ranking = ranker.locate("noon", GUIDE, provider=judge, locate_blocks=1)
    assert (ranking.answered, ranking.windows, ranking.usage.input_tokens) == (0.9, 2, 10 + 3)


@pytest.mark.parametrize("given", [[0.5], [0.5, float("nan")], [0.5, None], [0.5, 1.5]])
def test_a_missing_or_broken_score_is_an_error_and_never_zero(given):
    class Broken(ByText):
        def judge(self, question, blocks):
            return ranker.Judgment(scores=given, answered=0.5)

    with pytest.raises(ranker.ReplyError):
        ranker.rank("tea", ["tea", "jam"], provider=Broken())


def test_a_judge_may_answer_with_true_and_false():
    judgment = ranker.Judgment(scores=[True, False], answered=True)
    assert [(type(score), score) for score in (*judgment.scores, judgment.answered)] == [(float, n) for n in (1, 0, 1)]


@pytest.mark.parametrize(
    ("question", "options", "message"),
    [
        (" ", {}, "question is empty"),
        ("x" * 8001, {}, "--maxQuestionChars"),
        ("tea", {"threshold": 0.5}, "use --top"),
        ("tea", {"provider": "oracle"}, "no provider 'oracle'"),
        ("tea", {"top": -1}, "at least 0"),
        ("tea", {"top": "3"}, "whole number"),
        ("tea", {"threshold": float("nan")}, "must be a number"),
        ("tea", {"split": "words"}, "choose from auto"),
        ("tea", {"shortlists": 3}, "did you mean shortlist"),
        ("tea", {"where": ["source"]}, "NAME=VALUE"),
    ],
)
def test_bad_requests_name_the_remedy(question, options, message):
    with pytest.raises(ranker.InputError, match=message):
        ranker.rank(question, GUIDE, **options)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a.md").write_text("Tea.\n\nGreen tea.\n\nStrong black tea.\n\nTea with milk and sugar.\n")
    (tmp_path / "b.md").write_text("Some guests drink tea with lemon after a long walk.\n")
    return tmp_path


def test_per_source_caps_the_hits_from_one_file(folder):
    assert [hit.source[-4:] for hit in ranker.rank("tea", folder, per_source=2).blocks] == ["a.md", "a.md", "b.md"]


def test_documents_come_with_their_best_blocks_as_evidence(folder):
    first, second = ranker.rank("tea", folder, by="document").documents
    assert (first.source[-4:], len(first.blocks), len(second.blocks)) == ("a.md", 3, 1)
    assert first.score == first.blocks[0].score > second.score


def test_context_is_cited_in_document_order_with_each_neighbour_once():
    ranking = ranker.rank("barn coffee porridge", GUIDE, neighbours=1)
    assert ranking.to_context() == (
        "[1] input:10-14 (Inn > Breakfast)\n## Breakfast\nPorridge is served from seven.\nCoffee is free all day.\n\n"
        "[2] input:16-18 (Inn > Pets)\n## Pets\nDogs sleep in the barn."
    )


@pytest.mark.parametrize(
    ("answered", "least", "shown"), [(0.49, {}, False), (0.5, {}, True), (0.6, {"min_answered": 0.7}, False)]
)
def test_context_holds_passages_only_if_they_probably_answer(answered, least, shown):
    context = dataclasses.replace(ranker.rank("barn", GUIDE), answered=answered).to_context(**least)
    assert ("Dogs sleep in the barn." in context, context.startswith("[not here]")) == (shown, not shown)


def test_a_callers_blocks_keep_their_order_in_context():
    blocks = [{"id": "z", "text": "tea with jam"}, {"id": "a", "text": "tea"}]
    assert ranker.rank("tea", blocks).to_context() == "[1] z\ntea with jam\n\n[2] a\ntea"


@given(st.integers(1, 300), st.integers(0, 2))
def test_context_never_passes_its_budget(budget, neighbours):
    ranking = ranker.rank("inn", GUIDE, budget=budget, neighbours=neighbours)
    assert counter(None)(ranking.to_context()) <= budget


def test_a_budget_takes_the_place_of_the_default_top():
    assert len(ranker.rank("inn", GUIDE, budget=5000).blocks) == len(splitters.split(GUIDE)) > 5


@pytest.mark.parametrize("form", ["text", "file"])
def test_later_questions_split_nothing_again(tmp_path, monkeypatch, form):
    file, loads, load = tmp_path / "inn.md", [], loading.load
    file.write_text(f"{GUIDE}\nAsk at {tmp_path.name}.")
    monkeypatch.setattr(loading, "load", lambda *arguments: loads.append(1) or load(*arguments))
    for question in ("dogs", "porridge"):
        assert ranker.rank(question, file if form == "file" else file.read_text()).blocks
    assert len(loads) == 1


def test_an_edit_that_keeps_a_files_size_and_time_is_seen(tmp_path):
    file = tmp_path / "inn.md"
    for text in ("Dogs may stay.", "Dogs must go.."):
        file.write_text(text)
        os.utime(file, ns=(0, 0))
        assert ranker.rank("dogs", file).blocks[0].text == text


def test_a_log_that_cannot_be_written_is_refused_before_the_judge_is_asked(tmp_path):
    with pytest.raises(ranker.RankerError, match="missing"):
        ranker.rank("dogs", GUIDE, provider=lambda *_: pytest.fail("asked"), log=tmp_path / "missing" / "log.jsonl")


def test_the_best_hit_gives_up_its_neighbours_before_its_place():
    text = f"{'Padding. ' * 100}\n\nDogs and dogs.\n\nEggs.\n\nDogs are seldom seen on the long road.\n\nTea."
    best, second = ranker.rank("dogs", text, budget=80, neighbours=1).blocks
    assert (best.text, best.before, len(second.before)) == ("Dogs and dogs.", (), 1)


def test_an_open_file_is_read_as_its_text():
    text = "# Pets\n\nDogs stay\nfree of charge.\n"
    assert ranker.rank("dogs", io.StringIO(text)) == ranker.rank("dogs", text)
