"""Facts kept per token by the `jev` engine's two rankings, at the same budget, on simulated sessions.

    python benchmarks/context_governor.py [--seed N]

A session works through topics in Python's standard library: it reads real files, reads some again, and runs
tests. A fact is a definition in a file that it read. No real agent says which facts come up again, so three
futures are simulated, and two of them give the goal no say. The estimates were tuned with `--seed 0`.
"""

import argparse
import json
import random
import re
import statistics
import sysconfig
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from hermes_switchyard.testing import Host

SESSIONS = 20
FACTS = 200
PAGE = 150
DOCSTRING = re.compile(r'\A(?:#.*\n|\s)*r?"""\s*(.{25,})')
DEFINITION = re.compile(r"^\d+\| *(?:def|class) \w+.*", re.MULTILINE)


def modules() -> list[tuple[str, str, list[str]]]:
    """Each module's name, the first line of its docstring, and its pages as `read_file` shows them."""
    found = []
    for path in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")):
        text = path.read_text(encoding="utf-8")
        lines = [f"{number}|{line}" for number, line in enumerate(text.splitlines(), 1)]
        if (summary := DOCSTRING.match(text)) and len(lines) > 4 * PAGE:
            pages = ["\n".join(lines[start : start + PAGE]) for start in range(0, len(lines) - PAGE, PAGE)]
            found.append((path.name, summary[1], pages))
    return found


def session(rng: random.Random, library: list) -> tuple[list[dict], list[tuple[str, str]], list]:
    """The messages, each read as (module, page), and the topics."""
    messages, reads, topics = [], [], rng.sample(library, 7)

    def use(tool: str, args: dict, result: dict) -> None:
        call = {"id": f"call_{len(messages)}", "function": {"name": tool, "arguments": json.dumps(args)}}
        messages.append({"role": "assistant", "content": "", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": json.dumps(result)})

    for name, summary, pages in topics:
        messages.append({"role": "user", "content": f"Fix the bug in: {summary}"})
        for _ in range(rng.randint(4, 8)):
            if rng.random() < 0.25:
                log = "\n".join(f"test_{name[:-3]}_{n} ... ok" for n in range(rng.randint(30, 150)))
                use("terminal", {"command": f"python -m unittest test_{name[:-3]}"}, {"output": log, "exit_code": 0})
            else:
                page = rng.randrange(len(pages))
                use("read_file", {"path": name, "offset": page * PAGE + 1}, {"content": pages[page]})
                reads.append((name, pages[page]))
        messages.append({"role": "assistant", "content": "Fixed."})
    return messages, reads, topics


def futures(rng: random.Random, reads: list[tuple[str, str]], topics: list) -> dict[str, tuple[str, list[float]]]:
    """Each future's last request, and how likely it is to need each read."""
    name, summary, _ = rng.choice(topics)
    return {
        "recent reads matter": ("Carry on.", [0.85**age for age in reversed(range(len(reads)))]),
        "any read may matter": ("Carry on.", [1.0] * len(reads)),
        "back to an earlier topic": (f"One more change to: {summary}", [10 if n == name else 1 for n, _ in reads]),
    }


def facts(rng: random.Random, reads: list[tuple[str, str]], weights: list[float]) -> list[str]:
    pages = rng.choices([page for _, page in reads], weights, k=FACTS)
    return [json.dumps(rng.choice(found))[1:-1] for page in pages if (found := DEFINITION.findall(page))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    rng, library = random.Random(parser.parse_args().seed), modules()
    scores, seconds = defaultdict(list), defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        hosts = {ranking: Host(Path(folder, ranking)) for ranking in ("estimates", "recency")}
        for ranking, host in hosts.items():
            host.configure(["context"], {"context_ranking": ranking}, config={"context": {"engine": "jev"}})
            host.start()
        for _ in range(SESSIONS):
            history, reads, topics = session(rng, library)
            for future, (request, weights) in futures(rng, reads, topics).items():
                messages, needed = [*history, {"role": "user", "content": request}], facts(rng, reads, weights)
                outcomes = {"drop every result": [message for message in messages if message["role"] != "tool"]}
                for ranking, host in hosts.items():
                    with host.serving():
                        started = time.perf_counter()
                        outcomes[ranking] = host.ctx.context_engine.compress(messages)
                        seconds[ranking].append(time.perf_counter() - started)
                for policy, kept in outcomes.items():
                    text = "\n".join(message["content"] for message in kept)
                    scores[future, policy].append((sum(fact in text for fact in needed) / len(needed), len(text) / 4))
        for host in hosts.values():
            assert {receipt.outcome for receipt in host.receipts("context")} == {"compacted"}
            host.close()

    print(f"{'future':26}{'policy':19}{'facts kept':>11}{'tokens':>8}{'% per 1k tokens':>17}")
    for (future, policy), rows in scores.items():
        kept, tokens = (statistics.mean(column) for column in zip(*rows, strict=True))
        print(f"{future:26}{policy:19}{kept:11.1%}{tokens:8.0f}{kept / tokens * 100_000:17.2f}")
    for ranking, times in seconds.items():
        print(f"{ranking}: median {statistics.median(times) * 1000:.0f} ms a compaction")


if __name__ == "__main__":
    main()
