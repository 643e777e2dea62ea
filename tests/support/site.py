"""A web site on loopback, which can also stand in for a proxy."""

from http.server import BaseHTTPRequestHandler

from tests.support.loopback import HANG, Http, Loopback


class Site(Loopback):
    """`pages` maps a path, without its query, to HTML text, bytes, an Http or HANG."""

    def __init__(self, pages=(), tls=None):
        super().__init__(tls=tls)
        self.RequestHandlerClass = _Handler
        self.pages = dict(pages)
        self.url = self.url.removesuffix("/v1")


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        reply = self.server.pages.get(self.path.partition("?")[0], Http(404, b""))
        if reply is HANG:
            self.server.closing.wait()
            return
        if not isinstance(reply, Http):
            reply = Http(200, reply, {"content-type": "text/html; charset=utf-8"} if isinstance(reply, str) else {})
        self.send_response(reply.status)
        for header in reply.headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(reply.body.encode() if isinstance(reply.body, str) else reply.body)

    def log_message(self, *_):
        pass
