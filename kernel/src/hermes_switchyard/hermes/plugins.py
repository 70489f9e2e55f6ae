"""Our place among Hermes's hooks and tools."""

from __future__ import annotations

import logging
from collections.abc import Callable
from functools import cache
from typing import Any

from . import internals

_QUIET_CHECK = "switchyard_offers_tool"


def dispatch(ctx: Any, tool: str, args: dict[str, Any], **context: object) -> Any:
    if ctx is not None:
        return ctx.dispatch_tool(tool, args, **context)
    _load_tools()  # outside Hermes's process, nothing has registered the tools yet
    return internals.TOOL_REGISTRY.find().dispatch(tool, args, **context)


@cache
def _load_tools() -> None:
    internals.TOOL_DISCOVERY.find()()


def run_last(ctx: Any, hook: str, callback: Callable[..., object]) -> None:
    """The first directive wins, so ours must come last or a question would hide another plugin's block."""
    hooks = internals.HOOKS.of(internals.PLUGIN_MANAGER.of(ctx)) or {}
    callbacks = hooks.get(hook, [])
    if callback in callbacks[:-1]:
        hooks[hook] = [*(other for other in callbacks if other is not callback), callback]


def run_first(ctx: Any, kind: str, callback: Callable[..., object]) -> None:
    """Hermes 0.19 keeps only the last request that middleware returns. Later callbacks see ours, which is in place."""
    middleware = internals.MIDDLEWARE.of(internals.PLUGIN_MANAGER.of(ctx)) or {}
    callbacks = middleware.get(kind, [])
    if callback in callbacks[1:]:
        middleware[kind] = [callback, *(other for other in callbacks if other is not callback)]


def quiet_check(check: Callable[[], bool]) -> Callable[[], bool]:
    """A `check_fn` whose "no" stays out of `errors.log`: our tools are hidden on purpose until they are of use."""

    def offers_tool() -> bool:
        return check()

    offers_tool.__qualname__ = _QUIET_CHECK
    logging.getLogger(internals.TOOL_REGISTRY.modules[0]).addFilter(_is_news)
    return offers_tool


def _is_news(record: logging.LogRecord) -> bool:
    said = record.args if isinstance(record.args, tuple) else ()
    return not (_QUIET_CHECK in said and "returned False" in said)
