"""The agent that is running a turn, and what it can do."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from traceback import walk_stack
from typing import Any

from . import internals


def calling_agent() -> Any:
    """Hooks are not told. Newer Hermes keeps it in a context variable; 0.19 has it further up this thread's stack."""
    if bound := internals.ACTIVE_AGENT.loaded():
        return bound()
    frames = (frame for frame, _ in walk_stack(inspect.currentframe()) if frame.f_code.co_name == "run_conversation")
    return next(filter(None, (frame.f_locals.get("self") for frame in frames)), None)


def tool_names(agent: Any) -> frozenset[str]:
    """The tools that its model can call by their own names."""
    return frozenset(internals.TOOL_NAMES.of(agent) or ())


def streamer(agent: Any) -> Callable[[str], object] | None:
    """What writes into its reply as the user watches."""
    write: Callable[[str], object] | None = internals.STREAM.of(agent)
    return write


def delivers_context(*, has_images: bool, follows_unanswered: bool) -> bool:
    """Whether text that we inject after such a message reaches the model."""
    if has_images:
        return internals.CONTEXT_BESIDE_IMAGES.loaded() is not None
    return not follows_unanswered or internals.CONTEXT_AFTER_MERGING.loaded() is not None
