"""The one thing this feature needs from Hermes that the kernel does not offer."""

from __future__ import annotations

import sys


def interrupted() -> bool:
    """Whether the user has interrupted the tool call running on this thread."""
    # Only a Hermes that has loaded the module can have set the flag.
    check = getattr(sys.modules.get("tools.interrupt"), "is_interrupted", None)
    return bool(check and check())
