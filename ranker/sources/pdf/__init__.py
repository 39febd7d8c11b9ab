"""How does a PDF become text? `content` says what is drawn where, and `layout` what it means."""
