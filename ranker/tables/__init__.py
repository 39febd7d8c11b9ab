"""The same questions, asked of many documents: a row for each document and a column for each question."""
