"""How long routing's index, turns, tools and checks take, by words only. `turn.py` times whole turns with the embedder.

python benchmarks/routing_speed.py --data DIR [--sizes 174 5000]
"""

import argparse
import contextlib
import io
import tempfile
import time
from pathlib import Path

from common import add_catalog, percentile, read_jsonl

from hermes_switchyard import cli
from hermes_switchyard.testing import Host


def milliseconds(function, *arguments, **options):
    start = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        function(*arguments, **options)
    return (time.perf_counter() - start) * 1000


def started(home):
    host = Host(home)
    host.configure(["routing"])
    host.start()
    return host


def measure(home, data, size):
    texts = [row["text"] for row in read_jsonl(data / "routing/hermes/dev.jsonl")]
    add_catalog(Host(home), data, size)
    Host(home).configure(["routing"])
    yield "lint-skills", milliseconds(cli.main, ["lint-skills", "--json"])
    host = started(home)
    yield "index, from nothing", milliseconds(host.prepare)
    host.close()
    host = started(home)
    yield "first turn, from the cached index", milliseconds(host.turn, "transcribe this recording")
    host.prepare()
    timings = {"turn": [milliseconds(host.turn, text, session=text) for text in texts]}
    for tool in ("jev_skill_select", "jev_skill_select_many"):
        host.call_tool(tool, {"task": "import the validator"})
        timings[tool] = [milliseconds(host.call_tool, tool, {"task": text}) for text in texts]
    for name, times in timings.items():
        yield from ((f"{name} p{percent}", percentile(times, percent)) for percent in (50, 95))
    yield "turn with a 5 MB message", milliseconds(host.turn, "transcribe this recording\n" * 200_000)
    host.histories["long"] += [{"role": role, "content": "x" * 2_000} for role in ("user", "tool") * 1_000]
    yield "turn after 2,000 messages", milliseconds(host.turn, "transcribe this recording", session="long")
    host.add_skill("certs", "Renew TLS certificates with certbot.")
    yield "turn after a skill is added", milliseconds(host.turn, "renew the TLS certificate")
    host.close()
    if size <= 500:
        yield "scan-catalog", milliseconds(cli.main, ["scan-catalog", str(home / "skills")])


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--sizes", type=int, nargs="+", default=[174, 5_000])
    options = parser.parse_args()
    for size in options.sizes:
        print(f"{size:,} skills")
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home, Host(Path(home)).serving():
            for name, taken in measure(Path(home), options.data, size):
                print(f"  {name:36}{taken:10,.1f} ms", flush=True)


if __name__ == "__main__":
    main()
