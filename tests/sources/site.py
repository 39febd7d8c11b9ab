"""A web server on loopback, whose pages a test sets."""

import contextlib
import http.server
import threading


class Site(http.server.ThreadingHTTPServer):
    """`pages` maps a path to `(status, headers, body)`, or to a function that is given the handler."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages, self.seen, self.closing = {}, [], threading.Event()
        self.host = f"127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def put(self, path, body, status=200, **headers):
        """Publish a page, and return its URL. Headers are in snake case."""
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        self.pages[path] = (
            body if callable(body) else (status, headers, body.encode() if isinstance(body, str) else body)
        )
        return f"http://{self.host}{path}"

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        page = self.server.pages.get(self.path.partition("?")[0], (404, {}, b""))
        with contextlib.suppress(ConnectionError):
            if callable(page):
                return page(self)
            status, headers, body = page
            for ours, theirs in (("etag", "If-None-Match"), ("last-modified", "If-Modified-Since")):
                if ours in headers and self.headers[theirs] == headers[ours]:
                    status, body = 304, b""
            self.server.seen.append((self.path, status))
            self.send_response(status)
            for name, value in {"content-length": len(body), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)
        return None

    do_POST = do_GET

    def log_message(self, *_):
        pass
