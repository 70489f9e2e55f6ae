"""What features are told: Hermes's callbacks as typed values."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar, cast

from attrs import Factory, define, field, frozen

from ..prompt import NO_CACHE, CacheState, Miss, Prompt, Route, Rules
from ..text import messages, pastes
from ..text.wrappers import Unwrapped, unwrap
from . import tool_kinds
from .deadline import Deadline

T = TypeVar("T")

_BRIDGE = "tool_call"


@define(eq=False)
class _Scope:
    _states: dict[object, object] = field(factory=dict, init=False, repr=False)

    def state(self, factory: Callable[[], T]) -> T:
        """The one `factory()` that lives as long as this does. The kernel bounds how many are kept."""
        if factory not in self._states:
            self._states.setdefault(factory, factory())
        return cast("T", self._states[factory])


@define(eq=False)
class Conversation(_Scope):
    id: str
    turn: Turn | None = field(default=None, repr=False)
    """The latest turn."""
    parent: Conversation | None = field(default=None, repr=False)
    """The conversation that a subagent works for, or whose script made a tool call."""


@define(eq=False)
class Turn(_Scope):
    """One user message and everything done to answer it."""

    id: str
    conversation: Conversation
    message: str = field(default="", repr=False)
    """The text parts of the message, as Hermes passed them."""
    history: Sequence[Mapping[str, Any]] = field(default=(), repr=False)
    """The earlier messages, until the turn ends. Injected context is in a user message's `api_content`."""
    platform: str = ""
    model: str = ""
    attended: bool = False
    """A person is there to read a line or answer a prompt."""
    may_change_settings: bool = True
    """False in a gateway, unless the message is an admin's. Nothing lasting should be learned from such a turn."""
    accepts_context: bool = True
    """False where Hermes would drop it: after an unanswered message and, on 0.19, beside images."""
    has_images: bool = False
    tools: frozenset[str] = field(default=frozenset(), repr=False)
    """The tools that the model can call by their own names. Empty if that is not known."""
    host_policy: object = None
    """The host's `turn_egress_policy`, if it sent one."""
    task: str = ""
    """Hermes's id for the turn's terminal and scripts."""
    agent: Any = field(default=None, repr=False)
    """Hermes's `AIAgent`, until the turn ends, if it can be found. Only a feature's `_hermes.py` should look at it."""
    sent: Prompt | None = field(default=None, init=False, repr=False)
    """The latest request as it went to the provider, until the turn ends. `sent.plain` is without any edit."""
    lines: dict[str, str] = field(factory=dict, init=False, repr=False)
    """What the kernel will show under the reply, by feature."""

    @property
    def caller(self) -> Turn:
        """For a tool call from inside `execute_code`, the turn that runs the script. Otherwise this one."""
        parent = None if self.conversation.id else self.conversation.parent
        return (parent and parent.turn) or self

    @cached_property
    def _unwrapped(self) -> Unwrapped:
        return unwrap(self.message, self.platform)

    @property
    def request(self) -> str:
        """The user's own words, without what a gateway, cron, a skill or an attachment wraps around them."""
        return self._unwrapped.request

    @property
    def quoted(self) -> str:
        """The message that the user replied to, if any. It is context, and never the request."""
        return self._unwrapped.quoted

    @property
    def attachments(self) -> bool:
        """Images or files came with the message, so its words may not be the whole task."""
        return self.has_images or self._unwrapped.has_attachments

    @cached_property
    def parted(self) -> pastes.Parted:
        """The request as prose and pasted blocks."""
        return pastes.part(self.request)

    @property
    def prose(self) -> str:
        """The request without what was pasted into it. Empty if it is all paste."""
        return self.parted.prose

    @cached_property
    def earlier_requests(self) -> tuple[str, ...]:
        """The user's last few requests, newest first."""
        return messages.earlier_requests(self.history, self.platform)

    @property
    def previous(self) -> str:
        return next(iter(self.earlier_requests), "")

    @property
    def invokes_skill(self) -> bool:
        """Hermes has loaded a skill already: the user typed `/skill`, or a cron job or a channel names one."""
        return self._unwrapped.invokes_skill

    def how_to_call(self, tool: str, **arguments: object) -> str:
        """Words to follow "call" in a note to the model. Hermes may have put the tool behind `tool_call`."""
        given = json.dumps(arguments, ensure_ascii=False)
        if _BRIDGE in self.tools and tool not in self.tools:
            return f'{_BRIDGE} with name "{tool}"' + (f" and arguments {given}" if arguments else "")
        return f"{tool} with {given}" if arguments else tool

    def release(self) -> None:
        """Let go of what is large, since the conversation keeps its latest turn. A state may have a `release` too."""
        self.history, self.agent, self.sent = (), None, None
        for state in list(self._states.values()):
            if release := getattr(state, "release", None):
                release()

    def hosted_deadline(self, seconds: float) -> Deadline:
        """What is left of `seconds`, counted from the first hosted request made in deciding this turn."""
        return Deadline(seconds - self.state(_first_hosted_request).elapsed_ms / 1000)


def _first_hosted_request() -> Deadline:
    return Deadline(0)


@frozen
class ModelRequest:
    turn: Turn
    route: Route
    body: Mapping[str, Any]
    """The provider call's keyword arguments, before any feature's edit. Do not mutate them."""
    number: int = 1
    """1 on the turn's first call."""
    prompt: Prompt = Factory(lambda self: Prompt.read(self.body, self.route), takes_self=True)
    """The request in any wire format, with the conversation's lasting edits and those of earlier features."""
    cache: CacheState = Factory(lambda self: CacheState(self.prompt), takes_self=True)


@frozen
class ModelResponse:
    turn: Turn
    route: Route
    usage: Mapping[str, int]
    """Hermes's counts: `input_tokens` (uncached), `output_tokens`, `cache_read_tokens` and so on."""
    number: int = 1
    rules: Rules = NO_CACHE
    miss: Miss | None = None
    """What the provider's cache did not serve, and why."""


@frozen
class ToolCall:
    turn: Turn
    name: str
    args: Mapping[str, Any] = Factory(dict)
    id: str = ""

    @property
    def kind(self) -> tool_kinds.ToolKind:
        return tool_kinds.tool_kind(self.name)

    @property
    def digest(self) -> str:
        """Of the arguments, so that a remembered approval can be bound to exactly this input."""
        return hashlib.sha256(json.dumps(self.args, sort_keys=True, default=str).encode()).hexdigest()


@frozen
class ToolResult:
    call: ToolCall
    text: str = field(repr=False)
    status: str = "ok"
    """Hermes's `ok`, `error` or `blocked`. A shell command that exits 1 is `ok`: use `failed`."""

    @cached_property
    def data(self) -> Mapping[str, Any]:
        """The result as a JSON object; empty if it is not one."""
        try:
            value = json.loads(self.text)
        except (ValueError, RecursionError):
            return {}
        return value if isinstance(value, dict) else {}

    @property
    def failed(self) -> bool:
        return tool_kinds.failed(self.status, self.data)


@frozen
class Draft:
    """The reply a turn is about to finish with."""

    turn: Turn
    text: str
    changed_paths: Sequence[str] = ()
    attempt: int = 0


@frozen
class Review:
    turn: Turn
    command: str
    surface: str
    """`smart` when the reviewer is a model."""
    description: str = ""
    """Why Hermes flagged the command."""


@frozen
class VerificationPassed:
    """Announced when a test, build or other check of the work has passed."""

    conversation: Conversation
