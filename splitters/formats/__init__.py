"""Read each text format into spans."""
