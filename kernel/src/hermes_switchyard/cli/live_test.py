"""`switchyard test`: one real request, of fixed text, through the same way out as every other."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from ..console.output import print_json
from ..contract.contributions import UsageError
from ..contract.deadline import Deadline
from ..contract.questions import JevError, Noul
from ..contract.receipt import KERNEL
from ..egress.jev.providers import PROVIDERS
from ..runtime.features import Configuration
from ..runtime.profile import Profile
from .hosting import explain

_SECONDS = 15


def add_arguments(profile: Profile, parser: ArgumentParser) -> None:
    parser.add_argument("--live", action="store_true", help="required: this contacts the provider and is billed")
    parser.add_argument("--public-or-sanitized-data-ack", action="store_true", help="required: a fixed text is sent")
    parser.add_argument("--provider", choices=("auto", *PROVIDERS), default="auto", help="default: as configured")
    parser.add_argument("--json", action="store_true", help="the default")


def run(profile: Profile, args: Namespace) -> int:
    if not (args.live and args.public_or_sanitized_data_ack):
        raise UsageError("this makes a billed request, so it needs both --live and --public-or-sanitized-data-ack")
    if args.provider != "auto":
        values = {**profile.configuration.values, "jev_provider": args.provider}
        profile.configuration = Configuration(values, profile.profiles.extra_features)
    hosting = profile.way_out.hosting()
    if hosting.endpoint is None:
        reason = "credential_required" if hosting.reason == "no_consent" else hosting.reason
        print_json({"status": "failed", "reason": reason, "detail": explain(hosting)})
        return 1
    question = Noul("Is the text about a train?")
    try:
        reply = profile.way_out.ask(
            {"text": "The freight train left the yard at noon."}, {"test": question}, Deadline(_SECONDS), None, [KERNEL]
        )
    except JevError as error:
        provider = hosting.endpoint.name
        print_json(
            {"status": "failed", "reason": "provider_request_failed", "detail": error.reason, "provider": provider}
        )
        return 1
    print_json(
        {
            "status": "passed",
            "provider": reply.provider,
            "model": reply.model,
            "request_id": reply.request_id,
            "latency_ms": round(reply.latency_ms, 1),
            "usage": {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens, "cost": reply.cost},
        }
    )
    return 0
