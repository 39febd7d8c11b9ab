import pytest

import ranker
from tests.extras.pdf.files import PICTURE, pdf, text


@pytest.mark.parametrize("stored", [False, True])
def test_scanned_pages_behind_a_typed_cover_are_named_in_a_ranking(tmp_path, monkeypatch, stored):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lease.pdf").write_bytes(pdf(text(700, "The lease."), PICTURE, PICTURE))
    source = tmp_path.relative_to(tmp_path) / "lease.pdf"
    if stored:
        ranker.Index("index").add(source)
        source = ranker.Index("index")
    [unread] = ranker.rank("What is the rent?", source).unread
    assert unread.source == "lease.pdf" and "--ocr" in unread.reason
    for where in ({"source": "other.pdf"}, {"year": 2031}):
        assert ranker.rank("What is the rent?", source, where=where).unread == ()
