"""How a model asks to be used, in the configuration files that sentence-transformers writes."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ranker.models.backends import POOLINGS
from ranker.models.hub import ModelFiles

MODULES, SETTINGS, TRANSFORMER = "modules.json", "config_sentence_transformers.json", "sentence_bert_config.json"

_OLD_NAMES = {"mean_tokens": "mean", "max_tokens": "max", "cls_token": "cls"}
# These were trained with prefixes, but say so only in their model cards.
# Each has its prefix for a question and for a passage, and the EMBEDDING_VERSION since which it is given them.
_INSTRUCTION = "Instruct: Given a web search query, retrieve relevant passages that answer the query\nQuery: "
_BY_NAME = {
    r"e5-(small|base|large)(?!-instruct)": ("query: ", "passage: ", 1),
    r"e5-[\w-]+-instruct": (_INSTRUCTION, "", 2),
    r"nomic-embed-text|modernbert-embed": ("search_query: ", "search_document: ", 2),
}
_MEASURES = {"dot": "dot", "dot_product": "dot", "euclidean": "distance", "manhattan": "distance"}


class Module(NamedTuple):
    """One step of a model, such as Transformer, Pooling or Dense."""

    type: str
    folder: str

    @property
    def kind(self) -> str:
        return self.type.rpartition(".")[2]


@dataclass(frozen=True, slots=True)
class Recipe:
    """What comes before and after a model's transformer."""

    modules: tuple[Module, ...]
    #: A key of POOLINGS for an embedder that is only a transformer and that pooling.
    pooling: str | None
    #: True if a graph of the transformer is all that must be run.
    plain: bool
    #: True if it was saved as a cross-encoder, whatever its transformer is.
    scores: bool
    question_prefix: str
    passage_prefix: str
    prefixes_since: int = 1
    #: The longest input that an embedder says it was made for, if it says.
    most_tokens: int | None = None
    #: "dot" or "distance", for an embedder whose vectors are compared with their lengths.
    measure: str | None = None
    #: The folder of a static embedder's table and tokenizer, ending in a slash unless it is the model's own.
    static: str | None = None


def read_recipe(files: ModelFiles, *, embeds: bool) -> Recipe:
    """Return a model's recipe. An embedder that has none takes the mean of its tokens."""
    listing = files.find(MODULES)
    modules = tuple(Module(step["type"], step["path"]) for step in json.loads(listing.read_bytes())) if listing else ()
    if not all(re.fullmatch(r"[\w-]*|\.", module.folder) for module in modules):
        raise ValueError(f"{MODULES} names a folder outside the model")
    settings, transformer = files.settings(SETTINGS), files.settings(TRANSFORMER)
    scores = settings.get("model_type") == "CrossEncoder"
    kinds = [module.kind for module in modules if module.kind != "Normalize"]
    chats = "message" in transformer.get("modality_config", ())
    plain = not (chats or transformer.get("do_lower_case"))
    prompts = {name: str(prompt) for name, prompt in dict(settings.get("prompts") or {}).items() if prompt}
    default = prompts.get(settings.get("default_prompt_name") or "", "")
    if not embeds:
        return Recipe(modules, None, plain and kinds in ([], ["Transformer"]), scores, "" if chats else default, "")
    pooling = None if modules else "mean"
    if kinds == ["Transformer", "Pooling"]:
        pooling = _pooling(files.settings(f"{modules[1].folder}/config.json"))
    since = 1
    for name, known in () if prompts else _BY_NAME.items():
        if re.search(rf"\b({name})\b[^/]*(/snapshots/\w+)?$", Path(files.name).as_posix(), re.IGNORECASE):
            prompts["query"], prompts["passage"], since = known
    passage = next((prompts[name] for name in ("document", "passage", "corpus") if name in prompts), default)
    static = None
    if kinds == ["StaticEmbedding"] or (not modules and files.settings("config.json").get("model_type") == "model2vec"):
        static = f"{modules[0].folder}/".lstrip("./") if modules else ""
    most = transformer.get("max_seq_length")
    # Among vectors of one length, every measure gives the cosine's order.
    measure = None if modules and modules[-1].kind == "Normalize" else settings.get("similarity_fn_name")
    return Recipe(
        modules,
        pooling,
        plain and pooling is not None,
        scores,
        prompts.get("query", default),
        passage,
        prefixes_since=since,
        most_tokens=int(most) if most else None,
        measure=_MEASURES.get(measure or ""),
        static=static,
    )


def _pooling(config: Mapping[str, Any]) -> str | None:
    flags = [key.removeprefix("pooling_mode_") for key, on in config.items() if key.startswith("pooling_mode_") and on]
    modes = config.get("pooling_mode") or [_OLD_NAMES.get(flag, flag) for flag in flags]
    modes = [modes] if isinstance(modes, str) else modes
    return modes[0] if len(modes) == 1 and modes[0] in POOLINGS and config.get("include_prompt", True) else None
