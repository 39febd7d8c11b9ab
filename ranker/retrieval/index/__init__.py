"""A collection of blocks that is stored on disk, and searched with BM25."""

from ranker.retrieval.index.collection import Index

__all__ = ["Index"]
