"""Whose certificates an HTTPS connection believes."""

import os
import ssl

import certifi
import httpx
import truststore


def trusted_context() -> ssl.SSLContext:
    """Return a context that trusts what the system does, such as a firm's own authority, and the public ones.

    `SSL_CERT_FILE` or `SSL_CERT_DIR` takes the place of both. One that cannot be read is an OSError.
    """
    if os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR"):
        return httpx.create_ssl_context()
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # A slim container has none of its own.
    context.load_verify_locations(certifi.where())
    return context
