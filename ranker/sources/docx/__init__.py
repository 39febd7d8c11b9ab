"""Read a Word document as Markdown that says what Word shows."""

from ranker.sources.docx.package import read_docx

__all__ = ["read_docx"]
