"""Workbooks, slides and OpenDocument text: each is corrected where anydoc would misread it, then read by it."""
