"""Terms, and BM25 over them."""
