"""What all parts share: values, errors, checks of a value, and safe ways to write a file."""
