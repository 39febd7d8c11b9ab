"""The server's side of the page: documents to read, the passages that answer, and the review table."""
