"""Adapters for LangChain, LlamaIndex and Haystack. Each module needs the extra of the same name."""
