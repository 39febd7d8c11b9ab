"""Clients that stall, which must neither hold a connection for ever nor keep the server from stopping."""

import contextlib
import json
import socket
import time

import httpx
import pytest

FLAGS = ("--provider", "bm25", "--bodyTimeout", 1)
HEALTH = b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"


@pytest.fixture(scope="module")
def hasty(serve_for_all):
    return serve_for_all(*FLAGS, process=True)


def connect(server):
    address, connection = httpx.URL(server.url), socket.socket()
    # Small, so that a reply which is not read stays with the server.
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**16)
    connection.settimeout(20)
    connection.connect((address.host, address.port))
    return connection


def ask_for_a_large_reply(connection):
    """Send a small request whose 9,000 blocks each repeat a long heading, and wait for the reply to begin."""
    body = json.dumps({"text": f"# {'Pets and rooms ' * 60}\n\n" + "A dog stays.\n\n" * 9000}).encode()
    head = f"POST /v1/split HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: {len(body)}\r\n\r\n"
    connection.sendall(head.encode() + body)
    assert connection.recv(12) == b"HTTP/1.1 200"


def rest_of(connection, pause_seconds=0):
    received = bytearray()
    with contextlib.suppress(ConnectionResetError):
        while chunk := connection.recv(2**16):
            received += chunk
            time.sleep(pause_seconds * len(chunk) / 2**20)
    return bytes(received)


@pytest.mark.parametrize("sent", [b"", HEALTH[:30]], ids=["nothing", "half a head"])
def test_a_client_that_stalls_in_its_head_is_closed(hasty, sent):
    with connect(hasty) as connection:
        connection.sendall(sent)
        assert rest_of(connection) == b""


def test_a_head_that_trickles_in_after_an_answered_request_is_closed(hasty):
    with connect(hasty) as connection:
        connection.sendall(HEALTH)
        assert connection.recv(12) == b"HTTP/1.1 200"
        with pytest.raises(ConnectionError):
            for byte in HEALTH[:-2] + b"X" * 50:
                connection.sendall(bytes([byte]))
                time.sleep(0.1)


def test_neither_slow_work_nor_a_pause_between_requests_counts_as_a_stall(serve, upstream):
    server = serve(*upstream.flags, "--bodyTimeout", 1)
    body = b'{"question": "dog", "text": "No dogs."}'
    with connect(server) as connection:
        connection.sendall(
            b"POST /v1/rank HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % len(body) + body
        )
        upstream.reached.wait(60)
        time.sleep(1.2)
        upstream.release.set()
        assert connection.recv(12) == b"HTTP/1.1 200"
        time.sleep(1.2)
        connection.sendall(HEALTH[:-2] + b"Connection: close\r\n\r\n")
        assert rest_of(connection).endswith(b'{"status":"ok"}')


def test_a_reply_is_dropped_if_it_lies_unread_and_not_if_it_is_read_slowly(hasty):
    with connect(hasty) as stalled:
        ask_for_a_large_reply(stalled)
        # Only now, or it would be dropped for sending nothing while the first reply was being made.
        with connect(hasty) as slow:
            ask_for_a_large_reply(slow)
            whole = rest_of(slow, pause_seconds=0.15)
        assert len(json.loads(whole.partition(b"\r\n\r\n")[2])["blocks"]) == 9001
        assert len(rest_of(stalled)) < len(whole)


def test_a_client_that_does_not_read_cannot_keep_the_server_from_stopping(serve):
    server = serve(*FLAGS, process=True)
    with connect(server) as connection:
        ask_for_a_large_reply(connection)
        server.process.terminate()
        assert server.process.wait(20) == 0
