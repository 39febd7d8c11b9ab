"""Which words form a line, a column, a table, a paragraph or a heading? A PDF records none of them."""
