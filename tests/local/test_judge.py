"""The judge with the real small model."""

import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ranker
from ranker.models import published
from ranker.models.hub import ModelFiles
from ranker.models.loader import ModelLoader
from ranker.models.pieces import pieces
from tests.decisions.contract import JudgeContract

FAST = {"provider": "local", "model": "fast"}
BLOCKS = [
    "Dogs and cats stay free.",
    "Breakfast is served from seven.",
    "The car park closes at midnight.",
    "Guide dogs may enter the restaurant.",
    "Checkout is at eleven.",
]


@pytest.fixture(scope="module")
def hotel(corpora):
    return (corpora / "hotel.md").read_text("utf-8")


def test_the_answering_block_comes_first_and_an_unrelated_question_is_not_answered(hotel):
    found = ranker.rank("Do dogs stay free?", hotel, **FAST)
    best = found.blocks[0]
    assert best.heading.endswith("Rooms > Pets") and hotel[best.start : best.end] == best.text
    assert (found.model, found.scale) == ("cross-encoder/ms-marco-MiniLM-L6-v2", "estimate")
    assert found.revision == published.CROSS_ENCODER.revision
    assert ranker.rank("How do I bake sourdough bread?", hotel, **FAST).answered < 0.3 < found.answered


def test_the_best_block_scores_what_answered_does_even_beside_its_equal():
    found = ranker.rank("Do dogs stay free?", [*BLOCKS, "Dogs stay free, and so do cats."], **FAST)
    assert found.answered == found.blocks[0].score >= found.blocks[1].score > 0.5 > found.blocks[-1].score


def test_locate_picks_the_sentence():
    text = "# Inn\n\n" + " ".join(BLOCKS)
    assert ranker.locate("When do I have to check out?", text, **FAST).blocks[0].text == "Checkout is at eleven."


@settings(max_examples=10)
@given(st.permutations(BLOCKS), st.integers(1, 3))
def test_neither_order_nor_threads_change_a_score(order, threads):
    first = ranker.rank("Can I bring a dog?", BLOCKS, **FAST)
    second = ranker.rank("Can I bring a dog?", order, threads=threads, **FAST)
    assert [(hit.text, hit.score) for hit in first.blocks] == [(hit.text, hit.score) for hit in second.blocks]
    assert first.answered == second.answered


def test_answered_does_not_grow_with_unrelated_text():
    padded = BLOCKS + [f"Shelf {number} holds linen." for number in range(100)]
    small, large = (ranker.rank("When is checkout?", blocks, **FAST).answered for blocks in (BLOCKS, padded))
    assert small == pytest.approx(large, abs=0.02)


@pytest.mark.parametrize("varied", [False, True])
def test_an_answer_beyond_the_models_window_is_read(hotel, varied):
    filler = " ".join(hotel.split()[:900]) + ". " if varied else "The corridor is painted every spring. " * 150
    without, with_answer = (
        ranker.rank("Who repairs the lift?", [text], max_block_chars=10_000, **FAST)
        for text in (filler, filler + "The lift is repaired by Otis engineers.")
    )
    assert with_answer.usage.input_tokens > 1000
    assert with_answer.answered > without.answered + 0.2


@given(st.integers(0, 3000), st.integers(1, 512))
def test_pieces_fit_overlap_and_cover_everything(length, room):
    parts = pieces(tuple(range(length)), room)
    assert max(map(len, parts)) <= room
    assert set().union(*parts) == set(range(length))
    assert room < 4 or all(set(parts[at]) & set(parts[at + 1]) for at in range(len(parts) - 1))


def test_a_question_longer_than_the_window_is_answered_with_a_warning(caplog):
    ranking = ranker.rank("I wonder about many things. " * 200 + "When is checkout?", BLOCKS, **FAST)
    assert len(ranking.blocks) == 5 and "reads only its first and last" in caplog.text


def test_odd_characters_and_special_tokens_are_just_text():
    ranking = ranker.rank("dog \ud800", ["a \udfff dog \x00", "[CLS] [SEP]", "\u200b"], **FAST)
    assert ranking.blocks[0].id == "b0"
    model = ModelLoader().load(published.CROSS_ENCODER)
    assert model.tokenizer.token_to_id("[SEP]") not in model.encode(["a [SEP] b"])[0]


def test_a_copy_of_the_preset_in_a_folder_gets_its_fitted_scale(tmp_path, monkeypatch, caplog):
    expected = ranker.rank("dogs", BLOCKS, **FAST)
    files = ModelFiles(published.CROSS_ENCODER.name, published.CROSS_ENCODER.revision)
    for name in ("config.json", "model.safetensors", "tokenizer.json"):
        shutil.copy(files.find(name), tmp_path)
    monkeypatch.setenv("RANKER_MODEL_CACHE", str(tmp_path / "graphs"))
    assert ranker.rank("dogs", BLOCKS, provider="local", model=tmp_path).blocks == expected.blocks
    assert "no fitted scale" not in caplog.text


def test_an_english_preset_warns_about_another_script(cli):
    flags = ("--provider", "local", "--model", "fast")
    done = cli("rank", "押金", *flags, stdin="押金会在七个工作日内退还。")
    assert "--model multilingual" in done.stderr and json.loads(done.stdout)["judged"] == 1
    assert cli("rank", "crèche", *flags, stdin="La crèche ouvre tôt.").stderr == ""


class TestFast(JudgeContract):
    @pytest.fixture
    def options(self):
        return FAST


def test_a_presets_whole_download_is_stated_before_any_of_it_starts(cli, tmp_path, monkeypatch):
    for name, value in {"RANKER_MODEL_CACHE": tmp_path, "HF_HOME": tmp_path, "HF_HUB_OFFLINE": 1}.items():
        monkeypatch.setenv(name, str(value))
    done = cli("rank", "dogs", "--provider", "local", "--model", "best", stdin="Dogs stay free.")
    assert done.returncode == 3 and "best downloads up to 3.7 GB" in done.stderr.splitlines()[0]
