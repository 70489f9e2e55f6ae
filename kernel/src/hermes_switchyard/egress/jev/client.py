"""One warm connection pool to one endpoint."""

from __future__ import annotations

import contextlib
import json
from concurrent.futures import Future
from typing import Any

import httpx

from ... import __version__
from ...contract.background import in_background
from ...contract.deadline import Deadline
from ...contract.endpoint import Endpoint
from ...contract.questions import JevError
from .breaker import Breaker

_MAX_REPLY_BYTES = 16 * 2**20
# A request that nobody waits for any more runs on for a while: dropping it would drop the warm connection,
# and the next one would be late too.
_GRACE_SECONDS = 2.0
_MAX_IN_FLIGHT = 32
_POOL = httpx.Limits(max_connections=None, max_keepalive_connections=8, keepalive_expiry=300)
_STALE_SOCKET = (httpx.RemoteProtocolError, httpx.ReadError, httpx.WriteError)
_STATUS_REASONS = {401: "authentication_failed", 402: "out_of_credit", 429: "rate_limited", 529: "overloaded"}
_BODY_REASONS = {
    b"authentication_error": "authentication_failed",
    b"billing_error": "out_of_credit",
    b"INSUFFICIENT_BALANCE": "out_of_credit",
    b"max_tokens_exceeded": "request_too_large",
}


class Client:
    def __init__(self, endpoint: Endpoint, key: str) -> None:
        self.key = key
        self.breaker = Breaker()
        self._endpoint = endpoint
        self._in_flight: set[Future[Any]] = set()
        self._http = httpx.Client(
            headers={"User-Agent": f"hermes-switchyard/{__version__}", "Content-Type": "application/json"},
            limits=_POOL,
            follow_redirects=False,
            trust_env=not endpoint.is_loopback,  # a proxy must not see what was meant for this machine
        )

    @property
    def is_busy(self) -> bool:
        """Each request holds a thread, so a service that hangs must not be given ever more of them."""
        return len(self._in_flight) >= _MAX_IN_FLIGHT

    def connect(self) -> None:
        """Pay for the TLS handshake, 200 to 500 ms, before a turn has to. Sends no key and no text."""
        with contextlib.suppress(httpx.HTTPError):
            self._http.head(self._endpoint.url, timeout=5)

    def post(self, payload: bytes, deadline: Deadline) -> tuple[dict[str, Any], str | None]:
        """The reply's JSON and request id. httpx times each operation, so the deadline is kept from outside."""
        request = in_background(lambda: self._post(payload, deadline))
        self._in_flight.add(request)
        request.add_done_callback(self._in_flight.discard)
        try:
            return request.result(deadline.remaining)
        except (TimeoutError, httpx.TimeoutException):
            raise JevError("deadline_exceeded") from None
        except httpx.ConnectError:
            raise JevError("connect_failed") from None
        except (httpx.HTTPError, httpx.InvalidURL):
            raise JevError("transport_failed") from None

    def close(self) -> None:
        self._http.close()

    def _post(self, payload: bytes, deadline: Deadline) -> tuple[dict[str, Any], str | None]:
        patience = Deadline(deadline.remaining + _GRACE_SECONDS)
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        request = self._http.build_request(
            "POST", self._endpoint.url, content=payload, headers=headers, timeout=patience.seconds
        )
        try:
            response = self._http.send(request, stream=True)
        except _STALE_SOCKET:
            if deadline.expired:
                raise
            response = self._http.send(request, stream=True)
        with contextlib.closing(response):
            content = _read(response, patience)
        if response.status_code != 200:
            raise JevError(_refusal(response, content))
        return _object(content), response.headers.get("x-typesafe-request-id")


def _read(response: httpx.Response, patience: Deadline) -> bytes:
    content = bytearray()
    for chunk in response.iter_bytes():
        content += chunk
        if patience.expired or len(content) > _MAX_REPLY_BYTES:
            raise JevError("invalid_response")
    return bytes(content)


def _object(content: bytes) -> dict[str, Any]:
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(body := json.loads(content), dict):
            return body
    raise JevError("invalid_response")


def _refusal(response: httpx.Response, content: bytes) -> str:
    """A reason code. The body is never kept: it can echo what was sent."""
    status = response.status_code
    if status in _STATUS_REASONS:
        return _STATUS_REASONS[status]
    if status == 403 and not content.lstrip().startswith(b"{"):
        return "content_refused"  # by the network edge: the key is fine
    if status in (400, 403):  # gateways nest the provider's error, or quote it as text
        for mark, reason in _BODY_REASONS.items():
            if mark in content:
                return reason
    return "redirect" if 300 <= status < 400 else f"http_{status}"
