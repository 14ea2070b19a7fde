"""A proxy on loopback that notes each request and passes none on, as one on another machine cannot reach the hub."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def refusing_proxy(status=502):
    """Yield the server. Its `url` is its address, and `heard` lists the targets that it was asked for."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.heard.append(self.path)
            self.send_response(status)
            self.send_header("WWW-Authenticate", 'Basic realm="proxy"')
            self.end_headers()

        do_POST = do_HEAD = do_CONNECT = do_GET  # noqa: N815

        def log_message(self, *_):
            """Keep the output for the test's own."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.heard = f"http://127.0.0.1:{server.server_port}", []
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
