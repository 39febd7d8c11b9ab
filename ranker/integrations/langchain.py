"""A text splitter, a document compressor and a retriever for LangChain."""

import os
from collections.abc import Sequence
from typing import Any

import splitters
from ranker.base.errors import missing_extra
from ranker.integrations._passages import IndexSearch, block_metadata, passage_ranker, reranked
from ranker.pipeline.ranker import Ranker
from ranker.retrieval.index import Index

try:
    from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun, Callbacks
    from langchain_core.documents import BaseDocumentCompressor, Document
    from langchain_core.retrievers import BaseRetriever
    from langchain_core.runnables import run_in_executor
    from langchain_text_splitters import TextSplitter
except ModuleNotFoundError as error:
    raise ImportError(str(missing_extra("the LangChain adapter", "langchain"))) from error

__all__ = ["NoulrankCompressor", "NoulrankRetriever", "NoulrankTextSplitter"]


class NoulrankTextSplitter(TextSplitter):
    """Splits into verbatim blocks, each with its exact `start_index`. Options are those of `splitters.split`."""

    def __init__(self, **options: Any) -> None:
        super().__init__(chunk_overlap=0, add_start_index=True)
        splitters.split("", **options)
        self._options = options

    def split_text(self, text: str) -> list[str]:
        """Return the blocks' texts in reading order."""
        return [block.text for block in splitters.split(text, **self._options)]

    def create_documents(self, texts: list[str], metadatas: list[dict[Any, Any]] | None = None) -> list[Document]:
        """Return one document a block, with a copy of its text's metadata."""
        return [
            Document(block.text, metadata=block_metadata(block, metadata) | {"start_index": block.start})
            for text, metadata in zip(texts, metadatas or [{}] * len(texts), strict=True)
            for block in splitters.split(text, **self._options)
        ]


class NoulrankCompressor(BaseDocumentCompressor):
    """Keeps the documents that answer a query. Options are those of `ranker.rank`, with `provider="local"`."""

    # Private, since LangChain prints and traces a model's fields, and its options may hold a key.
    _ranker: Ranker

    def __init__(self, **options: Any) -> None:
        super().__init__()
        self._ranker = passage_ranker(options)

    def compress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks | None = None
    ) -> Sequence[Document]:
        """Return copies, best first, with `relevance_score`, `answered` and `scale` in their metadata."""
        passages = [(item.page_content, item.metadata) for item in documents]
        kept = []
        for place, hit, metadata in reranked(self._ranker, query, passages, "start_index")[0]:
            given = documents[place]
            metadata = metadata | {"relevance_score": hit.score}
            name = given.id if given.id is None or hit.sentence is None else f"{given.id}.s{hit.sentence}"
            kept.append(given.model_copy(update={"id": name, "page_content": hit.text, "metadata": metadata}))
        return kept


class NoulrankRetriever(BaseRetriever):
    """Searches an index, or its folder. Options are those of `ranker.rank`, with `provider="local"` and `k` for `top`.

    `invoke` takes options too. Each document has `relevance_score`, `answered` and `scale` in its metadata.
    """

    k: int | None = None
    _search: IndexSearch

    def __init__(self, index: Index | str | os.PathLike[str], **options: Any) -> None:
        own = {name: options.pop(name) for name in type(self).model_fields if name in options}
        super().__init__(**own)
        self._search = IndexSearch(index, options, self.k)

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, k: int | None = None, **options: Any
    ) -> list[Document]:
        # LangChain reads `verbose` itself, and still passes it on.
        options.pop("verbose", None)
        found, _ = self._search.found(query, **{"top": self.k if k is None else k, **options})
        return [Document(text, id=id, metadata=meta | {"relevance_score": hit.score}) for hit, id, text, meta in found]

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        # The base class would drop the options.
        search = self._get_relevant_documents
        return await run_in_executor(None, search, query, run_manager=run_manager.get_sync(), **options)
