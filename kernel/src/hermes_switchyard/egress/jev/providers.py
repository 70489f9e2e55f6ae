"""Where requests go. Providers are data; a provider's key goes only to that provider's host."""

from __future__ import annotations

from ...contract.endpoint import Endpoint

_GATEWAY_SECONDS = 0.5  # reported floors through gateways are about 430 ms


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
