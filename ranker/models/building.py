"""Turn a model's files into a graph and a tokenizer that the runtime can load."""

import hashlib
import shutil
from pathlib import Path

from safetensors import SafetensorError
from tokenizers import Tokenizer
from tokenizers.implementations.bert_wordpiece import BertWordPieceTokenizer
from tokenizers.implementations.byte_level_bpe import ByteLevelBPETokenizer
from tokenizers.processors import RobertaProcessing

from ranker.base.errors import ProviderError
from ranker.models.graphs import bert, t5
from ranker.models.graphs.graph import LONGEST_WINDOW, Graph
from ranker.models.graphs.weights import Weights
from ranker.models.hub import ModelFiles
from ranker.models.spec import GRAPH, TOKENIZER, ModelSpec, PreparedModel
from splitters.hub import sha256


def build(spec: ModelSpec, folder: Path) -> PreparedModel:
    """Write a model's graph and tokenizer into an empty folder."""
    files = ModelFiles(spec.name, spec.revision)
    try:
        config = files.settings("config.json")
        if not config:
            raise ProviderError(f"{spec.name} has no config.json; check the name or the folder")
        _check_head(spec, config)
        _tokenizer(files).save(str(folder / TOKENIZER))
        window = _window(config, files.settings("tokenizer_config.json"))
        sources = _write_graph(spec, files, config, folder)
    except (KeyError, ValueError, TypeError, SafetensorError) as error:
        raise ProviderError(
            f"the files of {spec.name} are damaged or incomplete ({type(error).__name__}: {error}); "
            "save the model again, or choose another"
        ) from error
    digests = [sha256(source) for source in sources]
    digest = digests[0] if len(digests) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest()
    return PreparedModel(folder, files.revision or digest[:16], digest, window)


def _check_head(spec: ModelSpec, config: bert.Config) -> None:
    architecture = _architecture(config)
    if spec.task == "score" and not architecture.endswith("ForSequenceClassification"):
        raise ProviderError(
            f"{spec.name} is a {architecture}, which does not score a question against a text; "
            "choose a cross-encoder, such as --model fast"
        )
    if spec.task == "score" and len(config.get("id2label", ())) > 2:
        raise ProviderError(
            f"{spec.name} has {len(config['id2label'])} labels, not a relevance score; "
            "choose a cross-encoder with one or two, such as --model fast"
        )


def _write_graph(spec: ModelSpec, files: ModelFiles, config: bert.Config, folder: Path) -> list[Path]:
    supported = t5.supports(config) if spec.task == "read" else bert.supports(config)
    checkpoint = files.weights() if supported else []
    if not checkpoint:
        return [_copy_shipped_graph(files, config, folder, supported=supported)]
    graph, weights = Graph(folder / GRAPH, quantized=spec.quantized), Weights(checkpoint)
    builder = {"score": bert.classifier, "embed": bert.embedder, "read": t5.reader}[spec.task]
    graph.save(builder(graph, weights, config))
    return checkpoint


def _copy_shipped_graph(files: ModelFiles, config: bert.Config, folder: Path, *, supported: bool) -> Path:
    for name in ("onnx/model.onnx", "model.onnx"):
        if shipped := files.find(name):
            shutil.copyfile(shipped, folder / GRAPH)
            for data in filter(None, (files.find(name + suffix) for suffix in ("_data", ".data"))):
                shutil.copyfile(data, folder / data.name)
                shipped = data
            return shipped
    fault = "has no model.safetensors (pickled weights are never loaded)"
    if not supported:
        fault = f"is a {_architecture(config)}, for which no graph is built here,"
    raise ProviderError(
        f"{files.name} {fault} and ships no onnx/model.onnx; "
        "export it to ONNX, or choose a BERT, RoBERTa, XLM-R or MPNet model with safetensors"
    )


def _architecture(config: bert.Config) -> str:
    return str((config.get("architectures") or [f"{config.get('model_type')} model"])[0])


def _tokenizer(files: ModelFiles) -> Tokenizer:
    if whole := files.find("tokenizer.json"):
        try:
            return Tokenizer.from_file(str(whole))
        except Exception as error:  # The library raises the bare class.
            raise ValueError(f"tokenizer.json: {error}") from error
    settings = files.settings("tokenizer_config.json")
    if words := files.find("vocab.txt"):
        pieces = BertWordPieceTokenizer(str(words), lowercase=settings.get("do_lower_case", True))
        return Tokenizer.from_str(pieces.to_str())
    if (words := files.find("vocab.json")) and (merges := files.find("merges.txt")):
        tokenizer = Tokenizer.from_str(ByteLevelBPETokenizer(str(words), str(merges)).to_str())
        closing, opening = ((token, tokenizer.get_vocab()[token]) for token in ("</s>", "<s>"))
        tokenizer.post_processor = RobertaProcessing(closing, opening, add_prefix_space=False)
        return tokenizer
    raise ProviderError(f"{files.name} has no tokenizer.json; save its tokenizer in that form beside it")


def _window(config: bert.Config, tokenizer_config: bert.Config) -> int:
    positions = config.get("max_position_embeddings", LONGEST_WINDOW)
    if any(family in config.get("model_type", "") for family in ("roberta", "mpnet")):
        positions -= config.get("pad_token_id", 1) + 1
    return int(min(positions, tokenizer_config.get("model_max_length", positions), LONGEST_WINDOW))
