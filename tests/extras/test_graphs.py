"""Our graphs against PyTorch, on the published weights."""

import numpy as np
import pytest
import torch
import transformers
from sentence_transformers import CrossEncoder, SentenceTransformer

from ranker.providers.local import cross_encoder, embedder, models, reader
from ranker.providers.options import ProviderOptions

QUESTION = "Can I bring a dog?"
TEXTS = ["Pets stay free.", "Breakfast is served from seven to ten. " * 20, "Hunde sind willkommen. 狗", "?"]


def load(spec, precision):
    return models.Machine(ProviderOptions(precision=precision)).load(spec)


@pytest.mark.parametrize("spec", [models.CROSS_ENCODER, models.MULTILINGUAL_CROSS_ENCODER], ids=["bert", "xlm-r"])
def test_cross_encoder_logits_equal_pytorch(spec):
    peer = CrossEncoder(spec.name, revision=spec.revision, activation_fn=torch.nn.Identity())
    expected = peer.predict([(QUESTION, text.strip()) for text in TEXTS])
    for precision, tolerance in (("float32", 1e-3), ("int8", 0.5)):
        logits, _ = cross_encoder.relevance(load(spec, precision), QUESTION, [text.strip() for text in TEXTS], 2)
        assert logits == pytest.approx(expected, abs=tolerance)


def test_embeddings_equal_pytorch():
    expected = SentenceTransformer(models.EMBEDDER.name, revision=models.EMBEDDER.revision).encode(TEXTS)
    vectors, _ = embedder.embed(load(models.EMBEDDER, "float32"), TEXTS, 2)
    assert np.concatenate(vectors) == pytest.approx(expected, abs=1e-4)


def test_reader_logits_equal_pytorch():
    spec, ours = models.READER, load(models.READER, "float32")
    peer = transformers.T5ForConditionalGeneration.from_pretrained(spec.name, revision=spec.revision)
    texts, words = [text.strip() for text in TEXTS[:2]], ["yes", "no"]
    groups, _ = reader.word_logits(ours, "", texts, QUESTION, words, 2)
    for text, [logits] in zip(texts, groups, strict=True):
        ids = torch.tensor([ours.tokenizer.encode(f"{text} {QUESTION}").ids])
        with torch.no_grad():
            expected = peer(ids, decoder_input_ids=torch.tensor([[0]])).logits[0, 0]
        assert logits == pytest.approx(expected[[ids[0] for ids in ours.encode(words)]].numpy(), abs=1e-3)
