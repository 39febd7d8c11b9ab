"""Workbooks, slides and OpenDocument text: read through anydoc, and corrected where it would misread them."""
