"""Where requests go. Providers are data; a provider's key goes only to that provider's host."""

from __future__ import annotations

import ipaddress
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from .questions import JevError

ENDPOINT_KEY = "SWITCHYARD_ENDPOINT_API_KEY"
_GATEWAY_SECONDS = 0.5  # reported floors through gateways are about 430 ms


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


PROVIDERS = {
    provider.name: provider
    for provider in (
        Endpoint(
            "typesafe",
            "https://api.typesafe.ai/v1/systemone",
            "TYPESAFE_API_KEY",
            "jev-latest",
            dollars_per_token=0.042e-6,
        ),
        Endpoint(
            "openrouter",
            "https://openrouter.ai/api/v1/systemone",
            "OPENROUTER_API_KEY",
            "typesafe/jev-1.14",
            extra_seconds=_GATEWAY_SECONDS,
            extra_fields={"provider": {"allow_fallbacks": False}},
        ),
        Endpoint(
            "opencode",
            "https://opencode.ai/zen/v1/systemone",
            "OPENCODE_API_KEY",
            "jev-1.13",
            extra_seconds=_GATEWAY_SECONDS,
        ),
    )
}


def resolve(provider: str, url: str, model: str) -> Endpoint:
    """The endpoint that `jev_provider`, `api_endpoint` and `jev_model` describe."""
    endpoint = PROVIDERS.get(provider, PROVIDERS["typesafe"])
    if url:
        owners = (other for other in PROVIDERS.values() if other.at(url).name == other.name)
        endpoint = next(owners, endpoint).at(url)
    return endpoint._replace(model=model or endpoint.model)
