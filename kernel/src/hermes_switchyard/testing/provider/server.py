"""A scripted provider that keeps a prompt cache, reports usage, and refuses what real ones refuse."""

from __future__ import annotations

import json
import re
import threading
import time
from collections.abc import Callable, Collection, Mapping
from typing import Any, Literal, NamedTuple

from ..loopback import Exchange, Loopback
from ..model_server import Step, Use, is_conversation
from . import chat, messages, responses
from .cache import AutomaticCache, MarkedCache, NoCache
from .checks import check_history, check_markers
from .parts import CHARACTERS_PER_TOKEN, Answer, Event, Part, RefusedError, Reply, Request, Tokens, compact
from .thinking import STALE, Signatures

Wire = Literal["chat", "openrouter", "anthropic", "responses"]

_BINDS_THINKING = re.compile(r"claude-((fable|mythos)-5[-.][1-9]|(opus|sonnet|haiku)-5[-.]5)|gpt-6")
_TAKES_EFFORT_MARKERS = re.compile(r"claude-((fable|mythos)-5[-.][1-9]|opus-5|sonnet-5[-.]5)|gpt-6")
_CACHES: Mapping[str, Callable[[], MarkedCache | AutomaticCache | NoCache]] = {
    "marked": MarkedCache,
    "automatic": AutomaticCache,
    "none": NoCache,
}
_FORMATS = {"/chat/completions": chat, "/messages": messages, "/responses": responses}


class _Route(NamedTuple):
    path: str
    api_mode: str
    model: str
    cache: str


# Hermes decides from words in the URL whether to send markers and thinking, so the paths carry those words.
_ROUTES = {
    "chat": _Route("/v1", "chat_completions", "mock-1", "automatic"),
    "openrouter": _Route("/openrouter/nousresearch/v1", "chat_completions", "anthropic/claude-opus-4.7", "marked"),
    "anthropic": _Route("/anthropic.com", "anthropic_messages", "claude-opus-4-7", "marked"),
    "responses": _Route("/v1", "codex_responses", "gpt-5.4", "automatic"),
}


class Call(NamedTuple):
    """One answered request of the conversation."""

    body: dict[str, Any]
    tokens: Tokens
    effort: str
    """The level that the model ran at, after any markers in the history."""
    dropped: list[str]
    """The paths of the stale thinking blocks that the model was not shown."""


class FakeProvider(Loopback):
    """`model` decides, as in life, whether thinking is bound and effort markers are taken."""

    def __init__(self, wire: Wire, model: str = "", cache: Literal["", "marked", "automatic", "none"] = "") -> None:
        super().__init__()
        route = _ROUTES[wire]
        self.url = self.origin + route.path
        self.api_mode = route.api_mode
        self.model = model or route.model
        self.marked = route.cache == "marked"
        self.script: list[Step | Reply] = []
        """The next steps of the conversation. When it runs out, `respond` takes over."""
        self.respond: Callable[[dict[str, Any]], Step | Reply] = lambda request: "Done."
        self.respond_aside: Callable[[dict[str, Any]], Step | Reply] = lambda request: "A title"
        self.thinking = ""
        """What the model thinks before each step that has no thinking of its own."""
        self.requests: list[dict[str, Any]] = []
        """The conversation's requests, refused ones included."""
        self.asides: list[dict[str, Any]] = []
        """The others: titles, summaries and smart approvals."""
        self.calls: list[Call] = []
        self.refusals: list[str] = []
        self.ahead = 0.0
        """How many seconds the provider's clock is ahead of the real one."""
        self._cache = _CACHES[cache or route.cache]()
        self._signatures = Signatures()
        self._lock = threading.Lock()

    @property
    def cost(self) -> float:
        """The conversation's bill, in units of one uncached input token."""
        return sum(call.tokens.cost for call in self.calls)

    def wait(self, seconds: float) -> None:
        """The kernel's clock follows in `Hermes.python` and `Hermes.converse`, but not in the `hermes` command."""
        self.ahead += seconds

    def serve(self, exchange: Exchange) -> None:
        body = json.loads(exchange.raw)
        path = exchange.path.partition("?")[0]
        wire = next((wire for ending, wire in _FORMATS.items() if path.endswith(ending)), None)
        if path == "/wait":
            self.wait(body)
            exchange.reply(time.time() + self.ahead)
        elif wire is None:  # one of Hermes's probes
            exchange.reply({}, 404)
        else:
            self._serve_model(exchange, body, wire)

    def _serve_model(self, exchange: Exchange, body: dict[str, Any], wire: Any) -> None:
        betas = [beta.strip() for beta in exchange.headers.get("anthropic-beta", "").split(",")]
        try:
            with self._lock:
                answer = self._answer(body, lambda: wire.read(body, betas))
        except RefusedError as refusal:
            self.refusals.append(str(refusal))
            exchange.reply(_error(str(refusal)), 400)
            return
        if isinstance(answer, int):
            exchange.reply(_error("Scripted refusal"), answer)
        elif body.get("stream"):
            stream = "".join(map(_framed, wire.events(answer)))
            exchange.reply(stream.encode(), headers={"Content-Type": "text/event-stream"})
        else:
            exchange.reply(wire.whole(answer))

    def _answer(self, body: dict[str, Any], read: Callable[[], Request]) -> Answer | int:
        main = is_conversation(body)
        (self.requests if main else self.asides).append(body)
        try:
            model, request = body["model"], read()
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise RefusedError(f"Malformed request: {error!r}") from error
        request, dropped = self._admit(model, request)

        step = self.respond_aside(body) if not main else self.script.pop(0) if self.script else self.respond(body)
        if isinstance(step, int):
            return step
        reply = _reply(step, self.thinking if main else "", [p.name for p in request.parts if p.kind == "tool"])
        written = len(reply.thinking + reply.text) + sum(len(use.tool + compact(use.args)) for use in reply.uses)
        tokens = self._cache.bill(model, request, time.time() + self.ahead)._replace(
            output=written // CHARACTERS_PER_TOKEN, thinking=len(reply.thinking) // CHARACTERS_PER_TOKEN
        )
        if main:
            self.calls.append(Call(body, tokens, _effort(request, waits_for_input="input" not in body), dropped))
        signature = self._signatures.sign(reply.thinking, request.parts) if reply.thinking else ""
        return Answer(str(len(self.requests)), model, reply, signature, tokens, dropped)

    def _admit(self, model: str, request: Request) -> tuple[Request, list[str]]:
        """The request as the model reads it, and the paths of the thinking that it does not."""
        check_markers(request.parts)
        check_history(request.parts)
        for part in request.parts:
            if part.kind == "effort" and not _TAKES_EFFORT_MARKERS.search(model):
                raise RefusedError(f"{part.path}: {model} cannot change its effort within a conversation")
        stale = self._signatures.stale(request.parts)
        if not stale or not _BINDS_THINKING.search(model):
            return request, []
        if not request.drops_stale_thinking:
            raise RefusedError(f"{stale[0].path}: {STALE}")
        kept = [part for part in request.parts if part not in stale]
        return request._replace(parts=kept), [part.path for part in stale]


def _reply(step: Any, thinking: str, offered: Collection[str]) -> Reply:
    if isinstance(step, str):
        step = Reply(step)
    elif not isinstance(step, Reply):
        step = Reply(uses=[step] if isinstance(step, Use) else step)
    return Reply(step.text, [use.given(offered) for use in step.uses], step.thinking or thinking)


def _effort(request: Request, waits_for_input: bool) -> str:
    """Anthropic applies a marker from the user's next message, or at once if it comes straight after one."""
    level = asked = request.effort
    before: Part | None = None
    for part in request.parts:
        if part.kind == "effort":
            asked = part.text
        if not waits_for_input or part.kind == "user" or (part.kind == "effort" and before and before.kind == "user"):
            level = asked
        before = part
    return level


def _error(message: str) -> Mapping[str, Any]:
    return {"type": "error", "error": {"type": "invalid_request_error", "message": message}}


def _framed(event: Event) -> str:
    name, data = event
    heading = f"event: {name}\n" if name else ""
    return f"{heading}data: {data if isinstance(data, str) else json.dumps(data)}\n\n"
