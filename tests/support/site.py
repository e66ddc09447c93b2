"""A loopback web server: the fictional sample, plus whatever routes a test adds."""

import socket
import ssl
import threading
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "examples" / "sample"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        parts = urlsplit(self.path)
        self.query = dict(parse_qsl(parts.query))
        reply = self.server.routes.get(self.path) or self.server.routes.get(parts.path)
        if reply is None:
            return super().do_GET()
        status, headers, body = reply(self) if callable(reply) else reply
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)
        return None

    def do_POST(self):
        self.body = self.rfile.read(int(self.headers["Content-Length"]))
        self.do_GET()

    def log_message(self, *args):
        pass


class Site(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, host="127.0.0.1"):
        super().__init__((host, 0), partial(Handler, directory=SAMPLE))
        self.routes = {}
        self.requests = []
        self.scheme = "http"

    def url(self, path):
        return f"{self.scheme}://{self.server_address[0]}:{self.server_port}{path}"

    def put(self, path, body, status=200, **headers):
        self.routes[path] = (status, headers, body.encode() if isinstance(body, str) else body)
        return self.url(path)


@contextmanager
def serving(host="127.0.0.1", tls=None):
    """Another loopback `host`, such as 127.0.0.2, stands for another publisher."""
    with Site(host) as site:
        if tls:
            site.socket, site.scheme = tls.wrap_socket(site.socket, server_side=True), "https"
        threading.Thread(target=site.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield site
        finally:
            site.shutdown()


def secure_site(authority):
    """A site on HTTPS, with a certificate from a `trustme.CA`."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    return serving(tls=tls)
