"""Every hook and tool on small and large inputs, back to back, with every opt-in on.

    python benchmarks/hooks.py --data DATA

Requests have real Hermes's system prompt and tools. Small inputs are recorded conversations as they are. Each time is
also given as a share of one hosted call, to a loopback stand-in that takes 200 ms.
"""

import argparse
import json
import statistics
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from itertools import chain, cycle, islice
from pathlib import Path

import httpx
from common import add_catalog, percentile, recordings
from decisions import ASKED, CALLS, CARDS, MODELS, RERANK, SETTINGS, TEXT, assessment

from hermes_switchyard.testing import FakeJev, FakeModel, Hermes, Host

JEV_SECONDS = 0.2
CONVERSATIONS, LONG, ROUNDS = 12, 1_000, 7
MEGABYTE = 1_000_000
SLASH = ("why", "status", "stats", "wow", "bill")


class TimedHost(Host):
    def __init__(self, path):
        super().__init__(path)
        self.times = defaultdict(list)
        self.input = ""
        """What the calls that follow are given."""
        self.only = None
        """The hooks that this input is meant for, if not all."""

    def fire(self, hook, **event):
        started = time.perf_counter()
        result = super().fire(hook, **event)
        if self.only is None or hook in self.only:
            self.times[hook, self.input].append((time.perf_counter() - started) * 1000)
        return result

    def given(self, name, *only):
        self.input, self.only = name, only or None

    def repeat(self, interface, name, function, *arguments):
        for _ in range(ROUNDS):
            started = time.perf_counter()
            result = function(*arguments)
            self.times[interface, name].append((time.perf_counter() - started) * 1000)
        return result


def real_head(folder, data):
    """The first request of real Hermes, without its message."""
    with FakeModel() as model:
        hermes = Hermes(folder, model)
        add_catalog(hermes, data)
        hermes.configure(["context", "routing"])
        hermes.converse(["hello"])
        return {**model.requests[0], "messages": model.requests[0]["messages"][:1]}


def play(host, head, messages, session, earlier=()):
    host.histories[session] += earlier
    turn, calls = None, {}
    for message in messages:
        if message["role"] == "user":
            if turn:
                turn.verify("Done, and the tests pass.", ["app.py"])
                turn.finish()
            turn = host.turn(message["content"], session=session, platform="telegram")
        elif turn and message["role"] == "assistant":
            sent = [{**m, "content": m.get("api_content", m["content"])} for m in turn.history]
            turn.request({**head, "messages": head["messages"] + sent})
            turn.execute(lambda request: None)
            turn.respond(input_tokens=900, cache_read_tokens=20_000, output_tokens=200)
            turn.history.append({key: message[key] for key in ("role", "content", "tool_calls") if key in message})
            for call in message.get("tool_calls") or ():
                calls[call["id"]] = call["function"]["name"], json.loads(call["function"]["arguments"])
                turn.before_tool(*calls[call["id"]], call["id"])
        elif turn and message["tool_call_id"] in calls:
            call_id = message["tool_call_id"]
            shown = turn.after_tool(*calls[call_id], message["content"], call_id=call_id)
            turn.history.append({"role": "tool", "tool_call_id": call_id, "content": shown})
    turn.finish()


def texts(conversations, role, chars):
    """So much of what was recorded in this role, as one text."""
    said = (str(message["content"]) for message in chain(*conversations) if message["role"] == role)
    return "".join(islice(cycle("\n".join(said).replace("\\n", "\n")), chars))


def build_log(chars):
    lines = (f"[{n}/90000] Compiling src/unit_{n * 7919 % 10_007:x}.c in {n % 89} ms" for n in range(chars // 40))
    return "\n".join(lines)[:chars]


def time_hooks(host, head, conversations):
    host.given("recorded")
    for number, messages in enumerate(conversations[:CONVERSATIONS]):
        play(host, head, messages, f"small-{number}")

    joined = list(chain(*conversations))
    start = next(at for at in range(LONG, len(joined)) if joined[at]["role"] == "user")
    host.given(f"after {LONG:,} messages")
    play(host, head, joined[start : start + 80], "long", joined[:start])

    output, prose = texts(conversations, "tool", MEGABYTE), texts(conversations, "assistant", MEGABYTE)
    script = "\n".join(f"cp build/part{number}.o out/part{number}.o" for number in range(500))
    for number in range(ROUNDS):
        host.given("a 100 kB paste", "pre_llm_call")
        turn = host.turn(f"Why does run {number} fail?\n\n{output[number:100_000]}", session=f"paste-{number}")
        host.given("a 100 kB file", "pre_tool_call")
        turn.before_tool("write_file", {"path": f"notes{number}.md", "content": prose[:100_000]})
        host.given("a 500-line script", "pre_tool_call")
        turn.before_tool("terminal", {"command": f"echo {number}\n{script}"})
        host.given("a 1 MB log", "post_tool_call", "transform_tool_result")
        log = {"output": build_log(MEGABYTE - number), "exit_code": 0}
        trimmed = turn.after_tool("terminal", {"command": f"make -j{number + 1}"}, log)
        host.given("a 1 MB page", "post_tool_call", "transform_tool_result")
        turn.after_tool("web_extract", {"urls": [str(number)]}, {"results": [{"content": prose[number:]}]})
        host.given("a 100 kB reply", "pre_verify", "transform_llm_output")
        turn.verify(prose[number:100_000], ["app.py"])
        turn.finish(prose[number:100_000])
    return json.loads(trimmed)["evidence_id"]


def tool_calls(conversations, evidence_id):
    """Each tool with a small input, then a large one."""
    prose, task = texts(conversations, "assistant", MEGABYTE), "merge these two PDF files and mail them"
    pieces = [prose[at : at + 20_000] for at in range(0, MEGABYTE, 20_000)]
    large = {**ASKED, "state": {"evidence": prose[:20_000]}}
    yield from ((tool, note or "typical", args) for note, tool, args in CALLS if "search" not in note)
    yield "jev_assess", "255 questions", assessment(255)
    yield "jev_decide", "20 kB, 32 choices", {**large, "choices": [f"choice {n}" for n in range(32)]}
    yield "jev_rank", "20 kB, 32 items", {**large, "items": {f"item {n}": pieces[n][:300] for n in range(32)}}
    yield "jev_verify", "20 kB", large
    models = [{**MODELS[0], "id": f"m{n}", "cost": n} for n in range(100)]
    yield "jev_model_route", "20 kB, 100 models", {"task": pieces[0], "candidates": models}
    yield "jev_model_route_approved", "20 kB", {"task": pieces[0]}
    cards = [{**CARDS[0], "session_id": f"s{n}", "snippet": pieces[n][:2_000]} for n in range(32)]
    yield RERANK, "32 cards of 2 kB", {"query": "postgres export", "candidates": cards}
    for tool in ("jev_skill_select", "jev_skill_select_many"):
        yield tool, "a sentence", {"task": task}
        yield tool, "100 kB", {"task": f"{task}\n\n{prose[:100_000]}"}
    for name, count, chars in (("8 items of 1 kB", 8, 1_000), ("48 items of 20 kB", 48, 20_000)):
        items = [{"id": str(n), "content": pieces[n][:chars], "recoverable": True} for n in range(count)]
        yield "jev_context_curate", name, {"goal": task, "items": items}
    yield "jev_context_rehydrate", "20 lines of 1 MB", {"evidence_id": evidence_id, "start_line": 500, "end_line": 520}
    yield "jev_context_rehydrate", "1 MB", {"evidence_id": evidence_id}
    for name, goal in (("a sentence", TEXT), ("100 kB", prose[:100_000])):
        yield "jev_nervous_event", name, {"type": "deploy", "goal": goal}


def hosted_call_ms():
    with FakeJev(JEV_SECONDS) as jev, httpx.Client(trust_env=False) as client:
        body = {"model": "jev-latest", "state": "hi", "questions": {"q": {"type": "noul", "instructions": "Is it?"}}}
        return statistics.median(client.post(jev.url, json=body).elapsed.total_seconds() * 1000 for _ in range(ROUNDS))


def measure(folder, data):
    conversations = [conversation["messages"] for conversation in recordings(data)[1::2]]
    head = real_head(folder / "real", data)
    with FakeJev() as jev, closing(TimedHost(folder / "home")) as host:
        add_catalog(host, data)
        settings = {**SETTINGS, "evidence_finder_root": str(folder / "real" / "work")}
        host.configure_everything(settings)
        host.start()
        host.prepare()
        evidence_id = time_hooks(host, head, conversations)
        for command in SLASH:
            host.repeat(f"/switchyard {command}", "after all that", host.slash, command)
        host.configure_everything(settings, jev=jev)  # it answers at once
        for tool, name, args in tool_calls(conversations, evidence_id):
            result = host.repeat(tool, name, host.call_tool, tool, args, f"paste-{ROUNDS - 1}")
            assert "error" not in result, (tool, result)
        faults = [receipt for receipt in host.receipts() if receipt.reason.startswith("feature_")]
        assert not faults, faults[:3]
        return host.times


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        times = measure(Path(folder), options.data)
    hosted = hosted_call_ms()
    print(f"{'':52}{'calls':>6}{'median ms':>11}{'p95 ms':>9}  median / one hosted call ({hosted:.0f} ms)")
    for (interface, name), taken in sorted(times.items(), key=lambda entry: entry[0][0]):
        median, slow = statistics.median(taken), percentile(taken, 95)
        print(f"{interface:28}{name:24}{len(taken):6}{median:11.1f}{slow:9.1f}{median / hosted:8.3f}")


if __name__ == "__main__":
    main()
