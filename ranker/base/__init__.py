"""What all parts share: values and errors."""
