"""How far int8 moves each published model's output from float32's: python -m benchmarks.rounding."""

import time
from pathlib import Path

import numpy as np

import splitters
from ranker.models import cross_encoder, embedder, published, reader
from ranker.models.loader import ModelLoader
from ranker.models.runtime import Floats
from ranker.models.spec import ModelSpec

QUESTION = "What does it cost to bring a dog?"
DOCUMENT = Path(__file__).parents[1] / "corpora" / "hotel.md"


def outputs(spec: ModelSpec, precision: str, blocks: int = 60) -> Floats:
    """Return a model's logit or vector for each of the document's first blocks."""
    texts = [block.context for block in splitters.split(DOCUMENT.read_text(encoding="utf-8"))[:blocks]]
    model = ModelLoader(precision=precision).load(spec)
    if spec.task == "embed":
        return np.concatenate(embedder.embed(model, texts, 2)[0])
    if spec.task == "read":
        prompt = f"Question: {QUESTION} Does the passage answer the question? yes or no"
        return np.array(reader.yes_logits(model, "", texts, prompt, 2)[0])
    return np.array(cross_encoder.relevance(model, QUESTION, texts, 2)[0])


def drift(exact: Floats, rounded: Floats) -> Floats:
    """Return the distance between logits, or one less the cosine between vectors."""
    return np.abs(exact - rounded) if exact.ndim == 1 else 1 - (exact * rounded).sum(axis=1)


def main() -> None:
    for spec in (value for value in vars(published).values() if isinstance(value, ModelSpec)):
        found, seconds = [], []
        for precision in ("float32", "int8"):
            ModelLoader(precision=precision).load(spec)
            start = time.process_time()
            found.append(outputs(spec, precision))
            seconds.append(time.process_time() - start)
        errors = drift(*found)
        speed = seconds[0] / seconds[1]
        print(f"{spec.name}: mean {errors.mean():.4f}, largest {errors.max():.4f}, {speed:.1f} times as fast")


if __name__ == "__main__":
    main()
