"""Further wordings of a question."""

import pytest

import ranker

QUESTION, WORDINGS = "Is Rex welcome?", ["Are pets allowed?", "Can I bring a dog?"]
RIGHT = "Pets are allowed in every room."
BLOCKS = [
    "Rex the chef bids you welcome.",
    RIGHT,
    "Welcome drinks are at six.",
    "The lake is cold.",
    "Towels are free.",
]


class Listening:
    name, model, scale = "listening", None, "estimate"

    def __init__(self):
        self.asked = []

    def judge(self, question, blocks):
        self.asked.append((question, [block.text for block in blocks]))
        return ranker.Judgment(scores=[0.5] * len(blocks), answered=0.5)


def test_a_wording_finds_blocks_which_are_judged_once_for_the_question():
    judge = Listening()
    ranker.rank(QUESTION, BLOCKS, provider=judge, shortlist=2)
    ranking = ranker.rank(QUESTION, BLOCKS, provider=judge, shortlist=2, wordings=WORDINGS)
    assert [(question, RIGHT in texts) for question, texts in judge.asked] == [(QUESTION, False), (QUESTION, True)]
    assert type(ranking.question) is str and ranking.question == QUESTION


@pytest.mark.parametrize("options", [{"provider": "hybrid"}, {"provider": "local", "model": "fast"}])
@pytest.mark.parametrize("call", [ranker.rank, ranker.locate])
def test_the_local_models_use_them_in_any_order(call, options):
    alone, ranking = (call(QUESTION, BLOCKS, wordings=wordings, **options) for wordings in ([], WORDINGS))
    assert (alone.blocks[0].text, ranking.blocks[0].text) == (BLOCKS[0], RIGHT)
    assert call(QUESTION, BLOCKS, wordings=[" ", *WORDINGS[::-1], QUESTION], **options) == ranking


def test_an_index_and_its_files_agree(tmp_path):
    (file := tmp_path / "hotel.md").write_text("\n\n".join(BLOCKS))
    (index := ranker.Index(tmp_path / "index")).add(file, embed=True)
    stored, read = (ranker.rank(QUESTION, source, provider="hybrid", wordings=WORDINGS) for source in (index, file))
    assert [(hit.text, hit.score) for hit in stored.blocks] == [(hit.text, hit.score) for hit in read.blocks]
    assert stored.blocks[0].text == RIGHT


@pytest.mark.parametrize(
    ("wordings", "message"),
    [("pets", "a list of texts"), ([1], "a list of texts"), (list("abcde"), "limit of 4"), (["a" * 9000], "9000")],
)
def test_bad_wordings_are_refused(wordings, message):
    with pytest.raises(ranker.InputError, match=message):
        ranker.rank(QUESTION, BLOCKS, wordings=wordings)
