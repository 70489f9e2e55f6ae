"""One tool call's dealings with Jev: one deadline, as many requests as it takes, and one bill."""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Iterable, Mapping
from concurrent.futures import wait
from functools import partial
from typing import Any

import attrs

from hermes_switchyard import (
    MAX_REQUEST_BYTES,
    Deadline,
    Decision,
    Excerpt,
    JevError,
    Kit,
    Question,
    Reply,
    ToolCall,
    ToolError,
)

Result = Decision[Mapping[str, Any]]
Questions = Mapping[str, Question]

DEADLINE_SECONDS = 60
MAX_BATCH = 255
MAX_REQUESTS = 64
CONCURRENCY = 8  # the connections that the kernel keeps warm

_ENVELOPE_BYTES = 300
_MAX_UNSEEN = 20
_FILL = 0.9  # redaction can make text longer


class Asking:
    def __init__(self, kit: Kit[Any], call: ToolCall) -> None:
        self._kit, self._call = kit, call
        self._deadline = Deadline(call.args.get("deadline_seconds", DEADLINE_SECONDS))
        self._failure: JevError | None = None
        self._replies: list[Reply] = []

    @property
    def objection(self) -> str | None:
        """Why Jev may not be asked, if that is so. A call can withhold consent but never grant it."""
        if self._call.args.get("public_or_sanitized_data_ack") is False:
            return "ack_required"
        hosting = self._kit.hosting(self._call.turn)
        return None if hosting else hosting.reason

    def ask(self, state: object, questions: Questions) -> Reply:
        """An answer to every question, or `JevError`."""
        if objection := self.objection:
            raise JevError(objection)
        first, *others = batches(state, questions)
        if others:
            waiting = deque([first, *others])
            lanes = range(min(CONCURRENCY, len(waiting)))
            wait([self._kit.background(partial(self._send_all, state, waiting)) for _ in lanes])
        else:
            self._send(state, first)
        if self._failure:
            raise self._failure
        reply = self.reply
        if reply is None or questions.keys() - reply.answers.keys():
            raise JevError("invalid_response")
        return reply

    @property
    def reply(self) -> Reply | None:
        """Every answer so far, with the requests' bills added up."""
        replies = self._replies
        if len(replies) < 2:
            return next(iter(replies), None)
        return attrs.evolve(
            replies[0],
            answers={name: answer for reply in replies for name, answer in reply.answers.items()},
            input_tokens=_total(reply.input_tokens for reply in replies),
            output_tokens=_total(reply.output_tokens for reply in replies),
            cost=_total(reply.cost for reply in replies),
        )

    @property
    def accounting(self) -> dict[str, Any]:
        counted: dict[str, Any] = {"request_count": len(self._replies)}
        if reply := self.reply:
            counted["total_latency_ms"] = round(sum(each.latency_ms for each in self._replies), 1)
            counted["total_usage"] = {name: getattr(reply, name) for name in ("input_tokens", "output_tokens", "cost")}
        if unseen := dict.fromkeys(word for each in self._replies for word in each.unseen):
            counted["sent_as_aliases"] = list(unseen)[:_MAX_UNSEEN]
        return counted

    def result(self, outcome: str, reason: str, fields: Mapping[str, Any], **detail: object) -> Result:
        return Decision(outcome, reason, {**fields, **self.accounting}, detail, reply=self.reply)

    def error(self, error: JevError, **kept: object) -> Exception:
        """What to raise so that requests already paid for are reported."""
        if not self._replies:
            return error
        code = "invalid_response" if error.reason == "invalid_response" else "execution_failed"
        return ToolError(code, error.reason, partial_accounting=self.accounting, **kept)

    def _send_all(self, state: object, waiting: deque[dict[str, Question]]) -> None:
        while True:
            try:
                batch = waiting.popleft()
            except IndexError:
                return
            self._send(state, batch)

    def _send(self, state: object, questions: Questions) -> None:
        if self._failure:  # the call has failed, so spend no more on it
            return
        try:
            reply = self._kit.ask(state, questions, deadline=self._deadline.remaining, turn=self._call.turn)
        except JevError as error:
            self._failure = self._failure or error
        else:
            self._replies.append(reply)


def batches(state: object, questions: Questions) -> list[dict[str, Question]]:
    """The questions in order, in as few requests as hold them. Each request repeats the state."""
    room = MAX_REQUEST_BYTES - _ENVELOPE_BYTES - _size(state)
    if room <= 0:
        raise ToolError("invalid_request", f"state is too large: a request holds {MAX_REQUEST_BYTES:,} bytes")
    split: list[dict[str, Question]] = [{}]
    used = 0
    for name, question in questions.items():
        size = _size({name: question})
        if size > room:
            limit = f"a request holds {MAX_REQUEST_BYTES:,} bytes"
            raise ToolError("invalid_request", f"`{name[:80]}` is too large to send with the state: {limit}")
        if split[-1] and (used + size > room * _FILL or len(split[-1]) == MAX_BATCH):
            split.append({})
            used = 0
        split[-1][name] = question
        used += size
    if len(split) > MAX_REQUESTS:
        raise ToolError("invalid_request", f"questions need {len(split)} requests; the limit is {MAX_REQUESTS}")
    return split


def _size(value: object) -> int:
    try:
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=_as_sent)
    except RecursionError:
        raise JevError("request_too_deep") from None
    return len(text.encode(errors="surrogatepass"))


def _as_sent(value: Question | Excerpt) -> object:
    if isinstance(value, Excerpt):
        return value.text[: value.limit]
    return {"type": "choice", **attrs.asdict(value, recurse=False)}


def _total(amounts: Iterable[Any]) -> Any:
    """Unknown if any part is."""
    known = list(amounts)
    return None if None in known else sum(known)
