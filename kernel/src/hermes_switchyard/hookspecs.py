"""The whole extension contract.

A feature is a module of `@hookimpl` functions, each taking any subset of its spec's arguments. `kit` is the
feature's handle on the profile being served. A hook that acts returns a `Decision`: the kernel writes the
receipt and, unless the feature is in shadow, applies the effect. `None` means there was nothing to decide.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from collections.abc import Callable, Iterable, Mapping, Sequence

    from .contract.contributions import Check, Command, Figure, Tool
    from .contract.decisions import (
        AddContext,
        Advise,
        AskUser,
        Block,
        Continue,
        Decision,
        Hold,
        Inquiry,
        Replace,
    )
    from .contract.events import Conversation, Draft, ModelRequest, ModelResponse, Review, ToolCall, ToolResult, Turn
    from .contract.kit import Kit
    from .prompt import EditPrompt, EditRequest

hookspec = pluggy.HookspecMarker("hermes_switchyard")
hookimpl = pluggy.HookimplMarker("hermes_switchyard")


# A turn, in order. The features in one hook share `feature_timeout_seconds`.


@hookspec
def decide_turn(kit: Kit[Any], turn: Turn) -> Decision[AddContext] | Inquiry | None:
    """Decide about a new message on the device, or add an `Inquiry` to the turn's one Jev request.

    Features are called side by side, so none can count on another having decided.
    """


@hookspec
def before_request(kit: Kit[Any], request: ModelRequest) -> Decision[EditPrompt | EditRequest] | None:
    """Change a request to the main model. Each feature sees the `EditPrompt`s made before it."""


@hookspec
def edit_rejected(kit: Kit[Any], request: ModelRequest, edit: EditPrompt | EditRequest) -> None:
    """The provider refused this feature's edit. The kernel sends the rest of the turn without it."""


@hookspec
def after_response(kit: Kit[Any], response: ModelResponse) -> Decision[None] | None:
    """Observe the main model's token usage."""


@hookspec
def hold_tool(kit: Kit[Any], call: ToolCall) -> Decision[Hold] | None:
    """Send a tool call back to the model before anyone is asked about it."""


@hookspec
def before_tool(kit: Kit[Any], call: ToolCall) -> Decision[AskUser | Block] | None:
    """Ask the user about a tool call, or block it. Nothing can grant one."""


@hookspec
def before_review(kit: Kit[Any], review: Review) -> None:
    """Hermes is about to ask the user, or its smart reviewer, to approve a command."""


@hookspec
def after_tool(kit: Kit[Any], result: ToolResult) -> Decision[None] | None:
    """Observe any tool call's result once, before any edit; blocked ones too. Parallel calls arrive concurrently."""


@hookspec
def edit_tool_result(kit: Kit[Any], result: ToolResult) -> Decision[Replace | Advise] | None:
    """Change a result before the model first sees it. Each feature sees the replacements made before it."""


@hookspec
def before_finish(kit: Kit[Any], draft: Draft) -> Decision[Continue] | None:
    """Send a turn that edited files back for one more round."""


@hookspec
def after_turn(kit: Kit[Any], turn: Turn) -> Decision[None] | None:
    """The turn is over. One that dies on a provider error never gets here."""


# Cooperation


@hookspec
def services(kit: Kit[Any]) -> Mapping[type, object] | None:
    """Offer implementations of the protocols in `services.py`; others find them with `kit.service`."""


@hookspec
def on_event(kit: Kit[Any], event: object) -> None:
    """Hear what a feature passed to `kit.announce`."""


# Start-up


@hookspec
def tools(kit: Kit[Any]) -> Iterable[Tool] | None:
    """Offer tools to the main model. Runs while Hermes starts, so import nothing heavy."""


@hookspec
def extend_hermes(kit: Kit[Any], ctx: Any) -> None:
    """Register what only this feature needs, such as a skill or a context engine, on Hermes's context."""


@hookspec
def warm_up(kit: Kit[Any]) -> None:
    """Load libraries, models and indexes. Runs once per profile, off the turn's path, and never downloads."""


@hookspec
def prepare(kit: Kit[Any], progress: Callable[[str], None]) -> None:
    """Fetch and build whatever is missing, however long it takes. Called by `setup`, `try` and `eval`."""


# Commands


@hookspec
def commands(kit: Kit[Any]) -> Iterable[Command] | None:
    """Add `switchyard` subcommands."""


@hookspec
def slash(
    kit: Kit[Any],
    words: list[str],
    conversation: Conversation | None,
    last_turn: Turn | None,
    may_change_settings: bool,
) -> str | None:
    """Answer `/switchyard <feature> <words>`. `conversation` is `None` when Hermes does not say which.

    `last_turn` is the asker's latest. Change nothing that others share unless `may_change_settings`.
    """


@hookspec
def explain(kit: Kit[Any], turn: Turn) -> Iterable[str] | None:
    """Add lines of evidence to `/switchyard why` and `try --why`, from what the feature kept in `turn.state`."""


@hookspec
def add_try_options(kit: Kit[Any], parser: ArgumentParser) -> None:
    """Add options to `switchyard try`."""


@hookspec
def try_out(kit: Kit[Any], options: Namespace) -> Decision[Any] | None:
    """Act on those options before `prepare` and the trial turn run. A returned decision is shown."""


@hookspec
def preview_setup(kit: Kit[Any], features: Sequence[str], settings: Mapping[str, object]) -> Iterable[str] | None:
    """Open `setup` with what the recommended `features` and `settings` would do for this user, within seconds."""


@hookspec
def status(kit: Kit[Any]) -> Iterable[Check] | None:
    """Add offline checks to `switchyard status`."""


@hookspec
def report(kit: Kit[Any], totals: Mapping[str, float]) -> Iterable[Figure] | None:
    """Turn the sums of this feature's `Decision.amounts` into figures for `switchyard wow`."""
