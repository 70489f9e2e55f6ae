"""The feature's settings."""

from __future__ import annotations

from typing import Literal

from attrs import frozen

from hermes_switchyard import setting


@frozen
class Settings:
    adaptive_reasoning_effort: bool = setting(
        True, "Send easy turns at a lower reasoning level. `false` changes and sends nothing.", if_invalid=False
    )
    adaptive_reasoning_effort_mode: Literal["auto", "pinned"] = setting(
        "auto", "How a conversation starts. `pinned` sends your `/reasoning` level until `/switchyard effort auto`."
    )
    adaptive_reasoning_effort_exclude_models: tuple[str, ...] = setting(
        (), "Models to leave alone, as wildcards such as `*opus*`. Case is ignored."
    )
    adaptive_reasoning_effort_allow_raise: bool = setting(
        False, "Go one level above your own for the request after a failed tool call."
    )
    adaptive_reasoning_effort_step_adaptation: bool = setting(
        True, "Let a turn that is probably routine go one level lower while it only reads."
    )
    adaptive_reasoning_effort_receipt_mode: Literal["auto", "always", "off"] = setting(
        "auto", "When to show the `Reasoning:` line. `always` includes turns that were not adapted."
    )
    adaptive_reasoning_effort_deadline_seconds: float = setting(
        0.4, "How long a turn may wait for Jev.", between=(0.1, 1.5)
    )
