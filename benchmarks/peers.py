"""What people run today, as `speed` times it beside us."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from ranker.models.cores import allowed_cores
from ranker.models.published import CROSS_ENCODER, EMBEDDER
from ranker.models.spec import ModelSpec

Pairs = Sequence[tuple[str, str]]
INPUTS = ["input_ids", "attention_mask", "token_type_ids"]

LOAD_CROSS_ENCODER = f"""
from sentence_transformers import CrossEncoder
CrossEncoder({CROSS_ENCODER.name!r}, revision={CROSS_ENCODER.revision!r}, local_files_only=True)
"""

#: Takes a question and a file.
LANGCHAIN_BM25 = """
import json, re, sys
from langchain_text_splitters import MarkdownTextSplitter
from rank_bm25 import BM25Okapi
words = lambda text: re.findall(r"\\w+", text.lower())
chunks = MarkdownTextSplitter(chunk_size=1500, chunk_overlap=0).split_text(open(sys.argv[2], encoding="utf-8").read())
print(json.dumps(BM25Okapi([words(chunk) for chunk in chunks]).get_top_n(words(sys.argv[1]), chunks, n=5)))
"""


def cross_encoder():
    """Return sentence-transformers' model with its defaults, but giving logits."""
    import torch
    from sentence_transformers import CrossEncoder

    return CrossEncoder(CROSS_ENCODER.name, revision=CROSS_ENCODER.revision, activation_fn=torch.nn.Identity())


def export(spec: ModelSpec, folder: Path):
    """Export and quantise a model the documented way, as `int8.onnx` beside its tokenizer. Return the tokenizer."""
    import torch
    import transformers
    from onnxruntime.quantization import quantize_dynamic

    source = {"pretrained_model_name_or_path": spec.name, "revision": spec.revision}
    # sentence-transformers cuts a text for the embedder at 256 tokens.
    tokenizer = transformers.AutoTokenizer.from_pretrained(**source, model_max_length=256 if spec == EMBEDDER else 512)
    tokenizer.init_kwargs.pop("max_length", None)
    tokenizer.save_pretrained(folder)
    kind = transformers.AutoModel if spec == EMBEDDER else transformers.AutoModelForSequenceClassification

    class ByName(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.model = kind.from_pretrained(**source, attn_implementation="eager")

        def forward(self, *inputs):
            return self.model(**dict(zip(INPUTS, inputs, strict=True)))[0]

    sample = tokenizer(["a", "a"], ["b", "c d e"], padding=True, return_tensors="pt")
    torch.onnx.export(
        ByName().eval(),
        tuple(sample[name] for name in INPUTS),
        folder / "float32.onnx",
        input_names=INPUTS,
        dynamic_axes={name: {0: "batch", 1: "length"} for name in INPUTS},
        dynamo=False,
    )
    quantize_dynamic(folder / "float32.onnx", folder / "int8.onnx")
    return tokenizer


def ordinary_onnx(folder: Path) -> Callable[[Pairs], np.ndarray]:
    """Return a scorer that runs the cross-encoder's export in sorted batches of 8."""
    import onnxruntime

    tokenizer = export(CROSS_ENCODER, folder)
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = allowed_cores()
    # A spinning pool would take a core from whichever runner is timed next.
    settings.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(folder / "int8.onnx", settings, providers=["CPUExecutionProvider"])

    def logits(pairs: Pairs) -> np.ndarray:
        encoded = tokenizer([question for question, _ in pairs], [text for _, text in pairs], truncation=True)
        order, found = np.argsort([len(ids) for ids in encoded["input_ids"]]), np.empty(len(pairs))
        for batch in np.split(order, range(8, len(order), 8)):
            feed = tokenizer.pad({name: [encoded[name][at] for at in batch] for name in INPUTS}, return_tensors="np")
            found[batch] = session.run(None, dict(feed))[0].ravel()
        return found

    return logits
