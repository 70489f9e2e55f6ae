"""Whether hosted decisions are on, and why, in words."""

from __future__ import annotations

from ..contract.endpoint import Hosting

_WHY = {
    "provider_chosen": "you chose that provider",
    "endpoint_chosen": "api_endpoint is set",
    "typesafe_key": "TYPESAFE_API_KEY is set",
    "no_consent": "no provider has been chosen",
    "credential_required": "the chosen provider has no key",
    "invalid_credential": "the key holds characters that no key has",
    "ack_required": "public_or_sanitized_data_ack is false",
    "invalid_setting": "one of the kernel's settings is invalid",
    "invalid_endpoint": "api_endpoint is neither https nor http on loopback",
    "redaction_unavailable": "Hermes's secret scrubber cannot be imported",
    "restricted_marking": "the message is marked as confidential",
    "unbounded_credential": "the message may hold a credential",
}


def explain(hosting: Hosting) -> str:
    why = f"{_WHY.get(hosting.reason, 'see the reason code')} ({hosting.reason})"
    if hosting.endpoint is None:
        return f"Hosting is off, so Jev is not asked: {why}."
    return f"Hosting is on, at {address(hosting.endpoint.url)}: {why}."


def address(url: str) -> str:
    return url.partition("?")[0]  # some servers take their key in the query
