"""A loopback chat endpoint, the only kind of reviewer that Hermes 0.19.0 takes.

It only hands out answers that are already settled, so it is never late: on a timeout Hermes would ask the main model.
There is one for the whole process, as Hermes has one registry of providers for all its profiles.
"""

from __future__ import annotations

import hmac
import json
import secrets
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

from attrs import Factory, define

from .hosted import Answer

_MAX_REQUEST_BYTES = 32 * 2**20
_MAX_SLIPS = 256
_SLIP_SECONDS = 60
_BY_CAUTION = ("APPROVE", "ESCALATE", "DENY")
_lock = threading.Lock()


@define(eq=False)
class Slip:
    """The answer to one review, good for one request."""

    command: str
    answer: Answer = "ESCALATE"
    made: float = Factory(time.monotonic)


class _Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.token = secrets.token_urlsafe(32)
        self.slips: deque[Slip] = deque(maxlen=_MAX_SLIPS)
        threading.Thread(target=self.serve_forever, name="switchyard-approvals", daemon=True).start()

    def take(self, prompt: str) -> Answer:
        """Two commands can look the same once their comments are gone. Both then get the more cautious answer."""
        command = prompt.partition("<command>")[2].rpartition("</command>")[0].strip()
        with _lock:
            fresh = (slip for slip in self.slips if time.monotonic() - slip.made < _SLIP_SECONDS)
            slips = sorted((s for s in fresh if s.command == command), key=lambda slip: _BY_CAUTION.index(slip.answer))
            if not slips:
                return "ESCALATE"
            self.slips.remove(slips[0])
            return slips[-1].answer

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
            answer = self.server.take(request["messages"][-1]["content"])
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


def expect(command: str, register: Callable[[str, str], object]) -> Slip:
    """Get ready for a request about `command`. `register` is told the endpoint's URL and token."""
    with _lock:
        server = _server()
        register(f"http://127.0.0.1:{server.server_address[1]}/v1", server.token)
        server.slips.append(slip := Slip(command.strip()))
    return slip
