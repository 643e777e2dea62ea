"""Stands before every request: the dashboard starts processes and spends money.

The token is the first segment of each path. It is not a cookie, since a browser would send that to every other
port of 127.0.0.1 too.
"""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_REQUEST_BYTES = 50_000_000

_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    # With no-referrer, a browser would send our own forms with "Origin: null".
    "referrer-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, port: int, root: str) -> None:
        self.ticket: str | None = f"/{secrets.token_urlsafe(24)}"
        """A path that leads to the dashboard once."""
        self._app = app
        self._root = root
        self._hosts = {name if port == 80 else f"{name}:{port}" for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if answer := self._own_answer(scope):
            await answer(scope, receive, send_with_policy)
        else:
            path = scope["path"].removeprefix(self._root) or "/"
            await self._app({**scope, "path": path, "raw_path": path.encode()}, receive, send_with_policy)

    def _own_answer(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host")
        if host not in self._hosts or headers.get("origin") not in (None, f"http://{host}"):
            return PlainTextResponse("The dashboard answers only its own pages, at 127.0.0.1.", 403)
        first = "/".join(scope["path"].split("/", 2)[:2]).encode()
        if self.ticket and secrets.compare_digest(first, self.ticket.encode()):
            self.ticket = None
            return RedirectResponse(f"{self._root}/", 303)
        if not secrets.compare_digest(first, self._root.encode()):
            return PlainTextResponse("Open the address that `council serve` printed: each launch has its own.", 403)
        if "transfer-encoding" in headers:
            return PlainTextResponse("The request does not say how long it is: send a Content-Length.", 411)
        if int(headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
            limit = MAX_REQUEST_BYTES // 10**6
            return PlainTextResponse(f"The uploads are over the limit of {limit} MB together: attach less.", 413)
        return None
