import json

import ir_measures
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ir_measures import AP, RR, P, R, Success, nDCG

from ranker.evaluation import measures
from tests.evaluation.test_reports import write_lines

DOCUMENTS = st.sampled_from([f"d{number}" for number in range(25)])


@given(st.lists(DOCUMENTS, unique=True, min_size=1), st.dictionaries(DOCUMENTS, st.integers(0, 3), min_size=1))
def test_measures_equal_those_of_ir_measures(ranked, judged):
    gains = [judged.get(document, 0) for document in ranked]
    ours = {
        P @ 1: measures.success(gains, 1),
        Success @ 5: measures.success(gains, 5),
        RR: measures.reciprocal_rank(gains),
        AP: measures.average_precision(gains, judged.values()),
        R @ 10: measures.recall(gains, judged.values(), 10),
        nDCG @ 10: measures.ndcg(gains, judged.values(), 10),
    }
    run = {"q": {document: -float(rank) for rank, document in enumerate(ranked)}}
    assert ours == pytest.approx(ir_measures.calc_aggregate(ours, {"q": judged}, run))


def test_a_run_with_tied_scores_and_an_empty_result_gives_ir_measures_the_same_figures(cli, tmp_path):
    qrels = {"q0": {"d00": 2, "d13": 1, "d21": 1}, "q1": {"d04": 1, "d05": 0}, "q2": {"d01": 1}}
    texts = ["Owls hunt.", "Owls hunt mice.", "Mice hide from owls at night."]
    write_lines(tmp_path / "corpus.jsonl", [{"_id": f"d{n:02}", "text": texts[n % 3]} for n in range(24)])
    queries = zip(qrels, ["owls", "mice", "zebras"], strict=True)
    write_lines(tmp_path / "queries.jsonl", [{"_id": id, "text": text} for id, text in queries])
    (tmp_path / "qrels").mkdir()
    lines = [f"{query}\t{document}\t{gain}\n" for query in qrels for document, gain in qrels[query].items()]
    (tmp_path / "qrels" / "test.tsv").write_text("".join(lines))
    report = json.loads(cli("eval", tmp_path, "--run", tmp_path / "out.run").stdout)
    names = {"ndcg@10": nDCG @ 10, "recall@10": R @ 10, "recall@100": R @ 100, "mrr": RR, "map": AP}
    theirs = ir_measures.calc_aggregate(names.values(), qrels, ir_measures.read_trec_run(str(tmp_path / "out.run")))
    assert {names[name]: figure["value"] for name, figure in report["ranking"].items()} == pytest.approx(theirs)
