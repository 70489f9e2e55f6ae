"""The feature's settings."""

from attrs import frozen

from hermes_switchyard import setting


@frozen
class Settings:
    cache_one_hour: bool = setting(
        True, "Ask the provider to keep a prompt for an hour where your own pauses make that cheaper.", if_invalid=False
    )
