"""Turn a model's files into what a backend can load."""

import hashlib
import json
import shutil
from pathlib import Path

from safetensors import SafetensorError
from tokenizers import Tokenizer
from tokenizers.implementations.bert_wordpiece import BertWordPieceTokenizer
from tokenizers.implementations.byte_level_bpe import ByteLevelBPETokenizer
from tokenizers.processors import RobertaProcessing

from ranker.base.errors import ProviderError
from ranker.models.adapter import read_changes
from ranker.models.copying import copy_model, require_extra
from ranker.models.graphs import bert, static, t5
from ranker.models.graphs.graph import LONGEST_WINDOW, Graph
from ranker.models.graphs.weights import Weights
from ranker.models.hub import VOCABULARIES, WEIGHTS, ModelFiles
from ranker.models.recipe import Recipe, read_recipe
from ranker.models.spec import GRAPH, TOKENIZER, ModelSpec, PreparedModel
from splitters.hub import sha256

_BUILDERS = {"score": bert.classifier, "embed": bert.token_states, "read": t5.reader, "extract": bert.extractor}


def build(spec: ModelSpec, folder: Path) -> PreparedModel:
    """Make a model ready to run in an empty folder: as our own graph, else as the one it ships, else as a copy."""
    files = ModelFiles(spec.name, spec.revision)
    try:
        config = files.settings("config.json")
        recipe = read_recipe(files, embeds=spec.task == "embed")
        if not config and recipe.static is None:
            raise ProviderError(f"{spec.name} has no config.json; check the name or the folder")
        _check_head(spec, config, recipe)
        window = _window(config, files.settings("tokenizer_config.json"))
        if recipe.static is None:
            sources, pooling = _write_graph(spec, files, config, recipe, folder)
        else:
            sources, pooling = _write_table(spec, files, recipe.static, folder), "mean"
        if not (onnx := bool(sources)):
            lacks = (
                "no graph is built here for it" if spec.task == "read" else "it ships no onnx/model.onnx that serves"
            )
            require_extra(f"{spec.name} is a {_architecture(config)} and {lacks}, so it")
            sources = copy_model(files, recipe, folder)
    except (KeyError, ValueError, TypeError, AttributeError, SafetensorError) as error:
        raise ProviderError(
            f"the files of {spec.name} are damaged or incomplete ({type(error).__name__}: {error}); "
            "save the model again, or choose another"
        ) from error
    digests = [sha256(source) for source in sources]
    digest = digests[0] if len(digests) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest()
    revision = files.revision or digest[:16]
    way = recipe.question_prefix, recipe.passage_prefix, recipe.prefixes_since, recipe.most_tokens, recipe.measure
    return PreparedModel(folder, revision, digest, window, onnx, pooling, *way)


def _check_head(spec: ModelSpec, config: bert.Config, recipe: Recipe) -> None:
    architecture = _architecture(config)
    classifies = architecture.endswith("ForSequenceClassification")
    writes = architecture.endswith(("ForConditionalGeneration", "ForCausalLM", "LMHeadModel"))
    if spec.task == "score" and not (classifies or recipe.scores):
        raise ProviderError(
            f"{spec.name} is a {architecture}, which does not score a question against a text; "
            "choose a cross-encoder, such as --model fast"
        )
    if spec.task == "score" and len(config.get("id2label", ())) > 2:
        raise ProviderError(
            f"{spec.name} has {len(config['id2label'])} labels, not a relevance score; "
            "choose a cross-encoder with one or two, such as --model fast"
        )
    if spec.task == "embed" and (recipe.scores or ((classifies or writes) and not recipe.modules)):
        raise ProviderError(
            f"{spec.name} is a {architecture}, which does not embed a text; "
            "give --embedder a sentence embedder, such as intfloat/e5-small-v2"
        )
    if spec.task == "read" and not writes:
        raise ProviderError(
            f"{spec.name} is a {architecture}, which does not answer questions; "
            "give --reader an instruction-tuned model, such as google/flan-t5-large"
        )


def _write_graph(
    spec: ModelSpec, files: ModelFiles, config: bert.Config, recipe: Recipe, folder: Path
) -> tuple[list[Path], str | None]:
    """Return the files that the graph was made of, if one serves, and the pooling that is left to do."""
    supported = t5.supports(config) if spec.task == "read" else bert.supports(config)
    # The graph that a generating model ships wants a cache of earlier tokens.
    generates = spec.task == "read" or _architecture(config).endswith("ForCausalLM")
    tokenizer = _tokenizer(files) if recipe.plain else None
    if tokenizer is None:
        if recipe.plain and not any(map(files.find, VOCABULARIES)):
            raise ProviderError(f"{files.name} has no tokenizer.json; save its tokenizer in that form beside it")
        return [], None
    pooling = recipe.pooling
    if sources := files.weights() if supported else []:
        builder = _BUILDERS[spec.task]
        if pooling == "mean":
            builder, pooling = bert.mean_state if recipe.measure else bert.embedder, None
        graph = Graph(folder / GRAPH, quantized=spec.quantized)
        changes = read_changes(spec.adapter) if spec.adapter else None
        graph.save(builder(graph, Weights(sources, changes), config))
    elif not generates:
        sources = _copy_shipped_graph(files, folder)
    if sources:
        tokenizer.save(str(folder / TOKENIZER))
    elif supported:
        raise ProviderError(
            f"{files.name} has no model.safetensors (pickled weights are never loaded) and ships no onnx/model.onnx; "
            "save it as safetensors, or choose another"
        )
    return sources, pooling


def _write_table(spec: ModelSpec, files: ModelFiles, inside: str, folder: Path) -> list[Path]:
    """Build a static embedder, and return the file that its table came from."""
    words, table = files.find(inside + TOKENIZER), files.find(inside + WEIGHTS)
    if not (words and table):
        raise ProviderError(f"{files.name} lacks {inside}{TOKENIZER} or {inside}{WEIGHTS}; save the model again")
    # It is trained without special tokens.
    settings = json.loads(words.read_bytes()) | {"post_processor": None}
    (folder / TOKENIZER).write_text(json.dumps(settings))
    model = settings["model"]
    unknown = model["vocab"].get(model["unk_token"]) if model.get("unk_token") else model.get("unk_id")
    graph = Graph(folder / GRAPH, quantized=spec.quantized)
    graph.save(static.embedder(graph, Weights([table]), unknown))
    return [table]


def _copy_shipped_graph(files: ModelFiles, folder: Path) -> list[Path]:
    for name in ("onnx/model.onnx", "model.onnx"):
        if shipped := files.find(name):
            shutil.copyfile(shipped, folder / GRAPH)
            for data in filter(None, (files.find(name + suffix) for suffix in ("_data", ".data"))):
                shutil.copyfile(data, folder / data.name)
                shipped = data
            return [shipped]
    return []


def _architecture(config: bert.Config) -> str:
    return str((config.get("architectures") or [f"{config.get('model_type')} model"])[0])


def _tokenizer(files: ModelFiles) -> Tokenizer | None:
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
        if {"</s>", "<s>"} <= tokenizer.get_vocab().keys():
            closing, opening = ((token, tokenizer.get_vocab()[token]) for token in ("</s>", "<s>"))
            tokenizer.post_processor = RobertaProcessing(closing, opening, add_prefix_space=False)
            return tokenizer
    return None


def _window(config: bert.Config, tokenizer_config: bert.Config) -> int:
    positions = config.get("max_position_embeddings", LONGEST_WINDOW)
    if any(family in config.get("model_type", "") for family in ("roberta", "mpnet")):
        positions -= config.get("pad_token_id", 1) + 1
    return int(min(positions, tokenizer_config.get("model_max_length", positions), LONGEST_WINDOW))
