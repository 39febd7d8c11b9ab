"""Keys, merging and token counts."""

import pytest
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from splitters import SplitError, split
from splitters.tokens import counter


def texts(text, **options):
    return [block.text for block in split(text, **options)]


def test_keys_survive_edits_elsewhere_even_for_repeated_text():
    text = "# A\n\nSame.\n\n# B\n\nSame.\n\nOther.\n\nSame.\n"
    before = [block.key for block in split(text)]
    edited = "New.\r\n\r\n# Z\n\nSame.\n\n" + text.replace("Other.", "Changed.")
    after = [block.key for block in split(edited)][3:]
    assert len(set(before)) == 6
    assert [old == new for old, new in zip(before, after, strict=True)] == [True] * 4 + [False, True]


def test_keys_are_the_same_in_every_release():
    assert [block.key for block in split("# A\n\nSame.\n\nSame.")] == [
        "2edb256ad40209a9",
        "58cbce4a6f54d2e6",
        "58cbce4a6f54d2e6-2",
    ]


def test_merging_stays_within_a_section_and_never_holds_machine_data():
    text = "# A\n\nOne.\n\nTwo.\n\n<script>a(1)</script>\n\nThree.\n\n# A\n\nFour."
    assert texts(text, merge=500) == ["# A\n\nOne.\n\nTwo.", "Three.", "# A\n\nFour."]
    assert split(text, merge=500)[0].context == "A\nOne.\nTwo."


def test_a_lead_in_stays_with_its_list_or_code():
    text = "Some words first.\n\nBring:\n\n- oars\n- rope\n\nThen run:\n\n```\ngo\n```"
    assert texts(text, merge=35) == ["Some words first.", "Bring:\n\n- oars\n- rope", "Then run:\n\n```\ngo\n```"]


def test_the_rest_of_a_long_list_is_read_with_its_lead_in():
    blocks = split("Hi.\n\nBring:\n\n- oars\n- rope\n- sail\n- food", merge=15)
    assert [one.text for one in blocks] == ["Hi.", "Bring:\n\n- oars", "- rope\n- sail", "- food"]
    assert blocks[2].context == "Bring:\nrope\nsail"


def test_merging_by_characters_leaves_a_longer_block_whole():
    assert texts("A block that is longer than the size.\n\nNext.", merge=10)[0].endswith("size.")


@pytest.fixture
def words(tmp_path):
    tokenizer = Tokenizer(models.WordLevel({"?": 0, "[CLS]": 1}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.post_processor = processors.TemplateProcessing(single="[CLS] $A", special_tokens=[("[CLS]", 1)])
    tokenizer.enable_truncation(3)
    tokenizer.enable_padding(length=3)
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    return tmp_path


def test_a_tokenizer_counts_without_truncation_padding_or_special_tokens(words):
    for name in (words, words / "tokenizer.json"):
        assert [counter(str(name))(text) for text in ("", "a", "a b c d \ud800")] == [0, 1, 5]


def test_merging_by_tokens_counts_the_special_one_too(words):
    assert texts("a b\n\nccccccccc d\n\ne\n\nf g", merge=6, tokenizer=str(words)) == ["a b\n\nccccccccc d\n\ne", "f g"]


def test_a_folder_without_a_tokenizer_is_refused(tmp_path):
    with pytest.raises(SplitError, match="cannot load the tokenizer"):
        split("a", merge=5, tokenizer=str(tmp_path))


@pytest.mark.parametrize(
    "text",
    [
        "You may cancel at any time, but payments for the current month are not refunded.",
        "if (maxUploadSize >= 0x1F) { throw new RangeError(`too big: ${n}`); }",
        "押金会在七个工作日内退还。",
        "Возврат залога занимает семь дней.",
    ],
)
def test_the_estimate_errs_high_against_a_real_tokenizer(text):
    real = counter("cross-encoder/ms-marco-MiniLM-L6-v2")(text)
    assert real <= counter(None)(text) <= 2.5 * real
