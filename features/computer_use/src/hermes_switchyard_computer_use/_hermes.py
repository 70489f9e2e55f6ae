"""What this feature needs from Hermes that the kernel does not offer."""

from __future__ import annotations

import copy
import sys
from collections.abc import Mapping
from typing import Any


def interrupted() -> bool:
    """Whether the user has interrupted the tool call running on this thread."""
    # Only a Hermes that has loaded the module can have set the flag.
    check = getattr(sys.modules.get("tools.interrupt"), "is_interrupted", None)
    return bool(check and check())


def desktop_allowed(config: Mapping[str, Any], platform: str) -> bool:
    """Whether Hermes's own `computer_use` toolset is on there. Dispatching a tool does not check. In doubt, no."""
    try:
        from hermes_cli.tools_config import _get_platform_tools

        return "computer_use" in _get_platform_tools(copy.deepcopy(dict(config)), platform or "cli")
    except Exception:
        return False
