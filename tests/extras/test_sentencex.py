import pytest

from benchmarks.formats import broken_laws
from splitters import split
from splitters.options import SplitOptions
from splitters.sentence.segmenters import chosen


def test_auto_uses_sentencex_only_where_pysbd_lacks_the_language():
    assert [chosen("auto", language) for language in ("en", "de", "pt", "fi")] == ["pysbd"] * 2 + ["sentencex"] * 2


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", ["Use `?` here.", "**No refunds.**", "Ask Dr. Lake\nabout it."]),
        ("pt", ["A Sra. Lago chegou.", "O barco saiu."]),
        ("ko", ["배는 아홉 시에 떠납니다.", "다섯 시에 돌아옵니다."]),
    ],
)
def test_sentences(language, expected):
    found = split(" ".join(expected), granularity="sentence", language=language, segmenter="sentencex")
    assert [one.text for one in found] == expected


@pytest.mark.parametrize("text", ["One \ud800. Two 🧺. Three.", "“a. " * 5000, "A.\n \n\x1c1. b"], ids=str.isascii)
def test_hazards_keep_the_laws(text):
    assert list(broken_laws(text, SplitOptions(granularity="sentence", segmenter="sentencex"))) == []
