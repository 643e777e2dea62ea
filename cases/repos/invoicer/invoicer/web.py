"""Routing, and the WSGI adapter."""

import json
import re
import time
from contextlib import closing
from dataclasses import dataclass, field
from http import HTTPStatus
from urllib.parse import parse_qsl

from . import db


class ApiError(Exception):
    def __init__(self, status, message):
        super().__init__(message)
        self.status = status


@dataclass
class Request:
    method: str
    path: str
    key: str = ""
    query: dict = field(default_factory=dict)
    body: dict = field(default_factory=dict)

    def value(self, name, kind):
        value = self.body.get(name)
        if type(value) is not kind:
            raise ApiError(400, f"{name} must be of type {kind.__name__}")
        return value


class Router:
    def __init__(self):
        self.routes = []

    def route(self, method, template):
        pattern = re.compile(re.sub(r"{(\w+)}", r"(?P<\1>[^/]+)", template))

        def register(handler):
            self.routes.append((method, pattern, handler))
            return handler

        return register

    def dispatch(self, ctx, request):
        for method, pattern, handler in self.routes:
            match = pattern.fullmatch(request.path)
            if match and method == request.method:
                try:
                    with ctx.conn:
                        return 200, handler(ctx, request, **match.groupdict())
                except ApiError as error:
                    return error.status, {"error": str(error)}
        return 404, {"error": "no such route"}


def read_request(environ):
    body = json.loads(environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0)) or "{}")
    if not isinstance(body, dict):
        raise ValueError("not an object")
    key = environ.get("HTTP_AUTHORIZATION", "").removeprefix("Bearer ")
    query = dict(parse_qsl(environ.get("QUERY_STRING", "")))
    return Request(environ["REQUEST_METHOD"], environ["PATH_INFO"], key, query, body)


def application(router, settings):
    def app(environ, start_response):
        try:
            request = read_request(environ)
        except ValueError:
            status, payload = 400, {"error": "the body must be a JSON object"}
        else:
            with closing(db.connect(settings.database)) as conn:
                status, payload = router.dispatch(db.Context(conn, settings, int(time.time())), request)
        start_response(f"{status} {HTTPStatus(status).phrase}", [("Content-Type", "application/json")])
        return [json.dumps(payload).encode()]

    return app
