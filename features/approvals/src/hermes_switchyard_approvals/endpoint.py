"""The reviewer as a loopback chat endpoint, the only kind that Hermes 0.19.0 takes."""

from __future__ import annotations

import hmac
import json
import os
import secrets
import threading
from contextlib import suppress
from functools import cache
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from urllib.request import getproxies_environment

from . import _hermes, slips

_MAX_REQUEST_BYTES = 32 * 2**20
_lock = threading.Lock()


class _Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.token = secrets.token_urlsafe(32)
        threading.Thread(target=self.serve_forever, name="switchyard-approvals", daemon=True).start()

    def handle_error(self, request: object, client_address: object) -> None:
        """A client that hangs up must not print a traceback into the user's terminal."""


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 10
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        if not hmac.compare_digest(
            self.headers.get("Authorization", "").encode(), f"Bearer {self.server.token}".encode()
        ):
            self.send_error(401)
            return
        answer, streams = "ESCALATE", False
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            size = min(abs(int(self.headers["Content-Length"])), _MAX_REQUEST_BYTES)
            request = json.loads(self.rfile.read(size))
            streams = bool(request.get("stream"))
            answer = slips.take(request)
        message = {"role": "assistant", "content": answer}
        choice = {"index": 0, "finish_reason": "stop", "delta" if streams else "message": message}
        reply = json.dumps({"id": "switchyard", "created": 0, "model": "switchyard", "choices": [choice]})
        body = (f"data: {reply}\n\ndata: [DONE]\n\n" if streams else reply).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if streams else "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not logged: they would land in the user's terminal."""


_server = cache(_Server)


def register() -> None:
    with _lock:
        server = _server()
    proxies = getproxies_environment()
    if {"http", "https", "all"} & proxies.keys() and "127.0.0.1" not in proxies.get("no", ""):
        # Hermes would send the command to the proxy, and then ask the main model when that failed.
        os.environ["NO_PROXY"] = os.environ["no_proxy"] = ",".join(filter(None, [proxies.get("no"), "127.0.0.1"]))
    _hermes.register_endpoint(f"http://127.0.0.1:{server.server_address[1]}/v1", server.token)
