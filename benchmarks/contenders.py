"""One step of `benchmarks.whole_job`, in a process of its own: python -m benchmarks.contenders NAME STEP WORK.

Each contender imports only what it needs, so that its start is its own.
"""

import json
import sys
import time
from pathlib import Path

# How many blocks the recipe reranks, and the usual constant of reciprocal rank fusion.
RERANKED, FUSION = 50, 60


class Ours:
    def __init__(self, name, work):
        import ranker

        options = {"provider": name} if name == "hybrid" else {"provider": "local", "model": name}
        self.ranker, self.open = ranker.Ranker(**options, top=1), lambda site: ranker.Index(site / "ours")

    def warm(self, building):
        import ranker

        (ranker.Ranker(provider="hybrid") if building else self.ranker).rank("Is it ready?", "It is ready.")

    def build(self, site):
        self.open(site).add(site / "pages", embed=True)

    def ask(self, question, index):
        [hit] = self.ranker.rank(question, index).blocks
        return hit.source, hit.start, hit.end


class Recipe:
    """bm25s and vectors, fused by reciprocal rank, and then a cross-encoder. It is given its blocks ready split."""

    def __init__(self, name, work):
        import Stemmer

        self.name, self.stemmer = name, Stemmer.Stemmer("english")
        self.embed, self.rerank = (sentence_transformers if name == "sentence-transformers" else fastembed)(work)

    def warm(self, building):
        self.embed(["It is ready."]), self.rerank("Is it ready?", ["It is ready."])

    def build(self, site):
        import bm25s
        import numpy as np

        texts, words = [block[0] for block in json.loads((site / "blocks.json").read_bytes())], bm25s.BM25()
        words.index(bm25s.tokenize(texts, stemmer=self.stemmer, show_progress=False), show_progress=False)
        words.save(site / self.name)
        np.save(site / self.name / "vectors.npy", self.embed(texts))

    def open(self, site):
        import bm25s
        import numpy as np

        blocks = json.loads((site / "blocks.json").read_bytes())
        return blocks, bm25s.BM25.load(site / self.name), np.load(site / self.name / "vectors.npy")

    def ask(self, question, stored):
        import bm25s
        import numpy as np

        blocks, words, vectors = stored
        terms = bm25s.tokenize(question, stemmer=self.stemmer, show_progress=False)
        found, scores = words.retrieve(terms, k=3 * RERANKED, show_progress=False)
        merit = np.zeros(len(blocks))
        for ranked in (found[0][scores[0] > 0], np.argsort(-(vectors @ self.embed([question])[0]))[: 3 * RERANKED]):
            merit[ranked] += 1 / (FUSION + 1 + np.arange(len(ranked)))
        best = np.argsort(-merit)[:RERANKED]
        return blocks[best[np.argmax(self.rerank(question, [blocks[at][0] for at in best]))]][1:]


def sentence_transformers(work):
    from sentence_transformers import CrossEncoder, SentenceTransformer

    embedder, reranker = (
        kind(name, revision=revision, local_files_only=True)
        for kind, (name, revision) in zip(
            (SentenceTransformer, CrossEncoder), json.loads((work / "models.json").read_bytes()), strict=True
        )
    )
    return embedder.encode, lambda question, texts: reranker.predict([(question, text) for text in texts])


def fastembed(work):
    import numpy as np
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType
    from fastembed.rerank.cross_encoder import TextCrossEncoder

    export = {"sources": ModelSource(hf="local/export"), "model_file": "int8.onnx"}
    TextEmbedding.add_custom_model("local/embedder", PoolingType.MEAN, True, dim=384, **export)
    TextCrossEncoder.add_custom_model("local/reranker", **export)
    embedder, reranker = (
        kind(f"local/{name}", specific_model_path=str(work / name), local_files_only=True)
        for kind, name in ((TextEmbedding, "embedder"), (TextCrossEncoder, "reranker"))
    )
    # Of batches of 1, 2, 4, 16 and 256, these are its fastest on two cores.
    return (
        lambda texts: np.array(list(embedder.embed(texts, batch_size=2))),
        lambda question, texts: list(reranker.rerank(question, texts, batch_size=2)),
    )


def main(name, step, work):
    contender = (Recipe if name in ("sentence-transformers", "fastembed") else Ours)(name, work)
    asked = {work / site: questions for site, questions in json.loads((work / "questions.json").read_bytes()).items()}
    if step == "first":
        site, questions = next(iter(asked.items()))
        return contender.ask(questions[0], contender.open(site))
    contender.warm(step == "build")
    started, answers = time.perf_counter(), []
    for site, questions in asked.items():
        if step == "build":
            contender.build(site)
        else:
            stored = contender.open(site)
            answers += [contender.ask(question, stored) for question in questions]
    return time.perf_counter() - started, answers


if __name__ == "__main__":
    print(json.dumps(main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))))
