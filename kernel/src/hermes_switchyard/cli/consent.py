"""The part of `setup` about Jev: what would be sent, the provider and its key."""

from __future__ import annotations

import sys

from .. import hermes
from ..console.output import Table, say, show
from ..contract.contributions import UsageError
from ..contract.questions import JevError
from ..contract.settings import SETTINGS_PATH
from ..egress.jev import providers
from ..hermes import terminal
from ..runtime.profile import Profile
from . import opt_ins
from .asking import choose, confirm
from .hosting import explain
from .toggles import save

CHOICES = (*providers.PROVIDERS, "none")

_ACK = "public_or_sanitized_data_ack"
_ABOUT = """
Jev is a hosted decision model, asked only when this machine is unsure. It needs a key, is billed
by its provider, and is sent parts of your messages. Switchyard works without it."""


def ask_provider(profile: Profile) -> str | None:
    """One of `CHOICES`, or `None` to leave things as they are."""
    hosting = profile.way_out.hosting()
    chosen = bool(hosting) or hosting.reason in ("credential_required", "invalid_credential")
    say(_ABOUT)
    if chosen:
        say(explain(hosting))
    if not confirm("Use Jev?", chosen):
        return "none" if chosen else None
    show_what_leaves(profile)
    return choose(f"\nThrough which provider? {', '.join(CHOICES)} [{'as it is' if chosen else 'none'}]", CHOICES)


def show_what_leaves(profile: Profile) -> None:
    features = profile.configuration.features.values()
    rows = [(feature.name, feature.manifest.sends) for feature in features if feature.active]
    rows += [(opt_ins.title(o), o.sends) for feature, o in opt_ins.offered(profile) if opt_ins.is_on(feature, o)]
    if rows := [(name, sends) for name, sends in rows if sends]:
        say()
        show([Table("With Jev, at most this leaves the machine, after redaction", ("", ""), rows)])


def use_provider(profile: Profile, provider: str, *, asking: bool) -> None:
    if provider == "none":
        _set(profile, "jev_provider", "auto")
        if profile.way_out.hosting():  # by a key or an endpoint, which are not ours to delete
            _set(profile, _ACK, False)
        return
    _set(profile, "jev_provider", provider)
    if asking and not profile.configuration.settings.public_or_sanitized_data_ack:
        _set(profile, _ACK, confirm(f"{_ACK} is false, which keeps everything local. Set it to true?", False))
    _take_key(profile, asked=asking)


def _set(profile: Profile, name: str, value: object) -> None:
    if getattr(profile.configuration.settings, name) != value or name in profile.configuration.values:
        save(profile, {(*SETTINGS_PATH, name): value})


def _take_key(profile: Profile, *, asked: bool) -> None:
    settings = profile.configuration.settings
    try:
        variable = providers.resolve(settings.jev_provider, settings.api_endpoint, "").key_variable
    except JevError:
        return  # the closing advice names the bad endpoint
    present = bool(hermes.secret(variable))
    if not asked and (present or not sys.stdin.isatty()):
        return
    try:
        key = terminal.ask_secret(f"{variable} (Enter {'keeps the one you have' if present else 'for none'}): ")
    except EOFError:
        return
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise UsageError("that is not a key: it holds a space or a character outside ASCII. It was not saved")
    if key:
        terminal.save_secret(variable, key)
        say(f"Saved {variable} in {profile.home / '.env'}")
