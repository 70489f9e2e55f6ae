"""Hermes's own settings that an opt-in has borrowed: what was there, and giving it back."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..contract.contributions import OptIn, UsageError
from ..contract.settings import SETTINGS_PATH
from ..storage import JsonFile, StorageError, dig
from .profile import Profile

log = logging.getLogger(__name__)


class Loan(NamedTuple):
    opt_in: str
    ours: object
    theirs: object = None
    """What the user had. `None` if they had not set it."""
    held: bool = True


# What the `setup` of 0.1.0 wrote, with no record of what it replaced. Nothing needs the raised limit any more.
_UNRECORDED = {
    "tool_output.max_bytes": Loan("", 1_200_000),
    "context.engine": Loan("context_governor", "jev"),
    "auxiliary.approval.provider": Loan("smart_approval_provider", "switchyard-approvals"),
}


def borrow(profile: Profile, opt_in: OptIn) -> dict[tuple[str, ...], object]:
    """Record what `opt_in` is about to replace. Returns the changes to save as it is turned on."""
    from ..hermes import config_file

    loans, written = _loans(profile), config_file.read(profile.home)
    for path, ours in opt_in.hermes_config.items():
        present = dig(written, _keys(path))
        if not (path in loans and loans[path].held and present == ours):
            loans[path] = Loan(opt_in.setting, ours, theirs=present)
    if opt_in.hermes_config:
        _record(profile, loans)
    return {_keys(path): ours for path, ours in opt_in.hermes_config.items()}


def settle(profile: Profile) -> list[str]:
    """Give back what no acting opt-in needs, and borrow it again for one that acts again. Returns what changed.

    It never raises: a profile that cannot be written is tried again at the next start.
    """
    features = profile.configuration.features.values()
    acting = {
        opt_in.setting
        for feature in features
        if feature.active and feature.mode == "on"
        for opt_in in feature.manifest.opt_ins
        if getattr(feature.settings, opt_in.setting, False)
    }
    try:
        return _move(profile, acting)
    except (UsageError, StorageError) as error:
        log.warning("Switchyard could not put Hermes's settings right: %s", error)
        return []


def give_back(profile: Profile) -> list[str]:
    """Give back everything, whatever is switched on. Returns what changed, or raises `UsageError` or `StorageError`.

    Disable the plugin first, or its next start borrows again for the opt-ins that are on.
    """
    return _move(profile, acting=set())


def _move(profile: Profile, acting: set[str]) -> list[str]:
    loans = _loans(profile)
    due = {path: loan for path, loan in loans.items() if loan.held != (loan.opt_in in acting)}
    if not due:
        return []
    from ..hermes import config_file

    if not config_file.is_readable(profile.home):
        return []
    written = config_file.read(profile.home)
    changes = {}
    for path, loan in due.items():
        expected, wanted = (loan.ours, loan.theirs) if loan.held else (loan.theirs, loan.ours)
        if dig(written, _keys(path)) == expected:  # anything else is a later choice of the user's
            loans[path] = loan._replace(held=not loan.held)
            if wanted != expected:
                changes[path] = wanted
    if changes:
        config_file.update(profile.home, {_keys(path): value for path, value in changes.items()})
        profile.profiles.serving()
    if any(loans[path] != loan for path, loan in due.items()):
        _record(profile, loans)
    told = [_describe(path, loans[path]) for path in changes]
    for line in told:
        log.info(line)
    return told


def _describe(path: str, loan: Loan) -> str:
    if loan.held:
        return f"Set Hermes's {path} to {loan.ours} again, for {loan.opt_in}."
    return f"Put Hermes's {path} back to {'its default' if loan.theirs is None else loan.theirs}."


def _loans(profile: Profile) -> dict[str, Loan]:
    settings: Any = dig(profile.host_config, SETTINGS_PATH)
    # `setup` always wrote the opt-in too. Without it, the user chose the value by hand.
    known = {"", *settings} if isinstance(settings, Mapping) else {""}
    loans = {
        path: loan
        for path, loan in _UNRECORDED.items()
        if loan.opt_in in known and dig(profile.host_config, _keys(path)) == loan.ours
    }
    for path, fields in _file(profile).read().items():
        if isinstance(fields, Mapping) and fields.keys() == set(Loan._fields):
            loans[path] = Loan(**fields)
    return loans


def _record(profile: Profile, loans: Mapping[str, Loan]) -> None:
    _file(profile).write({path: loan._asdict() for path, loan in loans.items()})


def _file(profile: Profile) -> JsonFile:
    return JsonFile(profile.folder / "borrowed-settings.json", version=1)


def _keys(path: str) -> tuple[str, ...]:
    return tuple(path.split("."))
