"""The feature's settings."""

from __future__ import annotations

from attrs import frozen

from hermes_switchyard import setting


@frozen
class Settings:
    computer_max_steps: int = setting(100, "The most steps that one run may take.", between=(1, 100))
    browser_executable: str = setting("", "The Chromium to drive. Empty: the system's, then Playwright's.")
    browser_allowed_hosts: tuple[str, ...] = setting(
        (), "Your own servers, as `host` or `host:port`, which the browser may reach even if private or plain http."
    )
    browser_plan_cache: bool = setting(False, "Replay a verified browser run for five minutes, without asking Jev.")
