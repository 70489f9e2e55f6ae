"""What this feature needs from Hermes that the kernel does not offer."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import Any

from hermes_switchyard import Internals

INTERNALS = Internals()
_IS_INTERRUPTED = INTERNALS.add(
    "tools.interrupt:is_interrupted", "stopping when the user interrupts", "a run goes on to its deadline"
)
_PLATFORM_TOOLSETS = INTERNALS.add(
    "hermes_cli.tools_config:_get_platform_tools",
    "checking that the user allows desktop control",
    "desktop goals are refused",
)


def interrupted() -> bool:
    """Whether the user has interrupted the tool call running on this thread."""
    check = _IS_INTERRUPTED.loaded()  # only a Hermes that has loaded the module can have set the flag
    return bool(check and check())


def desktop_allowed(config: Mapping[str, Any], platform: str) -> bool:
    """Whether Hermes's own `computer_use` toolset is on there. Dispatching a tool does not check. In doubt, no."""
    try:
        return "computer_use" in _PLATFORM_TOOLSETS.find()(copy.deepcopy(dict(config)), platform or "cli")
    except Exception:
        return False
