"""Borrowing Hermes's own settings for the opt-ins that act, and giving them back."""

from __future__ import annotations

import logging

from ..contract.contributions import OptIn, UsageError
from ..footprint.loans import Loan, due, keys, move, read, record
from ..storage import StorageError, dig
from .profile import Profile

log = logging.getLogger(__name__)


def borrow(profile: Profile, opt_in: OptIn) -> dict[tuple[str, ...], object]:
    """Record what `opt_in` is about to replace. Returns the changes to save as it is turned on."""
    from ..hermes import config_file

    loans, written = read(profile.home, profile.host_config), config_file.read(profile.home)
    for path, ours in opt_in.hermes_config.items():
        present = dig(written, keys(path))
        if not (path in loans and loans[path].held and present == ours):
            loans[path] = Loan(opt_in.setting, ours, theirs=present)
    if opt_in.hermes_config:
        record(profile.home, loans)
    return {keys(path): ours for path, ours in opt_in.hermes_config.items()}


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


def _move(profile: Profile, acting: set[str]) -> list[str]:
    before = read(profile.home, profile.host_config)
    if not due(before, acting):
        return []
    from ..hermes import config_file

    if not config_file.is_readable(profile.home):
        return []
    changes, after = move(before, config_file.read(profile.home), acting)
    if changes:
        config_file.update(profile.home, {keys(path): value for path, value in changes.items()})
        profile.profiles.serving()
    if after != before:
        record(profile.home, after)
    told = [_describe(path, after[path]) for path in changes]
    for line in told:
        log.info(line)
    return told


def _describe(path: str, loan: Loan) -> str:
    if loan.held:
        return f"Set Hermes's {path} to {loan.ours} again, for {loan.opt_in}."
    return f"Put Hermes's {path} back to {loan.as_before()}."
