"""A node parser, a node postprocessor and a retriever for LlamaIndex."""

import asyncio
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import splitters
from ranker.base.errors import InputError, missing_extra
from ranker.base.ranking import Hit
from ranker.integrations._passages import BLOCK_KEYS, SECRETS, IndexSearch, block_metadata, passage_ranker, reranked
from ranker.pipeline.ranker import Ranker
from ranker.retrieval.index import Index

try:
    from llama_index.core.bridge.pydantic import BaseModel, Field, PrivateAttr, field_serializer
    from llama_index.core.callbacks import CallbackManager
    from llama_index.core.node_parser import NodeParser
    from llama_index.core.node_parser.node_utils import build_nodes_from_splits
    from llama_index.core.postprocessor.types import BaseNodePostprocessor
    from llama_index.core.retrievers import BaseRetriever
    from llama_index.core.schema import BaseNode, Document, MetadataMode, NodeWithScore, QueryBundle, TextNode
except ModuleNotFoundError as error:
    raise ImportError(str(missing_extra("the LlamaIndex adapter", "llamaindex"))) from error

__all__ = ["NoulrankNodeParser", "NoulrankPostprocessor", "NoulrankRetriever"]

_NOT_STORED = "<not stored>"
#: Of a retrieved node's metadata, what a language model needs to cite it.
_SHOWN = ("source", "heading", "page", "place", "link")


class NoulrankNodeParser(NodeParser):
    """Splits into verbatim blocks with exact character indices. Options are those of `splitters.split`."""

    # A field, because an ingestion cache tells parsers apart by their fields.
    options: dict[str, Any] = Field(default_factory=dict)

    def __init__(self, **options: Any) -> None:
        # `to_dict` writes the default function as a name, which the base class cannot read back.
        if options.get("id_func") == {"id_func_name": "default_id_func", "title": "id_func"}:
            del options["id_func"]
        super().__init__(**_as_fields(type(self), options))
        splitters.split("", **self.options)

    @classmethod
    def class_name(cls) -> str:
        return "NoulrankNodeParser"

    def _parse_nodes(self, nodes: Sequence[BaseNode], show_progress: bool = False, **kwargs: Any) -> list[BaseNode]:
        parsed: list[BaseNode] = []
        for parent in nodes:
            blocks = splitters.split(parent.get_content(MetadataMode.NONE), **self.options)
            children = build_nodes_from_splits([block.text for block in blocks], parent, id_func=self.id_func)
            # The children of a node get that node's source as their own, so they count from its start.
            base = (getattr(parent, "start_char_idx", None) or 0) if parent.source_node else 0
            for block, child in zip(blocks, children, strict=True):
                child.start_char_idx, child.end_char_idx = base + block.start, base + block.end
                if self.include_metadata:
                    child.metadata = block_metadata(block, parent.metadata)
                    _hide(child, BLOCK_KEYS)
            parsed += children
        return parsed

    def _postprocess_parsed_nodes(self, nodes: list[BaseNode], parent_doc_map: dict[str, Document]) -> list[BaseNode]:
        # The base class searches for each text, and so finds an earlier copy of it.
        exact = [(node, node.start_char_idx, node.end_char_idx) for node in nodes if isinstance(node, TextNode)]
        nodes = super()._postprocess_parsed_nodes(nodes, parent_doc_map)
        for node, start, end in exact:
            node.start_char_idx, node.end_char_idx = start, end
        return nodes


class NoulrankPostprocessor(BaseNodePostprocessor):
    """Keeps the nodes that answer a query. Options are those of `ranker.rank`, with `provider="local"`.

    It returns copies, best first, with `answered` and `scale` in metadata that no model is shown. `to_dict` leaves
    out keys, addresses and a judge of your own, and `from_dict` must be given them again as keywords.
    """

    # Never printed, since it may hold a key.
    options: dict[str, Any] = Field(default_factory=dict, repr=False)
    _prepared: tuple[dict[str, Any], Ranker] | None = PrivateAttr(None)

    def __init__(self, **options: Any) -> None:
        super().__init__(**_as_fields(type(self), options))
        # Going on without an address would send the text to the provider's default one.
        if missing := ", ".join(name for name, value in self.options.items() if value == _NOT_STORED):
            raise InputError(f"the postprocessor was stored without {missing}; pass each to from_dict as a keyword")
        self._prepared = dict(self.options), passage_ranker(self.options)

    @field_serializer("options")
    def _stored_options(self, options: dict[str, Any]) -> dict[str, Any]:
        return {name: _NOT_STORED if name in SECRETS and value else _as_json(value) for name, value in options.items()}

    @classmethod
    def class_name(cls) -> str:
        return "NoulrankPostprocessor"

    def _postprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        if query_bundle is None:
            raise InputError("the postprocessor needs the question; pass query_str or query_bundle")
        passages = [(item.node.get_content(MetadataMode.NONE), item.node.metadata) for item in nodes]
        # `options` is a field, which a caller may change.
        if self._prepared is None or self._prepared[0] != self.options:
            self._prepared = dict(self.options), passage_ranker(self.options)
        hits, _ = reranked(self._prepared[1], query_bundle.query_str, passages)
        return [_scored_copy(nodes[place].node, hit, metadata) for place, hit, metadata in hits]


class NoulrankRetriever(BaseRetriever):
    """Searches an index, or its folder. Options are those of `ranker.rank`, with `provider="local"`.

    Each node has `answered` and `scale` in its metadata, of which a model is shown only what a citation needs.
    """

    def __init__(
        self,
        index: Index | str | os.PathLike[str],
        *,
        similarity_top_k: int | None = None,
        callback_manager: CallbackManager | None = None,
        **options: Any,
    ) -> None:
        super().__init__(callback_manager=callback_manager)
        self._search = IndexSearch(index, options, similarity_top_k)

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        nodes = []
        for hit, id, text, metadata in self._search.found(query_bundle.query_str)[0]:
            node = TextNode(id_=id, text=text, metadata=metadata)
            if hit.fields is None:
                node.start_char_idx, node.end_char_idx = hit.start, hit.end
            _hide(node, [name for name in metadata if name not in _SHOWN])
            nodes.append(NodeWithScore(node=node, score=hit.score))
        return nodes

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        # The base class would run the model on the event loop.
        return await asyncio.to_thread(self._retrieve, query_bundle)


def _scored_copy(given: BaseNode, hit: Hit, metadata: dict[str, Any]) -> NodeWithScore:
    node = given.model_copy(update={"metadata": metadata, "relationships": dict(given.relationships)})
    _hide(node, ("answered", "scale"))
    if hit.sentence_offset is not None:
        node = node.model_copy(update={"id_": f"{given.node_id}.s{hit.sentence}", "embedding": None}, deep=True)
        node.set_content(hit.text)
        if isinstance(node, TextNode) and node.start_char_idx is not None:
            node.start_char_idx += hit.sentence_offset
            node.end_char_idx = node.start_char_idx + len(hit.text)
    return NodeWithScore(node=node, score=hit.score)


def _as_json(value: Any) -> Any:
    try:
        return json.loads(json.dumps(value, default=os.fspath))
    except TypeError:
        return _NOT_STORED


def _hide(node: BaseNode, keys: Iterable[str]) -> None:
    node.excluded_embed_metadata_keys = list(dict.fromkeys([*node.excluded_embed_metadata_keys, *keys]))
    node.excluded_llm_metadata_keys = list(dict.fromkeys([*node.excluded_llm_metadata_keys, *keys]))


def _as_fields(model: type[BaseModel], keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Return the keywords with all that are not the model's own fields gathered under `options`."""
    own = {name: value for name, value in keywords.items() if name in model.model_fields}
    ours = {name: value for name, value in keywords.items() if name not in own and name != "class_name"}
    return own | {"options": own.get("options", {}) | ours}
