"""What Switchyard adds to a turn, through Hermes's real hooks, beside two hosted calls and `jev-hermes`.

    uv run python benchmarks/turn.py --data DIR

Jev is a loopback stand-in that takes 200 ms and judges nothing. Turns run back to back, and each starts a fresh
conversation, which is the worst case: in a long, warm one effort asks nothing.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import httpx
from common import add_catalog, percentile, read_jsonl

from hermes_switchyard.testing import FakeJev, FakeModel, Hermes

JEV_SECONDS = 0.2
SLOW_ARM_SAMPLE = 40  # these arms wait on every turn, so a sample says as much
REQUEST_FILES = ("routing/hermes/dev.jsonl", "routing/hermes/dev_typesafe.jsonl", "effort/dev.jsonl")
PROBE = """
import time, psutil
from hermes_cli.middleware import apply_llm_request_middleware
from hermes_cli.plugins import invoke_hook

def turn(number, row):
    ids = dict(session_id=f"s{number}", task_id="t", turn_id=f"t{number}", model="mock-1", platform="")
    earlier = [{"role": "user", "content": row["previous"]}, {"role": "assistant", "content": "Shall I?"}]
    messages = [*(earlier if row["previous"] else []), {"role": "user", "content": row["text"]}]
    started = time.perf_counter()
    invoke_hook("pre_llm_call", user_message=row["text"], conversation_history=messages, is_first_turn=True, **ids)
    request = {"model": "mock-1", "messages": messages, "reasoning_effort": "high"}
    apply_llm_request_middleware(request, provider="custom", api_mode="chat_completions", api_call_count=1, **ids)
    invoke_hook("on_session_end", completed=True, interrupted=False, **ids)
    return (time.perf_counter() - started) * 1000

first, *rows = json.load(sys.stdin)
new_agent()
first_ms = turn(-1, first)
time.sleep(3)
times = [turn(number, row) for number, row in enumerate(rows)]
print(json.dumps({"first": first_ms, "times": times, "mb": psutil.Process().memory_info().rss / 1e6}))
"""


def probe(hermes, rows):
    return json.loads(hermes.python(PROBE, json.dumps([rows[0], *rows])).splitlines()[-1])


def two_requests(jev, rows):
    times = []
    with httpx.Client(trust_env=False) as client:
        for row in rows:
            started = time.perf_counter()
            for question in ("skill", "effort"):
                asked = {question: {"type": "noul", "instructions": "Is it needed?"}}
                client.post(jev.url, json={"model": "jev-latest", "state": row["text"], "questions": asked})
            times.append((time.perf_counter() - started) * 1000)
    return times


def peer(folder, model, jev, rows):
    hermes = Hermes(folder, model)
    install = ["uv", "pip", "install", "-q", "--no-deps", "--target", hermes.env["PYTHONPATH"], "jev-hermes==1.0.0"]
    subprocess.run(install, check=True, cwd=folder)
    hermes.configure(config={"plugins": {"enabled": ["jev"]}})
    hermes.env.update({"JEV_BASE_URL": f"{jev.origin}/v1", "JEV_ROUTING_HINT": "true", "TYPESAFE_API_KEY": "stand-in"})
    return probe(hermes, rows)["times"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--skills", type=int, nargs="+", default=[174, 5_000], help="sizes of catalog")
    args = parser.parse_args()
    data = args.data
    rows = [{"previous": "", **row} for name in REQUEST_FILES for row in read_jsonl(data / name)]
    sample = rows[:: len(rows) // SLOW_ARM_SAMPLE]

    with tempfile.TemporaryDirectory() as scratch, FakeModel() as model, FakeJev(JEV_SECONDS) as jev:
        baseline = two_requests(jev, sample)

        def show(name, times):
            median, mean = statistics.median(times), statistics.mean(times)
            print(
                f"{name:32} n={len(times):<4} Jev requests/turn {len(jev.requests) / len(times):.2f}  "
                f"median {median:6.1f} ms (1/{statistics.median(baseline) / median:.0f})  "
                f"mean {mean:6.1f} ms (1/{statistics.mean(baseline) / mean:.1f})  p95 {percentile(times, 95):6.1f} ms"
            )
            jev.requests.clear()

        show("two sequential requests", baseline)
        show("jev-hermes, routing hint on", peer(Path(scratch, "peer"), model, jev, sample))

        hermes = Hermes(Path(scratch, "ours"), model)
        for skills in args.skills:
            add_catalog(hermes, data, skills)
            hermes.configure(config={"plugins": {"enabled": []}})
            plain = probe(hermes, sample)
            hermes.configure()
            hermes.run("switchyard", "try", "build the caches")
            ours = probe(hermes, rows)
            show(f"Switchyard, no key, {skills} skills", ours["times"])
            print(
                f"{'':32} first turn {ours['first']:.0f} ms, {ours['mb'] - plain['mb']:.0f} MB more than plain Hermes"
            )
            if skills == 174:
                hermes.configure(jev=jev)
                show("Switchyard, with Jev", probe(hermes, rows)["times"])


if __name__ == "__main__":
    main()
