"""A simulation of what conversations cost under prompt caching: plain Hermes, always lowering, and Switchyard.

The messages are real rows and the decisions are the feature's own, through the kernel's hooks. The conversations, the
thinking lengths and the providers are simulated, and answer quality is not.
"""

from __future__ import annotations

import argparse
import math
import random
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple
from unittest.mock import patch

from hermes_switchyard.console.datasets import read_rows
from hermes_switchyard.testing import Host
from hermes_switchyard_effort.costs import Stake

PREFIX = 14_000  # tokens of system prompt and tools
SYSTEM = {"role": "system", "content": "word" * PREFIX}
COMPACT_AT = 150_000
THINKING = {"low": 200, "medium": 1_200, "keep": 2_500}  # median tokens a turn at high
SCALE = {"low": 0.3, "medium": 0.6, "high": 1.0}  # not the feature's own estimates


class Kind(NamedTuple):
    share: float
    turns: tuple[int, int]
    labels: tuple[float, float, float]
    """Weights of low, medium and keep."""
    tool_rounds: tuple[int, int, int]
    """At most, for each label."""
    pause_chance: float
    """That the user is away for longer than a cache lasts."""


KINDS = {
    "cron": Kind(0.15, (1, 1), (0.30, 0.55, 0.15), (1, 2, 4), 0),
    "one-off": Kind(0.25, (1, 1), (0.40, 0.40, 0.20), (1, 2, 4), 0),
    "short chat": Kind(0.25, (2, 4), (0.45, 0.35, 0.20), (1, 2, 4), 0.15),
    "messaging": Kind(0.15, (6, 16), (0.50, 0.35, 0.15), (1, 2, 3), 0.45),
    "coding": Kind(0.20, (5, 14), (0.25, 0.30, 0.45), (1, 4, 8), 0.15),
}


class Rules(NamedTuple):
    """Prices are relative to an input token."""

    provider: str
    read: float
    write: float
    output: float
    seconds: float
    prefix_survives: bool
    """A change of level loses the messages, but not the system prompt and tools."""


RULES = {
    "Anthropic": Rules("anthropic", read=0.1, write=1.25, output=5, seconds=300, prefix_survives=True),
    "OpenAI": Rules("openai", read=0.1, write=1, output=8, seconds=600, prefix_survives=False),
    "OpenAI relay": Rules("custom", read=0.1, write=1, output=8, seconds=600, prefix_survives=False),
    "no cache": Rules("custom", read=1, write=1, output=5, seconds=0, prefix_survives=False),
}


class Step(NamedTuple):
    thinking: float
    tool: str
    """Empty for the reply."""
    tokens: int
    """Of the tool's result, or the reply."""


class Message(NamedTuple):
    pause: float
    text: str
    steps: Sequence[Step]


Conversation = tuple[str, Sequence[Message]]


def conversations(rows: Sequence[Mapping[str, Any]], count: int, seed: int, thinking: float) -> Iterator[Conversation]:
    chance = random.Random(seed)
    texts = {label: [r["text"] for r in rows if r["label"] == label and not r.get("previous")] for label in THINKING}

    def around(median: float) -> float:
        return chance.lognormvariate(math.log(median), 0.7)

    def message(kind: Kind, first: bool) -> Message:
        (label,) = chance.choices(list(THINKING), kind.labels)
        rounds = chance.randint(0, kind.tool_rounds[list(THINKING).index(label)])
        tools = chance.choices(["read_file", "terminal", "write_file"], [5, 3, 2], k=rounds)
        each = around(THINKING[label] * thinking) / (rounds + 1)
        result, reply = (300, 50) if label == "low" else (1_200, 400)
        steps = [*(Step(each, tool, int(around(result))) for tool in tools), Step(each, "", int(around(reply)))]
        away = first or chance.random() < kind.pause_chance
        return Message(around(2_400 if away else 50), chance.choice(texts[label]), steps)

    for name in chance.choices(list(KINDS), [kind.share for kind in KINDS.values()], k=count):
        yield name, [message(KINDS[name], turn == 0) for turn in range(chance.randint(*KINDS[name].turns))]


class Provider:
    def __init__(self, rules: Rules) -> None:
        self.rules, self.now = rules, 1e9
        self._cached: dict[tuple[str, str], tuple[int, float]] = {}

    def bill(self, session: str, level: str, prompt: int, step: Step) -> tuple[float, dict[str, int]]:
        rules = self.rules
        entries = {("", "" if rules.prefix_survives else level): PREFIX, (session, level): prompt}
        found = (self._cached.get(key, (0, 0.0)) for key in entries)
        read = max(tokens if tokens <= prompt and self.now - at < rules.seconds else 0 for tokens, at in found)
        self._cached |= {key: (tokens, self.now) for key, tokens in entries.items()}
        thought = round(step.thinking * SCALE[level])
        output = thought + (60 if step.tool else step.tokens)
        self.now += 2 + output / 60
        fresh = "cache_write_tokens" if rules.write > 1 else "input_tokens"
        usage = {fresh: prompt - read, "cache_read_tokens": read, "output_tokens": output, "reasoning_tokens": thought}
        return read * rules.read + (prompt - read) * rules.write + output * rules.output, usage


def play(mix: Sequence[Conversation], provider: Provider, host: Host | None) -> tuple[Counter[str], int]:
    """The cost of each kind of conversation, and how many turns went out lower."""
    costs: Counter[str] = Counter()
    lowered = 0
    for number, (kind, messages) in enumerate(mix):
        prompt, session = PREFIX, str(number)
        for message in messages:
            provider.now += message.pause
            prompt = (prompt if prompt < COMPACT_AT else PREFIX + 10_000) + len(message.text) // 4
            turn = host.turn(message.text, session=session, platform="cron" if kind == "cron" else "") if host else None
            for index, step in enumerate(message.steps):
                body = {"messages": [SYSTEM], "reasoning_effort": "high"}
                level = str(
                    (turn.request(body, provider=provider.rules.provider) if turn else body)["reasoning_effort"]
                )
                cost, usage = provider.bill(session, level, prompt, step)
                costs[kind] += cost
                lowered += index == 0 and level != "high"
                prompt += step.tokens
                if turn:
                    turn.respond(**usage)
                    turn.after_tool(step.tool, {}, "ok") if step.tool else turn.finish()
    return costs, lowered


def play_with_switchyard(mix: Sequence[Conversation], rules: Rules, *, cache_aware: bool) -> tuple[Counter[str], int]:
    provider = Provider(rules)
    with ExitStack() as stack:
        host = Host(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        stack.callback(host.close)
        host.configure(["effort", "embeddings"])
        host.start()
        host.prepare()
        for module in ("prompt_cache", "responses", "routes"):
            clock = SimpleNamespace(time=lambda: provider.now)
            stack.enter_context(patch(f"hermes_switchyard_effort.{module}.time", clock))
        if not cache_aware:
            stack.enter_context(patch("hermes_switchyard_effort.prompt_cache.PromptCache.stake", lambda *_: Stake()))
        return play(mix, provider, host)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder holding effort/dev.jsonl")
    parser.add_argument("--conversations", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--thinking", type=float, default=1.0, help="multiplies how long the model thinks")
    options = parser.parse_args()
    rows = read_rows(options.data / "effort" / "dev.jsonl")
    mix = list(conversations(rows, options.conversations, options.seed, options.thinking))
    print(
        f"Simulated: {len(mix)} conversations, {sum(len(messages) for _, messages in mix)} turns. Plain Hermes = 100."
    )
    print(f"{'cache rules':14}{'policy':14}{'lowered':>8}{'total':>8}" + "".join(f"{kind:>12}" for kind in KINDS))
    for name, rules in RULES.items():
        plain, _ = play(mix, Provider(rules), None)
        for policy, aware in (("always lower", False), ("Switchyard", True)):
            costs, lowered = play_with_switchyard(mix, rules, cache_aware=aware)
            by_kind = "".join(f"{100 * costs[kind] / (plain[kind] or math.nan):12.1f}" for kind in KINDS)
            print(f"{name:14}{policy:14}{lowered:8}{100 * costs.total() / plain.total():8.2f}{by_kind}")


if __name__ == "__main__":
    main()
