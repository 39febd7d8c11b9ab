"""The command line. It translates to and from the library, and is the only part that prints."""
