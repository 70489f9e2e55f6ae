"""Fetching and building what features need, for `setup` and `try`."""

from __future__ import annotations

from ..console.output import warn
from ..contract.contributions import UsageError
from ..runtime.profile import Profile


def prepare(profile: Profile) -> None:
    """A feature that cannot get ready is named, and works with what it has."""
    for feature, call in profile.calls.bound("prepare", progress=warn):
        try:
            call()
        except UsageError:
            raise
        except Exception as error:
            cause = profile.way_out.redactor().text(str(error))
            warn(f"{feature} could not get ready and will do without ({type(error).__name__}: {cause})")
