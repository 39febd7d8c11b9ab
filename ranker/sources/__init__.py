"""Files, folders and records, read into documents."""
