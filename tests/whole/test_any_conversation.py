"""Seeded conversations against a strict provider: each wire format, with pauses, restarts and any features."""

import json
import random
import re

import pytest

from hermes_switchyard.prompt import Prompt, Route
from hermes_switchyard.testing import FakeProvider, Host
from hermes_switchyard.testing.provider import chat, messages, responses
from hermes_switchyard_bill._hermes import Head
from hermes_switchyard_bill.replay import transcripts
from hermes_switchyard_bill.replay.recordings import Use

FEATURES = ["cache", "context", "effort", "prefix", "routing", "supervisor"]
WIRES = {
    "chat": (transcripts.Chat, chat, ["mock-1"]),
    "anthropic": (transcripts.Anthropic, messages, ["claude-opus-4-7", "claude-opus-5-5"]),
    "responses": (transcripts.Responses, responses, ["gpt-5.4", "gpt-6"]),
}
MESSAGES = ["thanks", "find the race condition", "remind me every Monday", "merge these PDF files", "go on", "hi"]
SYSTEM = "You are Hermes. " * 1_200 + "\n\nHost: Linux\n\nConversation started: Monday"
ANCHOR = re.compile(r"evidence_id=(ev_\w+)")


def tool(name):
    prose = f"Use {name} for its job. " + "It has many rules. " * 60
    parameters = {"type": "object", "properties": {"path": {"type": "string", "description": prose}}}
    return {"function": {"name": name, "description": prose, "parameters": parameters}}


TOOLS = [tool(name) for name in ("cronjob", "jev_context_rehydrate", "read_file", "terminal", "write_file")]


def any_use(rng):
    name = f"/app/{rng.randrange(6)}.py"
    text = "\n".join(f'def f{rng.random()}(): return "é{"x" * 80}"' for _ in range(rng.choice([1, 40, 200])))
    return rng.choice(
        [
            Use("read_file", {"path": name}, json.dumps({"content": text})),
            Use("write_file", {"path": name, "content": text}, '{"bytes_written": 1}'),
            Use(
                "terminal", {"command": f"ls {name}"}, json.dumps({"output": text, "exit_code": rng.choice([0, 0, 1])})
            ),
            Use("cronjob", {"path": name}, "scheduled"),
        ]
    )


class Conversation:
    def __init__(self, host, provider, wire, rng):
        self.host, self.provider, self.rng = host, provider, rng
        transcript, self._wire, _ = WIRES[wire]
        self.transcript = transcript(provider.model, Head(None, TOOLS, [SYSTEM], "5m", keeps_old_thinking=True))
        self.route = {**transcript.route, "model": provider.model}
        self.host.time, self._previous, self._calls = 2e9, None, 0

    def restart(self):
        old, self.host = self.host, Host(self.host.path)
        old.close()
        self.host.time, self.host.histories = old.time, old.histories
        self.host.start()

    def take_turn(self, message):
        turn = self.host.turn(message, platform="telegram", **self.route)
        self.transcript.add_user(turn.history[-1].get("api_content", message))
        for _ in range(self.rng.choice([0, 2, 7])):
            uses = [any_use(self.rng) for _ in range(self.rng.choice([1, 1, 3]))]
            calls = {f"call_{self._calls}_{index}": use for index, use in enumerate(uses)}
            self._ask(turn, "", calls)
            for call_id, use in calls.items():
                held = turn.before_tool(use.tool, use.arguments, call_id)
                result, status = (json.dumps({"error": held["message"]}), "blocked") if held else (use.result, "ok")
                self.transcript.add_result(call_id, turn.after_tool(use.tool, use.arguments, result, status, call_id))
        self._ask(turn, "Done.", {})
        self._fetch_everything(turn.sent)
        turn.finish()

    def _ask(self, turn, reply, calls):
        self._calls += 1
        self.host.time += (pause := self.rng.choice([5, 5, 5, 5, 400, 4_000]))
        self.provider.wait(pause)
        body = turn.request(self.transcript.body(), **self.route)
        self._check_against_previous(turn)
        betas = body.pop("extra_headers", {}).get("anthropic-beta", "").split(",")
        body |= body.pop("extra_body", {}) | {"stream": True}  # as the SDKs do
        answer = self.provider._answer(body, lambda: self._wire.read(body, betas))  # raises if it is not valid
        assert answer.dropped == []
        tokens = answer.tokens
        written = tokens.written + tokens.written_for_an_hour
        turn.respond(input_tokens=tokens.fresh, cache_read_tokens=tokens.read, cache_write_tokens=written)
        self.transcript._signature = lambda: answer.signature
        self.transcript.add_reply(reply, answer.reply.thinking, calls)

    def _check_against_previous(self, turn):
        sent = turn.sent or Prompt.read(self.transcript.body(), Route(**self.route))
        previous, self._previous = self._previous, sent
        if previous and (changed := sent.first_difference(previous)) < len(previous.blocks):
            assert changed >= sent.history_start
            assert self.host.receipts("context", "before_request")[-1].outcome == "set_aside"
            assert self.host.receipts()[-1].turn_id == self.host.receipts("context", "before_request")[-1].turn_id
            assert previous.blocks[changed].kind in ("call", "result", "thinking")

    def _fetch_everything(self, sent):
        self.left_out = [block for block in (sent.blocks if sent else ()) if ANCHOR.search(block.text)]
        for block in self.rng.sample(self.left_out, min(len(self.left_out), 2)):
            fetched = self.host.call_tool("jev_context_rehydrate", {"evidence_id": ANCHOR.search(block.text)[1]})
            original = block.original if block.kind == "result" else json.loads(block.original)["content"]
            assert fetched["content"] == original


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("wire", WIRES)
def test_every_request_is_valid_steady_and_loses_nothing(switchyard, faults, wire, seed):
    rng = random.Random(f"{wire} {seed}")
    features = FEATURES if seed < 2 else rng.sample(FEATURES, 3)
    host = switchyard(features, {"loop_breaker": True, "repeated_output_compaction": True})
    host.add_skill("pdf-tools", "Merge, split and fill in PDF files and forms", "Merge PDF files with qpdf.")
    models = WIRES[wire][2]
    with FakeProvider(wire, models[seed % len(models)]) as provider:
        provider.thinking = "" if wire == "chat" else "hm"
        conversation = Conversation(host, provider, wire, rng)
        for _ in range(10):
            conversation.take_turn(rng.choice(MESSAGES))
            if rng.random() < 0.3:
                conversation.restart()
    assert faults(conversation.host) == []
    assert conversation.left_out or seed >= 2
    conversation.host.close()
