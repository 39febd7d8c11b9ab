"""The published models that the presets are made of, each pinned to a commit."""

import dataclasses
from pathlib import Path

from ranker.models.spec import ModelSpec

CROSS_ENCODER = ModelSpec("cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a", "score")
MULTILINGUAL_CROSS_ENCODER = ModelSpec(
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1", "1427fd652930e4ba29e8149678df786c240d8825", "score"
)
EMBEDDER = ModelSpec("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", "embed")
LARGE_EMBEDDER = ModelSpec(
    "sentence-transformers/all-mpnet-base-v2", "e8c3b32edf5434bc2275fc9bab85f82640a19130", "embed"
)
MULTILINGUAL_EMBEDDER = ModelSpec(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "e8f8c211226b894fcb81acc59f3b34ba3efd5f42", "embed"
)
READER = ModelSpec("google/flan-t5-base", "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2", "read")
LARGE_READER = ModelSpec("google/flan-t5-large", "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a", "read")
EXTRACTOR = ModelSpec("deepset/tinyroberta-squad2", "12b287c9df677e28b07f0a023850dba68c997dbf", "extract")

ALL = (CROSS_ENCODER, MULTILINGUAL_CROSS_ENCODER, EMBEDDER, LARGE_EMBEDDER, MULTILINGUAL_EMBEDDER, READER, LARGE_READER)

#: The weights of the models that share a preset. Each is fetched only when its turn comes.
MEGABYTES = {
    spec.name: size
    for spec, size in {CROSS_ENCODER: 91, EMBEDDER: 91, LARGE_EMBEDDER: 438, READER: 990, LARGE_READER: 3133}.items()
}

#: The presets of one model, by the SHA-256 of its model.safetensors.
PRESET_BY_WEIGHTS = {
    "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae": "fast",
    "5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4": "multilingual",
}

#: The model that makes each preset's vectors.
EMBEDDERS = {"fast": EMBEDDER, "balanced": EMBEDDER, "best": LARGE_EMBEDDER, "multilingual": MULTILINGUAL_EMBEDDER}

#: The models that can be given an adapter.
TUNABLE = (CROSS_ENCODER.name, READER.name, LARGE_READER.name)
ADAPTERS = Path(__file__).with_name("adapters")


def tuned(spec: ModelSpec) -> ModelSpec:
    """Return a model with the adapter that ships for it, if there is one. `benchmarks.training` makes them."""
    if spec not in ALL or spec.name not in TUNABLE:
        return spec
    return dataclasses.replace(spec, adapter=str(ADAPTERS / f"{spec.name.partition('/')[2]}.safetensors"))
