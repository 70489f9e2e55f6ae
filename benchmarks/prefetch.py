"""Time that prefetch adds to a turn, through the kernel's hooks. Every request meets a file it has never seen."""

import argparse
import random
import re
import statistics
import tempfile
import time
from pathlib import Path

from common import percentile, read_jsonl

from hermes_switchyard.testing import Host

SIZES = {"2 KB": 2_000, "20 KB": 20_000, "80 KB": 80_000, "5 MB": 5_000_000}
SAMPLES = {
    "prose": ("public_documents/articles-a.md", "public_documents/articles-c.md", "public_documents/articles-e.md"),
    "code": ("documents/client.py",),
    "config": ("documents/config/service.yaml",),
    "log": ("documents/logs/worker.log",),
}


def new_file(paths, size, seed):
    """Text like the samples' that no cache has met: blocks are shuffled, and a word in each line is changed."""
    generator = random.Random(seed)
    blocks = [block for path in paths for block in path.read_text("utf-8").split("\n\n")]
    text = "\n\n".join(generator.choices(blocks, k=min(size, 100_000) // min(map(len, blocks)) + 1))[:100_000]
    text = re.sub(r"(?m)(?<=[a-z]{3})(?=[^a-z\n]*$)", lambda _: generator.choice("bcdfghkm") + "aeiou"[seed % 5], text)
    return (text * (size // len(text) + 1))[:size]


def timed(host, request, number):
    started = time.perf_counter()
    host.turn(request, session=str(number))
    return (time.perf_counter() - started) * 1000


def show(label, times):
    print(f"  {label:<18} median {statistics.median(times):7.2f} ms   p95 {percentile(times, 95):7.2f} ms")


def run(data, features, folder):
    root = folder / "root"
    root.mkdir()
    host = Host(folder / "home")
    host.configure(features, {"evidence_finder_enabled": True, "evidence_finder_root": str(root)})
    host.start()
    host.prepare()
    show("no file named", [timed(host, "Is Node.js faster than Go, e.g. for a proxy?", n) for n in range(200)])
    rows = read_jsonl(data / "dev.jsonl") + read_jsonl(data / "public.jsonl")
    for kind, samples in SAMPLES.items():
        paths = [data / sample for sample in samples]
        name = paths[0].name
        requests = [row["request"] for row in rows if name in row["request"] and row["answer_contains"]]
        requests = [request for request in requests if f"/{name}" not in request]
        for label, size in SIZES.items():
            times = []
            for number in range(8 if size > 10**6 else 20):
                (root / name).write_text(new_file(paths, size, number), "utf-8")
                times.append(timed(host, requests[number % len(requests)], number))
            show(f"{kind}, {label}", times)
    host.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds prefetch/")
    data = parser.parse_args().data / "prefetch"
    for tier, features in {"words only": ["prefetch"], "embedder": ["prefetch", "embeddings"]}.items():
        print(tier)
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            run(data, features, Path(folder))


if __name__ == "__main__":
    main()
