"""A hosted service, and whether text may go to it."""

from __future__ import annotations

import ipaddress
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from .questions import JevError

ENDPOINT_KEY = "SWITCHYARD_ENDPOINT_API_KEY"


class Endpoint(NamedTuple):
    name: str
    url: str
    key_variable: str
    model: str = ""
    needs_key: bool = True
    extra_seconds: float = 0.0
    """Added to a turn's deadline."""
    dollars_per_token: float | None = None
    """The list price of input, for a host that reports no cost."""
    extra_fields: Mapping[str, Any] = {}

    @property
    def is_loopback(self) -> bool:
        host = urlsplit(self.url).hostname or ""
        try:
            return host == "localhost" or ipaddress.ip_address(host).is_loopback
        except ValueError:
            return False

    def at(self, url: str) -> Endpoint:
        """This service at a URL the user named. Any other host gets the endpoint key, if there is one."""
        try:
            parts = urlsplit(url)
            usable = parts.hostname and parts.port != 0 and "@" not in parts.netloc and url.isprintable()
        except ValueError:
            raise JevError("invalid_endpoint") from None
        if parts[:2] == urlsplit(self.url)[:2]:
            return self._replace(url=url)
        other = Endpoint("endpoint", url, ENDPOINT_KEY, self.model, needs_key=False)
        if not usable or parts.scheme not in (("https", "http") if other.is_loopback else ("https",)):
            raise JevError("invalid_endpoint")
        return other


class Hosting(NamedTuple):
    """True if text may go to `endpoint`. `reason` says why, or why not."""

    reason: str
    endpoint: Endpoint | None = None

    def __bool__(self) -> bool:
        return self.endpoint is not None
