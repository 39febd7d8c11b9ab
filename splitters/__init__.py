"""Split text into blocks with exact offsets."""
