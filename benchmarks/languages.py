"""What the multilingual model adds to a process that has the English one: memory, and CPU time for a message."""

import time
from pathlib import Path

import psutil
from common import percentile, read_jsonl

from hermes_switchyard.text.language import is_english
from hermes_switchyard_embeddings.local import MULTILINGUAL_MODEL, LocalEmbedder

ROWS = Path(__file__).parent.parent / "training/routing/languages.jsonl"


def milliseconds(work, *arguments):
    started = time.process_time()
    work(*arguments)
    return (time.process_time() - started) * 1000


def main():
    texts, process = [row["text"] for row in read_jsonl(ROWS)], psutil.Process()
    LocalEmbedder().fetch()
    before, embedder = process.memory_info().rss, LocalEmbedder(MULTILINGUAL_MODEL)
    print(f"loading, with its hash checked: {milliseconds(embedder.fetch):.0f} ms")
    for name, work in (("telling the language", is_english), ("embedding", embedder.embed)):
        times = [milliseconds(work, text) for text in texts]
        print(f"{name}: median {percentile(times, 50):.2f} ms, p95 {percentile(times, 95):.2f} ms")
    print(f"embedding the longest text that is read: {milliseconds(embedder.embed, ' '.join(texts)):.0f} ms")
    after = process.memory_info().rss
    print(f"memory: {(after - before) / 1e6:.0f} MB more, {after / 1e6:.0f} MB in all")


if __name__ == "__main__":
    main()
