"""The HTTP service. It translates to and from the library, and needs the server extra."""
