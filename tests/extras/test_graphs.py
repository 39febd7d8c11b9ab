"""Our graphs against PyTorch, on the published weights."""

from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from sentence_transformers import CrossEncoder, SentenceTransformer

from benchmarks import rounding
from ranker.models import cross_encoder, embedder, published, reader
from ranker.models.loader import ModelLoader
from ranker.models.spec import ModelSpec

CROSS_ENCODERS = [published.CROSS_ENCODER, published.MULTILINGUAL_CROSS_ENCODER]
EMBEDDERS = [published.EMBEDDER, published.LARGE_EMBEDDER]
QUESTION = "Can I bring a dog?"
TEXTS = ["Pets stay free.", "Breakfast is served from seven to ten. " * 20, "Hunde sind willkommen. 狗", "?"]


def load(spec, precision):
    return ModelLoader(precision=precision).load(spec)


def documented_drift(spec):
    """Return the mean and the largest error that the docs allow a model in int8."""
    rows = (Path(__file__).parents[2] / "docs" / "quality.md").read_text("utf-8").split("## Rounding")[1].splitlines()
    [row] = [row for row in rows if row.startswith(f"| `{spec.name.split('/')[1]}` ")]
    return [float(bound) for bound in row.split("|")[4].split(",")]


@pytest.mark.parametrize("spec", [*CROSS_ENCODERS, *EMBEDDERS, published.READER], ids=lambda spec: spec.name)
def test_int8_is_as_close_to_float32_as_the_docs_say(spec):
    blocks = 20 if spec.task == "read" else 60
    errors = rounding.drift(*(rounding.outputs(spec, precision, blocks) for precision in ("float32", "int8")))
    mean, largest = documented_drift(spec)
    assert 0 < errors.mean() <= mean and errors.max() <= largest


@pytest.mark.parametrize("spec", CROSS_ENCODERS, ids=["bert", "xlm-r"])
def test_cross_encoder_logits_equal_pytorch(spec):
    peer = CrossEncoder(spec.name, revision=spec.revision, activation_fn=torch.nn.Identity())
    expected = peer.predict([(QUESTION, text.strip()) for text in TEXTS])
    # The docs' bound for odd texts.
    for precision, tolerance in (("float32", 1e-3), ("int8", 0.25)):
        logits, _ = cross_encoder.relevance(load(spec, precision), QUESTION, [text.strip() for text in TEXTS], 2)
        assert logits == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize("spec", EMBEDDERS, ids=["bert", "mpnet"])
def test_embeddings_equal_pytorch(spec):
    expected = SentenceTransformer(spec.name, revision=spec.revision).encode(TEXTS)
    exact, rounded = (np.concatenate(embedder.embed(load(spec, p), TEXTS, 2)[0]) for p in ("float32", "int8"))
    assert exact == pytest.approx(expected, abs=1e-4)
    assert rounding.drift(expected, rounded).max() <= documented_drift(spec)[1]


def test_an_mpnet_cross_encoder_equals_pytorch(tmp_path):
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.MPNetConfig(**sizes, num_labels=1, initializer_range=0.5)
    transformers.MPNetForSequenceClassification(config).save_pretrained(tmp_path)
    source = published.LARGE_EMBEDDER
    transformers.AutoTokenizer.from_pretrained(source.name, revision=source.revision).save_pretrained(tmp_path)
    texts = [text.strip() for text in TEXTS]
    expected = CrossEncoder(str(tmp_path), activation_fn=torch.nn.Identity()).predict([(QUESTION, t) for t in texts])
    logits, _ = cross_encoder.relevance(load(ModelSpec(str(tmp_path), None, "score"), "float32"), QUESTION, texts, 2)
    assert logits == pytest.approx(expected, abs=1e-3)


def test_reader_logits_equal_pytorch():
    spec, ours = published.READER, load(published.READER, "float32")
    peer = transformers.T5ForConditionalGeneration.from_pretrained(spec.name, revision=spec.revision)
    texts, words = [text.strip() for text in TEXTS[:2]], ["yes", "no"]
    groups, _ = reader.word_logits(ours, "", texts, QUESTION, words, 2)
    for text, [logits] in zip(texts, groups, strict=True):
        ids = torch.tensor([ours.tokenizer.encode(f"{text} {QUESTION}").ids])
        with torch.no_grad():
            expected = peer(ids, decoder_input_ids=torch.tensor([[0]])).logits[0, 0]
        assert logits == pytest.approx(expected[[ids[0] for ids in ours.encode(words)]].numpy(), abs=1e-3)
