import pytest

from ranker.base.errors import InputError
from ranker.evaluation.beir import read_queries
from ranker.sources.options import ReadOptions


def judged(folder, lines):
    (folder / "queries.jsonl").write_text('{"_id": "1", "text": "owls"}\n')
    (folder / "qrels.tsv").write_text(lines)
    [query] = read_queries(folder, str(folder / "qrels.tsv"), ReadOptions())
    return query.judged


@pytest.mark.parametrize(
    ("lines", "documents"),
    [
        ("1\t7\t2\n1\t8\t0\n", "78"),
        ("1 0 7 2\n1 0 8 0\n", "78"),
        ("1 1 7 2\n1 1 8 0\n", "78"),
        ("1 0.5 a 2\n1 4 b 0\n", "ab"),
        ("topic iteration docno rel\n1 3 7 2\n1 4 8 0\n", "78"),
        ("query-id\tcorpus-id\tscore\tannotator\n1\t7\t2\t3\n1\t8\t0\t1\n", "78"),
        ("Score\tNote\tDoc ID\tQuery ID\tRound\n2\tsure\t7\t1\t1\n0\t\t8\t1\t1\n", "78"),
        ("1\ta\t2\t3\n1\tb\t0\t1\n", "ab"),
        ("1\t7\t2\tvery good\n1\t8\t0\n", "78"),
        ("Frage\tText\tWert\n1\t7\t2\n1\t8\t0\n", "78"),
    ],
)
def test_every_layout_gives_the_same_judgements(tmp_path, lines, documents):
    assert judged(tmp_path, lines) == dict(zip(documents, (2, 0), strict=True))


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("1\t7\t2\t3\n1\t8\t0\t1\n", "second column or the third"),
        ("1 Q0 7 1 9.5 run\n", "line 1, is not a judgement"),
        ("query-id\tcorpus-id\tscore\n1\t7\n", "line 2, is not a judgement"),
        ("query-id\tcorpus-id\tscore\n", "holds no judgements"),
    ],
)
def test_what_could_be_misread_is_refused(tmp_path, lines, said):
    with pytest.raises(InputError, match=said):
        judged(tmp_path, lines)
