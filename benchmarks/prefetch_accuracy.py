"""How often prefetch attaches the answer, through the kernel's hooks and with no key."""

import argparse
import re
import statistics
import tempfile
from pathlib import Path

from common import read_jsonl

from hermes_switchyard.testing import Host

PASSAGE = re.compile(r"<(passage-\w+) [^\n]*>\n(.*?)\n</\1>", re.DOTALL)


def contexts(rows, root, features, languages):
    with tempfile.TemporaryDirectory() as home:
        host = Host(Path(home))
        settings = {"evidence_finder_enabled": True, "evidence_finder_root": str(root.resolve())}
        host.configure(features, settings | ({"languages": languages} if languages else {}))
        host.start()
        host.prepare()
        found = [host.turn(row["request"], session=str(number)).context for number, row in enumerate(rows)]
        host.close()
    return found


def position(row, context):
    passages = [text for _, text in PASSAGE.findall(context)]
    return next((at for at, text in enumerate(passages, 1) if row["answer_contains"] in text), None)


def report(name, results, show_errors):
    answerable = [(row, context) for row, context in results if row["answer_contains"]]
    rest = [(row, context) for row, context in results if not row["answer_contains"]]
    positions = [position(*result) for result in answerable]
    hits = [at for at in positions if at]
    chars = statistics.median(len(context) for _, context in answerable if context)
    print(
        f"{name:<34} attached {len(hits)}/{len(answerable)} ({len(hits) / len(answerable):.1%}),"
        f" first {hits.count(1)}, in first three {sum(at <= 3 for at in hits)}, median {chars:.0f} characters;"
        f" the rest {sum(bool(context) for _, context in rest)}/{len(rest)}"
    )
    if show_errors:
        for row, context in results:
            if not position(row, context) if row["answer_contains"] else context:
                print(f"    {row['kind']}, {'attached' if context else 'nothing'}: {row['request']}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds prefetch/")
    parser.add_argument("--errors", action="store_true", help="list the wrong rows of the tuning set")
    parser.add_argument("--sets", nargs="+", metavar="NAME", help="default: all")
    options = parser.parse_args()
    data, own = options.data / "prefetch", Path(__file__).parent.parent / "training/prefetch"
    sets = {
        "tuning set": (read_jsonl(own / "requests.jsonl"), own / "documents"),
        "languages": (read_jsonl(own / "languages.jsonl")[1::2], own / "documents"),
        "dev": (read_jsonl(data / "dev.jsonl"), data / "documents"),
        "public": (read_jsonl(data / "public.jsonl"), data / "public_documents"),
    }
    for tier, languages in {"both models": "all", "embedder": "en", "words only": None}.items():
        features = ["prefetch", "embeddings"] if languages else ["prefetch"]
        for name in options.sets or sets:
            rows, root = sets[name]
            if languages == "all" and name == "public":
                continue  # it is all in English
            results = list(zip(rows, contexts(rows, root, features, languages), strict=True))
            report(f"{tier}, {name}", results, options.errors and name == "tuning set")
            if name == "dev":
                report(f"{tier}, dev, even lines", results[1::2], False)


if __name__ == "__main__":
    main()
