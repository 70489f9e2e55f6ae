"""Playing one recording through the kernel, as Hermes's loop would have run it."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Literal, NamedTuple

from attrs import Factory, define, evolve

from hermes_switchyard.driver import DrivenTurn, Driver
from hermes_switchyard.prompt import CHARS_PER_TOKEN, Charge, Prompt, ProviderCache, Route, Rules

from .._hermes import Head
from .recordings import Recording, Step, Use
from .sight import Sight
from .transcripts import EFFORT, Calls, arguments_of, chat_reply, wire_for

Hidden = Literal["edits", "details"]

_EDITING_TOOLS = ("patch", "write_file")


@define
class Tally:
    """One conversation, played once. Costs are in units of one uncached input token."""

    cost: float = 0.0
    calls: int = 0
    prompt_tokens: float = 0.0
    cache_read_tokens: float = 0.0
    output_tokens: float = 0.0
    sent_back: int = 0
    """Extra model calls, because a feature held a tool call or would not let a turn end."""
    edits: int = 0
    hidden_edits: int = 0
    hidden_details: int = 0
    """Other replies that use a name, path or number which was out of view."""
    calls_at_lower_effort: int = 0
    prefix_tokens: float = 0.0
    """The tools and system prompt of the first request."""
    charges: list[Charge] = Factory(list)


class Stage(NamedTuple):
    """What the conversations of one run share."""

    driver: Driver
    cache: ProviderCache
    rules: Rules
    model: str
    charged: tuple[Hidden, ...]
    """What costs an extra call when it is out of view."""


class Player:
    def __init__(self, stage: Stage, head: Head, recording: Recording, session: str) -> None:
        self.tally = Tally()
        self._stage = stage
        self._agent = head.agent
        self._recording = recording
        self._session = session
        self._transcript = wire_for(stage.model, stage.rules.cache)(stage.model, head)
        self._route = {**self._transcript.route, "model": stage.model}
        self._sight = Sight()
        self._numbers = count(1)
        self._changed_paths: set[str] = set()
        self._sent: Prompt | None = None
        self._turn: DrivenTurn

    def play(self, start: float) -> Iterator[float]:
        """Gives the time of each step before playing it, so that conversations which overlapped can take turns."""
        steps, in_turn = self._recording.steps, False
        for step in steps:
            yield start + step.asked_at
            self._stage.driver.time = start + step.asked_at
            if step.typed or not in_turn:
                self._begin(step.said or "Continue.")
            elif step.said:
                self._add_user(step.said)
            self._play(step, start + step.answered_at)
            in_turn = bool(step.uses)
        if in_turn:
            self._turn.finish("")
        self._stage.driver.histories.pop(self._session, None)

    def _begin(self, message: str) -> None:
        event = {**self._route, "agent": self._agent}
        self._turn = DrivenTurn(self._stage.driver, message, self._session, self._recording.platform, event)
        self._turn.route = self._route
        self._transcript.add_user(self._turn.history[-1].get("api_content", message))
        self._changed_paths = set()

    def _play(self, step: Step, answered_at: float) -> None:
        prompt = self._request()
        needs = self._sight.needs(step, prompt)
        self.tally.edits += needs.edits
        self.tally.hidden_edits += needs.hidden_edits
        self.tally.hidden_details += bool(needs.for_details)
        needed = {"edits": needs.for_edits, "details": needs.for_details}
        if fetches := [use for hidden in self._stage.charged for use in needed[hidden]]:
            self._run(self._answer(prompt, Step(0, 0, uses=fetches)), gated=False)
            prompt = self._request()

        calls = self._answer(prompt, step)
        self._stage.driver.time = answered_at
        if not calls:
            self._end(step)
        elif held := self._run(calls, gated=True):
            self.tally.sent_back += 1
            self._run(self._answer(self._request(), Step(0, 0, uses=held)), gated=True, again=True)

    def _end(self, step: Step) -> None:
        nudge = self._changed_paths and self._turn.verify(step.reply, sorted(self._changed_paths))
        if nudge:
            self.tally.sent_back += 1
            self._turn.history.append(chat_reply(step.reply, {}))
            self._add_user(nudge["message"])
            self._answer(self._request(), evolve(step, thinking_chars=0))
        self._turn.finish(step.reply)

    def _add_user(self, text: str) -> None:
        self._turn.history.append({"role": "user", "content": text})
        self._transcript.add_user(text)

    def _request(self) -> Prompt:
        """The next request, as the kernel would have Hermes send it."""
        original = self._transcript.body()
        body = self._turn.shape(dict(original), original)
        self._sent = self._turn.sent or Prompt.read(body, Route(**self._route), after=self._sent)
        return self._sent

    def _answer(self, prompt: Prompt, step: Step) -> Calls:
        """Charge the request, and add the step's reply to the conversation."""
        stage, tally = self._stage, self.tally
        charge = stage.cache.send(prompt, stage.rules, stage.driver.time or 0)
        written = step.thinking_chars + len(step.reply) + sum(len(use.tool + arguments_of(use)) for use in step.uses)
        output = written / CHARS_PER_TOKEN
        tally.calls += 1
        tally.cost += charge.cost(stage.rules) + output * stage.rules.output
        tally.prompt_tokens += charge.tokens
        tally.cache_read_tokens += charge.read
        tally.output_tokens += output
        tally.calls_at_lower_effort += _level(prompt) != EFFORT
        tally.prefix_tokens = tally.prefix_tokens or prompt.tokens(0, prompt.history_start)
        tally.charges.append(charge)
        self._turn.respond(
            input_tokens=round(charge.uncached),
            cache_read_tokens=round(charge.read),
            cache_write_tokens=round(charge.written + charge.written_long),
            prompt_tokens=round(charge.tokens),
            output_tokens=round(output),
            reasoning_tokens=step.thinking_chars // CHARS_PER_TOKEN,
        )

        calls = {f"{self._session}_{next(self._numbers)}": use for use in step.uses}
        self._transcript.add_reply(step.reply, "." * step.thinking_chars, calls)
        if calls:
            self._turn.history.append(chat_reply(step.reply, calls))
        return calls

    def _run(self, calls: Calls, *, gated: bool, again: bool = False) -> list[Use]:
        """Give each call its recorded result, and return those that a feature held. None is held `again`."""
        held = []
        for call_id, use in calls.items():
            directive = self._turn.before_tool(use.tool, use.arguments, call_id) if gated else None
            if directive and directive["action"] == "block" and not again:
                held.append(use)
                refusal = json.dumps({"error": directive["message"]}, ensure_ascii=False)
                result = self._turn.after_tool(use.tool, use.arguments, refusal, "blocked", call_id)
            else:
                result = self._turn.after_tool(use.tool, use.arguments, use.result, "ok", call_id)
                self._sight.saw(call_id, use)
                if use.tool in _EDITING_TOOLS:
                    self._changed_paths.add(str(use.arguments.get("path", "")))
            self._turn.history.append({"role": "tool", "name": use.tool, "tool_call_id": call_id, "content": result})
            self._transcript.add_result(call_id, result)
        return held


def _level(prompt: Prompt) -> str:
    marks: Sequence[str] = [block.text for block in prompt.blocks if block.kind == "effort"]
    return marks[-1] if marks else prompt.effort.level
