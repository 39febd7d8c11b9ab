"""Read a Word document as Markdown that says what Word shows."""
