"""How many secrets would leave, how many ordinary requests can still be asked about, and what tool results lose.

    python benchmarks/secrets_kept.py [MESSAGES...] [--held-out] [--data FOLDER] [--show]

A file of MESSAGES has a line of `%%` between them, and each secret in «guillemets». Those in the repository are
model-written. Ordinary requests and tool results come from `--data`, halved by a hash of their conversation or text.
"""

import argparse
import re
import time
import zlib
from pathlib import Path

from common import percentile, read_jsonl, recordings

from hermes_switchyard import JevError, hermes
from hermes_switchyard.egress.aliases import Aliases
from hermes_switchyard.egress.consent import Request, is_marked
from hermes_switchyard.egress.redaction import Redactor
from hermes_switchyard.testing.planted import marked_messages
from hermes_switchyard.text.messages import text_of
from hermes_switchyard.text.wrappers import unwrap

MESSAGES = Path(__file__).parents[1] / "tests/kernel/data"
SCRUB = hermes.scrubber()
MASKS = re.compile(r"\[(?:REDACTED|(?:name|id|number|word) \d+)\]")


def sent_for_a_turn(text):
    """`None` if the turn stays on the device."""
    try:
        if is_marked(text):
            return None
        return Redactor(SCRUB, aliases=Aliases()).value(Request(unwrap(text).request, 4000))
    except JevError:
        return None


def sent_by_a_tool(text):
    """With doubts masked, as for a page. Most tools refuse such text, so they send less than this."""
    return Redactor(SCRUB, aliases=Aliases()).text(text)


def stored(text):
    return Redactor(SCRUB).text(text)


def recorded(data, pattern, role):
    """The text of each message in this role, after its conversation's id."""
    for conversation in recordings(data, pattern):
        for message in conversation["messages"]:
            if message["role"] == role and not message.get("meta"):
                yield conversation["id"], text_of(message["content"])


def ordinary_requests(data):
    """Each with its source, and the key that decides its half."""
    yield from (("recorded", key, text) for key, text in recorded(data, "claude-code-*", "user"))
    for source, pattern in (("effort", "effort/*.jsonl"), ("routing", "routing/*/dev*.jsonl")):
        for path in sorted(data.glob(pattern)):
            yield from ((source, row["text"], row["text"]) for row in read_jsonl(path))


def score_secrets(path, show):
    messages = marked_messages(path)
    for way, leave in (("a turn's questions", sent_for_a_turn), ("sent by tools", sent_by_a_tool), ("stored", stored)):
        outputs = [leave(message.text) for message in messages]
        leaks = [output for message, output in zip(messages, outputs, strict=True) if message.shows_in(output or "")]
        print(f"{way}: {len(leaks)} of {len(messages)} leak, {outputs.count(None)} stay on the device")
        if show:
            print(*(f"    {leak!r}" for leak in leaks), sep="\n")


def score_ordinary(data, held_out, show):
    by_source, milliseconds = {}, []
    for source, key, text in ordinary_requests(data):
        if zlib.crc32(key.encode()) % 2 == held_out:
            start = time.process_time()
            sent = sent_for_a_turn(text)
            milliseconds.append((time.process_time() - start) * 1000)
            by_source.setdefault(source, []).append((text, sent))
    for source, rows in by_source.items():
        asked, whole = sum(sent is not None for _, sent in rows), sum(sent == text.strip() for text, sent in rows)
        print(f"{source}: {asked / len(rows):.1%} of {len(rows)} can be asked about, {whole / len(rows):.1%} unchanged")
        if show:
            print(*(f"    {text[:160]!r}" for text, sent in rows if sent is None), sep="\n")
    print(f"CPU per request: median {percentile(milliseconds, 50):.2f} ms, p99 {percentile(milliseconds, 99):.1f} ms")


def score_results(data, held_out):
    results = [text for key, text in recorded(data, "*", "tool") if zlib.crc32(key.encode()) % 2 == held_out]
    words = sum(len(re.findall(r"\w+", text)) for text in results)
    for way, leave in (("sent", sent_by_a_tool), ("stored", stored)):
        start = time.process_time()
        pairs = [(text, leave(text)) for text in results]
        speed = (time.process_time() - start) * 1e6 / sum(map(len, results))
        whole = sum(after == before for before, after in pairs) / len(results)
        masks = sum(len(MASKS.findall(after)) - len(MASKS.findall(before)) for before, after in pairs)
        print(f"{len(results)} tool results, {way}: {whole:.1%} unchanged, {masks} masks", end=" ")
        print(f"({masks / words:.2%} of words), {speed:.1f} ms per kB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("messages", nargs="*", type=Path, help="files to score in place of the repository's")
    parser.add_argument("--data", type=Path, help="the folder that holds sessions/, effort/ and routing/")
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--show", action="store_true", help="print the leaks, and the requests kept on the device")
    args = parser.parse_args()
    names = ("blind_second",) if args.held_out else ("development", "held_out", "second", "blind", "unnamed")
    for path in args.messages or [MESSAGES / f"secrets_{name}.txt" for name in names]:
        print(path.name)
        score_secrets(path, args.show)
    if args.data:
        score_ordinary(args.data, args.held_out, args.show)
        score_results(args.data, args.held_out)
